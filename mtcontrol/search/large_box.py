"""The greedy example in a box with three or more free coordinates: a heuristic.

Even the exploration term alone is a convex quadratic on a cube, whose maximisation is NP-hard. So
this is an ascent from several deterministic starts. One start is the best of the box's margin
points, which is all that the convergence guarantee asks of the search.
"""

from __future__ import annotations

import numpy as np

from mtcontrol.search.arrays import Array, component, dot, repeated
from mtcontrol.search.box_geometry import chord, corner_towards, farthest_on_plane, margin_points
from mtcontrol.search.domains import Box
from mtcontrol.search.improvement import Improvement
from mtcontrol.search.line import Line
from mtcontrol.search.origin import near_origin
from mtcontrol.search.ties import principal_axes

_ITERATIONS = 30
_LEADING_AXES = 3
_STALLED = 1e-7


def climb_from_many_starts(T: Improvement, box: Box) -> Array:
    """The best point found for each problem, shape (B, 1, d)."""
    starts = _starts(T, box)
    each = T.select(np.repeat(np.arange(len(T)), starts.shape[1]))
    x = starts.reshape(-1, 1, box.dim).copy()
    value, climbing = each(x)[:, 0], np.arange(len(x))
    for _ in range(_ITERATIONS):
        problems = each.select(climbing)
        moved = _best_move(problems, box, x[climbing])
        gain = problems(moved)[:, 0] - value[climbing]
        x[climbing], value[climbing] = moved, value[climbing] + gain
        climbing = climbing[gain > _STALLED * np.abs(value[climbing])]
        if not climbing.size:
            break
    return T.best_of(x.reshape(starts.shape))


def _starts(T: Improvement, box: Box) -> Array:
    """The farthest corners and margin points along the error's leading axes, and a few more."""
    axes = principal_axes(T.second_moment())[1].mT[:, -_LEADING_AXES:]
    towards = np.concatenate([axes, -axes, T.error[:, None], -T.error[:, None]], axis=1)
    on_margin = farthest_on_plane(box, towards, T.target[0], T.label[:, None])
    margin = on_margin[:, :1].copy()
    for label in np.unique(T.label):
        points, own = margin_points(box, T.target[0], label), np.flatnonzero(T.label == label)
        if len(points):
            margin[own] = T.select(own).best_of(repeated(points, len(own)))
    centre = box.project(np.zeros(margin.shape)) if box.bias else near_origin(T, box)
    return np.concatenate([corner_towards(box, towards), on_margin, margin, centre], axis=1)


def _best_move(T: Improvement, box: Box, x: Array) -> Array:
    """Maximise T exactly along several directions from x, shape (B, 1, d), and take the best."""
    v = _directions(T, box, x)
    v = v / np.maximum(np.abs(v).max(axis=-1, keepdims=True), 1e-300)
    v = np.where(np.abs(v) > 1e-12, v, 0.0)
    t = Line.through(T, x, v).maximum(*chord(box, x, v))
    return T.best_of(x, box.project(x + t[..., None] * v))


def _directions(T: Improvement, box: Box, x: Array) -> Array:
    """Uphill directions. Some keep θᵀx fixed, as all others soon fall off a thin crest."""
    low, high = box.limits
    gradient, target = T.gradient(x), T.target[:, None]
    loose = (low < x) & (x < high)
    to_corner = corner_towards(box, gradient) - x
    to_vertex = farthest_on_plane(box, gradient, T.target[0], component(x, T.target)) - x
    across = target * loose
    share = dot(gradient, across) / np.maximum(dot(across, across), 1e-300)
    along = gradient * loose - share[..., None] * across
    steepest_axis = np.arange(box.dim) == (gradient * to_corner).argmax(axis=-1)[..., None]
    uphill = gradient * (to_corner != 0)
    return np.concatenate(
        [to_corner, to_vertex, across, along, uphill, to_corner * steepest_axis], axis=1
    )
