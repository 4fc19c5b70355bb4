"""Lab 6: proving identities. A message shows no residual, which would be the answer."""

from __future__ import annotations

from typing import Any

import numpy as np
import sympy

from mtcontrol.course.marking import array, check, function, require, several
from mtcontrol.symbolic import (
    Expression,
    evaluate,
    identity,
    inverse,
    matrix,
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


@check
def gives_the_fall_in_variance(k: Any, best_n: Any) -> None:
    """Both are proved, in whatever form they come."""
    require(isinstance(k, sympy.Expr), "k must be a scalar made of tau and n")
    fall = trace(C - F @ C @ F)
    require(_equal(k * (x.T @ C @ x), fall), "k·xᵀCx is not the fall in the total variance")
    require(isinstance(best_n, sympy.Expr), "best_n must be a scalar made of tau")
    n = sympy.Symbol("n")
    along_a_direction = n * sympy.sympify(k).subs(x.T @ x, n)
    slope = along_a_direction.diff(n).subs(n, best_n)
    require(_equal(slope, 0), "another n lowers the variance more. Does xᵀCx depend on n?")


@check
def tells_when_order_matters(commuting: Any, not_commuting: Any) -> None:
    """The two transitions are multiplied in both orders."""

    def commute(name: str, answer: Any) -> tuple[bool, bool]:
        pair = array(name, answer, (2, "d"))
        first, second = (np.eye(len(row)) - np.outer(row, row) for row in pair)
        return np.allclose(first @ second, second @ first), np.linalg.matrix_rank(pair) < 2

    same, parallel = commute("commuting", commuting)
    require(same, "the order of the examples in commuting does matter")
    require(not parallel, "the examples in commuting are parallel")
    require(not commute("not_commuting", not_commuting)[0], "the pair not_commuting does commute")


@check
def certifies_the_norm(certificate: Any) -> None:
    """The identity is proved, and the scalar's sign is tried on a grid."""
    B, a, b = several("certificate", function("certificate", certificate)(c), "B", "a", "b")
    require(isinstance(B, Expression) and isinstance(b, Expression), "B and b must be symbolic")
    total = B @ (c * Id - C) @ B.T + a * (b @ b.T)
    require(_equal(total, c * Id - F @ C @ F), "the terms do not add up to cI − C₊")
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
