"""The expected squared error after a sequence of examples, and its exact gradient.

Write C = LLᵀ, and hold the belief as the d × k matrix B = [μ, L]. Without feedback::

    forward     B₊ = B + τx·r,     r = [y, 0] − xᵀB       the residuals, a row
    cost        M  = ‖B − [θ, 0]‖² at the horizon
    backward    P  = P₊ − τx·q,    q = xᵀP₊               from the costate P = 2(B − [θ, 0])
    gradient    ∂M/∂x = τ(P₊rᵀ − Bqᵀ),    ∂M/∂y = τq₀

Neither pass needs a loop over time. Stack the x, r and q as the rows of X, R and Q. Each r depends
on the earlier ones through A = I + τ·tril(XXᵀ, −1), so AR = [y, 0] − XB and AᵀQ = XP₊ are two
triangular solves. They cost O(N²), which is why a long sequence goes through in blocks.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from mtcontrol.search.arrays import Array

_BLOCK = 64


@dataclass(frozen=True, eq=False)
class FinalError:
    """M = E‖θ̂ − θ‖² after the examples x, shape (N, d), with the labels y, shape (N,).

    A label may be any real number, so that an optimiser can relax it.

    Attributes
    ----------
    rate : float
        The learning rate τ.
    target, mean : (d,) arrays
        θ, and the mean μ of the belief before the first example.
    factor : (d, m) array
        An L with LLᵀ = C. It has no columns where the start is known.
    process_noise : (d, d) array or None
        The Σ_v that each example adds to C.
    """

    rate: float
    target: Array
    mean: Array
    factor: Array
    process_noise: Array | None = None

    def __call__(self, x: Array, y: Array) -> float:
        return self.with_gradient(x, y)[0]

    def with_gradient(self, x: Array, y: Array) -> tuple[float, Array, Array]:
        """M, then ∂M/∂x of shape (N, d), then ∂M/∂y of shape (N,)."""
        blas, tau = _blas(), self.rate
        B, passed = self._start, []
        for first in range(0, len(x), _BLOCK):
            rows = slice(first, first + _BLOCK)
            X = x[rows]
            A = blas.dsyrk(tau, X, lower=True)
            right = -(X @ B)
            right[:, 0] += y[rows]
            R = blas.dtrsm(1.0, A, right, lower=True, diag=True)
            passed.append((rows, X, A, B, R))
            B = B + tau * (X.T @ R)

        error = B - self._goal
        P, gradient_x, gradient_y = 2 * error, np.empty(x.shape), np.empty(len(x))
        for rows, X, A, B, R in reversed(passed):
            Q = blas.dtrsm(1.0, A, X @ P, lower=True, trans_a=True, diag=True)
            # B and P are those at the block's two ends; this is how they differ inside it.
            coupling = blas.dgemm(tau, Q, R, trans_b=True)
            np.fill_diagonal(coupling, 0.0)
            inside = blas.dsymm(1.0, coupling, X, lower=True)
            gradient_x[rows], gradient_y[rows] = tau * (R @ P.T - Q @ B.T - inside), tau * Q[:, 0]
            P = P - tau * (X.T @ Q)

        cost = float(np.vdot(error, error))
        if self.process_noise is None:
            return cost, gradient_x, gradient_y
        noise, noise_gradient = _surviving_noise(tau, self.process_noise, x)
        return cost + noise, gradient_x + noise_gradient, gradient_y

    @cached_property
    def _start(self) -> Array:
        return np.column_stack([self.mean, self.factor])

    @cached_property
    def _goal(self) -> Array:
        return np.column_stack([self.target, np.zeros_like(self.factor)])


def _surviving_noise(rate: float, noise: Array, x: Array) -> tuple[float, Array]:
    """tr C at the horizon, for C₊ = FCF + Σ_v from C = 0, and its gradient in x.

    The costate goes back by W = FW₊F from W = I, and the gradient is −2τ(W₊FC + CFW₊)x.
    """
    columns = x[:, :, None]
    F = np.eye(len(noise)) - rate * columns * columns.mT
    C, W = np.zeros((2, len(x) + 1, *noise.shape))
    W[-1] = np.eye(len(noise))
    for early, late in zip(range(len(x)), reversed(range(len(x))), strict=True):
        C[early + 1] = F[early] @ C[early] @ F[early] + noise
        W[late] = F[late] @ W[late + 1] @ F[late]
    both = W[1:] @ (F @ (C[:-1] @ columns)) + C[:-1] @ (F @ (W[1:] @ columns))
    return float(np.trace(C[-1])), -2 * rate * both[:, :, 0]


@cache
def _blas() -> Any:
    """BLAS itself: on blocks this small, the checks in scipy.linalg cost more than the work."""
    from scipy.linalg import blas

    return blas
