"""Boxes and balls in coordinates whose only constraints are bounds, which is what L-BFGS-B takes.

A sequence of examples has shape (N, d), and its coordinates (N, k).
"""

from __future__ import annotations

import numpy as np

from mtcontrol.search.arrays import Array
from mtcontrol.search.domains import Ball, Box


class BoxCoordinates:
    """x = centre + half·z in the free coordinates, with −1 ≤ z ≤ 1."""

    def __init__(self, box: Box) -> None:
        low, high = box.limits
        self._box, self._centre, self._half = box, (low + high) / 2, box.free(high - low) / 2
        self.bounds = np.ones(box.free_dim)

    def of(self, x: Array) -> Array:
        """The coordinates of these examples."""
        return self._box.free(x - self._centre) / self._half

    def examples(self, z: Array) -> Array:
        """The examples at these coordinates."""
        return self._centre + self._box.embed(self._half * z, pinned=0.0)

    def pull_back(self, z: Array, gradient: Array) -> Array:
        """A gradient in x, as a gradient in z."""
        return self._half * self._box.free(gradient)


class BallCoordinates:
    """x = radius·s·v/‖v‖ in the free coordinates, for z = (s, v) with −1 ≤ s ≤ 1 and any v."""

    def __init__(self, ball: Ball) -> None:
        self._ball, self._radius = ball, ball.free_radius
        self.bounds = np.array([1.0, *[np.inf] * ball.free_dim])

    def of(self, x: Array) -> Array:
        """The coordinates of these examples. At the centre any direction will do."""
        free = self._ball.free(x)
        length = _lengths(free)
        v = np.divide(free, length, out=np.ones(free.shape), where=length > 0)
        return np.hstack([length / (self._radius or 1.0), v])

    def examples(self, z: Array) -> Array:
        """The examples at these coordinates."""
        s, v = z[:, :1], z[:, 1:]
        return self._ball.embed(self._radius * s * (v / _lengths(v)))

    def pull_back(self, z: Array, gradient: Array) -> Array:
        """A gradient in x, as a gradient in z: its radial part moves s, and the rest turns v."""
        s, v, gradient = z[:, :1], z[:, 1:], self._radius * self._ball.free(gradient)
        length = _lengths(v)
        direction = v / length
        radial = (gradient * direction).sum(axis=1, keepdims=True)
        return np.concatenate([radial, s * (gradient - radial * direction) / length], axis=1)


def _lengths(rows: Array) -> Array:
    return np.sqrt((rows * rows).sum(axis=1, keepdims=True))
