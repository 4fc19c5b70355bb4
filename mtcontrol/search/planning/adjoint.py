"""The expected squared error after a sequence of examples, and its exact gradient.

Write C = LLᵀ, and hold the belief as the d × k matrix B = [μ, L]. Without feedback::

    forward     B₊ = B + τx·r,     r = [y, 0] − xᵀB       the residuals, a row
    cost        M  = ‖B − [θ, 0]‖² at the horizon
    backward    P  = P₊ − τx·q,    q = xᵀP₊               from the costate P = 2(B − [θ, 0])
    gradient    ∂M/∂x = τ(P₊rᵀ − Bqᵀ),    ∂M/∂y = τq₀

The backward pass undoes each step of the forward one, so that no earlier B has to be kept.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import Matrix, Vector, compilable, compiled, dot, multiply


class PlanModel(NamedTuple):
    """τ, θ, the columns of the first B as rows, and Σ_v, which is empty where there is none."""

    rate: float
    target: Vector
    columns: Matrix
    noise: Matrix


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
        return _with_gradient(*self.model, x, y)

    @cached_property
    def model(self) -> PlanModel:
        """The same numbers, as compiled code takes them."""
        noise = np.empty((0, 0)) if self.process_noise is None else self.process_noise
        return PlanModel(self.rate, self.target, np.vstack([self.mean, self.factor.T]), noise)


@compiled
def _with_gradient(
    rate: float, target: Vector, columns: Matrix, noise: Matrix, x: Matrix, y: Vector
) -> tuple[float, Matrix, Vector]:
    return final_error(PlanModel(rate, target, columns, noise), x, y)


@compilable
def final_error(model: PlanModel, x: Matrix, y: Vector) -> tuple[float, Matrix, Vector]:
    """M, ∂M/∂x and ∂M/∂y."""
    B, residuals = _forward(model, x, y)
    P, cost = np.empty(B.shape), 0.0
    for k in range(len(B)):
        for i in range(B.shape[1]):
            error = B[k, i] - (0.0 if k else model.target[i])
            P[k, i], cost = 2 * error, cost + error * error
    in_x, in_y = _backward(model.rate, x, residuals, B, P)
    if len(model.noise):
        cost += _surviving_noise(model.rate, model.noise, x, in_x)
    return cost, in_x, in_y


@compilable
def _forward(model: PlanModel, x: Matrix, y: Vector) -> tuple[Matrix, Matrix]:
    """B at the horizon, and each step's τr."""
    B, residuals = model.columns.copy(), np.empty((len(x), len(model.columns)))
    for step in range(len(x)):
        for k in range(len(B)):
            r = 0.0 if k else y[step]
            for i in range(B.shape[1]):
                r -= x[step, i] * B[k, i]
            residuals[step, k] = r = model.rate * r
            for i in range(B.shape[1]):
                B[k, i] += r * x[step, i]
    return B, residuals


@compilable
def _backward(
    rate: float, x: Matrix, residuals: Matrix, B: Matrix, P: Matrix
) -> tuple[Matrix, Vector]:
    """The gradient, from B and P at the horizon, which are taken back to the start."""
    in_x, in_y = np.zeros(x.shape), np.empty(len(x))
    for step in range(len(x) - 1, -1, -1):
        for k in range(len(B) - 1, -1, -1):
            r, q = residuals[step, k], 0.0
            for i in range(B.shape[1]):
                q += x[step, i] * P[k, i]
            in_y[step] = q = rate * q
            for i in range(B.shape[1]):
                B[k, i] -= r * x[step, i]
                in_x[step, i] += P[k, i] * r - B[k, i] * q
                P[k, i] -= q * x[step, i]
    return in_x, in_y


@compilable
def _surviving_noise(rate: float, noise: Matrix, x: Matrix, in_x: Matrix) -> float:
    """tr C at the horizon, for C₊ = FCF + Σ_v from C = 0. Its gradient is added to ``in_x``.

    The costate goes back by W = FW₊F from W = I, and the gradient is −2τ(W₊FCx + CFW₊x).
    """
    d, trace = len(noise), 0.0
    C, W, Cx = np.zeros((d, d)), np.zeros((d, d)), np.empty(x.shape)
    for step in range(len(x)):
        multiply(C, x[step], Cx[step])
        _add_step(C, 1.0, rate, x[step], Cx[step], noise, 1.0)
    for i in range(d):
        W[i, i], trace = 1, trace + C[i, i]
    Wx = np.empty(d)
    for step in range(len(x) - 1, -1, -1):
        u, v = x[step], Cx[step]
        _add_step(C, -1.0, rate, u, v, noise, -1.0)
        multiply(W, u, Wx)
        xCx, xWx = dot(u, v), dot(u, Wx)
        for i in range(d):
            both = dot(v, W[i]) + dot(Wx, C[i]) - rate * (xCx * Wx[i] + xWx * v[i])
            in_x[step, i] -= 2 * rate * both
        _add_step(W, 1.0, rate, u, Wx, noise, 0.0)
    return trace


@compilable
def _add_step(
    A: Matrix, sign: float, rate: float, x: Vector, Ax: Vector, noise: Matrix, share: float
) -> None:
    """Add sign·(FAF − A) to A, and a share of the noise."""
    xAx = dot(x, Ax)
    for i in range(len(x)):
        for j in range(len(x)):
            change = rate * xAx * x[i] * x[j] - x[i] * Ax[j] - Ax[i] * x[j]
            A[i, j] += sign * rate * change + share * noise[i, j]
