"""The last dimension of a global search: sample a profile, and zoom in on every peak."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from mtcontrol.search.arrays import Array

# A profile maps B problems' numbers and positions of shape (B, K) to values of shape (B, K) and
# the points, of shape (B, K, d), that attain them.
Profile = Callable[[Array, Array], tuple[Array, Array]]

# Where a round samples, as shares of the way from the expected peak to each end of the bracket.
_SHARES = np.array([1 / 512, 1 / 64, 1 / 8, 1 / 2, 1])
_NARROW = 1e-13


def peaks_of(values: Array) -> tuple[Array, Array]:
    """The rows and columns of all local maxima within the rows of ``values``."""
    middle = values[:, 1:-1]
    rows, columns = np.nonzero((middle > values[:, :-2]) & (middle >= values[:, 2:]))
    return rows, columns + 1


def around(samples: Array, rows: Array, columns: Array) -> Array:
    """Each of these samples between its two neighbours, shape (count, 3)."""
    three = np.maximum(columns - 1, 0), columns, np.minimum(columns + 1, samples.shape[1] - 1)
    return samples[rows, three].T


def zoom(
    profile: Profile, bracket: Array, heights: Array, points: Array, *, rounds: int, flat: float
) -> Array:
    """Close in on peaks, each bracketed by three positions and their heights, shape (count, 3).

    ``points``, shape (count, d), are the best known so far; the improved ones are returned. The
    profile is called with the numbers of the peaks that are still open. A peak is closed once the
    heights in its bracket agree to the share ``flat``.
    """
    points, best, open_peaks = points.copy(), heights[:, 1].copy(), np.arange(len(points))
    for _ in range(rounds):
        if not open_peaks.size:
            break
        centre, rows = _vertex(bracket, heights)[:, None], np.arange(len(open_peaks))
        left, right = (bracket[:, :1] - centre) * _SHARES[::-1], (bracket[:, 2:] - centre) * _SHARES
        positions = centre + np.concatenate([left, 0 * centre, right], axis=1)
        values, found = profile(open_peaks, positions)
        top = values.argmax(axis=1)
        bracket, heights = around(positions, rows, top), around(values, rows, top)
        better = heights[:, 1] > best[open_peaks]
        points[open_peaks[better]] = found[rows, top][better]
        best[open_peaks[better]] = heights[better, 1]
        steep = heights.min(axis=1) < heights[:, 1] - flat * np.abs(heights[:, 1])
        going = steep & (bracket[:, 2] - bracket[:, 0] > _NARROW)
        open_peaks, bracket, heights = open_peaks[going], bracket[going], heights[going]
    return points


def by_problem(fallback: Array, problems: Array, points: Array) -> Array:
    """Lay out points as (B, K, d) by their sorted problem numbers, padded with ``fallback``."""
    slot = np.arange(len(problems)) - np.searchsorted(problems, problems)
    laid_out = np.repeat(fallback, slot.max(initial=0) + 1, axis=1)
    laid_out[problems, slot] = points
    return laid_out


def _vertex(bracket: Array, heights: Array) -> Array:
    """The top of the parabola through three samples, or the middle one where they have none."""
    left, right = bracket[:, 1] - bracket[:, 0], bracket[:, 2] - bracket[:, 1]
    with np.errstate(all="ignore"):
        rise, fall = heights[:, 1] - heights[:, 0], heights[:, 1] - heights[:, 2]
        offset = (right**2 * rise - left**2 * fall) / (2 * (right * rise + left * fall))
    return bracket[:, 1] + np.where(np.isfinite(offset), offset, 0.0)
