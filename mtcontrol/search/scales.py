"""The best scale s of each row x of a pool. The examples s·x lie on a line, so it is exact."""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.compiling import Vector, compiled
from mtcontrol.search.quartic import Conic, Plane, maximum


@compiled
def best_scales(
    low: float,
    high: float,
    rate: Vector,
    n: Vector,
    variance: Vector,
    bias: Vector,
    output: Vector,
    cross: Vector,
    y: Vector,
) -> Vector:
    """From each row's τ, ‖x‖², xᵀCx, eᵀx, μᵀx, xᵀDx and label.

    Lemma 3.1's U and V are quadratics in s and the residual w = s·μᵀx − y.
    """
    scales = np.empty(len(n))
    for i in range(len(n)):
        U = Conic(0.0, 0.0, 0.0, variance[i] + cross[i], bias[i], 0.0)
        V = Conic(0.0, 0.0, 0.0, rate[i] * variance[i], 0.0, rate[i])
        plane = Plane(U, V, Conic(0.0, 0.0, 0.0, n[i], 0.0, 0.0))
        scales[i] = maximum(plane, -y[i], output[i], low, high)[0]
    return scales
