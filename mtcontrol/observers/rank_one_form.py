"""The LMS learner's Kalman step without a matrix product.

With q = xᵀCx, n = ‖x‖² and c = C⁻x, a step changes C only in the directions x, Cx and Σ_v·x::

    C⁻ = C − xvᵀ − vxᵀ + Σ_v        v = τ(Cx − ½τq·x)
    C₊ = C⁻ − ccᵀ/S                 c = (1 − τn)(Cx − τq·x) + Σ_v·x
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import (
    Matrix,
    Stack,
    Vector,
    compilable,
    compiled,
    copy_into,
    dot,
    multiply,
)
from mtcontrol.observers import round_off
from mtcontrol.observers.gaussian_belief import Correction, Estimate, GaussianBelief
from mtcontrol.signals import Context, Examples

_NO_MATRIX = np.empty((0, 0))


class StepScalars(NamedTuple):
    """The numbers of one run's step. μ⁻ = μ + move·x, and a probe has the rate 0.

    ``variance`` is a scalar Σ_v. The innovation and S are NaN unless the score was used.
    """

    rate: float
    variance: float
    n: float
    q: float
    move: float
    innovation: float
    S: float


def step(
    belief: GaussianBelief,
    examples: Examples,
    scores: Array,
    process_noise: float | Array,
    context: Context,
) -> tuple[Estimate, Correction, Array, Array]:
    """Predict and correct all runs. Each one's directions and scalars come back too."""
    rate, R = context.model.require_lms("the rank-one form"), context.noise_variance
    dense = isinstance(process_noise, np.ndarray)
    if dense and np.shape(process_noise) != belief.covariance.shape[1:]:
        raise ValueError(f"process_noise must have the shape of C, got {np.shape(process_noise)}")
    noise = (0, process_noise) if dense else (process_noise, _NO_MATRIX)
    before = belief.mean, belief.covariance, belief.scale
    *after, gain, directions, steps, dropped = _step_each(
        *before, examples.x, examples.y, scores, rate, R, *noise
    )
    if dropped:
        round_off.warn_of_dropped_score()
    return Estimate(*after), Correction(steps[:, -2], steps[:, -1], gain), directions, steps


@compiled
def _step_each(
    mean: Matrix,
    C: Stack,
    scale: Matrix,
    x: Matrix,
    y: Vector,
    scores: Vector,
    rate: float,
    R: float,
    variance: float,
    noise: Matrix,
) -> tuple[Matrix, Stack, Matrix, Matrix, Stack, Matrix, bool]:
    """The new estimates, the gains, the directions, the steps, and whether a score was dropped.

    Σ_v is ``variance`` times the identity, or else the matrix ``noise``.
    """
    runs, d = x.shape
    mean, after, scale, c = mean.copy(), np.empty(C.shape), scale.copy(), np.empty((runs, d))
    directions, steps = np.empty((runs, 3 if len(noise) else 2, d)), np.empty((runs, 7))
    dropped = False
    for k in range(runs):
        _fill_directions(x[k], C[k], noise, directions[k])
        n, q, output = dot(x[k], x[k]), dot(x[k], directions[k, 1]), dot(x[k], mean[k])
        step = StepScalars(rate, variance, n, q, rate * (y[k] - output), np.nan, np.nan)
        if np.isnan(y[k]):
            step = StepScalars(0.0, 0.0, n, q, 0.0, np.nan, np.nan)
        _predict(step, directions[k], C[k], noise, after[k], c[k], scale[k])
        predicted, S = output + step.move * n, dot(x[k], c[k]) + R
        if round_off.is_usable(scores[k], S, R, x[k], scale[k]):
            step = StepScalars(step.rate, step.variance, n, q, step.move, scores[k] - predicted, S)
        else:
            dropped |= round_off.innovation_is_nonzero(scores[k] - predicted, scores[k])
        for i in range(d):
            mean[k, i] += step.move * x[k, i]
        correct_in_place(mean[k], after[k], c[k], step.innovation, step.S)
        for j, number in enumerate(step):
            steps[k, j] = number
    return mean, after, scale, c, directions, steps, dropped


@compilable
def _fill_directions(x: Vector, C: Matrix, noise: Matrix, directions: Matrix) -> None:
    """x, Cx and any Σ_v·x."""
    copy_into(directions[0], x)
    multiply(C, x, directions[1])
    if len(noise):
        multiply(noise, x, directions[2])


@compilable
def v_and_c(step: StepScalars, directions: Matrix, i: int) -> tuple[float, float]:
    """Entry i of v and of c, from the directions; or of Xv and Xc, from their products."""
    tau, x, Cx = step.rate, directions[0, i], directions[1, i]
    noise = directions[2, i] if len(directions) == 3 and tau else step.variance * x
    return tau * (Cx - tau * step.q / 2 * x), (1 - tau * step.n) * (Cx - tau * step.q * x) + noise


@compilable
def _predict(
    step: StepScalars,
    directions: Matrix,
    C: Matrix,
    noise: Matrix,
    after: Matrix,
    c: Vector,
    scale: Vector,
) -> None:
    """Write C⁻ into ``after``, fill in c, and raise the round-off's scale to the new variances."""
    x, v = directions[0], np.empty(len(c))
    for i in range(len(x)):
        v[i], c[i] = v_and_c(step, directions, i)
    for i in range(len(x)):
        for j in range(len(x)):
            after[i, j] = C[i, j] - (x[i] * v[j] + v[i] * x[j])
        for j in range(len(noise) if step.rate else 0):
            after[i, j] += noise[i, j]
        after[i, i] += step.variance
        scale[i] = max(scale[i], after[i, i])


@compilable
def correct_in_place(mean: Vector, C: Matrix, c: Vector, innovation: float, S: float) -> None:
    """The compiled twin of ``kalman.correct``, given c = C⁻h. Where S is NaN, the gain K is 0.

    It turns μ⁻ into μ₊, C⁻ into C₊, and c into K.
    """
    inverse = 0.0 if np.isnan(S) else 1 / S
    for i in range(len(c) if inverse else 0):
        mean[i] += innovation * inverse * c[i]
        for j in range(len(c)):
            C[i, j] -= c[i] * c[j] * inverse
    for i in range(len(c)):
        c[i] *= inverse
