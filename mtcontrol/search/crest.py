"""The local maxima of T in a plane, which lie on its crests.

Lines of constant w cross the margin at right angles, so each finds its crests exactly, however thin
they are. A line has up to two. Followed from line to line they give two smooth profiles over w,
whose peaks are the local maxima in the plane.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mtcontrol.search.compiled import compilable
from mtcontrol.search.line import Conic, Plane, at, height, peaks

# A peak is followed until it promises less than this share, or has had this many lines.
_FLAT = 1e-14
_MOST_LINES = 60


class Crest(NamedTuple):
    """A point of a profile, with T there and the profile's slope dT/dw."""

    t: float
    w: float
    height: float
    slope: float


@compilable
def crests(plane: Plane, w: float, low: float, high: float) -> tuple[Crest, Crest]:
    """The left and the right crest on one line, with t held to [low, high]."""
    left, right = peaks(plane, w, 0.0, max(abs(low), abs(high)))
    first = _crest(plane, min(max(left, low), high), w)
    return first, first if right == left else _crest(plane, min(max(right, low), high), w)


@compilable
def _crest(plane: Plane, t: float, w: float) -> Crest:
    """As T is at its best in t, the profile's slope is the partial derivative ∂T/∂w."""
    U, V, n = plane
    slope = 2 * _in_w(U, t, w) - _in_w(n, t, w) * at(V, t, w) - at(n, t, w) * _in_w(V, t, w)
    return Crest(t, w, height(plane, t, w), slope)


@compilable
def _in_w(q: Conic, t: float, w: float) -> float:
    return q.w + t * q.tw + 2 * w * q.ww


@compilable
def top_between(
    plane: Plane, side: int, first: Crest, last: Crest, low: float, high: float, floor: float
) -> Crest:
    """The highest point of one profile between two lines, where it could be above ``floor``.

    Wherever the cubic through two neighbours' heights and slopes has a peak, another line is put.
    Twin peaks need a negative fourth derivative, and then that cubic lies above the profile: so
    the search goes on until it has seen both, however close they are.
    """
    if np.isnan(_expected_peak(first, last, floor)):
        return first
    best, pending, lines = first, [last], 0
    while pending and lines < _MOST_LINES:
        w = _expected_peak(first, pending[-1], floor)
        if np.isnan(w):
            first = pending.pop()
        else:
            pending.append(crests(plane, w, low, high)[side])
            best, lines = pending[-1] if pending[-1].height > best.height else best, lines + 1
    return best


@compilable
def _expected_peak(first: Crest, last: Crest, floor: float) -> float:
    """The w of that cubic's peak; NaN where it has none that is worth a look."""
    # Measured from the higher end, a peak that is very close to it keeps its digits.
    upper, lower = (first, last) if first.height >= last.height else (last, first)
    width = lower.w - upper.w
    start, end, fall = upper.slope * width, lower.slope * width, lower.height - upper.height
    if upper.height + 2 * max(abs(start), abs(end)) < floor:
        return np.nan
    square, cube = 3 * fall - 2 * start - end, start + end - 2 * fall
    root = np.sqrt(square * square - 3 * cube * start)
    share = start / (root - square) if square < 0 else -(root + square) / (3 * cube)
    rise = share * (start + share * (square + share * cube))
    worth_it = 0 < share < 1 and rise > _FLAT * abs(upper.height)
    return upper.w + share * width if worth_it else np.nan
