"""The probe that most reduces ‖C‖₂."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.controllers.search.pattern import pattern_search
from mtcontrol.signals import Example
from mtcontrol.spaces import LatentSpace, Pool, RescalablePool
from mtcontrol.spaces.space import Region

_BISECTIONS = 36
_LEADING_AXES = 8
# One probe cannot lower a repeated top eigenvalue, so with an isotropic C all of them tie. This
# weight on the fall in trace breaks such ties, and is too small to matter otherwise.
_TIE_WEIGHT = 1e-7


def best_probe(
    covariance: Array, noise_variance: float, space: Pool | LatentSpace | Region
) -> Example:
    """The best row of a pool; elsewhere the end of a pattern search from the leading axes of C."""
    variances, axes = np.linalg.eigh(covariance)

    def score(x: Array) -> Array:
        return _reduction(np.maximum(variances, 0), x @ axes, noise_variance)

    if isinstance(space, Pool):
        scale = max(space.scales, key=abs) if isinstance(space, RescalablePool) else 1.0
        index = int(score(scale * space.X).argmax())
        return Example(scale * space.rows(index), index=index, probe=True)
    if isinstance(space, LatentSpace):
        code = _climb(lambda codes: score(space.decode(codes)), space.codes, space.sampled_codes)
        return Example(space.decode(code), probe=True)
    leading = axes.T[-_LEADING_AXES:]
    lengths = space.max_squared_norm**0.5 * np.outer([1, -1], 2.0 ** np.arange(-4, 5)).ravel()
    starts = space.project(np.concatenate([length * leading for length in lengths]))
    return Example(_climb(score, space, starts), probe=True)


def _climb(score: Callable[[Array], Array], region: Region, starts: Array) -> Array:
    return pattern_search(lambda points: score(points[0])[None], region, starts[None])[0, 0]


def _reduction(variances: Array, x: Array, noise_variance: float) -> Array:
    """The fall in ‖C‖₂ for probes given in the eigenbasis of C, shape (K, d).

    C₊ = C − Cxxᵀ·C/S has its top eigenvalue λ between the two largest of C, where
    Σ (cⱼxⱼ)²/(cⱼ − λ) = S. That sum rises with λ.
    """
    weights = (variances * x) ** 2
    S = np.maximum((variances * x * x).sum(axis=1) + noise_variance, 1e-300)
    gaps = variances[-1] - variances
    widest = gaps[-2] if len(gaps) > 1 else variances[-1]
    fall, step = np.zeros(len(x)), widest
    for _ in range(_BISECTIONS if widest > 1e-12 * variances[-1] else 0):
        step /= 2
        reached = (weights / (fall[:, None] + step - gaps)).sum(axis=1) >= S
        fall += step * reached
    return fall + _TIE_WEIGHT * weights.sum(axis=1) / S
