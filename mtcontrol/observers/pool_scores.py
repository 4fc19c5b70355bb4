"""Keeping μᵀx and xᵀCx up to date for every row x of a pool, under the rank-one filter.

They follow from the pool's products with the directions of a step, of which a scalar Σ_v needs only
two. With small steps a greedy teacher often shows the same row again. As C₊x = cσ²/S, such a step
needs no product with the pool at all.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import Matrix, Stack, Vector, compiled
from mtcontrol.observers.gaussian_belief import GaussianBelief
from mtcontrol.observers.rank_one_form import StepScalars, v_and_c
from mtcontrol.signals import Context, PerRun
from mtcontrol.spaces import Pool
from mtcontrol.states import for_each_run


@dataclass(frozen=True, eq=False)
class LastProducts(PerRun):
    """The last example, and the pool's products with the directions that it would have again."""

    x: Array
    products: Array

    _stored_as = "last products"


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


def updated(
    belief: GaussianBelief, directions: Array, steps: Array, context: Context
) -> GaussianBelief:
    """The belief with its pool's scores after these steps, if it keeps any."""
    if belief.last is None:
        return belief
    products = _products(context.space, directions, belief.last)
    before = belief.outputs, belief.output_variances, belief.output_process_noise[0]
    outputs, variances, products = _pool_step(*before, products, steps, context.noise_variance)
    last = LastProducts(directions[:, 0], products)
    return belief.replaced(outputs=outputs, output_variances=variances, last=last)


def refreshed(belief: GaussianBelief, runs: Array, context: Context) -> GaussianBelief:
    """The belief with a pool's scores computed afresh for these runs, whose C was repaired."""
    if belief.last is None:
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
def _pool_step(
    outputs: Matrix, variances: Matrix, growth: Vector, products: Stack, steps: Matrix, R: float
) -> tuple[Matrix, Matrix, Stack]:
    """μᵀx and xᵀCx for each row, and the products that the same example would have next."""
    new_outputs, new_variances = np.empty(outputs.shape), np.empty(outputs.shape)
    again = products.copy()
    for k, numbers in enumerate(steps):
        rate, variance, n, q, move, innovation, S = numbers
        step, own = StepScalars(rate, variance, n, q, move, innovation, S), products[k]
        push, weight = (0.0, 0.0) if np.isnan(S) else (innovation / S, 1 / S)
        for i in range(len(growth)):
            x, (v, c) = own[0, i], v_and_c(step, own, i)
            new_outputs[k, i] = outputs[k, i] + move * x + push * c
            change = (growth[i] if rate else 0.0) - 2 * x * v - c * c * weight
            new_variances[k, i] = variances[k, i] + change
            again[k, 1, i] = c * R * weight if weight else c
    return new_outputs, new_variances, again
