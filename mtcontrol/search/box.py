"""The greedy example in a box: global for up to two free coordinates."""

from __future__ import annotations

import numpy as np

from mtcontrol.search.arrays import Array, repeated
from mtcontrol.search.box_geometry import corner_towards
from mtcontrol.search.domains import Box
from mtcontrol.search.improvement import Improvement, margin_frame
from mtcontrol.search.large_box import climb_from_many_starts
from mtcontrol.search.line import Line
from mtcontrol.search.origin import near_origin
from mtcontrol.search.zoom import around, by_problem, peaks_of, zoom

# The lines span the box and a little more, so that a peak near a corner has two neighbours.
_LINES = np.linspace(-0.04, 1.04, 37)


def best_in_box(T: Improvement, box: Box) -> Array:
    """The maximiser for each problem, shape (B, 1, d).

    In the plane it lies on an edge, where T is maximised exactly, or it is a local maximum of the
    unconstrained T.
    """
    if box.free_dim == 0:
        return np.ones((len(T), 1, 1))
    if box.free_dim > 2:
        return climb_from_many_starts(T, box)
    on_edges = _best_on_edges(T, box)
    if box.free_dim == 1:
        return on_edges
    inside = box.project(_local_maxima(T, box, fallback=on_edges))
    return T.best_of(on_edges, inside, *([] if box.bias else [near_origin(T, box)]))


def _best_on_edges(T: Improvement, box: Box) -> Array:
    low, high = box.limits
    axes = np.tile(box.embed(np.eye(box.free_dim), pinned=0.0), (2, 1))
    corners = np.repeat([low, high], box.free_dim, axis=0)
    x, v = repeated(corners * (1 - axes), len(T)), repeated(axes, len(T))
    t = Line.through(T, x, v).maximum(axes @ low, axes @ high)
    return T.best_of(x + t[..., None] * v)


def _local_maxima(T: Improvement, box: Box, fallback: Array) -> Array:
    """The local maxima of T in and near the box, shape (B, K, d).

    Lines cross the margin at right angles, so each finds its crest exactly, however thin it is. A
    line has up to two maxima. Followed from line to line they give two smooth profiles, whose
    peaks are the local maxima in the plane.
    """
    across, (along,) = margin_frame(box, T.target[0])
    origin, reach = box.embed(np.zeros(2)), box.max_squared_norm**0.5
    # Lines are densest near the origin, where ‖x‖² changes fastest in proportion.
    unit = 1.0 if box.bias else 1 / max(float(np.linalg.norm(T.target[0])), 1 / reach)
    first, last = np.arcsinh(_extent(box, along) / unit)
    near, far = _extent(box, across) + np.ptp(_extent(box, across)) * np.array([-0.25, 0.25])

    def crests(problems: Improvement, positions: Array) -> tuple[Array, Array]:
        x = origin + (unit * np.sinh(first + (last - first) * positions))[..., None] * along
        line = Line.through(problems, x, repeated(across[None], len(x)))
        t = line.peaks(reach)
        return np.where((near < t) & (t < far), line(t), -np.inf), x + t[..., None] * across

    grid = repeated(_LINES, len(T))
    values, points = (np.concatenate(pair, axis=0) for pair in crests(T, grid))
    rows, columns = peaks_of(values)
    side, problem = np.divmod(rows, len(T))
    heights = around(values, rows, columns)
    distinct = (side == 0) | (heights != around(values, problem, columns)).any(axis=1)
    kept = np.flatnonzero(distinct)[np.argsort(problem[distinct], kind="stable")]
    side, problem, rows, columns = side[kept], problem[kept], rows[kept], columns[kept]

    def profile(peaks: Array, positions: Array) -> tuple[Array, Array]:
        values, points = crests(T.select(problem[peaks]), positions)
        own = side[peaks], np.arange(len(peaks))
        return values[own], points[own]

    bracket = around(grid, problem, columns)
    tops = zoom(profile, bracket, heights[kept], points[rows, columns], rounds=5, flat=1e-13)
    return by_problem(fallback, problem, tops)


def _extent(box: Box, direction: Array) -> Array:
    """The least and the greatest coordinate of the box along a direction."""
    return corner_towards(box, np.array([-direction, direction])) @ direction
