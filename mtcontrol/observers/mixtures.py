"""A mixture of Gaussians: its weights after a score, and the Gaussian with its moments."""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.arrays import Array


def reweighted(weights: Array, innovation: Array, S: Array) -> Array:
    """Bayes' rule along the last axis: p₊ ∝ p·N(innovation; 0, S)."""
    with np.errstate(divide="ignore"):
        logs = np.log(weights) - (np.log(S) + innovation * innovation / S) / 2
    odds = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def moments(weights: Array, means: Array, variances: Array) -> tuple[Array, Array]:
    """The mean and the variance of a mixture of numbers, along the last axis."""
    mean = np.vecdot(weights, means)
    return mean, np.vecdot(weights, variances + np.square(means - mean[..., None]))


def mean_and_spread(weights: Array, points: Array) -> tuple[Array, Array]:
    """The mean and the covariance of points, (..., count, d), with weights, (..., count)."""
    mean = (weights[..., None, :] @ points)[..., 0, :]
    offsets = points - mean[..., None, :]
    return mean, outer_sum(weights, offsets, offsets)


def outer_sum(weights: Array, left: Array, right: Array) -> Array:
    """Σ p·abᵀ over the rows a and b, (..., count, d), of ``left`` and ``right``."""
    return (left * weights[..., None]).mT @ right
