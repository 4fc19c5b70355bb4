"""The greedy teacher's objective T: an example lowers the expected squared error by τT."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.signals import Batch


class Terms(NamedTuple):
    """The three terms of T in Lemma 3.1 of the SMTL paper, with n = ‖x‖². Their sum is T.

    Attributes
    ----------
    exploration : float
        (2 − τn)·xᵀCx, which shrinks the teacher's doubt.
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


def terms(rate: float, n: Any, variance: Any, bias: Any, residual: Any) -> Terms:
    """Lemma 3.1 from four numbers: ‖x‖², xᵀCx, (μ − θ)ᵀx and μᵀx − y."""
    gain = rate * n
    return Terms((2 - gain) * variance, 2 * bias * residual, -gain * residual * residual)


@dataclass(frozen=True, eq=False)
class Improvement(Batch):
    """T as a function of x, for B problems that each have a belief and a fixed label.

    The belief is held as e = μ − θ and not as μ. Near convergence T is of the size ‖e‖², and
    would otherwise drown in the round-off of θ. Points have shape (B, K, d), values (B, K).
    """

    rate: float
    target: Array
    error: Array
    covariance: Array
    label: Array

    def __len__(self) -> int:
        return len(self.label)

    def __call__(self, x: Array) -> Array:
        return self.terms(x).total

    def terms(self, x: Array) -> Terms:
        """The three terms at each point."""
        return terms(self.rate, dot(x, x), dot(x @ self.covariance, x), *self.bias_and_residual(x))

    def bias_and_residual(self, x: Array) -> tuple[Array, Array]:
        """eᵀx and μᵀx − y at each point."""
        bias = component(x, self.error)
        return bias, bias + (component(x, self.target) - self.label[:, None])

    def gradient(self, x: Array) -> Array:
        """∇T, from T = 2U − τnV with U = xᵀCx + eᵀx(μᵀx − y) and V = xᵀCx + (μᵀx − y)²."""
        bias, residual = (part[..., None] for part in self.bias_and_residual(x))
        error, mean, Cx = (
            self.error[:, None],
            (self.error + self.target)[:, None],
            x @ self.covariance,
        )
        V = dot(Cx, x)[..., None] + residual**2
        gradient_U = 2 * Cx + residual * error + bias * mean
        gradient_V = 2 * Cx + 2 * residual * mean
        return 2 * gradient_U - self.rate * (dot(x, x)[..., None] * gradient_V + 2 * V * x)

    def second_moment(self) -> Array:
        """A = C + eeᵀ, the expected outer product of the error; shape (B, d, d)."""
        return self.covariance + self.error[:, :, None] * self.error[:, None, :]

    def best_of(self, *candidates: Array) -> Array:
        """For each problem the first of its points with the greatest T, shape (B, 1, d)."""
        x = np.concatenate(candidates, axis=1)
        return x[np.arange(len(x)), self(x).argmax(axis=1)][:, None]


def dot(a: Array, b: Array) -> Array:
    """The inner product along the last axis."""
    return np.einsum("...i,...i->...", a, b)


def component(x: Array, vector: Array) -> Array:
    """xᵀv, shape (B, K), for points of shape (B, K, d) and a vector for each problem."""
    return dot(x, vector[:, None])
