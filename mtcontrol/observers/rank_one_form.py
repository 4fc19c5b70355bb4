"""The plain learner's Kalman step without a matrix product.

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
from mtcontrol.learners.model import Model
from mtcontrol.observers import round_off
from mtcontrol.observers.gaussian_belief import Correction, Estimate, GaussianBelief
from mtcontrol.signals import Context, Examples

_NO_MATRIX = np.empty((0, 0))


class Step(NamedTuple):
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
    """Predict and correct all runs. Each one's directions and :class:`Step` come back too."""
    rate, R = Model.of(context).require_plain("the rank-one form"), context.noise_variance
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
    """The new estimates, the gains, the directions, the steps, and whether news was dropped.

    Σ_v is ``variance`` times the identity, or else the matrix ``noise``.
    """
    runs, d = x.shape
    mean, after, scale, c = mean.copy(), np.empty(C.shape), scale.copy(), np.empty((runs, d))
    directions, steps = np.empty((runs, 3 if len(noise) else 2, d)), np.empty((runs, 7))
    dropped = False
    for k in range(runs):
        _fill_directions(x[k], C[k], noise, directions[k])
        n, q, output = dot(x[k], x[k]), dot(x[k], directions[k, 1]), dot(x[k], mean[k])
        step = Step(rate, variance, n, q, rate * (y[k] - output), np.nan, np.nan)
        if np.isnan(y[k]):
            step = Step(0.0, 0.0, n, q, 0.0, np.nan, np.nan)
        _predict(step, directions[k], C[k], noise, after[k], c[k], scale[k])
        predicted, S = output + step.move * n, dot(x[k], c[k]) + R
        if round_off.is_usable(scores[k], S, R, x[k], scale[k]):
            step = Step(step.rate, step.variance, n, q, step.move, scores[k] - predicted, S)
        else:
            dropped |= round_off.is_news(scores[k], predicted)
        _correct(step, x[k], mean[k], after[k], c[k])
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
def v_and_c(step: Step, directions: Matrix, i: int) -> tuple[float, float]:
    """Entry i of v and of c, from the directions; or of Xv and Xc, from their products."""
    tau, x, Cx = step.rate, directions[0, i], directions[1, i]
    noise = directions[2, i] if len(directions) == 3 and tau else step.variance * x
    return tau * (Cx - tau * step.q / 2 * x), (1 - tau * step.n) * (Cx - tau * step.q * x) + noise


@compilable
def _predict(
    step: Step,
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
def weights(step: Step) -> tuple[float, float]:
    """The multiples of c and of ccᵀ in the correction."""
    return (0.0, 0.0) if np.isnan(step.S) else (step.innovation / step.S, 1 / step.S)


@compilable
def _correct(step: Step, x: Vector, mean: Vector, C: Matrix, c: Vector) -> None:
    """Turn μ into μ₊, C⁻ into C₊, and c into the gain."""
    push, weight = weights(step)
    for i in range(len(x)):
        mean[i] += step.move * x[i] + push * c[i]
        for j in range(len(x) if weight else 0):
            C[i, j] -= c[i] * c[j] * weight
    for i in range(len(x)):
        c[i] *= weight
