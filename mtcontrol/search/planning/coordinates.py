"""Boxes and balls in coordinates z whose only constraints are bounds."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mtcontrol.search.arrays import Array
from mtcontrol.search.compiled import Vector, compilable
from mtcontrol.search.domains import Ball, Box
from mtcontrol.search.vectors import dot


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
def place(c: Coordinates, z: Vector, x: Vector) -> None:
    """Write the example at z into x."""
    free, pinned = len(c.half), len(x) - len(c.half)
    stretch = z[free] / np.sqrt(dot(z[:free], z)) if c.polar else 1.0
    for i in range(len(x)):
        x[i] = c.centre[i] + (c.half[i - pinned] * stretch * z[i - pinned] if i >= pinned else 0.0)


@compilable
def pull_back(c: Coordinates, z: Vector, in_x: Vector, in_z: Vector) -> None:
    """Write a gradient in x as one in z. In a ball its radial part moves s; the rest turns v."""
    free, pinned = len(c.half), len(in_x) - len(c.half)
    for i in range(free):
        in_z[i] = c.half[i] * in_x[pinned + i]
    if c.polar:
        length = np.sqrt(dot(z[:free], z))
        in_z[free] = radial = dot(z[:free], in_z) / length
        for i in range(free):
            in_z[i] = z[free] * (in_z[i] - radial * z[i] / length) / length
