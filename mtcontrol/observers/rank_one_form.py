"""The Kalman step without a matrix product, and the pool's scores without a fresh start.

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

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.observers.gaussian_belief import GaussianBelief, LastProducts, round_off_variance
from mtcontrol.signals import Context, Examples
from mtcontrol.signals.batch import for_each_run
from mtcontrol.spaces import Pool


def with_pool(
    belief: GaussianBelief, process_noise: float | Array, context: Context
) -> GaussianBelief:
    """Add μᵀx, xᵀCx and xᵀΣ_v·x for each row to the prior belief, where the space is a pool."""
    pool, prior, runs = context.space, context.prior, len(context.run)
    if not isinstance(pool, Pool):
        return belief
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
) -> GaussianBelief:
    """Predict and correct all runs at once."""
    x, teaching = examples.x, ~examples.probe
    V, a, W, gain_direction = _prediction(belief, examples, process_noise, context.learner.rate)

    along_x = (V * x[:, None]).sum(axis=-1)
    variance = (gain_direction * along_x).sum(axis=-1) + context.noise_variance
    innovation = scores - (belief.mean * x).sum(axis=-1) - (a * along_x).sum(axis=-1)
    used = ~np.isnan(scores) & (variance > round_off_variance(belief, x))
    gain = gain_direction * (used / np.where(used, variance, 1.0))[:, None]
    a = a + gain * np.where(used, innovation, 0.0)[:, None]
    W = W - gain[:, :, None] * gain_direction[:, None, :]

    stepped = belief.replaced(
        mean=belief.mean + (a[:, None] @ V)[:, 0],
        covariance=_covariance(belief.covariance, V, W, process_noise, teaching),
        innovation=np.where(used, innovation, np.nan),
        innovation_variance=np.where(used, variance, np.nan),
    )
    if belief.outputs is None:
        return stepped
    products = _products(context.space, V, belief.last)
    next_Cx = gain_direction - gain * (variance - context.noise_variance)[:, None]
    stepped = stepped.replaced(last=LastProducts(x, products, next_Cx))
    return _with_pool_updated(stepped, products, a, W, teaching)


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
    n, q, tau = (x * x).sum(axis=-1), (x * Cx).sum(axis=-1), rate * teaching
    along = [-tau * q * (1 - tau * n), 1 - tau * n]
    if isinstance(process_noise, np.ndarray):
        V, along = np.stack([x, Cx, x @ process_noise], axis=1), [*along, teaching]
    else:
        V, along = np.stack([x, Cx], axis=1), [along[0] + process_noise * teaching, along[1]]
    a, W = np.zeros(V.shape[:2]), np.zeros((*V.shape[:2], V.shape[1]))
    a[:, 0] = -tau * ((belief.mean * x).sum(axis=-1) - np.where(teaching, examples.y, 0.0))
    W[:, 0, 0], W[:, 0, 1], W[:, 1, 0] = tau**2 * q, -tau, -tau
    return V, a, W, np.stack(along, axis=1)


def _covariance(
    C: Array, V: Array, W: Array, process_noise: float | Array, teaching: Array
) -> Array:
    """C₊ = C + VᵀWV + Σ_v."""
    updated = V.mT @ (W @ V)
    updated += C
    if isinstance(process_noise, np.ndarray):
        np.add(updated, process_noise, out=updated, where=teaching[:, None, None])
    else:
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
