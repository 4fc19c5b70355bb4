"""How much of a recorded variance may be round-off, which a statistical test must leave out."""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis import reading
from mtcontrol.results import Result

# With σ² = 0, a correction by a small S magnifies the round-off in C by 1/S. What it leaves looks
# like uncertainty, so only half the digits of C are trusted.
_NEGLIGIBLE_WITHOUT_NOISE = 1e-8


def takes_scores_as_exact(result: Result) -> bool:
    """Whether the teacher reads scores, and assumes σ² = 0."""
    settings = result.settings
    return bool(settings["measures"] == "score" and settings["assumed"]["noise_variance"] == 0)


def in_covariance(result: Result) -> Array:
    """What round-off may have left in C, or in the squared error; shape (runs, steps + 1)."""
    share = _NEGLIGIBLE_WITHOUT_NOISE if takes_scores_as_exact(result) else reading.NEGLIGIBLE
    weights = np.fmax(np.abs(result.means).max(), np.abs(result.states).max()) or 1.0
    peak = np.maximum.accumulate(result.covariance_trace, axis=1)
    return np.maximum(share * peak, (reading.NEGLIGIBLE * weights) ** 2)


def along_examples(result: Result) -> Array:
    """What round-off may have left in S, (runs, steps): judged along x, where C was kept."""
    x = result.examples
    if result.covariances is None:
        return in_covariance(result)[:, :-1] * np.square(x).sum(axis=-1)
    peak = np.maximum.accumulate(result.covariances.diagonal(axis1=2, axis2=3), axis=1)[:, :-1]
    return _NEGLIGIBLE_WITHOUT_NOISE * np.square((np.abs(x) * np.sqrt(np.abs(peak))).sum(axis=-1))
