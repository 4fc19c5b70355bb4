"""Lab 0: machine teaching in twenty minutes."""

from __future__ import annotations

from typing import Any

import numpy as np

import mtcontrol as mt
from mtcontrol.course.marking import array, check, close, function, number, require


@check
def picks_the_best_row(best_row: Any, problem: mt.Problem) -> None:
    """The reference is the package's omniscient teacher, on learners drawn from the prior."""
    answer = function("best_row", best_row)
    result = mt.simulate(problem, mt.teachers.omniscient(), steps=1, runs=10, rng=0)
    for weights, best in zip(result.states[:, 0], result.indices[:, 0], strict=True):
        row = number("the row", answer(weights))
        require(row == best, f"for the weights {weights.round(2)}, row {row:g} is not the best")


@check
def teaches_without_feedback(rows_without_feedback: Any, problem: mt.Problem) -> None:
    """The reference is SMTL. The second call shows a belief that is kept from the first."""
    answer = function("rows_without_feedback", rows_without_feedback)
    expected = mt.simulate(problem, mt.teachers.smtl(), steps=8, rng=0).indices[0]
    rows = array("the rows", answer(8), (8,))
    require(rows[0] == expected[0], "the first row is wrong. Does the belief start at the prior?")
    require(close(rows, expected), "a later row is wrong. Does each example move both μ and C?")
    require(close(array("the rows", answer(8), (8,)), rows), "a second call gives other rows")


@check
def shrinks_the_variance(variance_after: Any) -> None:
    """The reference is Bayes' rule in information form, C₊⁻¹ = C⁻¹ + xxᵀ/σ²."""
    answer, C = function("variance_after", variance_after), np.array([[2.0, 0.6], [0.6, 0.5]])
    for x, noise_variance in [([1.0, -2.0], 0.3), ([0.2, 0.1], 4.0), ([3.0, 1.0], 1e-3)]:
        p = float(x @ C @ x)
        expected = x @ np.linalg.inv(np.linalg.inv(C) + np.outer(x, x) / noise_variance) @ x
        given = number("the variance", answer(p, noise_variance))
        require(close(given, expected), f"it is wrong for p = {p:g} and σ² = {noise_variance:g}")
