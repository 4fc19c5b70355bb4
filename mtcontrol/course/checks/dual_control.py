"""Lab 3: exploring against exploiting."""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np

import mtcontrol as mt
from mtcontrol.course.marking import check, close, function, number, require


@check
def predicts_the_squared_error(next_error: Any, problem: mt.Problem) -> None:
    """Six learners that have the belief's mean and covariance take the step."""
    answer, rng = function("next_error", next_error), np.random.default_rng(0)
    for spread, y in product([0.0, 1.0], [1.0, -1.0]):
        root, (mean, x) = spread * rng.normal(size=(3, 3)), rng.normal(size=(2, 3))
        starts = mean + np.sqrt(3) * np.concatenate([root, -root])
        after = problem.learner.step(problem.learner.init(starts), x, np.array(y)).weights
        true = np.square(after - problem.target).sum(axis=1).mean()
        part = "the uncertainty" if spread else "the known offset: it fails even for C = 0"
        given = number("the error", answer(mean, root.T @ root, x, y))
        require(close(given, true), f"M is wrong in the part for {part}")


@check
def tunes_the_probing(best_threshold: Any, problem: mt.Problem) -> None:
    """It races against a range of others."""
    threshold = number("best_threshold", best_threshold)
    require(threshold > 0, "best_threshold must be positive")
    errors = {
        each: mt.simulate(problem, mt.teachers.lfo(each), 50, runs=20, rng=0).error[:, -1].mean()
        for each in [threshold, *np.geomspace(0.003, 0.1, 8)]
    }
    best = min(errors, key=errors.__getitem__)
    fault = "stops probing too soon" if threshold > best else "probes for too long"
    require(errors[threshold] <= 1.2 * errors[best], f"with this threshold LfO {fault}")


@check
def lets_the_learner_rest(least_scale: Any) -> None:
    """The outputs are found at every corner."""
    answer = function("least_scale", least_scale)
    corners = np.array(list(product([1], [-2.5, 2.5], [-2.5, 2.5])))
    for target in map(np.array, ([0.0, 0.43, -0.47], [0.3, 0.1, 0.2], [-2.0, -0.5, 0.1])):
        scale = number("the scale", answer(target))
        reach = scale * np.abs(corners @ target).max()
        require(reach > 0.999, f"for θ = {target}, every example moves a learner at your scale")
        require(reach < 1.001, f"for θ = {target}, a learner can also rest at a smaller scale")
