"""Homework with inverses, as a student would type it, and random identities."""

import pickle
import random
from types import SimpleNamespace

import numpy as np
import pytest
import sympy
from sympy.polys.matrices import DomainMatrix
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from mtcontrol.symbolic import (
    IdentityError,
    evaluate,
    evaluate_exactly,
    expectation,
    identity,
    inverse,
    latex,
    matrix,
    prove,
    residual,
    squared_norm,
    substitute,
    text,
    trace,
    vector,
)

A, D = matrix("A"), matrix("D")
P, Q = matrix("P", symmetric=True), matrix("Q", symmetric=True)
C, B = matrix("C", rows="m", columns="d"), matrix("B", rows="d", columns="m")
R = matrix("R", rows="m", symmetric=True)
x, u, y = vector("x"), vector("u"), vector("y", dim="m")
Id, Im, lam = identity(), identity(dim="m"), sympy.Symbol("λ")
S = C @ P @ C.T + R
K = P @ C.T @ inverse(S)
L = inverse(R + B.T @ P @ B) @ B.T @ P @ A
information = inverse(P) + C.T @ inverse(R) @ C
hat = C @ inverse(C.T @ C) @ C.T


def joseph(gain):
    return (Id - gain @ C) @ P @ (Id - gain @ C).T + gain @ R @ gain.T


HOMEWORK = {
    "Joseph": lambda: (joseph(K), (Id - K @ C) @ P),
    "any other gain is worse": lambda: (joseph(B) - joseph(K), (B - K) @ S @ (B - K).T),
    "information": lambda: (inverse(joseph(K)), information),
    "information, inverted": lambda: (information**-1, P - K @ S @ K.T),
    "gain from the posterior": lambda: (K, inverse(information) @ C.T @ inverse(R)),
    "Woodbury": lambda: (
        inverse(A + B @ R @ C),
        A**-1 - A**-1 @ B @ inverse(R**-1 + C @ A**-1 @ B) @ C @ A**-1,
    ),
    "Riccati": lambda: (
        A @ inverse(information) @ A.T + Q,
        A @ P @ A.T + Q - A @ P @ C.T @ inverse(S) @ C @ P @ A.T,
    ),
    "Riccati, symplectic": lambda: (
        A @ joseph(K) @ A.T,
        A @ P @ inverse(Id + C.T @ R**-1 @ C @ P) @ A.T,
    ),
    "LQR": lambda: (
        Q + L.T @ R @ L + (A - B @ L).T @ P @ (A - B @ L),
        Q + A.T @ P @ A - A.T @ P @ B @ inverse(R + B.T @ P @ B) @ B.T @ P @ A,
    ),
    "LQR, completing the square": lambda: (
        y.T @ R @ y + (A @ x + B @ y).T @ P @ (A @ x + B @ y),
        x.T @ A.T @ P @ (A - B @ L) @ x + (y + L @ x).T @ (R + B.T @ P @ B) @ (y + L @ x),
    ),
    "Sherman and Morrison": lambda: (
        inverse(A + u @ x.T),
        A**-1 - A**-1 @ u @ x.T @ A**-1 / (1 + x.T @ A**-1 @ u),
    ),
    "a rank-one step, undone": lambda: (
        inverse(P - P @ x @ x.T @ P / (x.T @ P @ x + lam)),
        inverse(P) + x @ x.T / lam,
    ),
    "ridge": lambda: (inverse(C.T @ C + lam * Id) @ C.T, C.T @ inverse(C @ C.T + lam * Im)),
    "projector": lambda: (hat @ hat, hat),
    "residual sum of squares": lambda: (squared_norm(y - hat @ y), y.T @ (Im - hat) @ y),
    "degrees of freedom": lambda: (trace(Im - hat), trace(Im) - trace(Id)),
    "trace of the gain": lambda: (trace(K @ C), trace(Im) - trace(R @ inverse(S))),
    "Hua": lambda: (A - inverse(A**-1 + inverse(D**-1 - A)), A @ D @ A),
    "transpose": lambda: (inverse(A + D).T, inverse(A.T + D.T)),
    "Cayley": lambda: (
        squared_norm((Id - A + A.T) @ inverse(Id + A - A.T) @ x),
        squared_norm(x),
    ),
}


@pytest.mark.parametrize("name", HOMEWORK)
def test_homework_is_proved_and_a_slip_in_it_refuted(name):
    left, right = HOMEWORK[name]()
    prove(left, right)
    with pytest.raises(IdentityError, match=r"^false") as caught:
        prove(left, right * sympy.Rational(101, 100))
    case = caught.value.counterexample
    assert evaluate_exactly(left, case) != evaluate_exactly(right * sympy.Rational(101, 100), case)


def test_what_holds_for_square_matrices_alone_is_false():
    with pytest.raises(IdentityError, match=r"^false"):
        prove(hat, Im)


def test_a_proof_names_what_it_assumed():
    assert prove(A @ x, A @ x) is None
    assert str(prove(*HOMEWORK["Joseph"]())) == "Proved wherever R + CPCᵀ is invertible."
    assumed = prove(*HOMEWORK["Sherman and Morrison"]())
    assert (assumed.nonzero, assumed.invertible) == ((1 + x.T @ A**-1 @ u,), (A,))
    assert prove(x * lam / lam, x).nonzero == (lam,)
    assert prove((lam**2 - 1) / (lam - 1), lam + 1).nonzero == (lam - 1,)
    assert prove(A @ A**-1, Id).invertible == (A,)


def test_what_is_declared_or_evident_is_not_assumed():
    G, c = matrix("G", invertible=True), sympy.Symbol("c", positive=True)
    assert prove(G @ G**-1 * c / c, Id) is None
    assert prove(inverse(Id + x @ x.T) @ x, x / (1 + x.T @ x)) is None


@pytest.mark.parametrize(
    "singular",
    [
        lambda: A - A,
        lambda: x @ x.T,
        lambda: Id - x @ x.T / (x.T @ x),
        lambda: Im - hat,
        lambda: S @ inverse(S) - Im,
    ],
)
def test_what_is_always_singular_has_no_inverse(singular):
    with pytest.raises(ValueError, match="must be invertible"):
        inverse(singular())


def test_a_denominator_that_an_inverse_makes_zero_is_refused():
    zero = trace(S @ inverse(S)) - trace(Im)
    with pytest.raises(ValueError, match="zero"):
        prove(x / zero * zero, x)


def test_substitution_and_evaluation_reach_under_an_inverse():
    form = y.T @ inverse(C @ P @ C.T + lam * R) @ y
    assert residual(substitute(form, {P: Id, lam: 2}), y.T @ inverse(C @ C.T + 2 * R) @ y) == 0
    assert residual(form.subs(lam, 1), y.T @ inverse(S) @ y) == 0
    c, r, v = np.array([[1.0, 2, 0], [0, 1, 3]]), np.array([[2.0, 1], [1, 3]]), np.array([1.0, -2])
    value = evaluate(form, {C: c, P: np.eye(3), R: r, y: v, lam: 0.5})
    assert value == pytest.approx(v @ np.linalg.solve(c @ c.T + r / 2, v))
    with pytest.raises(ValueError, match="invertible"):
        substitute(inverse(A + D), {D: -A})


def test_a_random_variable_under_an_inverse_is_refused():
    with pytest.raises(ValueError, match="degree at most 2 in λ"):
        expectation(inverse(A + lam * D), lam, mean=0, covariance=1)
    with pytest.raises(ValueError, match="degree at most 2 in x"):
        expectation(inverse(A + (x.T @ u) * D), x, mean=0, covariance=P)


def test_an_inverse_prints_and_pickles():
    assert text(K) == "PCᵀ(R + CPCᵀ)⁻¹"
    assert latex(inverse(A + D).T).replace(" ", "") == r"\left(A+D\right)^{-\top}"
    form = x.T @ inverse(A + lam * Id) @ x
    assert text(form**2) == "(xᵀ(λ·I + A)⁻¹x)²"
    assert r"\left(\lambda" in latex(form**2)
    assert pickle.loads(pickle.dumps(form * K)) == form * K


# Each law takes matrices a and b, the identity e and the inverse, and may be given a slip.
LAWS = [
    lambda a, b, e, inv: (inv(a @ b), inv(b) @ inv(a)),
    lambda a, b, e, inv: (inv(a) - inv(b), inv(a) @ (b - a) @ inv(b)),
    lambda a, b, e, inv: (inv(inv(a) + inv(b)), a @ inv(a + b) @ b),
    lambda a, b, e, inv: (a @ inv(e + b @ a), inv(e + a @ b) @ a),
    lambda a, b, e, inv: (inv(e + a @ b), e - a @ inv(e + b @ a) @ b),
    lambda a, b, e, inv: (inv(a + b), inv(a) - inv(a) @ b @ inv(a + b)),
    lambda a, b, e, inv: (inv(a @ b), inv(a) @ inv(b)),
    lambda a, b, e, inv: (inv(a) - inv(b), inv(a) @ (a - b) @ inv(b)),
    lambda a, b, e, inv: (inv(inv(a) + inv(b)), a @ b @ inv(a + b)),
    lambda a, b, e, inv: (a @ inv(e + b @ a), inv(e + b @ a) @ a),
    lambda a, b, e, inv: (inv(a + b), inv(a) + inv(b)),
]
PARTS = [
    lambda m: m.A,
    lambda m: m.P,
    lambda m: m.At,
    lambda m: m.A + m.P * 2,
    lambda m: m.A @ m.D,
    lambda m: m.e - m.D,
    lambda m: m.e * m.lam + m.P,
    lambda m: m.inv(m.A + m.D),
    lambda m: m.D + m.outer,
]


class Rational:
    """A matrix of fractions, with arithmetic that is not the prover's."""

    def __init__(self, entries):
        self.entries = entries

    def __add__(self, other):
        return Rational(self.entries + other.entries)

    def __sub__(self, other):
        return Rational(self.entries - other.entries)

    def __matmul__(self, other):
        return Rational(self.entries * other.entries)

    def __mul__(self, number):
        return Rational(self.entries * sympy.QQ(number))


def holds_in_fractions(identity_, rng):
    a, d, p, columns = (sympy.Matrix(4, 4, lambda *_: rng.randint(-99, 99)) for _ in range(4))
    named = {"A": a, "At": a.T, "D": d, "P": p + p.T, "e": sympy.eye(4)}
    named["outer"] = columns[:, 0] * columns[:, 1].T
    exact = {
        k: Rational(DomainMatrix.from_Matrix(v).to_field().to_dense()) for k, v in named.items()
    }
    try:
        left, right = identity_(
            SimpleNamespace(**exact, lam=37, inv=lambda m: Rational(m.entries.inv()))
        )
    except DMNonInvertibleMatrixError:
        return None
    return left.entries == right.entries


def random_identity(rng):
    law, first, second = rng.choice(LAWS), *rng.sample(PARTS, 2)
    return lambda m: law(first(m), second(m), m.e, m.inv)


SYMBOLS = SimpleNamespace(A=A, At=A.T, D=D, P=P, e=Id, lam=lam, outer=x @ u.T, inv=inverse)


@pytest.mark.parametrize("seed", range(40))
def test_it_agrees_with_exact_arithmetic_on_random_identities(seed):
    rng = random.Random(seed)
    identity_ = random_identity(rng)
    if holds_in_fractions(identity_, rng):
        prove(*identity_(SYMBOLS))
    else:
        with pytest.raises(IdentityError, match=r"^false"):
            prove(*identity_(SYMBOLS))
