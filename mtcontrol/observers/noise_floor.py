"""The least noise that a filter over several hypotheses assumes on a score.

Such a filter weighs its hypotheses by each score, and cannot skip one that is mere round-off as
:class:`Kalman` does. It takes the score to be noisier than σ² instead, just enough that the
variance which is left stays above the round-off of the one before.
"""

from __future__ import annotations

import warnings

import numpy as np

from mtcontrol._plumbing.compiling import Matrix, Stack, Vector, compilable, compiled
from mtcontrol.observers.round_off import RoundOffWarning
from mtcontrol.signals import Context

_SHARE_OF_PRIOR, _HIGHEST = 1e-12, 1e-9
_SHARE_ALONG = 1e-13
# Less noise than this is nothing to warn of, also where the scores are exact.
_HARMLESS = 1e-6


def lasting(context: Context) -> float:
    """10⁻¹²·max‖x‖²·Σ min(C₀ᵢᵢ, 1), and at most 10⁻⁹. It keeps C from vanishing where σ² = 0.

    The limits are there because a vague prior says nothing of how exact a score can be.
    """
    spread = np.minimum(context.prior.covariance.diagonal(), 1.0).sum()
    return min(_SHARE_OF_PRIOR * float(spread * context.space.max_squared_norm or 1), _HIGHEST)


@compilable
def along(C: Matrix, h: Vector) -> float:
    """10⁻¹³·(Σ|hᵢ|√Cᵢᵢ)². It falls with C, and no coordinate counts that h does not touch."""
    length = 0.0
    for i in range(len(h)):
        length += abs(h[i]) * np.sqrt(abs(C[i, i]))
    return _SHARE_ALONG * length * length


@compiled
def along_each(C: Stack, h: Matrix) -> Vector:
    """The same for each run."""
    if C.shape != (len(h), h.shape[1], h.shape[1]):
        raise ValueError("the filter needs a covariance and an example of its size for each run")
    floors = np.empty(len(h))
    for k in range(len(h)):
        floors[k] = along(C[k], h[k])
    return floors


@compilable
def blurs(floor: float, R: float, S: float) -> bool:
    """Whether the floor has replaced σ², and makes up most of the score's variance S."""
    return floor > max(R, _HARMLESS) and 2 * floor > S


def warn_of_blurred_score() -> None:
    """Say that a score told less than it could have."""
    warnings.warn(
        "the filter took a score to be noisier than it is, as its variance S was within the "
        "round-off of the covariance. Narrow a prior whose variances differ vastly",
        RoundOffWarning,
        stacklevel=1,
    )
