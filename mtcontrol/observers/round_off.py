"""The care that a covariance needs in floating point.

Without process noise C shrinks for ever, while the round-off of each step stays at the size that C
had then. Left alone it comes to dominate, C turns indefinite, and with σ² = 0 the filter divides by
it. A fixed jitter would only put a floor under the error. So the filter keeps a *scale* for each
coordinate: the largest variance there since C was last repaired. The round-off in Cᵢⱼ is a share of
√(scaleᵢ·scaleⱼ), so that a vast variance does not spoil the coordinates beside it.
"""

from __future__ import annotations

import warnings

import numpy as np

from mtcontrol._checks import Array

_NEGLIGIBLE = 1e-13
# Noise of this share of the scale keeps S above the round-off in xᵀCx by itself.
_SAFE_NOISE = 1e-15
# Round-off may grow this much and still be well below the negligible share.
_SPARE = 10
_REPAIR_BELOW = 0.1
_REPAIR_EVERY = 2500
# Far below anything that can move a weight, and far above the slow subnormal numbers.
_VANISHED = 1e-100
_NO_NEWS = 1e-6


class RoundOffWarning(UserWarning):
    """A Kalman filter has dropped a score that it could not tell from round-off."""


def variances(covariance: Array) -> Array:
    """The diagonal of each C."""
    return covariance.diagonal(axis1=-2, axis2=-1)


def usable(scores: Array, predicted: Array, S: Array, R: float, h: Array, scale: Array) -> Array:
    """Which scores arrived, and have a variance S above the round-off along their h.

    Dropping one is worth a warning, unless it is exact and was predicted anyway.
    """
    size = np.vecdot(np.abs(h), np.sqrt(scale)) ** 2
    used = np.greater(S, _NEGLIGIBLE * size * (_SAFE_NOISE * size >= R))
    arrived = ~np.isnan(scores)
    if (dropped := arrived & ~used).any():
        news = np.abs(scores - predicted) > _NO_NEWS * (1 + np.abs(scores))
        if (dropped & news).any():
            warnings.warn(
                "the Kalman filter dropped a score that it had not predicted, as its variance S "
                "was within round-off. Assume some noise_variance or process_noise if the model "
                "is not exact, or narrow a prior whose variances differ vastly",
                RoundOffWarning,
                stacklevel=1,
            )
    return arrived & used


def magnified(scale: Array, before: Array, gain: Array, h: Array) -> Array:
    """The scale after an exact score, which magnifies the round-off in C by up to ‖K‖²‖h‖².

    That is large where h lies almost within what is known already.
    """
    units = np.where(scale > 0, scale, 1.0)
    growth = (gain * gain / units).sum(axis=-1) * (h * h * scale).sum(axis=-1)
    return scale * np.maximum(1.0, _shrinkage(before, scale) * growth / _SPARE)[..., None]


def due_for_repair(covariance: Array, scale: Array, step: int) -> Array:
    """The runs whose C has shrunk tenfold against its scale, and now and then all of them."""
    shrinkage = _shrinkage(variances(covariance), scale)
    (due,) = np.nonzero(shrinkage < (_REPAIR_BELOW if (step + 1) % _REPAIR_EVERY else np.inf))
    return due[scale[due].any(axis=-1)] if due.size else due


def repaired(covariance: Array, scale: Array, exact: bool, prior: float) -> tuple[Array, Array]:
    """One C made positive semidefinite, and its new scale. ``prior`` is the first trace.

    With ``exact`` scores, what is left of a variance that they removed becomes exactly 0.
    """
    units = np.sqrt(np.outer(scale, scale))
    values, axes = np.linalg.eigh(
        (covariance + covariance.T) / np.where(units > 0, 2 * units, np.inf)
    )
    floor = max(_VANISHED * prior / scale.max(), _NEGLIGIBLE * len(scale) * exact)
    kept = (axes * np.where(values > floor, values, 0.0)) @ axes.T
    kept = (kept + kept.T) / 2 * units
    return kept, np.maximum(scale * _shrinkage(variances(kept), scale), variances(kept))


def _shrinkage(diagonal: Array, scale: Array) -> Array:
    """The mean of variance over scale, where there is any scale."""
    if scale.all():
        return (diagonal / scale).sum(axis=-1) / scale.shape[-1]
    known = scale == 0
    return (diagonal / (scale + known)).sum(axis=-1) / np.maximum((~known).sum(axis=-1), 1)
