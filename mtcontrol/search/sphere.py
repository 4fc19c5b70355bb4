"""The trust-region problem: the global maximum of a quadratic on a sphere.

The quadratic has an arrowhead matrix, with one special coordinate δ and a diagonal for the rest::

    maximise    2(g₀δ + gᵀz) + h₀δ² + 2δ·hᵀz + Σ dⱼzⱼ²
    subject to  (a + δ)² + ‖z‖² = a² + excess

A point is the global maximum if it is stationary for a multiplier λ that is at least the matrix's
top eigenvalue. Above that eigenvalue the stationary point's length falls as λ grows, so bisection
finds λ. Nothing here mixes h₀ with the dⱼ, which may be twenty orders of magnitude smaller.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtcontrol.search.arrays import Array

_BISECTIONS = 42
_DECADES = 60


@dataclass(frozen=True)
class SphereProblem:
    """Many such problems. ``g``, ``h`` and ``d`` have a first axis for the coordinates of z."""

    g0: Array
    g: Array
    h0: Array
    h: Array
    d: Array
    a: Array
    excess: Array

    def solve(self) -> tuple[Array, Array]:
        """The maximiser (δ, z)."""
        # The margin λ − max dⱼ is bisected in its logarithm, as its scale is not known.
        upper, factor = 2 * self._largest_margin() + 1e-100, 10.0**-_DECADES
        with np.errstate(all="ignore"):
            for _ in range(_BISECTIONS):
                factor **= 0.5
                margin = upper * factor
                delta, z, pivot = self._stationary(margin)
                upper = np.where((pivot > 0) & (self._room(delta, z) >= 0), margin, upper)
        return self._pushed_to_sphere(upper)

    @cached_property
    def _at_top(self) -> tuple[Array, Array, Array]:
        """λ − dⱼ, λ − h₀ and g₀ − λa at λ = max dⱼ, to which a tiny margin can still be added."""
        top = self.d.max(axis=0)
        return top - self.d, top - self.h0, self.g0 - top * self.a

    def _largest_margin(self) -> Array:
        radius = np.sqrt(np.maximum(self.a**2 + self.excess, 1e-100))
        slope = np.abs(self.g0 - self.h0 * self.a) + np.abs(self.g - self.h * self.a).sum(axis=0)
        return np.maximum(-self._at_top[1], 0) + np.abs(self.h).sum(axis=0) + slope / radius

    def _stationary(self, margin: Array) -> tuple[Array, Array, Array]:
        """δ and z for a margin, and the Schur complement, positive if the margin is enough."""
        gaps, gap0, pull = self._at_top
        gaps = gaps + margin
        ratio = self.h / gaps
        pivot = gap0 + margin - _total(ratio * self.h)
        delta = (pull - margin * self.a + _total(ratio * self.g)) / pivot
        return delta, self.g / gaps + ratio * delta, pivot

    def _room(self, delta: Array, z: Array) -> Array:
        return self.excess - delta * (2 * self.a + delta) - _total(z * z)

    def _pushed_to_sphere(self, margin: Array) -> tuple[Array, Array]:
        """Go the rest of the way along the top eigenvector, whichever of two vectors that is.

        In the "hard case" the slope has no part along it, and the rest of the way is long.
        """
        delta, z, pivot = self._stationary(margin)
        room, gaps = np.maximum(self._room(delta, z), 0), self._at_top[0]
        coupled = self.h / (gaps + margin)
        lone = np.arange(len(gaps)).reshape(-1, *[1] * delta.ndim) == gaps.argmin(axis=0)
        coupled_step = _step_to_sphere(
            room, self.a + delta + _total(z * coupled), 1 + _total(coupled**2)
        )
        lone_step = _step_to_sphere(room, _total(z * lone), 1.0)
        cheaper = coupled_step**2 * pivot < lone_step**2 * margin
        return (
            delta + cheaper * coupled_step,
            z + np.where(cheaper, coupled_step * coupled, lone_step * lone),
        )


def _total(terms: Array) -> Array:
    """The sum over the coordinates of z. In the plane there is one, and no sum to pay for."""
    return terms[0] if len(terms) == 1 else np.add.reduce(terms)


def _step_to_sphere(room: Array, overlap: Array, squared_length: Array | float) -> Array:
    """The shorter s with s²·squared_length + 2s·overlap = room."""
    root = np.sqrt(overlap**2 + squared_length * room)
    return room / np.copysign(np.abs(overlap) + root + 1e-300, overlap)
