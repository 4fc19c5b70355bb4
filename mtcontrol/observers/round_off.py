"""The care that a covariance needs in floating point.

Without process noise C shrinks for ever, while the round-off of each step stays at the size that C
had then. Left alone it comes to dominate, C turns indefinite, and with σ² = 0 the filter divides by
it. A fixed jitter would only put a floor under the error. So the filter keeps a *scale* for each
coordinate: the largest variance there since C was last repaired. The round-off in Cᵢⱼ is a share of
√(scaleᵢ·scaleⱼ), so that a vast variance does not spoil the coordinates beside it.

A filter that weighs several hypotheses by each score cannot skip one that is mere round-off, as
:class:`Kalman` does. It takes the score to be noisier than σ² instead, by a *noise floor* that is
just enough to keep the variance which is left above the round-off of the one before.
"""

from __future__ import annotations

import warnings

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import Indices, Matrix, Stack, Vector, compilable, compiled
from mtcontrol.observers.gaussian_belief import Estimate
from mtcontrol.signals import Context

_NEGLIGIBLE = 1e-13
# Noise of this share of the scale keeps S above the round-off in xᵀCx by itself.
_SAFE_NOISE = 1e-15
# Round-off may grow this much and still be well below the negligible share.
_SPARE = 10
_REPAIR_BELOW = 0.1
_REPAIR_EVERY = 2500
# Far below anything that can move a weight, and far above the slow subnormal numbers.
_VANISHED = 1e-100
_NONZERO = 1e-6


class RoundOffWarning(UserWarning):
    """A filter has dropped or discounted a score that it could not tell from round-off."""


def variances(covariance: Array) -> Array:
    """The diagonal of each C."""
    return covariance.diagonal(0, -2, -1)


def screen(
    scores: Array, innovations: Array, S: Array, R: float, h: Array, C: Array, scale: Array
) -> tuple[Array, Array]:
    """The runs whose score is lost or mere round-off, and the scales raised to the variances in C.

    It warns if a score that cannot be used was not the predicted one.
    """
    skipped, scale, dropped = _screen(scores, innovations, S, R, h, C, scale)
    if dropped:
        warn_of_dropped_score()
    return skipped, scale


@compiled
def _screen(
    scores: Vector, innovations: Vector, S: Vector, R: float, h: Matrix, C: Stack, scale: Matrix
) -> tuple[Indices, Matrix, bool]:
    skipped, count, scale, dropped = np.empty(len(S), np.int64), 0, scale.copy(), False
    for k in range(len(S)):
        for i in range(h.shape[1]):
            scale[k, i] = max(scale[k, i], C[k, i, i])
        if not is_usable(scores[k], S[k], R, h[k], scale[k]):
            skipped[count], count = k, count + 1
            dropped |= innovation_is_nonzero(innovations[k], scores[k])
    return skipped[:count], scale, dropped


@compilable
def is_usable(score: float, S: float, R: float, h: Vector, scale: Vector) -> bool:
    """Whether a score arrived, and has a variance S above the round-off along its h."""
    length = 0.0
    for i in range(len(h)):
        length += abs(h[i]) * np.sqrt(scale[i])
    floor = _NEGLIGIBLE * length * length if _SAFE_NOISE * length * length >= R else 0.0
    return floor < S and not np.isnan(score)


@compilable
def innovation_is_nonzero(innovation: float, score: float) -> bool:
    """Whether a score arrived, and is not the one that was predicted anyway."""
    return abs(innovation) > _NONZERO * (1 + abs(score))


def warn_of_dropped_score() -> None:
    """Say that a score which was not the predicted one could not be used."""
    warnings.warn(
        "the Kalman filter dropped a score that it had not predicted, as its variance S "
        "was within round-off. Assume some noise_variance or process_noise if the model "
        "is not exact, or narrow a prior whose variances differ vastly",
        RoundOffWarning,
        stacklevel=1,
    )


@compiled
def _magnified(scale: Matrix, before: Stack, gain: Matrix, h: Matrix) -> Matrix:
    """The scales after exact scores, each of which magnifies the round-off by up to ‖K‖²‖h‖².

    That is large where h lies almost within what is known already.
    """
    scale = scale.copy()
    for k in range(len(scale)):
        size_K = size_h = 0.0
        for i, unit in enumerate(scale[k]):
            size_K += gain[k, i] * gain[k, i] / (unit if unit > 0 else 1.0)
            size_h += h[k, i] * h[k, i] * unit
        factor = max(1.0, _shrinkage(before[k], scale[k]) * size_K * size_h / _SPARE)
        for i in range(scale.shape[1]):
            scale[k, i] *= factor
    return scale


@compiled
def _due_for_repair(C: Stack, scale: Matrix, step: int) -> Indices:
    """The runs whose C has shrunk tenfold against its scale, and now and then all of them."""
    limit = _REPAIR_BELOW if (step + 1) % _REPAIR_EVERY else np.inf
    due, count = np.empty(len(scale), np.int64), 0
    for k in range(len(scale)):
        if _shrinkage(C[k], scale[k]) < limit:
            due[count], count = k, count + 1
    return due[:count]


def repair_covariance(
    before: Array, after: Estimate, gain: Array, h: Array, R: float, step: int, prior: Array
) -> tuple[Estimate, Array]:
    """The estimate with its round-off kept in check, and the runs whose C was repaired for that.

    ``before`` is C as it was before this step, and ``prior`` as it was before the first.
    """
    (mean, C, scale), exact = after, R == 0
    if exact:
        scale = _magnified(scale, before, gain, h)
    due = _due_for_repair(C, scale, step)
    if due.size:
        C, scale = np.array(C), np.array(scale)
    for run in due:
        C[run], scale[run] = _repaired(C[run], scale[run], exact, prior.trace())
    return Estimate(mean, C, scale), due


def _repaired(covariance: Array, scale: Array, exact: bool, prior: float) -> tuple[Array, Array]:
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
    return kept, np.maximum(scale * _shrinkage(kept, scale), variances(kept))


@compilable
def _shrinkage(C: Matrix, scale: Vector) -> float:
    """The mean of variance over scale, where there is any scale; NaN where there is none."""
    total, count = 0.0, 0
    for i in range(len(scale)):
        if scale[i]:
            total, count = total + C[i, i] / scale[i], count + 1
    return total / count if count else np.nan


_SHARE_OF_PRIOR, _HIGHEST = 1e-12, 1e-9
_SHARE_ALONG = 1e-13
# Less noise than this is nothing to warn of, also where the scores are exact.
_HARMLESS = 1e-6


def least_noise(context: Context) -> float:
    """10⁻¹²·max‖x‖²·Σ min(C₀ᵢᵢ, 1), and at most 10⁻⁹. It keeps C from vanishing where σ² = 0.

    The limits are there because a vague prior says nothing of how exact a score can be.
    """
    spread = np.minimum(context.prior.covariance.diagonal(), 1.0).sum()
    return min(_SHARE_OF_PRIOR * float(spread * context.space.max_squared_norm or 1), _HIGHEST)


@compilable
def noise_floor(C: Matrix, h: Vector) -> float:
    """10⁻¹³·(Σ|hᵢ|√Cᵢᵢ)². It falls with C, and no coordinate counts that h does not touch."""
    length = 0.0
    for i in range(len(h)):
        length += abs(h[i]) * np.sqrt(abs(C[i, i]))
    return _SHARE_ALONG * length * length


@compiled
def noise_floors(C: Stack, h: Matrix) -> Vector:
    """The same for each run."""
    if C.shape != (len(h), h.shape[1], h.shape[1]):
        raise ValueError("the filter needs a covariance and an example of its size for each run")
    floors = np.empty(len(h))
    for k in range(len(h)):
        floors[k] = noise_floor(C[k], h[k])
    return floors


@compilable
def floor_dominates(floor: float, R: float, S: float) -> bool:
    """Whether the floor has replaced σ², and makes up most of the score's variance S."""
    return floor > max(R, _HARMLESS) and 2 * floor > S


def warn_of_discounted_score() -> None:
    """Say that a score told less than it could have."""
    warnings.warn(
        "the filter took a score to be noisier than it is, as its variance S was within the "
        "round-off of the covariance. Narrow a prior whose variances differ vastly",
        RoundOffWarning,
        stacklevel=1,
    )
