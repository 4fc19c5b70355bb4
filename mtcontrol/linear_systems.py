"""A learner as a time-varying linear system, z₊ = Fz + By + c.

The state vector z is the weights, followed by the state's other floating-point arrays. What is
left, such as a count of steps, may set F, B and c, but must not depend on z.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.states import for_each_run, leaves, map_leaves, with_parts


class LinearSystem(NamedTuple):
    """F, (..., n, n), with B and c, (..., n). F need only be able to multiply a matrix."""

    F: Any
    B: Array
    c: Array

    def advance(self, z: Array, y: Array) -> Array:
        """Fz + By + c, for z of shape (..., n) and y of shape (...)."""
        return (self.F @ z[..., None])[..., 0] + self.B * np.asarray(y)[..., None] + self.c

    def dense(self) -> LinearSystem:
        """The same system with F as an array."""
        return self._replace(F=self.F @ np.eye(self.B.shape[-1]))


class Recursion(NamedTuple):
    """An optimiser that is linear in its state z = (w, v, …) and in the gradient g. ::

        z₊ = (A ⊗ I)z + (b ⊗ I)g

    Attributes
    ----------
    A : (k, k) or (runs, k, k) array
    b : (k,) or (runs, k) array
    constant : bool
        Whether A and b are the same at every step.
    """

    A: Array
    b: Array
    constant: bool = False

    def of_runs(self, runs: int) -> Recursion:
        """The same recursion with a leading axis of runs."""
        A, b = np.asarray(self.A, dtype=float), np.asarray(self.b, dtype=float)
        A, b = (
            (for_each_run(A, runs) if A.ndim == 2 else A),
            (for_each_run(b, runs) if b.ndim == 1 else b),
        )
        return Recursion(A, b, self.constant)

    def at_rate(self, rate: Array) -> Recursion:
        """The recursion at another rate, shape (...), for A of shape (..., k, k).

        The rate is −b₀, and multiplies the whole step of the weights, their decay included. A step
        at the rate 0 cannot be scaled, and stays as it is.
        """
        A, b, still = np.array(self.A), np.array(self.b), np.eye(self.b.shape[-1])[0]
        factor = -rate / np.where(b[..., 0], b[..., 0], np.inf)
        A[..., 0, :] = still + factor[..., None] * (A[..., 0, :] - still)
        b[..., 0] *= factor
        return Recursion(A, b)

    def drift(self, z: Array) -> Array:
        """How far the weights would move without a gradient, for z of shape (runs, k·size)."""
        first = np.array(self.A, dtype=float)[..., :1, :]
        first[..., 0] -= 1
        return (first @ z.reshape(len(z), first.shape[-1], -1))[:, 0]

    def on_example(self, x: Array) -> LinearSystem:
        """The learner's linear system on the examples ``x``, of shape (..., d).

        The loss is the quadratic one, whose gradient is g = x(xᵀw − y).
        """
        A, b = np.asarray(self.A), np.asarray(self.b)
        along = b[..., :, None] * x[..., None, :]
        along = along.reshape(*along.shape[:-2], -1)
        return LinearSystem(_RankOneTransition(A, along, x), -along, np.zeros_like(along))


@dataclass(frozen=True, eq=False)
class _RankOneTransition:
    """F = A ⊗ I + (b ⊗ x)(xᵀ, 0), which multiplies a matrix at O(n²) in place of O(n³)."""

    A: Array
    along: Array
    x: Array

    def __matmul__(self, matrix: Array) -> Array:
        mixed = self.A @ matrix.reshape(*matrix.shape[:-2], self.A.shape[-1], -1)
        outputs = self.x[..., None, :] @ matrix[..., : self.x.shape[-1], :]
        return (
            mixed.reshape(*mixed.shape[:-2], *matrix.shape[-2:]) + self.along[..., None] * outputs
        )


def state_vector(state: Any) -> Array:
    """z, shape (runs, n)."""
    rest = [leaf for path, leaf in leaves(state) if path != ("weights",) and in_vector(leaf)]
    return np.concatenate([part.reshape(len(part), -1) for part in (state.weights, *rest)], axis=1)


def with_vector(state: Any, z: Array) -> Any:
    """The state with this z."""
    taken = 0

    def take(like: Any) -> Any:
        nonlocal taken
        if not in_vector(like):
            return like
        taken += like[0].size
        return z[:, taken - like[0].size : taken].reshape(like.shape)

    weights = take(state.weights)
    return with_parts(map_leaves(take, with_parts(state, {"weights": None})), {"weights": weights})


def on_weights(matrix: float | Array, dim: int, size: int) -> Array:
    """A (d, d) matrix, or that multiple of the identity, as one over z: 0 outside the weights."""
    whole = np.zeros((size, size))
    whole[:dim, :dim] = matrix if np.ndim(matrix) else matrix * np.eye(dim)
    return whole


def in_vector(leaf: Any) -> bool:
    """Whether this array or number of a state is a part of z."""
    return isinstance(leaf, np.ndarray) and leaf.ndim > 0 and leaf.dtype.kind == "f"
