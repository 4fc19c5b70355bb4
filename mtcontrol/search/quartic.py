"""The one objective that the searches of a box and a ball maximise. ::

    T(x, y) = 2U − ‖x‖²V

U and V are quadratic forms in ξ = (x, r), where r = θᵀx − y says how far the example misses the
*margin* θᵀx = y. They could be written in (x, y) as well. But as the error e vanishes, T narrows to
a crest of height ‖e‖² above the margin, which would drown in the round-off of such forms.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import (
    Matrix,
    Vector,
    compilable,
    dot,
    multiply,
)
from mtcontrol.search.ties import beats


class LabelledQuartic(NamedTuple):
    """One function of a :class:`Quartic`, as compiled code takes it."""

    U: Matrix
    V: Matrix
    target: Vector
    label: float


@dataclass(eq=False)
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

    def ideal_labels(self, x: Array) -> Array:
        """The vertex of T, which is a concave parabola in y, at points of shape (B, K, d)."""
        last_row = 2 * self.U[:, None, -1] - np.vecdot(x, x)[..., None] * self.V[:, None, -1]
        bend = np.minimum(last_row[..., -1], -1e-150)
        return x @ self.target + np.vecdot(last_row[..., :-1], x) / bend


def ideal_label(step: Any, output: Any, bias: Any) -> Any:
    """The y = μᵀx − eᵀx/(τn) at which one learner's T peaks, from τn, μᵀx and eᵀx."""
    return output - bias / np.maximum(step, 1e-150)


@compilable
def value(T: LabelledQuartic, x: Vector) -> float:
    """T at one point."""
    d, n, miss, total = len(x), dot(x, x), dot(x, T.target) - T.label, 0.0
    for i in range(d + 1):
        U_xi, V_xi = dot(x, T.U[i]) + T.U[i, d] * miss, dot(x, T.V[i]) + T.V[i, d] * miss
        total += (2 * U_xi - n * V_xi) * (x[i] if i < d else miss)
    return total


@lru_cache(maxsize=1)
def margin_frame(target: bytes, bias: bool) -> Array:
    """Directions of ξ, as rows: the centre; across the margin; those along it; and r.

    The centre is the pinned 1, or else 0. The directions across and along are orthonormal. The
    target comes as bytes so that the frame can be cached, as a lesson needs it at every step.
    """
    normal = np.frombuffer(target)[int(bias) :]
    frame = np.zeros((len(normal) + 2, bias + len(normal) + 1))
    frame[0, 0], frame[-1, -1] = bias, 1
    frame[1:-1, int(bias) : -1] = np.linalg.qr(normal[:, None], mode="complete")[0].T
    return frame


class Conic(NamedTuple):
    """A quadratic in two variables, by its coefficients of 1, t, w, t², tw and w²."""

    one: float
    t: float
    w: float
    tt: float
    tw: float
    ww: float


class Plane(NamedTuple):
    """T = 2U − nV at the points ξ = origin + t·first + w·second."""

    U: Conic
    V: Conic
    n: Conic


@compilable
def plane_through(T: LabelledQuartic, basis: Matrix) -> Plane:
    """The plane whose origin and two directions are the rows of ``basis``, shape (3, d + 1)."""
    p, a, b = basis[0, :-1], basis[1, :-1], basis[2, :-1]
    n = Conic(dot(p, p), 2 * dot(p, a), 2 * dot(p, b), dot(a, a), 2 * dot(a, b), dot(b, b))
    return Plane(_restricted(T.U, basis), _restricted(T.V, basis), n)


@compilable
def _restricted(M: Matrix, basis: Matrix) -> Conic:
    p, a, b, product = basis[0], basis[1], basis[2], np.empty(len(M))
    multiply(M, p, product)
    one, t, w = dot(p, product), 2 * dot(a, product), 2 * dot(b, product)
    multiply(M, a, product)
    tt, tw = dot(a, product), 2 * dot(b, product)
    multiply(M, b, product)
    return Conic(one, t, w, tt, tw, dot(b, product))


@compilable
def at(q: Conic, t: float, w: float) -> float:
    """The quadratic's value."""
    return q.one + t * (q.t + t * q.tt) + w * (q.w + t * q.tw + w * q.ww)


@compilable
def height(plane: Plane, t: float, w: float) -> float:
    """T at a point of the plane."""
    return 2 * at(plane.U, t, w) - at(plane.n, t, w) * at(plane.V, t, w)


@compilable
def best_on_segment(
    T: LabelledQuartic, x: Vector, direction: Vector, low: float, high: float
) -> tuple[float, float]:
    """The t in [low, high] with the greatest T at x + t·direction, and that T."""
    # T keeps its digits near 0 if t is measured from there, and on the margin if w is r.
    shift = -dot(x, direction) / max(dot(direction, direction), 1e-300)
    basis = np.zeros((3, len(x) + 1))
    for i in range(len(x)):
        basis[0, i], basis[1, i] = x[i] + shift * direction[i], direction[i]
    basis[2, -1] = 1
    miss, tilt = dot(T.target, basis[0]) - T.label, dot(T.target, direction)
    t, top = maximum(plane_through(T, basis), miss, tilt, low - shift, high - shift)
    return t + shift, top


@compilable
def maximum(
    plane: Plane, start: float, tilt: float, low: float, high: float
) -> tuple[float, float]:
    """The t in [low, high] with the greatest T on the line w = start + tilt·t, and that T."""
    left, right = peaks(plane, start, tilt, max(abs(low), abs(high)))
    best = min(max(left, low), high)
    top = height(plane, best, start + tilt * best)
    for t in (min(max(right, low), high), low, high):
        value = height(plane, t, start + tilt * t)
        if beats(value, top):
            best, top = t, value
    return best, top


@compilable
def peaks(plane: Plane, start: float, tilt: float, reach: float) -> tuple[float, float]:
    """The left and the right local maximum on that line; the same twice where there is only one.

    They are accurate for abs(t) ≤ reach, and are cut off at twice that.
    """
    _, U1, U2 = _parabola(plane.U, start, tilt)
    V0, V1, V2 = _parabola(plane.V, start, tilt)
    n0, n1, n2 = _parabola(plane.n, start, tilt)
    left, right = _outer_roots(
        2 * U1 - n0 * V1 - n1 * V0,
        2 * (2 * U2 - n0 * V2 - n1 * V1 - n2 * V0) * reach,
        -3 * (n1 * V2 + n2 * V1) * reach * reach,
        -4 * n2 * V2 * reach * reach * reach,
    )
    return reach * left, reach * right


@compilable
def _parabola(q: Conic, start: float, tilt: float) -> tuple[float, float, float]:
    """The coefficients of 1, t and t² on the line."""
    return (
        q.one + start * (q.w + start * q.ww),
        q.t + start * q.tw + tilt * (q.w + 2 * start * q.ww),
        q.tt + tilt * (q.tw + tilt * q.ww),
    )


@compilable
def _outer_roots(c0: float, c1: float, c2: float, c3: float) -> tuple[float, float]:
    """The least and the greatest real root of a cubic with c3 ≤ 0, within [−2, 2].

    A vanishing c3 is nudged below zero, which sends the roots that it stood for out of range.
    Newton's method on the true cubic then removes the nudge and the closed form's round-off.
    """
    leading = min(c3, -1e-12 * (abs(c0) + abs(c1) + abs(c2)) - 1e-300)
    shift, linear = c2 / (3 * leading), c1 / leading
    p, q = linear / 3 - shift * shift, shift * (linear / 2 - shift * shift) - c0 / (2 * leading)
    least, greatest = _depressed_roots(p, q)
    left = _polished(least - shift, c0, c1, c2, c3)
    return left, left if greatest == least else _polished(greatest - shift, c0, c1, c2, c3)


@compilable
def _depressed_roots(p: float, q: float) -> tuple[float, float]:
    """The least and the greatest real root of u³ + 3pu = 2q, by Viète's or Cardano's formula."""
    discriminant = q * q + p * p * p
    if discriminant < 0:
        radius, angle = 2 * np.sqrt(-p), math.atan2(np.sqrt(-discriminant), q) / 3
        return radius * math.cos(angle + 2 * np.pi / 3), radius * math.cos(angle)
    cube_root = np.copysign(math.pow(abs(q) + np.sqrt(discriminant), 1 / 3), q)
    root = cube_root - p / cube_root if cube_root else 0.0
    return root, root


@compilable
def _polished(root: float, c0: float, c1: float, c2: float, c3: float) -> float:
    root = min(max(root, -2.0), 2.0)
    for _ in range(2):
        value = c0 + root * (c1 + root * (c2 + root * c3))
        slope = c1 + root * (2 * c2 + root * 3 * c3)
        if abs(value) < -1e-3 * slope:
            root -= value / slope
    return root
