"""The best sphere of a ball, by branch and bound.

Let g(n) be the greatest T on the sphere ‖x‖² = n, and λ its multiplier there. By duality
g(n) ≤ λn + φ(λ, n) for any λ, where φ(λ, n) = maxₓ [2U − nV − λ‖x‖²] is convex in (λ, n). So at the
share s of the way from one solved sphere to another::

    g ≤ (1 − s)·g₁ + s·g₂ + s(1 − s)·(λ₁ − λ₂)(n₂ − n₁)

A shell is split until that bound shows it to hold nothing better. No peak can hide.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mtcontrol._plumbing.compiling import Matrix, Vector, compilable, compiled_as, copy_into, dot
from mtcontrol.search.sphere import Sphere, solve, value

_TOLERANCE = 1e-13
# The tolerance doubles after so many spheres, lest a profile that is flat take for ever.
_PATIENCE = 200
_MOST_SPHERES = 10_000
# Spheres whose n agree to this share have the same points in floating point.
_SAME_SPHERE = 1e-18


class Chart(NamedTuple):
    """U and V as forms in (1, δ, z), for the points x = anchor + δ·across + Σ zⱼ·alongⱼ.

    The anchor lies ``offset`` across the centre, and its ‖x‖² is ``n``. A sphere is named by its
    *excess* over that. Where the forms are ``diagonal`` in z, one frame serves all spheres.
    """

    U: Matrix
    V: Matrix
    diagonal: bool
    offset: float
    n: float


class Solved(NamedTuple):
    """A sphere with its greatest T and its multiplier λ; ``lead`` is a guess for its neighbours."""

    excess: float
    height: float
    multiplier: float
    lead: float


@compilable
def search_shell(chart: Chart, inner: float, outer: float, best: Vector, top: float) -> float:
    """Write into ``best`` the (δ, z) of any point above ``top``, and return the new top."""
    work = np.empty((4, len(best)))
    last = _solved(chart, outer, 0.0, work)
    top = _kept(last.height, work[3], top, best)
    first, pending, count = _solved(chart, inner, 0.0, work), [last], 0
    top = _kept(first.height, work[3], top, best)
    while pending and count < _MOST_SPHERES:
        last, slack = pending[-1], _TOLERANCE * (1 << count // _PATIENCE) * abs(top)
        if _bound(first, last) > top + slack and _apart(chart, first, last):
            guess = np.sqrt(first.lead) * np.sqrt(last.lead)
            pending.append(_solved(chart, _between(first.excess, last.excess), guess, work))
            top, count = _kept(pending[-1].height, work[3], top, best), count + 1
        else:
            first = pending.pop()
    return top


@compilable
def _kept(height: float, point: Vector, top: float, best: Vector) -> float:
    if not height > top:
        return top
    copy_into(best, point)
    return height


@compilable
def _bound(first: Solved, last: Solved) -> float:
    """The greatest value of the bound on g between two spheres."""
    bulge = (first.multiplier - last.multiplier) * (last.excess - first.excess)
    rise = bulge - abs(last.height - first.height)
    return max(first.height, last.height) + (rise * (rise / (4 * bulge)) if rise > 0 else 0.0)


@compilable
def _apart(chart: Chart, first: Solved, last: Solved) -> bool:
    width = last.excess - first.excess
    return width > _SAME_SPHERE * (chart.offset * chart.offset) + 1e-15 * abs(last.excess)


@compilable
def _between(first: float, last: float) -> float:
    """The geometric mean, as a peak may be as near to the anchor as the error is small."""
    if first == 0 or last == 0:
        return (first + last) / 5
    return np.copysign(np.sqrt(abs(first)) * np.sqrt(abs(last)), first)


@compilable
def _solved(chart: Chart, excess: float, guess: float, work: Matrix) -> Solved:
    """The maximum of 2U − nV on one sphere. Its (δ, z) is left in the last row of ``work``."""
    U, V, n = chart.U, chart.V, chart.n + excess
    for j in range(1, len(U) - 1):
        for row, column in enumerate((0, 1, j + 1)):
            work[row, j] = 2 * U[j + 1, column] - n * V[j + 1, column]
    if chart.diagonal:
        return _solved_arrowhead(chart, excess, guess, work)
    values, axes = _eigh(2 * U[2:, 2:] - n * V[2:, 2:])
    copy_into(work[2, 1:], values)
    _turn(work[0, 1:], axes.T)
    _turn(work[1, 1:], axes.T)
    solved = _solved_arrowhead(chart, excess, guess, work)
    _turn(work[3, 1:], axes)
    return solved


@compiled_as(lambda M: np.linalg.eigh(M))
def _eigh(M: Matrix) -> tuple[Vector, Matrix]:
    """Eigenvalues and eigenvectors. numba takes them from scipy's LAPACK, so Python must too."""
    import scipy.linalg

    if not np.isfinite(M).all():
        raise np.linalg.LinAlgError("Array must not contain infs or NaNs.")
    return scipy.linalg.eigh(M, driver="evd")


@compilable
def _solved_arrowhead(chart: Chart, excess: float, guess: float, work: Matrix) -> Solved:
    U, V, n = chart.U, chart.V, chart.n + excess
    g, h, d, z = work[0, 1:], work[1, 1:], work[2, 1:], work[3, 1:]
    g0, h0 = 2 * U[0, 1] - n * V[0, 1], 2 * U[1, 1] - n * V[1, 1]
    sphere = Sphere(g0, g, h0, h, d, max(d), chart.offset, excess)
    work[3, 0], lead = solve(sphere, guess, z)
    height = 2 * U[0, 0] - n * V[0, 0] + value(sphere, work[3, 0], z)
    return Solved(excess, height, sphere.top + lead, lead)


@compilable
def _turn(vector: Vector, matrix: Matrix) -> None:
    """Multiply a vector by a matrix, in place."""
    old = vector.copy()
    for i in range(len(vector)):
        vector[i] = dot(old, matrix[i])
