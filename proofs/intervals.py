"""Exact facts about a polynomial in u on a closed interval, for the counterexamples."""

import sympy

u = sympy.Symbol("u", real=True)


def extremes(polynomial, low, high):
    """The least and the greatest value, found at the ends and the stationary points."""
    polynomial = sympy.Poly(polynomial, u)
    stationary = [root for root in polynomial.diff().real_roots() if low < root < high]
    values = [polynomial.eval(point) for point in (low, high, *stationary)]
    return min(values), max(values)


def is_negative(polynomial, low, high):
    """Whether it starts below 0 and, by Sturm's theorem, has no root."""
    polynomial = sympy.Poly(polynomial, u)
    return bool(polynomial.eval(low) < 0) and polynomial.count_roots(low, high) == 0


def peaks_at_zero(polynomial, low, high):
    """Whether it is u² times a negative polynomial, so that 0 is its only maximiser."""
    quotient, remainder = sympy.div(polynomial, u**2, u)
    return remainder == 0 and is_negative(quotient, low, high)
