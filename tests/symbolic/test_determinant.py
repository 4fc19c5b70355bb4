"""The rules for determinants, which must hold for singular and rectangular matrices too."""

import pytest
import sympy

from mtcontrol.symbolic import (
    IdentityError,
    det,
    evaluate_exactly,
    gradient,
    identity,
    inverse,
    latex,
    matrix,
    prove,
    squared_norm,
    substitute,
    trace,
    vector,
)

A, D, C, G = matrix("A"), matrix("D"), matrix("C", symmetric=True), matrix("G", orthogonal=True)
P, R = matrix("P", positive=True), matrix("R", rows="m", positive=True)
B, H = matrix("B", columns="m"), matrix("H", rows="m", columns="d")
x, y, Id, Im, a = vector("x"), vector("y"), identity(), identity("m"), sympy.Symbol("a")
d, m, F, S = trace(Id), trace(Im), Id - a * x @ x.T, H @ P @ H.T + R


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (det(F), 1 - a * squared_norm(x)),
        (det(F @ C @ F), det(F) ** 2 * det(C)),
        (det(S), det(R) * det(P) * det(P**-1 + H.T @ R**-1 @ H)),
        (det(Id - P @ H.T @ inverse(S) @ H), det(R) / det(S)),
        (det(a * A @ D.T), a**d * det(A) * det(D)),
        (det((A + D) @ (C - a * Id).T), det(A + D) * det(C - a * Id)),
        (det(Id + B @ H), det(Im + H @ B)),
        (det(G @ A @ G.T - a * Id), det(A - a * Id)),
        (det(G) ** 2 * inverse(G.T @ P @ G + Id), G.T @ inverse(P + Id) @ G),
        (det(a * Id + x @ x.T), a ** (d - 1) * (a + x.T @ x)),
        (gradient(sympy.log(det(S)), R), inverse(S)),
    ],
    ids=str,
)
def test_true_identities_need_no_assumption(left, right):
    assert prove(left, right) is None


def test_what_a_side_divides_by_is_assumed():
    assert prove(det(A + x @ y.T), det(A) * (1 + y.T @ A**-1 @ x)).invertible == (A,)
    assert prove(det(inverse(A + D)), 1 / det(A + D)).nonzero == (det(A + D),)
    assert prove(det(a * Id - B @ H), a ** (d - m) * det(a * Im - H @ B)).nonzero == (a,)


# This is 0 at every x and y in one dimension, so the lemma must not divide by it.
gram = (x.T @ x) * (y.T @ y) - (x.T @ y) ** 2


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (det(B @ H), det(H @ B)),
        (det(A + D), det(A) + det(D)),
        (det(2 * A), 2 * det(A)),
        (det(x @ x.T), 0),
        (det(G), 1),
        (det(gram * Id + x @ x.T + y @ y.T), gram ** (d - 1) * (gram + x.T @ x + y.T @ y + 1)),
    ],
    ids=str,
)
def test_false_identities_have_counterexamples(left, right):
    with pytest.raises(IdentityError, match=r"^false") as caught:
        prove(left, right)
    case = caught.value.counterexample
    assert evaluate_exactly(left, case) != evaluate_exactly(right, case)


def test_a_determinant_has_a_value_at_a_singular_matrix():
    assert evaluate_exactly(det(A + x @ x.T), {A: [[1, 0], [0, 0]], x: [0, 2]}) == 4


def test_a_determinant_is_replaced_differentiated_and_printed():
    assert substitute(det(A), {A: D @ P}) == det(D) * det(P)
    assert det(A + a * Id).subs(a, 0) == det(A)
    assert sympy.diff(det(A + a * Id), a) == det(A + a * Id) * trace(inverse(A + a * Id))
    assert latex(det(A + D)) == r"\det\left(A + D\right)"
