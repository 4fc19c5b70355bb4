"""Positive definite matrices, and proofs that one matrix is below another."""

import pickle

import pytest
import sympy
from sympy import sqrt

from mtcontrol.symbolic import (
    IdentityError,
    ShapeError,
    blocks,
    evaluate,
    evaluate_exactly,
    identity,
    inverse,
    matrix,
    prove,
    prove_psd,
    substitute,
    trace,
    vector,
)

P, Q = matrix("P", positive=True), matrix("Q", positive=True)
R, H = matrix("R", rows="m", positive=True), matrix("H", rows="m", columns="d")
A, B, C = matrix("A"), matrix("B", columns="m"), matrix("C", symmetric=True)
x, y, Id = vector("x"), vector("y"), identity()
a, r, q = sympy.Symbol("a"), sympy.Symbol("r", positive=True), sympy.Symbol("q", nonnegative=True)
S = H @ P @ H.T + R
K = P @ H.T @ inverse(S)
F = Id - a * x @ x.T


def joseph(gain):
    return (Id - gain @ H) @ P @ (Id - gain @ H).T + gain @ R @ gain.T


def riccati(cost):
    return Q + A.T @ cost @ A - A.T @ cost @ B @ inverse(R + B.T @ cost @ B) @ B.T @ cost @ A


def measured(prior):
    return prior - prior @ x @ x.T @ prior / (x.T @ prior @ x + r)


THEOREMS = {
    "a measurement never raises the covariance": (lambda: P - (Id - K @ H) @ P, False),
    "nor in the Joseph form": (lambda: P - joseph(K), False),
    "nor in the information form": (lambda: P - inverse(P**-1 + H.T @ R**-1 @ H), False),
    "nor after a learner's step": (lambda: F @ P @ F - measured(F @ P @ F), False),
    "the Kalman gain is best": (lambda: joseph(B) - joseph(K), False),
    "a correction keeps it positive": (lambda: joseph(K), True),
    "so does a scalar one": (lambda: measured(P), True),
    "so does a prediction": (lambda: A @ joseph(K) @ A.T + Q, True),
    "without noise it may be singular": (lambda: A @ P @ A.T + q * Q, False),
    "the cost of LQR stays positive": (lambda: riccati(P), True),
    "and grows with the final cost": (lambda: riccati(P + A @ A.T) - riccati(P), False),
    "inversion reverses the order": (lambda: inverse(S) - inverse(S + R), True),
    "a quadratic form": (lambda: (x - y).T @ P @ (x - y), False),
    "a variance": (lambda: x.T @ P @ x + r, True),
    "a trace": (lambda: trace(P @ Q), True),
}


@pytest.mark.parametrize("name", THEOREMS)
def test_the_theorems_of_a_first_course_are_proved_without_assumptions(name):
    build, definite = THEOREMS[name]
    found = prove_psd(build())
    assert (found.definite, found.assumptions) == (definite, None)


def test_a_certificate_is_shown_and_can_be_given_back():
    found = prove_psd(P - joseph(K))
    assert repr(found) == "(HP)ᵀ(R + HPHᵀ)⁻¹(HP) ⪰ 0. Proved."
    assert prove_psd(P - joseph(K), certificate=found.terms).terms == ((H @ P, inverse(S)),)
    assert prove_psd(A @ P @ A.T + Q)._repr_latex_() == r"$Q + A P A^{\top } \succ 0$. Proved."


def test_what_a_certificate_divides_by_is_assumed():
    n = x.T @ x
    gap = n * Id - x @ x.T
    assert prove_psd(gap, certificate=[(gap, 1 / n)]).assumptions.nonzero == (n,)
    assert prove_psd(Id - B @ inverse(B.T @ B) @ B.T).assumptions.invertible == (B.T @ B,)


@pytest.mark.parametrize(
    "claim",
    [
        joseph(K) - P,
        P - Id,
        P @ Q,
        P @ Q + Q @ P,
        a * P,
        C,
        x.T @ P @ y,
        blocks([[P, A], [A.T, Q]]),
    ],
    ids=str,
)
def test_false_comes_with_a_counterexample_that_keeps_the_declarations(claim):
    with pytest.raises(IdentityError, match=r"^false.*counterexample is") as caught:
        prove_psd(claim)
    value = sympy.Matrix([evaluate_exactly(claim, caught.value.counterexample)])
    assert not (value.is_symmetric() and value.is_positive_semidefinite)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


# No small example shows that this can be negative.
big = a + 5000


@pytest.mark.parametrize(
    ("claim", "certificate", "reason"),
    [
        (trace(P) * Id - P, None, "no sum of terms"),
        ((9 - trace(Id)) * Id, None, "no sum of terms"),
        (P + Q, [(Id, P)], "minus the certificate's sum is Q"),
        (big * P, [(Id, big * P)], r"needs \(a \+ 5000\)·P ⪰ 0"),
        (P, [(Id, P + A - A.T), (Id, A.T - A)], "⪰ 0, which could not be proved"),
        (big * Id, [(sqrt(big) * Id, 1)], "to be real"),
        (2 * (big + 1) * Id, [(Id, (1 + sqrt(big)) ** 2), (Id, (1 - sqrt(big)) ** 2)], "be real"),
    ],
)
def test_without_a_certificate_or_a_counterexample_it_says_not_proved(claim, certificate, reason):
    with pytest.raises(IdentityError, match=f"^not proved.*{reason}") as caught:
        prove_psd(claim, certificate=certificate)
    assert caught.value.counterexample is None


@pytest.mark.parametrize(
    "inverted",
    [P, S, joseph(K), P + r * x @ x.T, Id + P @ H.T @ R**-1 @ H, Id + A @ A.T, r * Id + q * P],
    ids=str,
)
def test_an_inverse_that_must_exist_is_not_assumed(inverted):
    assert prove(inverted @ inverse(inverted), inverted**0) is None


@pytest.mark.parametrize(
    "inverted",
    [C, H @ P @ H.T, A @ P @ A.T, P - Q, P + C, P + a * Q, q * P + B @ B.T, P - x @ x.T, P + A],
    ids=str,
)
def test_an_inverse_that_need_not_exist_is_assumed(inverted):
    assert prove(inverted @ inverse(inverted), inverted**0) is not None


def test_a_positive_matrix_takes_a_positive_replacement():
    assert substitute(P**-1, {P: joseph(K)}) == P**-1 + H.T @ R**-1 @ H


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda: P <= Q, TypeError, r"write prove_psd\(B - A\)"),
        (lambda: 0 < P, TypeError, r"write prove_psd\(B - A\)"),  # noqa: SIM300
        (lambda: prove_psd(H), ShapeError, "needs a square matrix"),
        (lambda: prove_psd(P, certificate=(Id, P)), TypeError, "certificate must be a list of"),
        (lambda: prove_psd(P, certificate=[(H, P)]), ShapeError, "X is a m × d matrix"),
        (lambda: matrix("P", columns="m", positive=True), ShapeError, "must be square"),
        (lambda: matrix("P", positive=True, orthogonal=True), ValueError, "write identity"),
        (lambda: evaluate(P, {P: [[1, 2], [2, 1]]}), ValueError, "positive definite"),
        (lambda: evaluate_exactly(P, {P: [[-1, 0], [0, -1]]}), ValueError, "positive definite"),
        (lambda: substitute(P, {P: B @ B.T}), ValueError, "must be positive definite"),
        (lambda: substitute(P, {P: -Q}), ValueError, "must be positive definite"),
    ],
)
def test_bad_input_is_named(build, error, message):
    with pytest.raises(error, match=message):
        build()
