"""Expectations that a mean and a covariance determine."""

from __future__ import annotations

from typing import Any

import sympy

from mtcontrol.symbolic._declare import identity
from mtcontrol.symbolic._expression import (
    Expression,
    from_letter,
    from_terms,
    replace,
    replace_letters,
    trace,
)
from mtcontrol.symbolic._scalars import scalar
from mtcontrol.symbolic._terms import (
    ShapeError,
    describe,
    divisors_of,
    inverted_sums,
    operand,
    refuse_namesakes,
    shape_of,
    terms_of,
    variable_of,
)
from mtcontrol.symbolic._words import ONE, Letter, Word, contractions, declarations, transpose


def expectation(expression: Any, variable: Any, *, mean: Any, covariance: Any) -> Any:
    """The expectation of an expression that is at most quadratic in a random variable.

    It writes the variable as mean + z and uses E z = 0 and E zzᵀ = covariance alone, so the result
    holds for every distribution with these moments. For independent variables, apply it to each.

    Parameters
    ----------
    expression : Expression or scalar
    variable : Expression, shape (d, 1), or sympy.Symbol
        A declared vector, or a scalar symbol.
    mean : Expression, shape (d, 1), or scalar
        0 also stands for the zero vector.
    covariance : Expression, shape (d, d), or scalar
        Symmetric for a vector; the variance for a scalar.

    Returns
    -------
    Expression or sympy.Expr, of the shape of ``expression``
    """
    expression, letter = operand("expression", expression), variable_of("variable", variable)
    refuse_namesakes(expression, [letter])
    under_inverses = (term for each in inverted_sums(expression) for term in each.of.terms)
    _require_quadratic(letter not in declarations(under_inverses), variable)
    if isinstance(letter, sympy.Symbol):
        return _over_scalar(
            expression, letter, scalar("mean", mean), scalar("covariance", covariance)
        )
    mean, covariance = operand("mean", mean), operand("covariance", covariance)
    _check_moments(letter, mean, covariance)
    # No declared name has a space in it, so this letter is new.
    z = letter._replace(name=f"centred {letter.name}")
    centred = replace(expression, {letter: from_letter(z) + mean})

    terms = []
    for word, coefficient in terms_of(centred):
        random = {s for s in contractions(coefficient) if _degree(s.word, z)}
        for constant, factors in _monomials(coefficient, random, variable):
            closed = [factor.word for factor in factors]
            degree = sum(_degree(w, z) for w in (word, *closed))
            _require_quadratic(degree <= 2, variable)
            if degree == 0:
                terms.append((word, constant))
            elif degree == 2:
                terms += [(w, constant * c) for w, c in _pair(word, closed, z, covariance)]
    return from_terms(shape_of(centred), terms, divisors_of(expression, mean, covariance))


def _over_scalar(expression: Any, variable: sympy.Symbol, mean: Any, variance: Any) -> Any:
    if variance.is_negative:
        raise ValueError(f"covariance must not be negative, got {variance}")
    for sign in ("positive", "negative", "nonnegative", "nonpositive"):
        if getattr(variable, f"is_{sign}") and getattr(mean, f"is_{sign}") is False:
            raise ValueError(f"mean must be {sign}, as {variable} is declared to be, got {mean}")
    z = sympy.Dummy()
    centred = replace(expression, {variable: mean + z})
    terms = []
    for word, coefficient in terms_of(centred):
        for constant, factors in _monomials(coefficient, {z}, variable):
            _require_quadratic(len(factors) <= 2, variable)
            terms.append((word, constant * (1, 0, variance)[len(factors)]))
    return from_terms(shape_of(centred), terms, divisors_of(expression, mean, variance))


def _monomials(coefficient: sympy.Expr, random: set[Any], variable: Any) -> list[tuple[Any, list]]:
    """A polynomial in the random symbols, as pairs of a constant and the symbols it multiplies."""
    if not coefficient.free_symbols & random:
        return [(coefficient, [])]
    numerator, denominator = coefficient.as_numer_denom()
    _require_quadratic(not denominator.has(*random), variable)
    monomials = []
    for term in sympy.Add.make_args(sympy.expand_mul(numerator)):
        constant, product = term.as_independent(*random, as_Add=False)
        powers = {} if product == 1 else product.as_powers_dict()
        _require_quadratic(all(s in random and k in (1, 2) for s, k in powers.items()), variable)
        monomials.append((constant / denominator, [s for s, k in powers.items() for _ in range(k)]))
    return monomials


def _pair(word: Word, closed: list[Word], z: Letter, C: Expression) -> list[tuple[Word, Any]]:
    """Apply E zzᵀ = C to a word times closed words, which hold z twice between them."""
    unit = identity(dim=z.rows)
    if not closed:  # E[A zzᵀ B] = ACB
        at = word.index(z)
        before, after = (replace_letters(w, {}) if w else unit for w in (word[:at], word[at + 2 :]))
        return terms_of(before @ C @ after)
    last = closed[0] if closed[0][-1] == z else transpose(closed[0])
    if last[0] == z.T:  # E[zᵀAz] = tr AC
        middle = replace_letters(last[1:-1], {}) if last[1:-1] else unit
        return [(word, trace(middle @ C))]
    # E[(aᵀz) f(z)] = f(Ca) for a linear f
    paired = {z: C @ replace_letters(last[:-1], {}).T}
    if len(closed) == 2:
        return [(word, replace_letters(closed[1], paired))]
    return terms_of(replace_letters(word, paired))


def _degree(word: Word, z: Letter) -> int:
    return sum(letter.declared == z for letter in word)


def _require_quadratic(holds: bool, variable: Any) -> None:
    if not holds:
        raise ValueError(
            f"expression must be a polynomial of degree at most 2 in {variable}: "
            "a mean and a covariance determine no other expectation"
        )


def _check_moments(letter: Letter, mean: Any, covariance: Any) -> None:
    size = letter.rows
    if letter.columns != ONE:
        raise ShapeError(f"variable must be a vector or a scalar symbol, got the matrix {letter}")
    if mean != 0 and shape_of(mean) != (size, ONE):
        raise ShapeError(f"mean must be a {size} × 1 matrix or 0, got {describe(mean)}")
    if shape_of(covariance) != (size, size):
        raise ShapeError(f"covariance must be a {size} × {size} matrix, got {describe(covariance)}")
    if covariance != covariance.T:
        raise ValueError(f"covariance must be symmetric, got {covariance}")
