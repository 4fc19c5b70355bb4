"""Lab 11: delay and robustness."""

from __future__ import annotations

from typing import Any

import numpy as np

from mtcontrol.course.marking import array, check, close, function, number, require, several
from mtcontrol.learners import QuadraticLearner

# An answer that is within 1% of the truth has the truth between these multiples of itself.
_BELOW, _ABOVE = 1 / 1.0101, 1 / 0.9899


@check
def is_the_edge_of_stability(greatest_gain: Any) -> None:
    """The poles are found just below the answer, and just above."""

    def radius(gain: float, delay: int) -> float:
        return float(np.abs(np.roots(np.polyadd([1, -1] + [0] * delay, [gain]))).max())

    answer = function("greatest_gain", greatest_gain)
    for delay in (0, 1, 2, 5, 12):
        gain = number("the gain", answer(delay))
        require(radius(_BELOW * gain, delay) < 1, f"with D = {delay} your gain is not stable")
        require(radius(_ABOVE * gain, delay) > 1, f"with D = {delay} a greater gain is stable too")


@check
def predicts_across_the_delay(smith: Any) -> None:
    """Six learners with that mean and covariance take the examples."""
    answer, rng = function("smith", smith), np.random.default_rng(0)
    learner, mean, root = QuadraticLearner(0.2), rng.normal(size=3), rng.normal(size=(3, 3))
    for delay in (0, 1, 4):
        examples, labels = rng.normal(size=(delay, 3)), rng.choice([-1.0, 1.0], delay)
        state = learner.init(mean + np.sqrt(3) * np.concatenate([root, -root]))
        for x, y in zip(examples, labels, strict=True):
            state = learner.step(state, x, y)
        given = answer(mean, root.T @ root, examples, labels, learner.rate)
        parts = several("smith", given, "a mean", "a covariance")
        moments = state.weights.mean(axis=0), np.cov(state.weights.T, bias=True)
        for name, part, true in zip(("mean", "covariance"), parts, moments, strict=True):
            fits = close(array(f"the {name}", part, true.shape), true)
            require(fits, f"with D = {delay} the learners have another {name}")


@check
def is_best_for_the_worst(robust_rate: Any) -> None:
    """Rates just below and above the answer are tried on both ends of the range."""
    answer = function("robust_rate", robust_rate)
    for low, high in [(0.1, 0.2), (0.01, 0.5)]:
        rate = number("the rate", answer(low, high))
        require(rate > 0, "the rate must be positive")
        ends = np.array([low, high])
        converge = np.abs(1 - ends / (_ABOVE * rate)).max() < 1
        require(converge, f"of the learners from {low} to {high}, one does not converge")
        # Below the best rate the fast end is the worse one, and above it the slow end.
        worse_ends = [np.abs(1 - ends / (factor * rate)).argmax() for factor in (_BELOW, _ABOVE)]
        require(
            worse_ends == [1, 0], f"from {low} to {high}, another rate serves the worst one better"
        )
