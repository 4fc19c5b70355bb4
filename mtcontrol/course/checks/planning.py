"""Lab 8: greedy against optimal control."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

import mtcontrol as mt
from mtcontrol._plumbing.arrays import Array
from mtcontrol.course.marking import array, check, close, function, number, require


def _sequences() -> Iterator[tuple[Array, Array, float, Array]]:
    """Examples, labels, a rate and a target. A single step comes first, to tell faults apart."""
    rng = np.random.default_rng(0)
    for steps, d, rate in [(1, 3, 0.1), (7, 2, 0.15), (12, 4, 0.05)]:
        yield rng.normal(size=(steps, d)), rng.choice([-1.0, 1.0], steps), rate, rng.normal(size=d)


def _squared_error(start: Array, X: Array, y: Array, rate: float, target: Array) -> float:
    learner = mt.QuadraticLearner(rate)
    state = learner.init(start)
    for x, label in zip(X, y, strict=True):
        state = learner.step(state, x, label)
    return float(np.sum((state.weights - target) ** 2))


@check
def counts_by_the_bound(fewest_examples: Any) -> None:
    """So many examples must be able to get there, and one fewer must not."""
    answer = function("fewest_examples", fewest_examples)
    for case in [(0.1, 0.63, 0.02, 13.5), (0.45, 1.3, 0.11, 7.0), (0.9, 0.4, 0.05, 4.0)]:
        length, goal, rate, longest = case
        count = number("the count", answer(*case))
        require(count >= 0 and count % 1 == 0, f"for {case} you count {count:g} examples")
        step = rate / (2 - rate * longest)
        require(length**2 + count * step >= goal**2, f"for {case}, {count:g} cannot get there")
        spare = count > 0 and length**2 + (count - 1) * step >= goal**2
        require(not spare, f"for {case} the bound allows fewer than {count:g}")


@check
def is_the_gradient(gradient: Any) -> None:
    """The reference is central differences of the learner's own steps."""
    answer = function("gradient", gradient)
    for X, y, rate, target in _sequences():
        start = np.linspace(-0.8, 0.5, X.shape[1])
        slopes = array("the gradient", answer(start, X, y, rate, target), X.shape)
        nudges = 1e-5 * np.eye(X.size).reshape(-1, *X.shape)
        up, down = (
            [_squared_error(start, X + s * e, y, rate, target) for e in nudges] for s in (1, -1)
        )
        true = np.subtract(up, down).reshape(X.shape) / 2e-5
        parallel = close(slopes * np.sum(true**2), true * np.sum(slopes * true), 1e-4)
        if not close(slopes, true, 1e-4):
            require(slopes.any(), "the gradient is 0")
            require(not parallel, "the gradient is right but for a factor, or a sign")
            require(len(X) > 1, "the gradient is wrong already for a single example")
            require(False, "the gradient is right for a single example, but wrong for several")


@check
def is_the_final_error(final_error: Any) -> None:
    """The reference is 2d learners whose starts have the prior's mean and covariance."""
    answer, rng = function("final_error", final_error), np.random.default_rng(1)
    for X, y, rate, target in _sequences():
        d = len(target)
        mean, axes = rng.normal(size=d), rng.normal(size=(d, d))
        prior = mt.Gaussian(mean, axes.T @ axes / d)
        error = number("the error", answer(X, y, rate, prior, target))
        starts = np.concatenate([mean + axes, mean - axes])
        true = np.mean([_squared_error(start, X, y, rate, target) for start in starts])
        central = _squared_error(mean, X, y, rate, target)
        require(not close(error, true), "that is the mean square, and not its root")
        require(not close(error**2, central), "that is the error of the mean learner alone")
        way = "above" if error**2 > true else "below"
        require(error >= 0 and close(error**2, true), f"that is {way} the learners' exact error")
