import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from mtcontrol.symbolic import (
    IdentityError,
    ShapeError,
    evaluate,
    identity,
    inverse,
    matrix,
    prove,
    residual,
    squared_norm,
    substitute,
    trace,
    vector,
)

x, u = vector("x"), vector("u")
A, C = matrix("A", invertible=True), matrix("C", symmetric=True)
G, H = matrix("G", orthogonal=True), matrix("H", rows="m", columns="d")
Id, tau = identity(), sympy.Symbol("τ")

# A program builds a square matrix from these, once with symbols and once with numpy.
OPERATIONS = {
    "add": lambda a, b, tr, x: a + b,
    "subtract": lambda a, b, tr, x: a - 2 * b,
    "multiply": lambda a, b, tr, x: a @ b,
    "transpose": lambda a, b, tr, x: a.T @ b,
    "trace": lambda a, b, tr, x: tr(a @ b) * a,
    "form": lambda a, b, tr, x: b / (1 + (x.T @ a @ x) ** 2),
}
programs = st.lists(
    st.tuples(st.sampled_from(list(OPERATIONS)), st.integers(0, 7), st.integers(0, 7)),
    min_size=1,
    max_size=4,
)


def run(program, leaves, tr, column):
    made = list(leaves)
    for name, first, second in program:
        made.insert(0, OPERATIONS[name](made[first], made[second], tr, column))
    return made[0]


@given(programs, st.integers(1, 4))
def test_the_normal_form_has_the_value_that_numpy_computes(program, dim):
    rng = np.random.default_rng(dim)
    a, c, g = rng.normal(size=(3, dim, dim))
    a, c, g = a + 3 * np.eye(dim), c + c.T, np.linalg.qr(g)[0]
    h, (p, q) = rng.normal(size=(2, dim)), rng.normal(size=(2, dim, 1))
    symbolic = run(program, [A, inverse(A), C, G, Id, x @ u.T, H.T @ H, G.T], trace, x)
    numeric = run(
        program, [a, np.linalg.inv(a), c, g, np.eye(dim), p @ q.T, h.T @ h, g.T], np.trace, p
    )
    value = evaluate(symbolic, {A: a, C: c, G: g, H: h, x: p, u: q})
    np.testing.assert_allclose(value, numeric, atol=1e-8 * (1 + np.abs(numeric).max()))


def test_identities_that_need_each_rule():
    prove(x.T @ A @ u, u.T @ A.T @ x)
    prove(x @ x.T @ x @ x.T, (x.T @ x) * x @ x.T)
    prove(trace(A @ C @ G), trace(G @ A @ C))
    prove(trace(A @ G), trace(G.T @ A.T))
    prove(trace(C @ x @ u.T @ A), u.T @ A @ C @ x)
    prove(trace(G @ C @ G.T), trace(C))
    prove(trace(H @ H.T), squared_norm(H))
    prove(squared_norm(G @ x), x.T @ x)
    prove(inverse(2 * A @ G).T, inverse(A.T) @ G / 2)
    prove((Id - x @ x.T) ** 2, Id - (2 - x.T @ x) * x @ x.T)
    prove(sum([x, u, x]) - u, Fraction(1, 2) * x * 4)
    prove(0 - x, -x)


def test_sherman_morrison():
    B = inverse(A)
    prove((A + u @ x.T) @ (B - B @ u @ x.T @ B / (1 + x.T @ B @ u)), Id)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (A @ C, C @ A),
        (x.T @ A @ u, u.T @ A @ x),
        (A.T @ A, Id),
        (trace(A @ C @ G), trace(C @ A @ G)),
        (trace(A @ A), trace(A @ A.T)),
        (trace(Id), trace(identity(dim="m"))),
        (x @ x.T, (x.T @ x) * Id),  # true at d = 1 only
        (trace(matrix("C") @ C), trace(C @ C)),  # these print alike
    ],
)
def test_false_identities_are_rejected(left, right):
    with pytest.raises(IdentityError):
        prove(left, right)


def test_a_failure_shows_its_residual():
    F = Id - tau * x @ x.T
    with pytest.raises(IdentityError, match=r"left − right = τ²·\(xᵀx\)·xxᵀ") as caught:
        prove(F @ F, Id - 2 * tau * x @ x.T)
    assert caught.value.residual == tau**2 * (x.T @ x) * x @ x.T
    assert pickle.loads(pickle.dumps(caught.value)).residual == caught.value.residual


def test_a_failure_points_out_two_things_of_one_name():
    with pytest.raises(IdentityError, match="share a name: C, d"):
        prove(trace(Id) + trace(C), sympy.Symbol("d") + trace(matrix("C")))


@settings(max_examples=10)
@given(st.lists(st.integers(-3, 3), min_size=6, max_size=6))
def test_scalars_cancel_as_sympy_cancels_them(k):
    a, b = sympy.symbols("a b")
    value = (k[0] * a + k[1]) ** 2 / (a * b + k[2]) - (k[3] + b / 3) / (a + k[4] / (b + k[5] * a))
    assert sympy.cancel(residual(value, 0) - value) == 0
    assert residual(value, sympy.cancel(value)) == 0


def test_scalars_need_not_be_rational():
    prove(
        sympy.sqrt(tau) * x * sympy.sqrt(tau) / (1 + sympy.exp(tau)), tau * x / (1 + sympy.E**tau)
    )


@pytest.mark.parametrize(
    "build",
    [
        lambda: C + x.T @ C @ x @ x.T @ C,
        lambda: x @ x,
        lambda: 1 + C,
        lambda: C @ H,
        lambda: (x.T @ x) @ C,
        lambda: x**2,
        lambda: trace(H),
        lambda: prove(x, x.T),
        lambda: prove(x - x, C - C),
        lambda: matrix("B", columns="m", symmetric=True),
        lambda: substitute(x, {x: C}),
    ],
)
def test_shapes_are_checked(build):
    with pytest.raises(ShapeError, match="×"):
        build()


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda: A * C, TypeError, "write @"),
        (lambda: 0.5 * x, TypeError, "Rational"),
        (lambda: prove(0.1 * tau, tau / 10), TypeError, "left must be exact"),
        (lambda: x * "τ", TypeError, "got str"),
        (lambda: np.ones(3) * x, TypeError, "got ndarray"),
        (lambda: x / C, TypeError, "divisor"),
        (lambda: x / ((tau + 1) ** 2 - tau**2 - 2 * tau - 1), ValueError, "divides by zero"),
        (lambda: x * (1 / ((tau + 1) ** 2 - tau**2 - 2 * tau - 1)), ValueError, "divides by zero"),
        (lambda: A**0.5, TypeError, "exponent"),
        (lambda: 1 + A, ShapeError, r"write c \* identity"),
        (lambda: A.subs(tau, 1), TypeError, "write substitute"),
        (lambda: 1 / A, TypeError, r"write inverse\(A\)"),
        (lambda: vector("x y"), ValueError, "one name"),
        (lambda: vector("x", dim=3), TypeError, "dim must be the name"),
        (lambda: vector("x", dim="1"), ValueError, "dim must be the name"),
        (lambda: substitute(x, {2 * x: u}), TypeError, "each key"),
        (lambda: substitute(C, {C: A}), ValueError, "symmetric"),
        (lambda: substitute(G, {G: 2 * G}), ValueError, "orthogonal"),
    ],
)
def test_bad_input_is_named(build, error, message):
    with pytest.raises(error, match=message):
        build()


def test_substitution_is_simultaneous_and_reaches_into_scalars():
    before = tau * (x.T @ A @ u) * x + trace(inverse(A)) * u
    after = substitute(before, {x: u, u: x, tau: x.T @ x, A: G @ A})
    assert after == (x.T @ x) * (u.T @ G @ A @ x) * u + trace(inverse(A) @ G.T) * x
