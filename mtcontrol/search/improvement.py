"""The greedy teacher's objective T: an example lowers the expected squared error by τT."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from mtcontrol.search.arrays import Array, Stacked, component, dot
from mtcontrol.search.domains import Region
from mtcontrol.search.ties import first_best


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


def terms(rate: float, n: Any, variance: Any, bias: Any, residual: Any, cross: Any = None) -> Terms:
    """Lemma 3.1 from ‖x‖², xᵀCx, eᵀx and μᵀx − y, and from the xᵀDx of :class:`Improvement`."""
    gain = rate * n
    exploration = (2 - gain) * variance if cross is None else (2 - gain) * variance + 2 * cross
    return Terms(exploration, 2 * bias * residual, -gain * residual * residual)


def ideal_label(gain: Any, output: Any, bias: Any) -> Any:
    """μᵀx − eᵀx/(τn), for the gain τn. T is a parabola in y, so the nearest label is the best."""
    return output - bias / np.maximum(gain, 1e-150)


@dataclass(frozen=True, eq=False)
class Improvement(Stacked):
    """T as a function of x, for B problems that each have a belief and a fixed label.

    The belief is held as e = μ − θ and not as μ. Near convergence T is of the size ‖e‖², and
    would otherwise drown in the round-off of θ. All problems have one target.

    With momentum or weight decay the weights first drift from θ̂ to z, and the gradient is taken at
    θ̂. The same T then holds with e = E z − θ, with μ − e for the target, and with 2xᵀDx added,
    where D = Cov(z − θ̂, θ̂), made symmetric, is ``cross``.
    """

    rate: float
    target: Array
    error: Array
    covariance: Array
    label: Array
    cross: Array | None = None

    def __len__(self) -> int:
        return len(self.label)

    def __call__(self, x: Array) -> Array:
        return self.terms(x).total

    def terms(self, x: Array) -> Terms:
        """The three terms at each point."""
        cross = None if self.cross is None else dot(x @ self.cross, x)
        variance = dot(x @ self.covariance, x)
        return terms(self.rate, dot(x, x), variance, *self.bias_and_residual(x), cross)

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
        if self.cross is not None:
            gradient_U = gradient_U + 2 * x @ self.cross
        gradient_V = 2 * Cx + 2 * residual * mean
        return 2 * gradient_U - self.rate * (dot(x, x)[..., None] * gradient_V + 2 * V * x)

    def second_moment(self) -> Array:
        """A = C + eeᵀ, the expected outer product of the error; shape (B, d, d)."""
        return self.covariance + self.error[:, :, None] * self.error[:, None, :]

    def best_of(self, *candidates: Array) -> Array:
        """For each problem the first of its points with the greatest T, shape (B, 1, d)."""
        x = np.concatenate(candidates, axis=1)
        return x[np.arange(len(x)), first_best(self(x))][:, None]


def margin_frame(region: Region, target: Array) -> tuple[Array, Array]:
    """Orthonormal free directions: one across the margin θᵀx = y, (d,), and the rest along it.

    As the error vanishes, T narrows to a thin crest above the margin.
    """
    directions = region.embed(_completed(region.free(target).tobytes()), pinned=0.0)
    return directions[0], directions[1:]


@lru_cache(maxsize=1)
def _completed(normal: bytes) -> Array:
    """An orthonormal basis that starts along a vector. A lesson asks for the same at every step."""
    return np.linalg.qr(np.frombuffer(normal)[:, None], mode="complete")[0].T
