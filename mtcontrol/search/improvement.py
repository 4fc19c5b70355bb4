"""The greedy teacher's objective T: an example lowers the expected squared error by τT."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import Matrix, Stack, Vector, compiled
from mtcontrol.search.quartic import Quartic


class Terms(NamedTuple):
    """The three terms of T in Lemma 3.1 of the SMTL paper, with n = ‖x‖². Their sum is T.

    Attributes
    ----------
    exploration : float
        (2 − τn)·xᵀCx, which shrinks the teacher's uncertainty.
    exploitation : float
        2(θ − μ)ᵀx·(y − μᵀx), which moves the estimate towards the target.
    regularisation : float
        −τn(y − μᵀx)², which holds back a long step. It is never positive.
    """

    exploration: Any
    exploitation: Any
    regularisation: Any

    @property
    def total(self) -> Any:
        """T itself."""
        return self.exploration + self.exploitation + self.regularisation


def terms(rate: Any, n: Any, variance: Any, bias: Any, residual: Any, cross: Any = None) -> Terms:
    """Lemma 3.1 from ‖x‖², xᵀCx, eᵀx and μᵀx − y, and from the xᵀDx of :func:`improvement`."""
    gain = rate * n
    exploration = (2 - gain) * variance if cross is None else (2 - gain) * variance + 2 * cross
    return Terms(exploration, 2 * bias * residual, -gain * residual * residual)


def ideal_label(gain: Any, output: Any, bias: Any) -> Any:
    """μᵀx − eᵀx/(τn), for the gain τn. T is a parabola in y, so the nearest label is the best."""
    return output - bias / np.maximum(gain, 1e-150)


def improvement(
    rate: Any, target: Array, error: Array, covariance: Array, cross: Array | None, labels: Array
) -> Quartic:
    """T for B beliefs, with one τ or one each, with their errors e = μ − θ and with r = θᵀx − y. ::

        U = xᵀCx + eᵀx·(eᵀx + r),    V = τ·[xᵀCx + (eᵀx + r)²]

    With momentum or weight decay the weights first drift from θ̂ to z, and the gradient is taken at
    θ̂. The same T then holds with e = E z − θ, with μ − e for the target, and with xᵀDx added to U,
    where D = Cov(z − θ̂, θ̂), made symmetric, is ``cross``.
    """
    if np.shape(covariance) != (len(error), len(target), len(target)):
        raise ValueError(
            f"the belief's covariance must have shape {(*error.shape, len(target))}, with a "
            f"leading axis of runs; got {np.shape(covariance)}"
        )
    U, V = _forms(np.full(len(error), rate), error, covariance)
    if cross is not None:
        U[:, :-1, :-1] += cross
    return Quartic(U, V, target, labels)


@compiled
def _forms(rates: Vector, error: Matrix, C: Stack) -> tuple[Stack, Stack]:
    runs, d = error.shape
    U, V = np.empty((runs, d + 1, d + 1)), np.empty((runs, d + 1, d + 1))
    for k, e in enumerate(error):
        rate = rates[k]
        for i in range(d):
            for j in range(d):
                U[k, i, j] = C[k, i, j] + e[i] * e[j]
                V[k, i, j] = rate * U[k, i, j]
            U[k, i, d] = U[k, d, i] = e[i] / 2
            V[k, i, d] = V[k, d, i] = rate * e[i]
        U[k, d, d], V[k, d, d] = 0, rate
    return U, V
