"""Lab 6: proving identities. A message shows no residual, which would be the answer."""

from __future__ import annotations

from typing import Any

import numpy as np
import sympy

from mtcontrol.course.marking import array, check, close, function, require, several
from mtcontrol.symbolic import (
    Expression,
    IdentityError,
    evaluate,
    identity,
    inverse,
    matrix,
    prove_psd,
    residual,
    text,
    trace,
    vector,
)

tau, c = sympy.symbols("τ c")
x, C, Id = vector("x"), matrix("C", symmetric=True), identity()
F = Id - tau * x @ x.T


def _equal(left: Any, right: Any) -> bool:
    return bool(residual(left, right) == 0)


def _exact(name: str, answer: Any) -> sympy.Expr:
    """A scalar with each float as the fraction that it stands for, as the prover takes no float."""
    require(isinstance(answer, sympy.Expr), f"{name} must be a symbolic scalar, made with tau")
    return sympy.nsimplify(answer, rational=True)


@check
def gives_the_fall_in_variance(k: Any, best_n: Any) -> None:
    """Both are proved, in whatever form they come."""
    k, best_n, fall = _exact("k", k), _exact("best_n", best_n), trace(C - F @ C @ F)
    require(_equal(k * (x.T @ C @ x), fall), "k·xᵀCx is not the fall in the total variance")
    n = sympy.Symbol("n")
    along_a_direction = n * k.subs(x.T @ x, n)
    slope = along_a_direction.diff(n).subs(n, best_n)
    require(_equal(slope, 0), "another n lowers the variance more. Does xᵀCx depend on n?")


@check
def tells_when_order_matters(commuting: Any, not_commuting: Any) -> None:
    """The two transitions are multiplied in both orders."""

    def commute(name: str, answer: Any) -> tuple[bool, bool]:
        pair = array(name, answer, (2, "d"))
        require((pair % 1 == 0).all(), f"the entries of {name} must be whole numbers")
        first, second = (np.eye(len(row)) - np.outer(row, row) for row in pair)
        return np.allclose(first @ second, second @ first), np.linalg.matrix_rank(pair) < 2

    same, parallel = commute("commuting", commuting)
    require(same, "the order of the examples in commuting does matter")
    require(not parallel, "the examples in commuting are parallel")
    require(not commute("not_commuting", not_commuting)[0], "the pair not_commuting does commute")


@check
def certifies_the_norm(certificate: Any) -> None:
    """The identity is proved, and the scalar's sign is tried on a grid."""
    parts = function("certificate", certificate)(c)
    G, a, b = several("certificate", parts, "a matrix", "a scalar", "a vector")
    symbolic = isinstance(G, Expression) and isinstance(b, Expression)
    require(symbolic, "the matrix and the vector must be symbolic")
    a = _exact("a", sympy.sympify(a, strict=True))
    total = G @ (c * Id - C) @ G.T + a * (b @ b.T)
    require(_equal(total, c * Id - F @ C @ F), "the terms do not add up to cI − FCF")
    for gain in np.linspace(0.01, 1.99, 9):
        values = {x: [1.0, 2.0], C: [[2.0, 1.0], [1.0, 2.0]], c: 3.0, tau: gain / 5}
        require(evaluate(a, values) >= 0, f"a is negative at τn = {gain:.2f}")


@check
def is_the_information_gained(gained: Any) -> None:
    """The sum is multiplied by the corrected covariance."""
    require(isinstance(gained, Expression), "gained must be a symbolic matrix")
    require("C" not in text(gained), "gained must be written without C")
    H, R = matrix("H", rows="m", columns="d"), matrix("R", rows="m", symmetric=True)
    corrected = C - C @ H.T @ inverse(H @ C @ H.T + R) @ H @ C
    require(_equal((inverse(C) + gained) @ corrected, Id), "C⁻¹ + gained is not that inverse")


def _require_crossing(crossing: Any) -> None:
    A, B = pair = array("crossing", crossing, (2, 2, 2))
    require(close(pair, pair.swapaxes(1, 2)), "a covariance is symmetric, and one of these is not")
    of_A, of_B = np.linalg.eigvalsh(pair)
    round_off = 1e-12 * np.abs(pair).max()
    require(min(of_A[0], of_B[0]) >= -round_off, "a covariance has no negative eigenvalue")
    require((A - B).min() >= -round_off, "an entry of A is less than the same entry of B")
    require((of_A - of_B).min() >= -round_off, "an eigenvalue of A is less than that of B")
    require(np.linalg.eigvalsh(A - B)[0] < -round_off, "for this pair A ⪰ B does hold")


def _is_semidefinite(W: Expression) -> bool:
    try:
        prove_psd(W)
    except IdentityError:
        return False
    return True


@check
def orders_the_covariances(crossing: Any, excess: Any) -> None:
    """The pair is tested in numbers, and the certificate is proved."""
    _require_crossing(crossing)
    P, V = matrix("P", positive=True), matrix("V", rows="m", positive=True)
    H, L = matrix("H", rows="m", columns="d"), matrix("L", rows="d", columns="m")
    G, W = several("excess", function("excess", excess)(L), "G", "W")
    require(isinstance(G, Expression) and isinstance(W, Expression), "G and W must be symbolic")
    require("L" not in text(W), "W must be written without L")
    joseph = (Id - L @ H) @ P @ (Id - L @ H).T + L @ V @ L.T
    least = P - P @ H.T @ inverse(H @ P @ H.T + V) @ H @ P
    require(_equal(G @ W @ G.T, joseph - least), "GWGᵀ is not the difference of the covariances")
    require(_is_semidefinite(W), "the prover cannot show that W is positive semidefinite")
