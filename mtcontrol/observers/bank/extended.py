"""The second-order extended Kalman filter on z = (θ̂, τ), for many filters at once.

The step θ̂₊ = θ̂ − u·x has the product u = τρ of two unknowns, with ρ = θ̂ᵀx − y. For a Gaussian z its
moments are exact. With h = (x, 0), the means t and r of τ and ρ, and c = Cov(τ, ρ)::

    E u = tr + c
    v = Cov(z, u) = t·Cov(z, ρ) + r·Cov(z, τ)
    Var u = t²·Var ρ + 2trc + r²·Var τ + Var ρ·Var τ + c²

    predict   z⁻ = z − E u·h        P⁻ = P − hvᵀ − vhᵀ + Var u·hhᵀ + Q

The score hᵀz₊ + w is linear, so the correction is Kalman's own.
"""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.compiling import (
    Matrix,
    Stack,
    Vector,
    compilable,
    compiled,
    copy_into,
    dot,
    multiply,
)
from mtcontrol.observers import noise_floor


@compiled
def step_each(
    z: Stack,
    P: Stack,
    weights: Matrix,
    x: Matrix,
    y: Vector,
    scores: Vector,
    R: Vector,
    q: Vector,
) -> tuple[Stack, Stack, Matrix, Matrix, bool]:
    """The new z and P, and each filter's innovation and S, which are 0 and 1 without a score.

    z is (runs, filters, n), and P (runs × filters, n, n). A filter without weight stands still.
    The flag says whether round-off blurred a score for the most of some run's weight.
    """
    runs, filters, n = z.shape
    z, P, h, work = z.copy(), P.copy(), np.zeros(n), np.empty(n)
    innovation, S = np.zeros((runs, filters)), np.ones((runs, filters))
    blurred = np.zeros(runs)
    for k in range(runs):
        copy_into(h[:-1], x[k])
        for j in range(filters):
            own = P[k * filters + j]
            if weights[k, j] and not np.isnan(y[k]):
                predict(z[k, j], own, h, y[k], q[j], work)
            if weights[k, j] and not np.isnan(scores[k]):
                floor = noise_floor.along(own, h)
                noise = max(R[j], floor)
                innovation[k, j], S[k, j] = correct(z[k, j], own, h, scores[k], noise, work)
                blurred[k] += weights[k, j] * noise_floor.blurs(floor, R[j], S[k, j])
    return z, P, innovation, S, blurred.max() > 0.5


@compilable
def predict(z: Vector, P: Matrix, h: Vector, y: float, q: float, v: Vector) -> None:
    """Turn z and P into z⁻ and P⁻, with Q = qI on the weights."""
    multiply(P, h, v)
    t, r, c, var_rho, var_tau = z[-1], dot(h, z) - y, v[-1], dot(h, v), P[-1, -1]
    var_u = t * t * var_rho + 2 * t * r * c + r * r * var_tau + var_rho * var_tau + c * c
    for i in range(len(z)):
        v[i] = t * v[i] + r * P[i, -1]
    for i in range(len(z)):
        z[i] -= (t * r + c) * h[i]
        for j in range(len(z)):
            P[i, j] += var_u * (h[i] * h[j]) - (h[i] * v[j] + v[i] * h[j])
        P[i, i] += q if i < len(z) - 1 else 0.0


@compilable
def correct(
    z: Vector, P: Matrix, h: Vector, score: float, R: float, Ph: Vector
) -> tuple[float, float]:
    """Turn z⁻ and P⁻ into z₊ and P₊, and give the innovation and its variance S."""
    multiply(P, h, Ph)
    innovation, S = score - dot(h, z), max(dot(h, Ph), 0.0) + R
    for i in range(len(z)):
        z[i] += Ph[i] * innovation / S
        for j in range(len(z)):
            P[i, j] -= Ph[i] * Ph[j] / S
    return innovation, S
