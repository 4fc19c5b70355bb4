"""The one objective that the searches of a box and a ball maximise. ::

    T(x, y) = 2U − ‖x‖²V

U and V are quadratic forms in ξ = (x, r), where r = θᵀx − y says how far the example misses the
*margin* θᵀx = y. They could be written in (x, y) as well. But as the error e vanishes, T narrows to
a crest of height ‖e‖² above the margin, which would drown in the round-off of such forms.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mtcontrol.search.arrays import Array
from mtcontrol.search.compiled import Matrix, Stack, Vector, compilable, compiled
from mtcontrol.search.ties import SEARCHED_TIE
from mtcontrol.search.vectors import copy_into, dot


class Problem(NamedTuple):
    """One function of a :class:`Quartic`, as compiled code takes it."""

    U: Matrix
    V: Matrix
    target: Vector
    label: float


@dataclass(frozen=True, eq=False)
class Quartic:
    """A function of x for each of B pairs of forms and L labels, the labels varying fastest.

    Attributes
    ----------
    U, V : (B, d + 1, d + 1) arrays
        Symmetric, and V positive semidefinite.
    target : (d,) array
        The θ in r.
    labels : (L,) array
    """

    U: Array
    V: Array
    target: Array
    labels: Array

    def __len__(self) -> int:
        return len(self.U) * len(self.labels)

    def __call__(self, x: Array) -> Array:
        """T, shape (B·L, K), at points of shape (B·L, K, d)."""
        y = self.labels.repeat(x.shape[1])
        return self.at(x.reshape(len(self.U), len(y), -1), y).reshape(x.shape[:-1])

    def at(self, x: Array, y: Array) -> Array:
        """T, shape (B, K), at points of shape (B, K, d) with any labels."""
        xi = np.concatenate([x, (x @ self.target - y)[..., None]], axis=-1)
        return 2 * np.vecdot(xi @ self.U, xi) - np.vecdot(x, x) * np.vecdot(xi @ self.V, xi)

    def best_pairs(self, x: Array) -> tuple[Array, Array]:
        """From a point for each function, (B·L, d), the best (x, y) of each L. A tie goes first."""
        return _best_pairs(self.U, self.V, self.target, self.labels, x)

    def ideal_labels(self, x: Array) -> Array:
        """The vertex of T, which is a concave parabola in y, at points of shape (B, K, d)."""
        last_row = 2 * self.U[:, None, -1] - np.vecdot(x, x)[..., None] * self.V[:, None, -1]
        bend = np.minimum(last_row[..., -1], -1e-150)
        return x @ self.target + np.vecdot(last_row[..., :-1], x) / bend


@compiled
def _best_pairs(
    U: Stack, V: Stack, target: Vector, labels: Vector, x: Matrix
) -> tuple[Matrix, Vector]:
    best, y = np.empty((len(U), len(target))), np.empty(len(U))
    for k in range(len(U)):
        top = 0.0
        for j, label in enumerate(labels):
            point = x[k * len(labels) + j]
            found = value(Problem(U[k], V[k], target, label), point)
            if j == 0 or found > top + SEARCHED_TIE * abs(top):
                top, y[k] = found, label
                copy_into(best[k], point)
    return best, y


@compilable
def value(T: Problem, x: Vector) -> float:
    """T at one point."""
    d, n, miss, total = len(x), dot(x, x), dot(x, T.target) - T.label, 0.0
    for i in range(d + 1):
        U_xi, V_xi = dot(x, T.U[i]) + T.U[i, d] * miss, dot(x, T.V[i]) + T.V[i, d] * miss
        total += (2 * U_xi - n * V_xi) * (x[i] if i < d else miss)
    return total


def margin_frame(target: Array, bias: bool) -> Array:
    """Directions of ξ, as rows: the centre; across the margin; those along it; and r.

    The centre is the pinned 1, or else 0. The directions across and along are orthonormal.
    """
    return _frame(target.tobytes(), bias)


@lru_cache(maxsize=1)
def _frame(target: bytes, bias: bool) -> Array:
    """A lesson asks for the same frame at every step."""
    normal = np.frombuffer(target)[int(bias) :]
    frame = np.zeros((len(normal) + 2, bias + len(normal) + 1))
    frame[0, 0], frame[-1, -1] = bias, 1
    frame[1:-1, int(bias) : -1] = np.linalg.qr(normal[:, None], mode="complete")[0].T
    return frame
