"""The greedy example in a box with one or two free coordinates, found globally.

It lies on an edge, where T is maximised exactly, or it is a local maximum of the unconstrained T.
"""

from __future__ import annotations

import numpy as np

from mtcontrol.search.arrays import Array
from mtcontrol.search.compiled import Matrix, Stack, Vector, compilable, compiled
from mtcontrol.search.crest import Crest, crests, top_between
from mtcontrol.search.domains import Box
from mtcontrol.search.large_box import climb_from_many_starts
from mtcontrol.search.line import best_on_segment, plane_through
from mtcontrol.search.quartic import Problem, Quartic, margin_frame, value
from mtcontrol.search.ties import beats
from mtcontrol.search.vectors import copy_into, dot

_CELLS = 32


def best_in_box(T: Quartic, box: Box) -> Array:
    """The maximiser of each function, shape (B·L, d)."""
    if box.free_dim == 0:
        return np.ones((len(T), 1))
    if box.free_dim > 2:
        return climb_from_many_starts(T, box)
    return _best_of_each(
        T.U, T.V, T.target, T.labels, *box.limits, margin_frame(T.target, box.bias)
    )


@compiled
def _best_of_each(
    U: Stack, V: Stack, target: Vector, labels: Vector, low: Vector, high: Vector, frame: Matrix
) -> Matrix:
    best = np.empty((len(U) * len(labels), len(target)))
    for k in range(len(best)):
        T = Problem(U[k // len(labels)], V[k // len(labels)], target, labels[k % len(labels)])
        top = _search_edges(T, low, high, best[k])
        if len(frame) == 4:
            _search_inside(T, low, high, frame, best[k], top)
    return best


@compilable
def _search_edges(T: Problem, low: Vector, high: Vector, best: Vector) -> float:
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
    T: Problem, low: Vector, high: Vector, frame: Matrix, best: Vector, top: float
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
    T: Problem,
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
    start, end = np.arcsinh(first / unit), np.arcsinh(last / unit)
    growth, ratio = np.exp(start), np.exp((end - start) / _CELLS)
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
def _kept(T: Problem, x: Vector, best: Vector, top: float) -> float:
    """Let x replace ``best`` if it is better as it will be shown, rounded; return the new top."""
    found = value(T, x)
    if not (np.isnan(top) or beats(found, top)):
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
