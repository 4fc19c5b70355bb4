"""The greedy example in a box with three or more free coordinates: a heuristic.

Even the exploration term alone is a convex quadratic on a cube, whose maximisation is NP-hard. So
this is an ascent from several deterministic starts. One start is the best of the box's margin
points, which is all that the convergence guarantee asks of the search.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from mtcontrol._plumbing.arrays import Array, repeated
from mtcontrol._plumbing.compiling import (
    Matrix,
    Stack,
    Vector,
    compilable,
    compiled_at_once,
    copy_into,
    dot,
    multiply,
)
from mtcontrol.search.objective import Box
from mtcontrol.search.quartic import LabelledQuartic, Quartic, best_on_segment, value
from mtcontrol.search.ties import beats, first_best, principal_axes

_ITERATIONS = 60
_LEADING_AXES = 3
_STALLED = 1e-9


def climb_from_many_starts(T: Quartic, box: Box) -> Array:
    """The best point found for each function, shape (B·L, d)."""
    # For a teacher these are the leading axes of the error's second moment, and its mean.
    axes, error = principal_axes(T.V[:, :-1, :-1])[1].mT[:, -_LEADING_AXES:], T.V[:, -1:, :-1]
    towards = np.concatenate([axes, -axes, error, -error], axis=1)
    margin = np.stack([_best_margin_point(T, box, label) for label in T.labels], axis=1)
    return _best_of_each(T.U, T.V, T.target, T.labels, *box.limits, towards, margin)


def _best_margin_point(T: Quartic, box: Box, label: float) -> Array:
    """For each pair of forms, shape (B, d); any point where the margin misses the box."""
    points = margin_points(box, T.target, label)
    if not len(points):
        return repeated(box.limits[0], len(T.U))
    return points[first_best(T.at(repeated(points, len(T.U)), np.array(label)))]


@compiled_at_once
def _best_of_each(
    U: Stack,
    V: Stack,
    target: Vector,
    labels: Vector,
    low: Vector,
    high: Vector,
    towards: Stack,
    margin: Stack,
) -> Matrix:
    best = np.empty((len(U) * len(labels), len(target)))
    for k in range(len(best)):
        run, label = divmod(k, len(labels))
        T, top = LabelledQuartic(U[run], V[run], target, labels[label]), np.nan
        for x in _starts(T, low, high, towards[run], margin[run, label]):
            reached = _climb(T, low, high, x)
            if np.isnan(top) or beats(reached, top):
                top = reached
                copy_into(best[k], x)
    return best


@compilable
def _starts(
    T: LabelledQuartic, low: Vector, high: Vector, towards: Matrix, margin: Vector
) -> list[Vector]:
    """The farthest corner and margin point in each direction, one more, and the shortest x."""
    starts = [corner_towards(low, high, direction) for direction in towards]
    for direction in towards:
        starts.append(farthest_on_plane(low, high, direction, T.target, T.label))
    starts.append(margin.copy())
    starts.append(np.zeros(len(low)))
    _move(starts[-1], 0.0, starts[-1], low, high)
    return starts


@compilable
def _climb(T: LabelledQuartic, low: Vector, high: Vector, x: Vector) -> float:
    """Move x uphill, each time exactly along the best of several directions; return its T."""
    top = value(T, x)
    for _ in range(_ITERATIONS):
        directions, chosen, stride, before = _directions(T, low, high, x), 0, 0.0, top
        for k, direction in enumerate(directions):
            _normalise(direction)
            behind, ahead = chord(low, high, x, direction)
            t, reached = best_on_segment(T, x, direction, behind, ahead)
            if beats(reached, top):
                chosen, stride, top = k, t, reached
        _move(x, stride, directions[chosen], low, high)
        if not top - before > _STALLED * abs(top):
            break
    return top


@compilable
def _directions(T: LabelledQuartic, low: Vector, high: Vector, x: Vector) -> Matrix:
    """Uphill directions. Some keep θᵀx fixed, as all others soon fall off a thin crest."""
    gradient, directions = _gradient(T, x), np.zeros((6, len(x)))
    to_corner, to_vertex, across = directions[0], directions[1], directions[2]
    along, uphill, on_one_axis = directions[3], directions[4], directions[5]
    corner = corner_towards(low, high, gradient)
    vertex, steepest = farthest_on_plane(low, high, gradient, T.target, dot(x, T.target)), 0
    for i in range(len(x)):
        to_corner[i], to_vertex[i] = corner[i] - x[i], vertex[i] - x[i]
        across[i] = T.target[i] if low[i] < x[i] < high[i] else 0.0
        uphill[i] = gradient[i] if to_corner[i] else 0.0
        if gradient[i] * to_corner[i] > gradient[steepest] * to_corner[steepest]:
            steepest = i
    share = dot(gradient, across) / max(dot(across, across), 1e-300)
    for i in range(len(x)):
        along[i] = gradient[i] - share * across[i] if low[i] < x[i] < high[i] else 0.0
    on_one_axis[steepest] = to_corner[steepest]
    return directions


@compilable
def _gradient(T: LabelledQuartic, x: Vector) -> Vector:
    """Half of ∇T: (2U − nV)ξ, whose last entry acts through r along θ, less V·x."""
    d, n = len(x), dot(x, x)
    xi, U_xi, V_xi = np.empty(d + 1), np.empty(d + 1), np.empty(d + 1)
    copy_into(xi[:d], x)
    xi[d] = dot(x, T.target) - T.label
    multiply(T.U, xi, U_xi)
    multiply(T.V, xi, V_xi)
    gradient, in_r, V = np.empty(d), 2 * U_xi[d] - n * V_xi[d], dot(xi, V_xi)
    for i in range(d):
        gradient[i] = 2 * U_xi[i] - n * V_xi[i] + in_r * T.target[i] - V * x[i]
    return gradient


@compilable
def _normalise(direction: Vector) -> None:
    """Scale to a largest entry of 1. Entries that are round-off would block a move at a wall."""
    size = 1e-300
    for entry in direction:
        size = max(size, abs(entry))
    for i in range(len(direction)):
        direction[i] = direction[i] / size if abs(direction[i]) > 1e-12 * size else 0.0


@compilable
def _move(x: Vector, stride: float, direction: Vector, low: Vector, high: Vector) -> None:
    """A coordinate that ends within round-off of a wall is put on it."""
    for i in range(len(x)):
        moved, slack = x[i] + stride * direction[i], 1e-14 * abs(stride * direction[i])
        x[i] = low[i] if moved <= low[i] + slack else high[i] if moved >= high[i] - slack else moved


@compilable
def corner_towards(low: Vector, high: Vector, direction: Vector) -> Vector:
    """The corner that is farthest along a direction."""
    corner = np.empty(len(low))
    for i in range(len(low)):
        corner[i] = high[i] if direction[i] > 0 else low[i]
    return corner


@compilable
def chord(low: Vector, high: Vector, x: Vector, direction: Vector) -> tuple[float, float]:
    """The least and the greatest t for which x + t·direction stays in the box, from x inside."""
    behind, ahead = -np.inf, np.inf
    for i in range(len(x)):
        if direction[i]:
            one, other = (low[i] - x[i]) / direction[i], (high[i] - x[i]) / direction[i]
            behind, ahead = max(behind, min(one, other)), min(ahead, max(one, other))
    return (behind, ahead) if ahead < np.inf else (0.0, 0.0)


@compilable
def farthest_on_plane(
    low: Vector, high: Vector, direction: Vector, normal: Vector, level: float
) -> Vector:
    """Maximise directionᵀx over the points of the box with normalᵀx = level.

    This is a continuous knapsack. Start where normalᵀx is least, and move the coordinates one
    by one, the most profitable first, until the level is reached.
    """
    x, price = corner_towards(low, high, direction), np.zeros(len(low))
    for i in range(len(x)):
        if normal[i]:
            x[i], price[i] = low[i] if normal[i] > 0 else high[i], -direction[i] / normal[i]
    needed = level - dot(x, normal)
    for i in np.argsort(price, kind="mergesort"):
        if normal[i] and needed > 0:
            x[i] = min(max(x[i] + needed / normal[i], low[i]), high[i])
            needed -= abs(normal[i]) * (high[i] - low[i])
    return x


def _points_on_plane(low: Array, high: Array, normal: Array, level: float) -> Array:
    """Points of the box with normalᵀx = level, shape (count, d); none if that plane misses it.

    They are the extremes of each coordinate on the plane, and the ends of chords through its
    middle, so they span it.
    """
    lowest, highest = corner_towards(low, high, -normal), corner_towards(low, high, normal)
    least, most = lowest @ normal, highest @ normal
    if not least <= level <= most:
        return np.empty((0, len(low)))
    share = (level - least) / (most - least) if most > least else 0.5
    middle = np.where(normal != 0, lowest + share * (highest - lowest), (low + high) / 2)
    axes, across = np.eye(len(low))[low < high], normal * (low < high)
    axes = np.concatenate([axes, -axes])
    along = axes - np.outer(axes @ across, across) / (across @ across or 1.0)
    extremes = [farthest_on_plane(low, high, axis, normal, level) for axis in axes]
    ends = [middle + chord(low, high, middle, v)[1] * v for v in along if np.abs(v).max() > 1e-6]
    return np.clip([middle, *extremes, *ends], low, high)


def margin_points(box: Box, target: Array, label: float) -> Array:
    """Points of the box that span the margin θᵀx = label, shape (count, d).

    Such examples leave a learner at θ where it is, and shrink any error along them: convergence
    guarantees rest on them.
    """
    return _remembered(np.array([*box.limits, target]).tobytes(), float(label))


@lru_cache(maxsize=2)
def _remembered(vectors: bytes, label: float) -> Array:
    """A lesson asks for both labels' points at every step."""
    low, high, target = np.frombuffer(vectors).reshape(3, -1)
    points = _points_on_plane(low, high, target, label)
    points.flags.writeable = False
    return points
