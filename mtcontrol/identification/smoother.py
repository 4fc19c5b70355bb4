"""The weights on each trial, given all of the subject's trials: a fixed-interval smoother.

Rauch, Tung and Striebel's recursion inverts the covariance C, which is singular where nothing
drifts. The form of Bryson and Frazier gives the same estimates without an inverse. Let N(μ, C) be
the filter's belief before a response, and F the transition from there to the next response. Then,
from the last trial to the first::

    M = F(I − CHᵀΛH)        λ = Hᵀα + Mᵀλ₊        Ω = HᵀΛH + MᵀΩ₊M

The smoothed belief is N(μ + Cλ, C − CΩC). After a subject's last trial λ and Ω are 0.
"""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.arrays import Array, row_blocks
from mtcontrol._plumbing.memory import check_fits
from mtcontrol.identification.likelihood import Likelihood, Parameters
from mtcontrol.observers.trial_filter import Filtered


def smooth(likelihood: Likelihood, parameters: Parameters) -> tuple[Array, ...]:
    """The mean and the standard deviation of the weights, with a row for each row of the log."""
    log, x = likelihood.log, likelihood.trials.x
    n = likelihood.outputs * x.shape[1]
    remedy = "fit fewer subjects or fewer features at a time"
    check_fits(8 * len(log) * n * (n + 5), remedy, "smoothing, with a covariance for each trial,")
    filtered = likelihood.filter(parameters, keep=True)
    means, variances = np.empty((2, len(log), n))
    # λ and Ω stand side by side, as the first column and the rest of one matrix.
    adjoint = np.zeros((n, n + 1))
    for rows in reversed(list(row_blocks(len(log), n * n))):
        C, H = filtered.covariances[rows], _output_matrices(x[rows], likelihood.outputs)
        information = H.mT @ filtered.lambdas[rows] @ H
        M = _transitions(likelihood, parameters, filtered, rows) @ (np.eye(n) - C @ information)
        adjoints = np.concatenate([H.mT @ filtered.alphas[rows, :, None], information], axis=2)
        adjoint = _carry_back(adjoints, M, adjoint)
        moved = C @ adjoints
        means[rows] = filtered.means[rows] + moved[..., 0]
        variances[rows] = C.diagonal(0, 1, 2) - np.vecdot(moved[..., 1:], C)
    shape = (len(log), *log.labels.shape, -1)
    deviations = np.sqrt(np.maximum(variances, 0))
    return tuple(likelihood.in_order_of_log(each).reshape(shape) for each in (means, deviations))


def _carry_back(adjoints: Array, M: Array, after: Array) -> Array:
    """Add to each trial's own [λ Ω] what the later trials say, and return that of the first."""
    right = np.zeros((len(M), M.shape[1] + 1, M.shape[1] + 1))
    right[:, 0, 0], right[:, 1:, 1:] = 1, M
    for own, left, on_right in zip(adjoints[::-1], M.mT[::-1], right[::-1], strict=True):
        own += left.dot(after).dot(on_right)
        after = own
    return after


def _transitions(
    likelihood: Likelihood, parameters: Parameters, filtered: Filtered, rows: Array
) -> Array:
    """F = κI + η·HᵀJH from each response to the next, I over a probe, and 0 after the last."""
    trials = likelihood.trials
    # An answer is followed by learning from its own trial, and a score by that from the next.
    taught = np.minimum(rows + (likelihood.log.scores is not None), len(trials.y) - 1)
    H = _output_matrices(trials.x[taught], likelihood.outputs)
    F = parameters["rate"] * H.mT @ filtered.slopes[taught] @ H
    F += (1 - parameters["forgetting"]) * (identity := np.eye(F.shape[-1]))
    F[np.isnan(trials.y[taught])] = identity
    F[np.isin(rows + 1, trials.starts)] = 0
    return F


def _output_matrices(x: Array, outputs: int) -> Array:
    """H = I ⊗ xᵀ for each trial."""
    return (np.eye(outputs)[:, :, None] * x[:, None, None]).reshape(len(x), outputs, -1)
