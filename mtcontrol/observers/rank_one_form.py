"""The plain learner's Kalman step without a matrix product, and a pool's scores likewise.

With q = xᵀCx, n = ‖x‖² and c = C⁻x, a step changes C only in the directions x, Cx and Σ_v·x::

    C⁻ = C − xvᵀ − vxᵀ + Σ_v        v = τ(Cx − ½τq·x)
    C₊ = C⁻ − ccᵀ/S                 c = (1 − τn)(Cx − τq·x) + Σ_v·x

So the pool's μᵀx and xᵀCx follow from its products with those directions, of which a scalar Σ_v
needs only two. With small steps a greedy teacher often shows the same row again. As C₊x = cσ²/S,
such a step needs no product with the pool at all.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.learners.model import Model
from mtcontrol.observers import round_off
from mtcontrol.observers.gaussian_belief import Correction, Estimate, GaussianBelief
from mtcontrol.search.compiled import Matrix, Stack, Vector, compilable, compiled
from mtcontrol.search.vectors import copy_into, dot, multiply
from mtcontrol.signals import Batch, Context, Examples
from mtcontrol.signals.state import for_each_run
from mtcontrol.spaces import Pool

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


@dataclass(frozen=True, eq=False)
class LastProducts(Batch):
    """The last example, and the pool's products with the directions that it would have again."""

    x: Array
    products: Array


def with_pool(
    belief: GaussianBelief, process_noise: float | Array, context: Context
) -> GaussianBelief:
    """Add μᵀx, xᵀCx and xᵀΣ_v·x for each row of the pool to the prior belief."""
    pool, prior, runs = context.space, context.prior, len(context.run)
    if isinstance(process_noise, np.ndarray):
        growth, directions = pool.quadratic_forms(process_noise), 3
    else:
        growth, directions = process_noise * pool.squared_norms, 2
    nothing_yet = np.zeros(pool.dim), np.zeros((directions, len(pool)))
    return belief.replaced(
        last=LastProducts(*(for_each_run(zeros, runs) for zeros in nothing_yet)),
        outputs=for_each_run(pool.outputs(prior.mean), runs),
        output_variances=for_each_run(pool.quadratic_forms(prior.covariance), runs),
        output_process_noise=for_each_run(growth, runs),
    )


def step(
    belief: GaussianBelief,
    examples: Examples,
    scores: Array,
    process_noise: float | Array,
    context: Context,
) -> tuple[Estimate, Correction, GaussianBelief]:
    """Predict and correct all runs. The belief comes back with its pool's new scores."""
    rate, R = Model.of(context).require_plain("the rank-one form"), context.noise_variance
    dense = isinstance(process_noise, np.ndarray)
    noise = (0, process_noise) if dense else (process_noise, _NO_MATRIX)
    before = belief.mean, belief.covariance, belief.scale
    *after, gain, directions, steps, dropped = _step_each(
        *before, examples.x, examples.y, scores, rate, R, *noise
    )
    if dropped:
        round_off.warn_of_dropped_score()
    if belief.last is not None:
        products = _products(context.space, directions, belief.last)
        pool = belief.outputs, belief.output_variances, belief.output_process_noise[0]
        outputs, variances, products = _pool_step(*pool, products, steps, R)
        last = LastProducts(examples.x, products)
        belief = belief.replaced(outputs=outputs, output_variances=variances, last=last)
    return Estimate(*after), Correction(steps[:, -2], steps[:, -1], gain), belief


def refreshed(belief: GaussianBelief, runs: Array, context: Context) -> GaussianBelief:
    """The belief with a pool's scores computed afresh for these runs, whose C was repaired."""
    if belief.last is None or not runs.size:
        return belief
    belief = belief.map(np.array)
    for run in runs:
        belief.outputs[run] = context.space.outputs(belief.mean[run])
        belief.output_variances[run] = context.space.quadratic_forms(belief.covariance[run])
        belief.last.x[run] = belief.last.products[run] = 0
    return belief


def _products(pool: Pool, directions: Array, last: LastProducts) -> Array:
    """Shape (runs, directions, N). A run that repeats its example has them already."""
    if last.products.shape != (*directions.shape[:2], len(pool)):
        raise ValueError("the belief was made for another pool, or for another process_noise")
    new = (directions[:, 0] != last.x).any(axis=-1)
    if new.all():
        return pool.outputs(directions)
    products = last.products.copy()
    if new.any():
        products[new] = pool.outputs(directions[new])
    return products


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
def _v_and_c(step: Step, directions: Matrix, i: int) -> tuple[float, float]:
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
        v[i], c[i] = _v_and_c(step, directions, i)
    for i in range(len(x)):
        for j in range(len(x)):
            after[i, j] = C[i, j] - (x[i] * v[j] + v[i] * x[j])
        for j in range(len(noise) if step.rate else 0):
            after[i, j] += noise[i, j]
        after[i, i] += step.variance
        scale[i] = max(scale[i], after[i, i])


@compilable
def _weights(step: Step) -> tuple[float, float]:
    """The multiples of c and of ccᵀ in the correction."""
    return (0.0, 0.0) if np.isnan(step.S) else (step.innovation / step.S, 1 / step.S)


@compilable
def _correct(step: Step, x: Vector, mean: Vector, C: Matrix, c: Vector) -> None:
    """Turn μ into μ₊, C⁻ into C₊, and c into the gain."""
    push, weight = _weights(step)
    for i in range(len(x)):
        mean[i] += step.move * x[i] + push * c[i]
        for j in range(len(x) if weight else 0):
            C[i, j] -= c[i] * c[j] * weight
    for i in range(len(x)):
        c[i] *= weight


@compiled
def _pool_step(
    outputs: Matrix, variances: Matrix, growth: Vector, products: Stack, steps: Matrix, R: float
) -> tuple[Matrix, Matrix, Stack]:
    """μᵀx and xᵀCx for each row, and the products that the same example would have next."""
    new_outputs, new_variances = np.empty(outputs.shape), np.empty(outputs.shape)
    again = products.copy()
    for k, numbers in enumerate(steps):
        rate, variance, n, q, move, innovation, S = numbers
        step, own = Step(rate, variance, n, q, move, innovation, S), products[k]
        push, weight = _weights(step)
        for i in range(len(growth)):
            x, (v, c) = own[0, i], _v_and_c(step, own, i)
            new_outputs[k, i] = outputs[k, i] + move * x + push * c
            change = (growth[i] if rate else 0.0) - 2 * x * v - c * c * weight
            new_variances[k, i] = variances[k, i] + change
            again[k, 1, i] = c * R * weight if weight else c
    return new_outputs, new_variances, again
