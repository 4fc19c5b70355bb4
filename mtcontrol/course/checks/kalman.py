"""Lab 2: the teacher as a Kalman observer."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

import mtcontrol as mt
from mtcontrol._plumbing.arrays import Array
from mtcontrol.course.marking import array, check, close, function, number, require, several

_WATCHER = mt.Teacher(mt.observers.Kalman(), mt.controllers.Random())


@check
def gives_the_innovations(replayed: Any, problem: mt.Problem) -> None:
    """The reference is the package's own filter. The second run shows a filter that is reused."""
    answer, result = (
        function("replayed", replayed),
        mt.simulate(problem, _WATCHER, 8, runs=2, rng=1),
    )
    causes = ["Look at the noise, and at the order of the updates", "Does each call start afresh?"]
    for run, cause in enumerate(causes):
        pair = answer(result.examples[run], result.labels[run], result.feedback[run])
        innovations, variances = several("replayed", pair, "the innovations", "their variances")
        S, nu = array("the variances", variances, (8,)), array("the innovations", innovations, (8,))
        require(close(S, result.innovation_variances[run]), f"the variances are wrong. {cause}")
        require(close(nu, result.innovations[run]), "the variances are right, the innovations not")


@check
def finds_the_noise(estimated_variance: Any, problem: mt.Problem) -> None:
    """Any estimator will do that comes near the variance of the noise in the record."""
    answer = function("estimated_variance", estimated_variance)
    for seed, variance in enumerate([0.002, 0.04, 0.7]):
        noisy = replace(problem, channel=mt.Channel(variance))
        result = mt.simulate(noisy, _WATCHER, 300, rng=seed)
        x, scores = result.examples[0], result.feedback[0]
        noise = scores - (result.states[0, 1:] * x).sum(axis=-1)
        ratio = number("the estimate", answer(x, result.labels[0], scores)) / np.mean(noise**2)
        require(ratio < 1.25, "on one record the estimate is too high")
        require(ratio > 0.75, "on one record the estimate is too low")


def _corrected(exactly_corrected: Any, *arguments: Any) -> tuple[Array, Array]:
    answer = function("exactly_corrected", exactly_corrected)
    with np.errstate(all="ignore"):
        pair = several("exactly_corrected", answer(*arguments), "a mean", "a covariance")
    return array("the new mean", pair[0], (3,)), array("the new covariance", pair[1], (3, 3))


def _require_the_threshold(exactly_corrected: Any) -> None:
    """A variance on each side of 1e-12, with a score that is one standard deviation off."""
    x = np.array([0.6, 0.0, 0.8])

    def in_deviations(S: float) -> tuple[Array, Array]:
        mean, C = _corrected(exactly_corrected, np.zeros(3), S * np.eye(3), x, S**0.5)
        return mean / S**0.5, C / S

    mean, C = in_deviations(2e-12)
    used = close(mean, x) and close(C, np.eye(3) - np.outer(x, x))
    require(used, "a variance of 2e-12 is small but real, and its score must be used")
    mean, _ = in_deviations(5e-13)
    require(close(mean, 0 * x), "a variance of 5e-13 counts as 0, so the mean must not move")


@check
def corrects_without_noise(exactly_corrected: Any) -> None:
    """The belief must be the prior, given all scores so far. Some of them say nothing new."""
    rng = np.random.default_rng(0)
    factor, weights, rows = rng.normal(size=(3, 3)), rng.normal(size=3), rng.normal(size=(4, 3))
    rows, C0 = rows[[0, 1, 0, 2, 3]], factor @ factor.T + np.eye(3)
    mean, C = np.zeros(3), C0
    for count, x in enumerate(rows, start=1):
        mean, C = _corrected(exactly_corrected, mean, C, x, x @ weights)
        H = rows[:count]
        learned = C0 @ H.T @ np.linalg.pinv(H @ C0 @ H.T, 1e-10) @ H
        require(close(mean, learned @ weights), f"after score {count} the mean is wrong")
        require(close(C0 - C, learned @ C0), f"after score {count} the covariance is wrong")
    mean, C = _corrected(exactly_corrected, weights, np.zeros((3, 3)), rows[0], rows[0] @ weights)
    require(close(mean, weights) and close(C0 - C, C0), "a known score must change nothing")
    _require_the_threshold(exactly_corrected)


@check
def recovers_the_start(smoothed: Any) -> None:
    """The reference is the package's own smoother, on short and noisy records."""
    answer, rng = function("smoothed", smoothed), np.random.default_rng(0)
    for d, rate, variance in [(3, 0.05, 0.3), (2, 0.1, 0.05)]:
        factor, box = rng.normal(size=(d, d)), mt.Box(-2, 2, dim=d)
        prior = mt.Gaussian(rng.normal(size=d), factor @ factor.T + np.eye(d))
        learner, channel = mt.QuadraticLearner(rate), mt.Channel(variance)
        problem = mt.Problem(learner, np.ones(d), box, prior, channel)
        result = mt.simulate(problem, _WATCHER, 6, rng=d)
        pair = answer(problem, result.examples[0], result.labels[0], result.feedback[0])
        parts = several("smoothed", pair, "a mean", "a covariance")
        mean, C = array("the mean", parts[0], (d,)), array("the covariance", parts[1], (d, d))
        require(
            not close(mean, prior.mean),
            "the scores have not moved your estimate. Are the two halves correlated at first?",
        )
        assert result.means is not None
        require(not close(mean, result.means[0, -1]), "that estimates the end, and not the start")
        start = mt.analysis.smoothed_start(result)
        require(close(mean, start.means[0, -1]), "that is not the start's mean given the scores")
        require(close(C, start.covariance[0]), "the mean is right, but the covariance is not")
