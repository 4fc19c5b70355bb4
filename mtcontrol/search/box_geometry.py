"""Where lines and planes meet a box."""

from __future__ import annotations

import numpy as np

from mtcontrol.search.arrays import Array
from mtcontrol.search.domains import Box


def corner_towards(box: Box, direction: Array) -> Array:
    """The corner that is farthest along each direction, shape (..., d)."""
    low, high = box.limits
    return np.where(direction > 0, high, low)


def chord(box: Box, x: Array, direction: Array) -> tuple[Array, Array]:
    """The least and the greatest t for which x + t·direction stays in the box, from x inside."""
    moving = direction != 0
    speed = np.where(moving, direction, 1.0)
    ahead = np.where(moving, (corner_towards(box, direction) - x) / speed, np.inf).min(axis=-1)
    behind = np.where(moving, (corner_towards(box, -direction) - x) / speed, -np.inf).max(axis=-1)
    return np.where(moving.any(axis=-1), behind, 0.0), np.where(moving.any(axis=-1), ahead, 0.0)


def farthest_on_plane(box: Box, direction: Array, normal: Array, level: Array) -> Array:
    """Maximise directionᵀx over the points of the box with normalᵀx = level.

    This is a continuous knapsack. Start where normalᵀx is least, and move the coordinates one
    by one, the most profitable first, until the level is reached.
    """
    tilted = normal != 0
    slope = np.where(tilted, normal, 1.0)
    start = np.where(tilted, corner_towards(box, -normal), corner_towards(box, direction))
    room = np.broadcast_to(np.abs(normal) * (box.limits[1] - box.limits[0]), start.shape)
    order = np.argsort(-direction / slope, axis=-1, kind="stable")
    sorted_room = np.take_along_axis(room, order, axis=-1)
    used_before = np.empty(start.shape)
    np.put_along_axis(used_before, order, sorted_room.cumsum(axis=-1) - sorted_room, axis=-1)
    needed = level - (start * normal).sum(axis=-1)
    return box.project(start + np.clip(needed[..., None] - used_before, 0, room) / slope)


def margin_points(box: Box, target: Array, label: float) -> Array:
    """Points of the box with θᵀx = label, shape (count, d); none if that plane misses the box.

    They are the extremes of each coordinate on the plane, and the ends of chords through its
    middle, so they span it. Such examples leave a learner at θ where it is, and shrink any error
    along them: convergence guarantees rest on them.
    """
    lowest, highest = corner_towards(box, -target), corner_towards(box, target)
    least, most = lowest @ target, highest @ target
    if not least <= label <= most:
        return np.empty((0, box.dim))
    share = (label - least) / (most - least) if most > least else 0.5
    middle = np.where(target != 0, lowest + share * (highest - lowest), np.mean(box.limits, axis=0))
    axes = box.embed(np.eye(box.free_dim), pinned=0.0)
    axes = np.concatenate([axes, -axes])
    normal = box.embed(box.free(target), pinned=0.0)
    along = axes - np.outer(axes @ normal, normal) / (normal @ normal or 1.0)
    along = along[np.abs(along).max(axis=-1) > 1e-6]
    ends = box.project(middle + chord(box, middle, along)[1][:, None] * along)
    extremes = farthest_on_plane(box, axes, target, np.asarray(label))
    return np.concatenate([middle[None], extremes, ends])
