"""Boxes and balls in coordinates z whose only constraints are bounds."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import Matrix, Vector, compilable
from mtcontrol.search.objective import Ball, Box


class Coordinates(NamedTuple):
    """x = centre + half·u in the free coordinates, which are the last ones.

    In a box u = z, with −1 ≤ z ≤ 1. A ball is ``polar``: z = (v, s) and u = s·v/‖v‖, with
    −1 ≤ s ≤ 1 and any v.
    """

    centre: Vector
    half: Vector
    polar: bool


def of_box(box: Box) -> Coordinates:
    """The coordinates of a box."""
    low, high = box.limits
    return Coordinates((low + high) / 2, box.free(high - low) / 2, False)


def of_ball(ball: Ball) -> Coordinates:
    """The coordinates of a ball. One without room is a box of no width."""
    radii = np.full(ball.free_dim, ball.free_radius)
    return Coordinates(ball.embed(0 * radii), radii, bool(radii.any()))


def bounds(c: Coordinates) -> Array:
    """The greatest size of each coordinate."""
    return np.append(np.full(len(c.half), np.inf), 1.0) if c.polar else np.ones(len(c.half))


def located(c: Coordinates, x: Array) -> Array:
    """The z of examples of shape (N, d). At the centre of a ball any direction will do."""
    u = (x - c.centre)[:, len(c.centre) - len(c.half) :] / np.where(c.half > 0, c.half, 1.0)
    if not c.polar:
        return u
    length = np.linalg.norm(u, axis=1, keepdims=True)
    return np.hstack([np.divide(u, length, out=np.ones(u.shape), where=length > 0), length])


@compilable
def examples(c: Coordinates, z: Matrix) -> Matrix:
    """The example at each row of z. Any further columns of z are ignored."""
    x, free = np.empty((len(z), len(c.centre))), len(c.half)
    pinned = len(c.centre) - free
    for k in range(len(z)):
        stretch = z[k, free] / _length(z, k, free) if c.polar else 1.0
        for i in range(pinned):
            x[k, i] = c.centre[i]
        for i in range(free):
            x[k, pinned + i] = c.centre[pinned + i] + c.half[i] * stretch * z[k, i]
    return x


@compilable
def pull_back(c: Coordinates, z: Matrix, in_x: Matrix) -> Matrix:
    """A gradient in x as one in z. In a ball its radial part moves s, and the rest turns v."""
    in_z, free = np.zeros(z.shape), len(c.half)
    pinned = len(c.centre) - free
    for k in range(len(z)):
        radial = 0.0
        for i in range(free):
            in_z[k, i] = c.half[i] * in_x[k, pinned + i]
            radial += z[k, i] * in_z[k, i]
        if c.polar:
            length = _length(z, k, free)
            in_z[k, free], squared = radial / length, length * length
            for i in range(free):
                in_z[k, i] = z[k, free] * (in_z[k, i] - radial * z[k, i] / squared) / length
    return in_z


@compilable
def _length(z: Matrix, k: int, free: int) -> float:
    """‖v‖ in row k."""
    total = 0.0
    for i in range(free):
        total += z[k, i] * z[k, i]
    return np.sqrt(total)
