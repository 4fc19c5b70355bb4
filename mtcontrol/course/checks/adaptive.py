"""Lab 10: the extended Kalman filter, and adaptive control."""

from __future__ import annotations

from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.course.marking import array, check, close, function, number, require, several


def _step(z: Array, x: Array, y: float) -> Array:
    return np.append(z[:-1] - z[-1] * (z[:-1] @ x - y) * x, z[-1])


def _differences(z: Array, x: Array, y: float) -> Array:
    """Central differences, which are exact for a step that is quadratic in the state."""
    return np.transpose([(_step(z + h, x, y) - _step(z - h, x, y)) / 2 for h in np.eye(len(z))])


@check
def is_the_derivative(jacobian: Any) -> None:
    """It is compared with differences of the step."""
    answer, rng = function("jacobian", jacobian), np.random.default_rng(0)
    for d, y in [(3, 1.0), (2, -1.0)]:
        z, x = np.append(rng.normal(size=d), 0.2), rng.normal(size=d)
        given, true = array("the Jacobian", answer(z, x, y), (d + 1, d + 1)), _differences(z, x, y)
        require(close(given[:, :-1], true[:, :-1]), "the derivatives by the weights are wrong")
        require(close(given[:, -1], true[:, -1]), "the derivatives by the rate are wrong")


@check
def is_the_extended_filter(ekf_step: Any) -> None:
    """The reference corrects in the information form."""
    answer, rng = function("ekf_step", ekf_step), np.random.default_rng(0)
    for d, y, variance in [(3, 1.0, 1e9), (3, 1.0, 0.5), (2, -1.0, 0.01)]:
        z, x, score = np.append(rng.normal(size=d), 0.2), rng.normal(size=d), rng.normal()
        root = rng.normal(size=(d + 1, d + 1))
        P, A, h = root @ root.T + np.eye(d + 1), _differences(z, x, y), np.append(x, 0)
        parts = several("ekf_step", answer(z, P, x, y, score, variance), "a mean", "a covariance")
        covariance = np.linalg.inv(np.linalg.inv(A @ P @ A.T) + np.outer(h, h) / variance)
        mean = _step(z, x, y) + covariance @ h * (score - h @ _step(z, x, y)) / variance
        half = "predicted" if variance > 1 else "corrected"
        for name, given, true in zip(
            ("mean", "covariance"), parts, (mean, covariance), strict=True
        ):
            fits = close(array(f"the {name}", given, true.shape), true, 1e-5)
            require(fits, f"the {half} {name} is not the extended filter's")


@check
def hides_the_rate(blind_label: Any) -> None:
    """A slow learner and a quick one take the example."""
    answer = function("blind_label", blind_label)
    for weights, x in np.random.default_rng(0).normal(size=(3, 2, 3)):
        y = number("the label", answer(weights, x))
        slow, quick = (_step(np.append(weights, rate), x, y)[:-1] @ x for rate in (0.01, 0.3))
        require(abs(slow - quick) < 1e-8, "a slow and a quick learner give different scores")
