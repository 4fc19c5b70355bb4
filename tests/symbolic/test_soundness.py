"""What the prover does not model is refused, and only a counterexample makes a claim false."""

import pytest
import sympy
from sympy import Abs, Rational, cos, exp, log, sin, sqrt
from sympy.vector import CoordSys3D

from mtcontrol.symbolic import (
    IdentityError,
    evaluate,
    evaluate_exactly,
    expectation,
    identity,
    inverse,
    matrix,
    prove,
    squared_norm,
    substitute,
    trace,
    vector,
)

x, u = vector("x"), vector("u")
A, C = matrix("A", invertible=True), matrix("C", symmetric=True)
a, b, p = sympy.Symbol("a"), sympy.Symbol("b"), sympy.Symbol("p", positive=True)
k = sympy.Symbol("k", integer=True)
zero = sin(a) ** 2 + cos(a) ** 2 - 1


@pytest.mark.parametrize(
    "factor",
    [
        sympy.I,
        exp(sympy.I * a),
        sqrt(-p),
        sqrt(-1 - a**2),
        sqrt(-1 - x.T @ x),
        log(-1 - a**2),
        (-1) ** Rational(1, 3),
        sympy.Symbol("z", complex=True),
        sympy.Symbol("z", imaginary=True),
    ],
    ids=str,
)
def test_what_is_not_real_is_refused(factor):
    with pytest.raises(ValueError, match="must be real"):
        squared_norm(factor * x)
    with pytest.raises(ValueError, match="must be real"):
        substitute(a * x, {a: factor})


@pytest.mark.parametrize(
    "build",
    [
        lambda: x / zero * zero,
        lambda: x * (1 / zero) * zero,
        lambda: prove((a * zero + zero) / zero, a + 1),
        lambda: inverse(zero),
        lambda: inverse(zero * A),
        lambda: inverse(zero * A + zero * C),
        lambda: substitute(x / b, {b: zero}),
        lambda: substitute(x * b / b, {b: 0}),
        lambda: x / (log(2 * p) - log(2) - log(p)),
        lambda: x / (sqrt(3 + 2 * sqrt(2)) - 1 - sqrt(2)),
        lambda: prove(x / sympy.Symbol("z", zero=True), x / sympy.Symbol("z", zero=True)),
    ],
)
def test_a_denominator_that_is_always_zero_is_refused(build):
    with pytest.raises(ValueError, match=r"zero|invertible") as caught:
        build()
    assert not isinstance(caught.value, IdentityError)


@pytest.mark.parametrize("factor", [sqrt(a), log(a), 1 / sqrt(x.T @ C @ x)], ids=str)
def test_a_norm_refuses_what_is_complex_anywhere(factor):
    with pytest.raises(ValueError, match="can be complex"):
        squared_norm(factor * x)


def test_what_is_real_somewhere_is_taken():
    prove(squared_norm(sqrt(p) * exp(a) * x), p * exp(2 * a) * x.T @ x)
    prove(squared_norm(x / sqrt(x.T @ x)), 1)
    prove(sqrt(a - 100) ** 2 * x, (a - 100) * x)
    f = sympy.Function("f")(a)
    assert prove(x * f / f, x).nonzero == (f,)


@pytest.mark.parametrize(
    "build",
    [
        lambda: substitute(p * x, {sympy.Symbol("p"): 2}),
        lambda: substitute(x.T @ C @ x, {matrix("C"): A}),
        lambda: substitute(inverse(A + p * C), {sympy.Symbol("p"): 2}),
        lambda: substitute(x, {sympy.Symbol("x"): 2}),
        lambda: expectation(p**2, sympy.Symbol("p"), mean=1, covariance=1),
        lambda: expectation(x.T @ x, vector("x", dim="m"), mean=0, covariance=identity(dim="m")),
    ],
)
def test_a_namesake_is_not_passed_over(build):
    with pytest.raises(ValueError, match="same name but declared differently"):
        build()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: substitute(sqrt(p**2), {p: -1}), "p must be positive"),
        (lambda: substitute(sqrt(p**2), {p: a}), "p must be positive"),
        (lambda: substitute(sqrt(p**2), {p: x.T @ u}), "p must be positive"),
        (lambda: substitute(k * x, {k: Rational(1, 2)}), "k must be integer"),
        (lambda: substitute(k * x, {k: p}), "k must be integer"),
        (lambda: substitute(A, {A: x @ x.T}), "A must be invertible"),
        (lambda: evaluate(p * x, {p: -1.0, x: [1]}), "p must be positive"),
        (lambda: evaluate_exactly(k, {k: Rational(1, 2)}), "k must be integer"),
        (lambda: evaluate(A @ inverse(A), {A: [[1, 1], [1, 1]]}), "A must be invertible"),
        (lambda: evaluate_exactly(sqrt(a), {a: -1}), "not real"),
        (lambda: expectation(p, p, mean=-1, covariance=1), "mean must be positive"),
        (lambda: expectation(a, a, mean=0, covariance=-1), "must not be negative"),
    ],
)
def test_a_value_that_breaks_a_declaration_is_refused(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_a_value_that_keeps_it_is_taken():
    assert substitute(p + k, {p: 1 / (x.T @ x), k: trace(identity())}).has(x.T @ x)
    assert evaluate(k * p, {k: 2.0, p: 0.25}) == 0.5


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (sin(a) ** 2 + cos(a) ** 2, 1),
        (sin(2 * a), 2 * sin(a) * cos(a)),
        (sympy.Function("f")(a), 0),
        (Abs(p + x.T @ C @ C @ x + (a + 1) ** 2), p + x.T @ C @ C @ x + (a + 1) ** 2),
    ],
)
def test_without_a_counterexample_it_says_not_proved(left, right):
    with pytest.raises(IdentityError, match=r"^not proved") as caught:
        prove(left, right)
    assert caught.value.counterexample is None


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (sqrt(a**2), a),
        (sin(a), a),
        (A @ C, C @ A),
        (x @ x.T, (x.T @ x) * identity()),
        (matrix("G", orthogonal=True) ** 2, identity()),
        (trace(identity()), 1),
    ],
    ids=str,
)
def test_false_comes_with_a_counterexample(left, right):
    with pytest.raises(IdentityError, match=r"^false.*counterexample is") as caught:
        prove(left, right)
    case = caught.value.counterexample
    assert evaluate_exactly(left, case) != evaluate_exactly(right, case)


def test_a_scalar_is_its_own_transpose():
    S = x.T @ C @ x + p
    prove((C @ x @ inverse(S)) @ S.T, C @ x * (a.T / a))
    prove(squared_norm(S), S**2)
    assert not hasattr(sympy.Symbol("X", commutative=False), "T")


ARRAY, FRAME = sympy.IndexedBase("A", real=True), CoordSys3D("N")


@pytest.mark.parametrize(
    "value",
    [
        ARRAY,
        2 * ARRAY + sympy.IndexedBase("B"),
        sympy.Function("f")(ARRAY),
        FRAME.i,
        FRAME.i + a * FRAME.j,
        FRAME.i | FRAME.j,
        sympy.Derivative(sympy.Trace(sympy.MatrixSymbol("X", 2, 2)), sympy.MatrixSymbol("X", 2, 2)),
        sympy.I * a,
        sympy.Symbol("z", complex=True),
    ],
    ids=str,
)
def test_nothing_but_a_real_scalar_is_given_a_transpose_or_taken_as_a_factor(value):
    assert not hasattr(value, "T")
    with pytest.raises((TypeError, ValueError), match="a factor must be"):
        x * value


@pytest.mark.parametrize(
    "value",
    [
        ARRAY[k, 0],
        sympy.Float(0.5),
        sympy.pi * sympy.Max(a, 1),
        sympy.Function("f")(a).diff(a),
        sympy.Sum(ARRAY[k] ** 2, (k, 0, 3)),
        sympy.Piecewise((a, a > 0), (0, True)),
        sympy.MatrixSymbol("X", 2, 2)[0, 1],
    ],
    ids=str,
)
def test_every_kind_of_real_scalar_has_a_transpose(value):
    assert value.T is value
