"""The trust-region problem: the global maximum of a quadratic on a sphere.

The quadratic has an arrowhead matrix, with one special coordinate δ and a diagonal for the rest::

    maximise    2(g₀δ + gᵀz) + h₀δ² + 2δ·hᵀz + Σ dⱼzⱼ²
    subject to  (a + δ)² + ‖z‖² = a² + excess

A point is the global maximum if it is stationary for a multiplier λ that is at least the matrix's
top eigenvalue. Above that eigenvalue the stationary point's length falls as λ grows, and λ solves
the secular equation that makes it the radius. Nothing here mixes h₀ with the dⱼ, which may be
thirty orders of magnitude smaller.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mtcontrol._plumbing.compiling import Vector, compilable

_SMALLEST = 1e-60
_PRECISION = 1e-10
_BOLD_STEPS = 6
_MOST_STEPS = 100
_SAME_EIGENVALUE = 1e-11


class Sphere(NamedTuple):
    """That problem. ``top`` is max dⱼ, and a *lead* is how far λ is above it."""

    g0: float
    g: Vector
    h0: float
    h: Vector
    d: Vector
    top: float
    a: float
    excess: float


@compilable
def solve(s: Sphere, guess: float, z: Vector) -> tuple[float, float]:
    """δ and the lead, from a guess at the lead; ``z`` is filled in.

    In the "hard case" the slope has no part along the top eigenvector, and the lead is 0.
    """
    lead, hard = _secular_root(s, guess, z)
    return _pushed_to_sphere(s, lead, z), 0.0 if hard else lead


@compilable
def value(s: Sphere, delta: float, z: Vector) -> float:
    """The quadratic at (δ, z)."""
    total = delta * (2 * s.g0 + s.h0 * delta)
    for j in range(len(z)):
        total += z[j] * (2 * (s.g[j] + s.h[j] * delta) + s.d[j] * z[j])
    return total


@compilable
def _secular_root(s: Sphere, guess: float, z: Vector) -> tuple[float, bool]:
    """The least lead whose point is inside the sphere, and whether any lead at all would do.

    Newton's method is kept within a bracket, which is bisected in its logarithm.
    """
    upper = 2 * _largest_lead(s) + 1e-90
    lower = least = upper * _SMALLEST
    lead = guess if lower < guess < upper else upper / 2
    for step in range(_MOST_STEPS):
        delta, pivot, room = _stationary(s, lead, z)
        change = _newton_step(s, lead, delta, z, pivot, room) if pivot > 0 else np.nan
        if pivot > 0 and room >= 0:
            upper = lead
            if -change <= _PRECISION * lead:
                return lead, False
        else:
            lower = lead
        if upper <= lower * (1 + _PRECISION):
            break
        # Newton's method would come from outside the sphere, so it aims a little further.
        aim = (lead + change) * (1 + _PRECISION / 4)
        trusted = lower < aim < upper and (step < _BOLD_STEPS or abs(change) < lead / 8)
        lead = aim if trusted else np.sqrt(lower) * np.sqrt(upper)
    return upper, lower == least


@compilable
def _largest_lead(s: Sphere) -> float:
    """From Gershgorin's bound on the top eigenvalue, and the slope over the radius."""
    coupling, slope = 0.0, abs(s.g0 - s.h0 * s.a)
    for j in range(len(s.d)):
        coupling, slope = coupling + abs(s.h[j]), slope + abs(s.g[j] - s.h[j] * s.a)
    return max(s.h0 - s.top, 0.0) + coupling + slope / np.sqrt(s.a * s.a + s.excess)


@compilable
def _stationary(s: Sphere, lead: float, z: Vector) -> tuple[float, float, float]:
    """δ and z for a lead; the Schur complement, positive if the lead is enough; the room left."""
    pivot, pull = s.top - s.h0 + lead, s.g0 - s.top * s.a - lead * s.a
    for j in range(len(z)):
        ratio = s.h[j] / (s.top - s.d[j] + lead)
        pivot, pull = pivot - ratio * s.h[j], pull + ratio * s.g[j]
    delta = pull / pivot
    room = s.excess - delta * (2 * s.a + delta)
    for j in range(len(z)):
        z[j] = (s.g[j] + s.h[j] * delta) / (s.top - s.d[j] + lead)
        room -= z[j] * z[j]
    return delta, pivot, room


@compilable
def _newton_step(
    s: Sphere, lead: float, delta: float, z: Vector, pivot: float, room: float
) -> float:
    """Moré and Sorensen's step, on 1/length = 1/radius, which is nearly linear in λ."""
    overlap, fall = s.a + delta, 0.0
    squared_length = overlap * overlap
    for j in range(len(z)):
        ratio = z[j] / (s.top - s.d[j] + lead)
        overlap, fall = overlap + ratio * s.h[j], fall + ratio * z[j]
        squared_length += z[j] * z[j]
    radius, fall = np.sqrt(s.a * s.a + s.excess), fall + overlap * overlap / pivot
    return -squared_length / fall * room / (radius * (radius + np.sqrt(squared_length)))


@compilable
def _pushed_to_sphere(s: Sphere, lead: float, z: Vector) -> float:
    """Go the rest of the way along the top eigenvector, whichever of two vectors that is.

    One is coupled to δ. The other is the first lone coordinate whose dⱼ ties with the top.
    """
    delta, pivot, room = _stationary(s, lead, z)
    overlap, squared_length, lone = s.a + delta, 1.0, 0
    for j in range(len(z) - 1, -1, -1):
        coupled = s.h[j] / (s.top - s.d[j] + lead)
        overlap, squared_length = overlap + z[j] * coupled, squared_length + coupled * coupled
        lone = j if s.top - s.d[j] <= _SAME_EIGENVALUE * abs(s.top) else lone
    step = _step_to_sphere(max(room, 0.0), overlap, squared_length)
    lone_step = _step_to_sphere(max(room, 0.0), z[lone], 1.0)
    if step * step * pivot >= lone_step * lone_step * lead:
        z[lone] += lone_step
        return delta
    for j in range(len(z)):
        z[j] += step * s.h[j] / (s.top - s.d[j] + lead)
    return delta + step


@compilable
def _step_to_sphere(room: float, overlap: float, squared_length: float) -> float:
    """The shorter s with s²·squared_length + 2s·overlap = room; the positive one if they tie."""
    length = room / (abs(overlap) + np.sqrt(overlap * overlap + squared_length * room) + 1e-300)
    return length if overlap >= 0 else -length
