"""Lab 9: LQR, LQG and the separation principle."""

from __future__ import annotations

from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.course.marking import array, check, close, function, number, require


def _residuals(F: Array, B: Array, r: float, start: Array, inputs: Array) -> Array:
    """The numbers whose squares add up to J."""
    errors = [start]
    for transition, along, u in zip(F, B, inputs, strict=True):
        errors.append(transition @ errors[-1] + along * u)
    return np.concatenate([*errors[1:], np.sqrt(r) * inputs])


def _best_inputs(F: Array, B: Array, r: float, start: Array) -> Array:
    """By least squares over all the inputs at once."""
    effects = [_residuals(F, B, r, 0 * start, unit) for unit in np.eye(len(B))]
    return np.linalg.lstsq(np.transpose(effects), -_residuals(F, B, r, start, 0 * B[:, 0]))[0]


@check
def minimises_the_cost(lqr_gains: Any) -> None:
    """The feedback must choose the inputs that least squares finds."""
    answer, rng = function("lqr_gains", lqr_gains), np.random.default_rng(0)
    for steps, r in [(1, 0.3), (2, 1.0), (6, 0.05)]:
        F, B = rng.normal(size=(steps, 3, 3)) / 2, rng.normal(size=(steps, 3))
        L = array("the gains", answer(F, B, r), (steps, 3))
        for start in np.eye(3):
            error, inputs = start, []
            for k in range(steps):
                inputs.append(-L[k] @ error)
                error = F[k] @ error + B[k] * inputs[-1]
            best = close(inputs, _best_inputs(F, B, r, start))
            require(best, f"with N = {steps}, other inputs cost less than those of your gains")


@check
def steps_state_and_estimate(closed_loop: Any) -> None:
    """A learner and its observer take the step."""
    answer, rng = function("closed_loop", closed_loop), np.random.default_rng(0)
    for d in (3, 2):
        F, (B, L, K, x) = rng.normal(size=(d, d)), rng.normal(size=(4, d))
        matrix = array("the matrix", answer(F, B, L, K, x), (2 * d, 2 * d))
        for error, mean in rng.normal(size=(2 * d, 2, d)):
            after, predicted = (F @ each - B * (L @ mean) for each in (error, mean))
            corrected = predicted + K * (x @ after - x @ predicted)
            upper, lower = np.split(matrix @ np.concatenate([error, error - mean]), 2)
            require(close(upper, after), "the upper rows do not give the next e")
            require(close(lower, after - corrected), "the lower rows do not give the next e − μ")


@check
def is_the_extra_cost(price_of_doubt: Any) -> None:
    """Six learners with that mean and covariance are taught both ways."""
    answer, rng = function("price_of_doubt", price_of_doubt), np.random.default_rng(0)
    for r in (0.05, 2.0):
        F, B, root = rng.normal(size=(1, 3, 3)), rng.normal(size=(1, 3)), rng.normal(size=(3, 3))
        extra = [
            np.sum(_residuals(F, B, r, start, np.zeros(1)) ** 2)
            - np.sum(_residuals(F, B, r, start, _best_inputs(F, B, r, start)) ** 2)
            for start in np.sqrt(3) * np.concatenate([root, -root])
        ]
        given = number("the price", answer(F[0], B[0], r, root.T @ root))
        side = "more" if given > np.mean(extra) else "less"
        require(close(given, np.mean(extra)), f"this is {side} than the doubt costs on average")
