"""Lab 1: the learner as a time-varying system."""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np

import mtcontrol as mt
from mtcontrol.course.marking import array, check, close, function, number, require


@check
def reaches_the_edge_of_stability(greatest_rate: Any) -> None:
    """The poles are found at every corner."""
    answer = function("greatest_rate", greatest_rate)
    for low, high in [([1, -2.5, -2.5], [1, 2.5, 2.5]), ([-3, 0.5], [1, 2.0]), ([-0.4], [-0.1])]:
        rate = number("the rate", answer(np.array(low, float), np.array(high, float)))
        pole = min(1 - rate * np.dot(x, x) for x in product(*zip(low, high, strict=True)))
        box = f"from {low} to {high}"
        require(pole > -1.001, f"at your rate, an example {box} moves two learners apart")
        require(pole < -0.999, f"a greater rate than yours is Lyapunov stable {box}")


@check
def hides_a_direction(blind_examples: Any, hidden: Any, problem: Any) -> None:
    """Any three points on any line will do."""
    rows, direction = array("blind_examples", blind_examples, (3, 3)), array("hidden", hidden, (3,))
    for row in rows:
        require(problem.examples.contains(row), f"{row} is not in the box, whose first entry is 1")
    require(len(np.unique(rows, axis=0)) == 3, "the three examples must differ")
    require(np.linalg.matrix_rank(rows, rtol=1e-6) < 3, "these examples reveal all of the weights")
    require(direction.any(), "hidden must not be 0")
    seen = np.abs(rows @ direction).max() / np.linalg.norm(direction)
    require(seen < 1e-3, "two learners that differ by hidden get different scores")


@check
def is_the_filters_covariance(last_covariance: Any) -> None:
    """The reference is the filter itself, on short runs."""
    answer, rng = function("last_covariance", last_covariance), np.random.default_rng(0)
    watcher = mt.Teacher(mt.observers.Kalman(), mt.controllers.Random())
    for d, variance in [(3, 0.5), (2, 0.02)]:
        factor = rng.normal(size=(d, d))
        C0 = factor @ factor.T + np.eye(d)
        prior, box = mt.Gaussian(np.zeros(d), C0), mt.Box(-2, 2, dim=d)
        problem = mt.Problem(mt.QuadraticLearner(0.1), np.ones(d), box, prior, mt.Channel(variance))
        result = mt.simulate(problem, watcher, 5, rng=0)
        Phi, W = mt.analysis.state_transition(result), mt.analysis.observability(result).matrix
        C = array("the covariance", answer(Phi, W, C0, variance), (d, d))
        require(close(C, C.T), "a covariance is symmetric, and this is not")
        assert result.covariances is not None
        require(
            close(C, result.covariances[0, -1]),
            "this is not the filter's last covariance. Is it about the end, or about the start?",
        )


@check
def drives_the_weights_away(unsettling: Any) -> None:
    """The learner takes the examples."""
    answer, weights = function("unsettling", unsettling), np.array([1.0, 0.0])
    for _ in range(1000):
        x = array("the example", answer(weights), (2,))
        require(x @ x <= 1 + 1e-9, f"the example {x} is longer than 1")
        weights = weights - 0.5 * (weights @ x - 1) * x
        if np.linalg.norm(weights) > 10:
            return
    require(False, f"after 1,000 examples the weights' norm is {np.linalg.norm(weights):.3g}")
