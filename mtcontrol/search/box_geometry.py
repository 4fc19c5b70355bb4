"""Where lines and planes meet the box from ``low`` to ``high``."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from mtcontrol.search.arrays import Array
from mtcontrol.search.compiled import Vector, compilable
from mtcontrol.search.domains import Box
from mtcontrol.search.vectors import dot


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
