"""The mean of a quartic T(x̂, y) over a disturbed example x̂, which is such a quartic again.

A change Δ of x changes ξ = (x, θᵀx − y) by EΔ, where E is the identity with θᵀ below it.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.search.quartic import Quartic


def over_rotation(T: Quartic, variance: float) -> Quartic:
    """For x̂ = x turned by z ~ N(0, variance) in its last two coordinates, which keeps ‖x‖. ::

    ξ̂ = (I + (cos z − 1)·A + sin z·B)ξ,    E cos z = e^(−v/2),    E sin²z = (1 − e^(−2v))/2
    """
    d = len(T.target)
    plane, A, B = _lift(T)[:, -2:], np.zeros((d + 1, d + 1)), np.zeros((d + 1, d + 1))
    A[:, d - 2 : d], B[:, d - 2 : d] = plane, plane @ [[0, -1], [1, 0]]
    mean = np.eye(d + 1) + np.expm1(-variance / 2) * A
    var_cos, var_sin = np.expm1(-variance) ** 2 / 2, -np.expm1(-2 * variance) / 2
    U, V = (
        mean.T @ form @ mean + var_cos * A.T @ form @ A + var_sin * B.T @ form @ B
        for form in (T.U, T.V)
    )
    return replace(T, U=U, V=V)


def over_noise(T: Quartic, covariance: Array) -> tuple[Quartic, Array]:
    """For x̂ = x + ε with ε ~ N(0, Σ): a quartic with the same V, and a constant for each form. ::

    2U′ = 2U − tr Σ·V − tr(EᵀVEΣ)·‖x‖² − 4xᵀΣEᵀVξ
    constant = 2 tr(EᵀUEΣ) − tr Σ·tr(EᵀVEΣ) − 2 tr(ΣEᵀVEΣ)
    """
    E, size = _lift(T), covariance.trace()
    in_U, in_V = (E.T @ form @ E @ covariance for form in (T.U, T.V))
    trace_U, trace_V = (each.trace(axis1=1, axis2=2) for each in (in_U, in_V))
    x_of = np.eye(*E.T.shape)
    cross = x_of.T @ covariance @ E.T @ T.V
    U = T.U - (size * T.V + trace_V[:, None, None] * (x_of.T @ x_of)) / 2 - cross - cross.mT
    return replace(T, U=U), 2 * trace_U - size * trace_V - 2 * (covariance * in_V).sum(axis=(1, 2))


def _lift(T: Quartic) -> Array:
    return np.vstack([np.eye(len(T.target)), T.target])
