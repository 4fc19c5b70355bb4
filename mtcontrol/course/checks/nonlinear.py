"""Lab 14: the extended, the unscented and the particle filter."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from filterpy.kalman import JulierSigmaPoints, unscented_transform

from mtcontrol._plumbing.arrays import Array
from mtcontrol.course.marking import array, check, close, function, require, several
from mtcontrol.learners import LogisticLearner

_Step = Callable[[Array], Array]
_Prediction = Callable[[_Step, Array, Array], tuple[Array, Array]]
_PARTICLES = 20_000


def _step_of(x: Array, y: float, rate: float) -> _Step:
    learner = LogisticLearner(rate)
    return lambda rows: learner.step(learner.init(rows), x, y).weights


def _along_the_tangent(step: _Step, mean: Array, C: Array) -> tuple[Array, Array]:
    shifts = 1e-5 * np.eye(len(mean))
    F = (step(mean + shifts) - step(mean - shifts)).T / 2e-5
    return step(mean[None])[0], F @ C @ F.T


def _through_sigma_points(step: _Step, mean: Array, C: Array) -> tuple[Array, Array]:
    points = JulierSigmaPoints(len(mean), kappa=1)
    return unscented_transform(step(points.sigma_points(mean, C)), points.Wm, points.Wc)


def _compare(name: str, answer: Any, reference: _Prediction, kind: str) -> None:
    """The first case has no process noise, so that a fault in that can be named."""
    predict, rng = function(name, answer), np.random.default_rng(0)
    for d, y, rate, q in [(2, 1.0, 1.0, 0.0), (3, -1.0, 0.7, 0.0), (2, -1.0, 2.0, 0.3)]:
        mean, x, root = rng.normal(size=d), rng.normal(size=d), rng.normal(size=(d, d))
        C = root @ root.T + np.eye(d)
        given_mean, given_C = several(name, predict(mean, C, x, y, rate, q), "μ⁻", "C⁻")
        true_mean, true_C = reference(_step_of(x, y, rate), mean, C)
        fits = close(array("the mean", given_mean, (d,)), true_mean, 1e-4)
        require(fits, f"with the label {y:+g}, the mean is not the {kind} filter's")
        fits = close(array("the covariance", given_C, (d, d)), true_C + q * np.eye(d), 1e-4)
        require(fits, f"with q = {q:g}, the covariance is not the {kind} filter's")


@check
def is_the_extended_prediction(ekf_predict: Any) -> None:
    """The reference takes the Jacobian from differences of the learner's step."""
    _compare("ekf_predict", ekf_predict, _along_the_tangent, "extended")


@check
def is_the_unscented_prediction(ukf_predict: Any) -> None:
    """The reference is filterpy's unscented transform of the learner's step."""
    _compare("ukf_predict", ukf_predict, _through_sigma_points, "unscented")


def reference_resample(
    particles: Array, x: Array, score: float, variance: float, rng: np.random.Generator
) -> Array:
    """The particle filter's correction, for the lab's comparison of all the filters."""
    from scipy.special import softmax

    shares = softmax(-((score - particles @ x) ** 2) / (2 * variance))
    return np.repeat(particles, rng.multinomial(len(particles), shares), axis=0)


@check
def draws_from_the_posterior(resample: Any) -> None:
    """Each particle is one of five points, whose posterior probabilities Bayes' rule gives."""
    answer, rng = function("resample", resample), np.random.default_rng(0)
    points = np.array([[-1.0, 0.5], [0, 0.5], [1, 0.2], [1, -1], [2, -1.5]])
    x, prior = np.array([1.0, -0.5]), np.array([0.3, 0.1, 0.2, 0.1, 0.3])
    particles = np.repeat(points, np.rint(_PARTICLES * prior).astype(int), axis=0)
    for score, variance in [(1.0, 0.25), (-0.5, 4.0)]:
        drawn = array("the particles", answer(particles, x, score, variance, rng), particles.shape)
        copies = np.isclose(drawn[:, None], points).all(axis=-1)
        require(copies.any(axis=1).all(), "each new particle must be a copy of an old one")
        posterior = prior * np.exp(-((score - points @ x) ** 2) / (2 * variance))
        # A share of so many draws has a standard deviation of at most 0.0036.
        fits = np.abs(copies.mean(axis=0) - posterior / posterior.sum()).max() < 0.02
        require(fits, f"with σ² = {variance:g}, the particles are not drawn by their likelihoods")
    first, second = (answer(particles, x, 1.0, 1.0, np.random.default_rng(1)) for _ in range(2))
    require(np.array_equal(first, second), "take all random numbers from rng")
