"""What the learner may see of an example, x̂ = R(x + ε), as weighted points."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array, square_root
from mtcontrol.channel import example_covariance, rotate
from mtcontrol.signals import Context

# A precise score picks out one angle, so they must be many. They reach so many deviations out.
_ANGLES, _REACH = 64, 5
_PAIRS = 96


class Seen(NamedTuple):
    """Points, (runs, angles, points, d), and the probability of each angle's cell.

    A cell's points are equally likely, and have the mean and the covariance of its angle and of ε.
    """

    points: Array
    weights: Array


def seen_as(x: Array, context: Context) -> Seen:
    """The points for examples of shape (runs, d)."""
    angles, weights, deviation = _cells(context.angle_variance or 0.0)
    noise, turn = np.zeros((2, x.shape[-1])), np.array([1.0, -1.0])
    if np.any(context.example_noise):
        normal = _normal_points(x.shape[-1] + 1)
        root = square_root(example_covariance(context.example_noise, context.space))
        noise, turn = normal[:, :-1] @ root, normal[:, -1]
    points = np.repeat((x[:, None] + noise)[:, None], len(angles), axis=1)
    return Seen(
        rotate(points, angles[:, None] + deviation * turn) if deviation else points, weights
    )


@lru_cache(maxsize=4)
def _normal_points(dim: int) -> Array:
    """A fixed sample with exactly the first three moments of N(0, I), and nearly the fourth.

    A step is quadratic in ε. The cubature rule, ±√d on each axis, would miss much of its variance.
    """
    draws = np.random.default_rng(0).standard_normal((_PAIRS + dim, dim))
    left, _, right = np.linalg.svd(draws, full_matrices=False)
    return np.sqrt(len(draws)) * np.vstack([left @ right, -left @ right])


@lru_cache(maxsize=16)
def _cells(variance: float) -> tuple[Array, Array, float]:
    """Angles with the weights of a wrapped normal law, and the deviation within a cell."""
    if not variance:
        return np.zeros(1), np.ones(1), 0.0
    width = 2 * min(np.pi, _REACH * variance**0.5) / _ANGLES
    angles = width * (np.arange(_ANGLES) - (_ANGLES - 1) / 2)
    # Beyond this the law is uniform to round-off.
    between = min(variance - width**2 / 4, 75.0)
    turns = angles + 2 * np.pi * np.arange(-12, 13)[:, None]
    weights = np.exp(-(turns**2) / (2 * between)).sum(axis=0)
    return angles, weights / weights.sum(), width / 2
