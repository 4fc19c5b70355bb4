"""The fall for plain learners, which stays a quartic through sums and averages."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers.fall import Fall
from mtcontrol.controllers.least_squares import best_example
from mtcontrol.learners.model import Model
from mtcontrol.search.averages import over_noise, over_rotation
from mtcontrol.search.improvement import improvement
from mtcontrol.search.quartic import Quartic
from mtcontrol.signals import Belief, Context, Examples


@dataclass(frozen=True, eq=False)
class Polynomial(Fall):
    """The fall is ``quartic``, plus an ``offset`` for each run that no example changes."""

    quartic: Quartic
    error: Array
    offset: Array
    rate: Any = None

    parabolic = True

    @staticmethod
    def of(belief: Belief, context: Context) -> Polynomial:
        """τT of Lemma 3.1, with the belief's τ where it has one."""
        rate = Model.of(context).rate if belief.rate is None else belief.rate
        error, labels = belief.mean - context.target, np.array(context.space.labels.options)
        rate = np.full(len(error), rate)
        T = improvement(rate, context.target, error, belief.covariance, None, labels)
        fall = replace(T, U=T.U * rate[:, None, None], V=T.V * rate[:, None, None])
        return Polynomial(fall, error, np.zeros(len(error)), rate[:, None])

    @staticmethod
    def sum(members: list[Polynomial]) -> Polynomial:
        """The members share θ, and so their forms add up."""
        parts = ((each.quartic.U, each.quartic.V, each.error, each.offset) for each in members)
        U, V, error, offset = (reduce(np.add, each) for each in zip(*parts, strict=True))
        return Polynomial(replace(members[0].quartic, U=U, V=V), error / len(members), offset)

    def disturbed(self, angle_variance: float, covariance: Array) -> Polynomial:
        """The mean fall where the learner sees R(x + ε), for these spreads of R's angle and ε."""
        T = over_rotation(self.quartic, angle_variance) if angle_variance else self.quartic
        T, constant = over_noise(T, covariance) if covariance.any() else (T, 0.0)
        return replace(self, quartic=T, offset=self.offset + constant)

    def __call__(self, runs: Array, x: Array, y: Array | float) -> Array:
        shape, T = np.broadcast_shapes(x.shape[:-1], np.shape(y)), self.quartic
        x = np.broadcast_to(x, (*shape, x.shape[-1])).reshape(len(runs), -1, x.shape[-1])
        y = np.broadcast_to(y, shape).reshape(len(runs), -1)
        falls = replace(T, U=T.U[runs], V=T.V[runs]).at(x, y) + self.offset[runs, None]
        return falls.reshape(shape)

    def on_rows(self, pool: Any) -> Callable[[Any], Array]:
        """On each row it is a parabola in r = θᵀx − y."""
        U, V = (_on_rows(forms, pool) for forms in (self.quartic.U, self.quartic.V))
        a, b, c = (2 * u - pool.squared_norms * v for u, v in zip(U, V, strict=True))
        outputs = pool.outputs(self.quartic.target)
        return lambda y: (a * (outputs - y) + 2 * b) * (outputs - y) + c + self.offset[:, None]

    def best_examples(self, space: Any) -> Examples:
        return Examples(*best_example(self.quartic, self.error, space))


def _on_rows(forms: Array, pool: Any) -> tuple[Array, Array, Array]:
    """The a, b and c of ξᵀAξ = ar² + 2br + c."""
    c = np.array([pool.quadratic_forms(A[:-1, :-1]) for A in forms])
    return forms[:, -1, -1:], pool.outputs(forms[:, -1, :-1]), c
