"""The plain learner's Kalman step without a matrix product, and a pool's scores likewise.

With q = xᵀCx and n = ‖x‖², a step changes the belief only in the directions x, Cx and Σ_v·x::

    C⁻  = C − τ(Cx·xᵀ + x·xᵀC) + τ²q·xxᵀ + Σ_v
    C⁻x = −τq(1 − τn)·x + (1 − τn)·Cx + Σ_v·x

Stack those directions as the rows of V. Then μ₊ = μ + Vᵀa and C₊ = C + VᵀWV + Σ_v for a short
vector a and a small matrix W, and the pool's μᵀx and xᵀCx follow from the one product XVᵀ. A
scalar Σ_v needs no direction of its own.

With small steps a greedy teacher often shows the same row again. C₊x is a combination of the rows
of V too, so such a step needs no product with the pool at all.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.learners.model import Model
from mtcontrol.observers import round_off
from mtcontrol.observers.gaussian_belief import Correction, Estimate, GaussianBelief
from mtcontrol.signals import Batch, Context, Examples
from mtcontrol.signals.state import for_each_run
from mtcontrol.spaces import Pool


@dataclass(frozen=True, eq=False)
class LastProducts(Batch):
    """The last example, its VXᵀ, and the new Cx in terms of the rows of V."""

    x: Array
    products: Array
    next_Cx: Array


def with_pool(
    belief: GaussianBelief, process_noise: float | Array, context: Context
) -> GaussianBelief:
    """Add μᵀx, xᵀCx and xᵀΣ_v·x for each row of the pool to the prior belief."""
    pool, prior, runs = context.space, context.prior, len(context.run)
    if isinstance(process_noise, np.ndarray):
        growth = pool.quadratic_forms(process_noise)
    else:
        growth = process_noise * pool.squared_norms
    directions = 3 if isinstance(process_noise, np.ndarray) else 2
    nothing_yet = np.zeros(pool.dim), np.zeros((directions, len(pool))), np.zeros(directions)
    return belief.replaced(
        last=LastProducts(*(for_each_run(zeros, runs) for zeros in nothing_yet)),
        outputs=for_each_run(pool.outputs(prior.mean), runs),
        output_variances=for_each_run(pool.quadratic_forms(prior.covariance), runs),
        output_process_noise=for_each_run(growth, runs) if growth.any() else None,
    )


def step(
    belief: GaussianBelief,
    examples: Examples,
    scores: Array,
    process_noise: float | Array,
    context: Context,
) -> tuple[Estimate, Correction, GaussianBelief]:
    """Predict and correct all runs at once. The belief comes back with its pool's new scores."""
    x, teaching, R = examples.x, ~examples.probe, context.noise_variance
    rate = Model.of(context).require_plain("the rank-one form")
    V, a, W, gain_direction = _prediction(belief, examples, process_noise, rate)
    noise = process_noise.diagonal() if isinstance(process_noise, np.ndarray) else process_noise
    predicted_variances = round_off.variances(belief.covariance) + (V * (W @ V)).sum(axis=1)
    scale = np.maximum(belief.scale, predicted_variances + noise * teaching[:, None])

    along_x = np.vecdot(V, x[:, None])
    variance = np.vecdot(gain_direction, along_x) + R
    predicted = np.vecdot(belief.mean, x) + np.vecdot(a, along_x)
    used = round_off.usable(scores, predicted, variance, R, x, scale)
    innovation = np.where(used, scores - predicted, np.nan)
    gain = gain_direction / np.where(used, variance, np.inf)[:, None]
    a = a + gain * np.where(used, innovation, 0.0)[:, None]
    W = W - gain[:, :, None] * gain_direction[:, None, :]

    covariance = _covariance(belief.covariance, V, W, process_noise, teaching)
    estimate = Estimate(belief.mean + (a[:, None] @ V)[:, 0], covariance, scale)
    correction = Correction(innovation, np.where(used, variance, np.nan), (gain[:, None] @ V)[:, 0])
    if belief.last is not None:
        products = _products(context.space, V, belief.last)
        next_Cx = gain_direction - gain * (variance - R)[:, None]
        belief = belief.replaced(last=LastProducts(x, products, next_Cx))
        belief = _with_pool_updated(belief, products, a, W, teaching)
    return estimate, correction, belief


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


def _products(pool: Pool, V: Array, last: LastProducts) -> Array:
    """VXᵀ, shape (runs, directions, N). A run that repeats its example derives it from the last."""
    repeating = (V[:, 0] == last.x).all(axis=-1)
    if not repeating.any():
        return pool.outputs(V)
    products = last.products.copy()
    products[:, 1] = (last.next_Cx[:, None] @ last.products)[:, 0]
    if not repeating.all():
        products[~repeating] = pool.outputs(V[~repeating])
    return products


def _prediction(
    belief: GaussianBelief, examples: Examples, process_noise: float | Array, rate: float
) -> tuple[Array, Array, Array, Array]:
    """V, then a and W for the prediction alone, then the coefficients of C⁻x on the rows of V."""
    x, teaching = examples.x, ~examples.probe
    Cx = (belief.covariance @ x[..., None])[..., 0]
    n, q, tau = np.vecdot(x, x), np.vecdot(x, Cx), rate * teaching
    along = [-tau * q * (1 - tau * n), 1 - tau * n]
    if isinstance(process_noise, np.ndarray):
        V, along = np.array([x, Cx, x @ process_noise]), [*along, teaching]
    else:
        V, along = np.array([x, Cx]), [along[0] + process_noise * teaching, along[1]]
    V = V.swapaxes(0, 1)
    a, W = np.zeros(V.shape[:2]), np.zeros((*V.shape[:2], V.shape[1]))
    a[:, 0] = -tau * (np.vecdot(belief.mean, x) - np.where(teaching, examples.y, 0.0))
    W[:, 0, 0], W[:, 0, 1], W[:, 1, 0] = tau**2 * q, -tau, -tau
    return V, a, W, np.array(along).T


def _covariance(
    C: Array, V: Array, W: Array, process_noise: float | Array, teaching: Array
) -> Array:
    """C₊ = C + VᵀWV + Σ_v."""
    updated = V.mT @ (W @ V)
    updated += C
    if isinstance(process_noise, np.ndarray):
        np.add(updated, process_noise, out=updated, where=teaching[:, None, None])
    elif process_noise:
        diagonal = np.einsum("rii->ri", updated)
        diagonal += process_noise * teaching[:, None]
    return updated


def _with_pool_updated(
    belief: GaussianBelief, products: Array, a: Array, W: Array, teaching: Array
) -> GaussianBelief:
    """With p = Vx for a row x: μᵀx grows by aᵀp, and xᵀCx by pᵀWp + xᵀΣ_v·x."""
    outputs = (a[:, None] @ products)[:, 0]
    outputs += belief.outputs
    variances = np.einsum("rkn,rkn->rn", products, W @ products)
    variances += belief.output_variances
    if belief.output_process_noise is not None:
        np.add(variances, belief.output_process_noise, out=variances, where=teaching[:, None])
    return belief.replaced(outputs=outputs, output_variances=variances)
