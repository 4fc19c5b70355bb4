"""Along a line T is a quartic, so its maximum is found exactly through a cubic."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol.search.arrays import Array, component, dot
from mtcontrol.search.improvement import Improvement, terms
from mtcontrol.search.ties import first_best


@dataclass(frozen=True)
class Line:
    """T on x + t·v. Each field holds the coefficients of 1, t, t² in one of Lemma 3.1's numbers."""

    rate: float
    n: tuple[Any, Any, Any]
    variance: tuple[Any, Any, Any]
    bias: tuple[Any, Any]
    residual: tuple[Any, Any]
    cross: tuple[Any, Any, Any] | None = None

    @staticmethod
    def through(T: Improvement, x: Array, v: Array) -> Line:
        """The lines through the points ``x`` along the directions ``v``, both (B, K, d)."""
        bias, residual = T.bias_and_residual(x)
        slope = component(v, T.error)
        return Line(
            T.rate,
            n=(dot(x, x), 2 * dot(x, v), dot(v, v)),
            variance=_quadratic_form(T.covariance, x, v),
            bias=(bias, slope),
            residual=(residual, slope + component(v, T.target)),
            cross=None if T.cross is None else _quadratic_form(T.cross, x, v),
        )

    def __call__(self, t: Array) -> Array:
        # The quartic's own coefficients would cancel down to round-off near convergence.
        (n0, n1, n2), (q0, q1, q2) = self.n, self.variance
        (p0, p1), (g0, g1) = self.bias, self.residual
        n, variance = n0 + t * (n1 + t * n2), q0 + t * (q1 + t * q2)
        cross = self.cross and self.cross[0] + t * (self.cross[1] + t * self.cross[2])
        return terms(self.rate, n, variance, p0 + t * p1, g0 + t * g1, cross).total

    def maximum(self, low: Any, high: Any) -> Array:
        """The t in [low, high] with the greatest T."""
        peaks = self.peaks(np.maximum(np.abs(low), np.abs(high)))
        ends = np.stack(np.broadcast_arrays(low, high, peaks[0])[:2])
        candidates = np.concatenate([np.clip(peaks, low, high), ends])
        return np.take_along_axis(candidates, first_best(self(candidates), 0)[None], axis=0)[0]

    def peaks(self, reach: Any) -> Array:
        """The left and the right local maximum, stacked; the same twice where there is only one.

        They are accurate for abs(t) ≤ reach, and are cut off at twice that.
        """
        c0, c1, c2, c3 = self._slope()
        return reach * _outer_roots(c0, c1 * reach, c2 * reach**2, c3 * reach**3)

    def _slope(self) -> tuple[Array, Array, Array, Array]:
        """dT/dt, from T = 2U − τnV with U = xᵀCx + bias·residual and V = xᵀCx + residual²."""
        (n0, n1, n2), (q0, q1, q2) = (self.rate * n for n in self.n), self.variance
        (p0, p1), (g0, g1) = self.bias, self.residual
        U1, U2 = q1 + p0 * g1 + p1 * g0, q2 + p1 * g1
        if self.cross:
            U1, U2 = U1 + self.cross[1], U2 + self.cross[2]
        V0, V1, V2 = q0 + g0 * g0, q1 + 2 * g0 * g1, q2 + g1 * g1
        return (
            2 * U1 - n0 * V1 - n1 * V0,
            2 * (2 * U2 - n0 * V2 - n1 * V1 - n2 * V0),
            -3 * (n1 * V2 + n2 * V1),
            -4 * n2 * V2,
        )


def _quadratic_form(matrix: Array, x: Array, v: Array) -> tuple[Array, Array, Array]:
    along = v @ matrix
    return dot(x @ matrix, x), 2 * dot(x, along), dot(v, along)


def _outer_roots(c0: Array, c1: Array, c2: Array, c3: Array) -> Array:
    """The least and the greatest real root of a cubic with c3 ≤ 0, within [−2, 2].

    A vanishing c3 is nudged below zero, which sends the roots that it stood for out of range.
    Newton's method on the true cubic then removes the nudge and the closed form's round-off.
    """
    size = np.abs(c0) + np.abs(c1) + np.abs(c2)
    leading = np.minimum(c3, -1e-12 * size - 1e-300)
    shift, linear = c2 / (3 * leading), c1 / leading
    p, q = linear / 3 - shift * shift, shift * (linear / 2 - shift * shift) - c0 / (2 * leading)
    roots = np.minimum(np.maximum(_depressed_roots(p, q) - shift, -2), 2)
    for _ in range(2):
        value = c0 + roots * (c1 + roots * (c2 + roots * c3))
        slope = c1 + roots * (2 * c2 + roots * (3 * c3))
        near = np.abs(value) < -1e-3 * slope
        roots = roots - np.where(near, value, 0.0) / np.where(near, slope, 1.0)
    return roots


def _depressed_roots(p: Array, q: Array) -> Array:
    """The least and the greatest real root of u³ + 3pu = 2q, by Cardano's and Viète's formulas."""
    discriminant = q * q + p * p * p
    cube_root = np.cbrt(q + np.copysign(np.sqrt(np.abs(discriminant)), q))
    single = cube_root - p / np.where(cube_root == 0, 1.0, cube_root)
    roots = np.array([single, single])
    three = discriminant < 0
    if three.any():
        radius = 2 * np.sqrt(-p[three])
        angle = np.arctan2(np.sqrt(-discriminant[three]), q[three]) / 3
        roots[:, three] = radius * np.cos([angle + 2 * np.pi / 3, angle])
    return roots
