"""The greedy example in a box with one or two free coordinates, found globally.

It lies on an edge, where T is maximised exactly, or it is a local maximum of the unconstrained T.

Such a maximum lies on a *crest*, the top of T along a line that crosses the margin at right angles.
Each line finds its crests exactly, however thin they are, and has up to two. Followed from line to
line they give two smooth profiles, whose peaks are the local maxima in the plane.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mtcontrol._plumbing.compiling import (
    Matrix,
    Stack,
    Vector,
    compilable,
    compiled,
    copy_into,
    dot,
)
from mtcontrol.search.quartic import (
    Conic,
    LabelledQuartic,
    Plane,
    at,
    best_on_segment,
    height,
    peaks,
    plane_through,
    value,
)
from mtcontrol.search.ties import beats

_CELLS = 32


@compiled
def best_in_box(
    U: Stack, V: Stack, target: Vector, labels: Vector, low: Vector, high: Vector, frame: Matrix
) -> Matrix:
    """The maximiser of each function of a quartic, shape (B·L, d), given its ``margin_frame``."""
    best = np.empty((len(U) * len(labels), len(target)))
    for k in range(len(best)):
        T = LabelledQuartic(
            U[k // len(labels)], V[k // len(labels)], target, labels[k % len(labels)]
        )
        top = _search_edges(T, low, high, best[k])
        if len(frame) == 4:
            _search_inside(T, low, high, frame, best[k], top)
    return best


@compilable
def _search_edges(T: LabelledQuartic, low: Vector, high: Vector, best: Vector) -> float:
    """Write the best point of the edges into ``best``, and return its T."""
    x, direction, top = np.empty(len(low)), np.empty(len(low)), np.nan
    for corner in (low, high):
        for axis in range(len(low)):
            if low[axis] == high[axis]:
                continue
            for i in range(len(low)):
                x[i], direction[i] = (0.0, 1.0) if i == axis else (corner[i], 0.0)
            x[axis], _ = best_on_segment(T, x, direction, low[axis], high[axis])
            top = _kept(T, x, best, top)
    return top


@compilable
def _search_inside(
    T: LabelledQuartic, low: Vector, high: Vector, frame: Matrix, best: Vector, top: float
) -> None:
    """Replace ``best``, whose T is ``top``, by any local maximum in the box that is higher.

    T keeps its digits about the point from which t is measured. That is the margin. Without a
    pinned coordinate T also has a peak of the size ‖e‖² near 0, which gets its own half of the box.
    """
    near, far = _extent(low, high, frame[1])
    slope, level = dot(T.target, frame[1]), T.label - dot(T.target, frame[0])
    foot = min(max(level / slope, near), far) if slope else 0.0
    reached = near < foot < far and slope != 0
    miss = 0.0 if reached else slope * foot - level
    if not frame[0, 0]:
        middle = min(max(foot / 2, near), far)
        inner = (near, middle) if foot > 0 else (middle, far)
        near, far = (middle, far) if foot > 0 else (near, middle)
        top = _search_band(T, low, high, _basis(frame, 0.0, -level, slope), inner, best, top)
    _search_band(
        T, low, high, _basis(frame, foot, miss, slope), (near - foot, far - foot), best, top
    )


@compilable
def _basis(frame: Matrix, offset: float, miss: float, slope: float) -> Matrix:
    """The plane from the point that is ``offset`` across the centre, where r is ``miss``."""
    basis = np.empty((3, frame.shape[1]))
    for i in range(frame.shape[1]):
        basis[0, i] = frame[0, i] + offset * frame[1, i]
        basis[1, i], basis[2, i] = frame[1, i], frame[2, i]
    basis[0, -1], basis[1, -1] = miss, slope
    return basis


@compilable
def _search_band(
    T: LabelledQuartic,
    low: Vector,
    high: Vector,
    basis: Matrix,
    band: tuple[float, float],
    best: Vector,
    top: float,
) -> float:
    """The same for the points whose t is in the band; the new ``top`` is returned."""
    plane, (first, last), (near, far) = plane_through(T, basis), _extent(low, high, basis[2]), band
    # Lines are densest about w = 0, where ‖x‖² changes fastest in proportion.
    unit = max(np.sqrt(plane.n.one), (last - first) / 1000)
    start, end = math.asinh(first / unit), math.asinh(last / unit)
    growth, ratio = np.float64(math.exp(start)), math.exp((end - start) / _CELLS)
    after, x = crests(plane, first, near, far), np.empty(len(best))
    for _ in range(_CELLS):
        growth *= ratio
        before, after = after, crests(plane, unit * (growth - 1 / growth) / 2, near, far)
        for side in range(1 if before[0].t == before[1].t and after[0].t == after[1].t else 2):
            peak = top_between(plane, side, before[side], after[side], near, far, top)
            if peak.height > top and _placed(peak, basis, low, high, x):
                top = _kept(T, x, best, top)
    return top


@compilable
def _placed(peak: Crest, basis: Matrix, low: Vector, high: Vector, x: Vector) -> bool:
    """Write the peak's point into x, and say whether it is in the box."""
    inside = True
    for i in range(len(x)):
        x[i] = basis[0, i] + peak.t * basis[1, i] + peak.w * basis[2, i]
        inside &= low[i] <= x[i] <= high[i]
    return inside


@compilable
def _kept(T: LabelledQuartic, x: Vector, best: Vector, top: float) -> float:
    """Let x replace ``best`` if it is better as it will be shown, rounded; return the new top."""
    found = value(T, x)
    if not (math.isnan(top) or beats(found, top)):
        return top
    copy_into(best, x)
    return found


@compilable
def _extent(low: Vector, high: Vector, direction: Vector) -> tuple[float, float]:
    """The least and the greatest coordinate of the box along a direction."""
    least = greatest = 0.0
    for i in range(len(low)):
        least += min(low[i] * direction[i], high[i] * direction[i])
        greatest += max(low[i] * direction[i], high[i] * direction[i])
    return least, greatest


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
    if math.isnan(_expected_peak(first, last, floor)):
        return first
    best, pending, lines = first, [last], 0
    while pending and lines < _MOST_LINES:
        w = _expected_peak(first, pending[-1], floor)
        if math.isnan(w):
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
