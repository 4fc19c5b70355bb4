"""Greedy, with what the teacher is unsure of inside the expectation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.channel import example_covariance
from mtcontrol.controllers.fall import Fall
from mtcontrol.controllers.greedy import Greedy
from mtcontrol.controllers.lookahead import Lookahead, for_each_row
from mtcontrol.controllers.polynomial import Polynomial
from mtcontrol.learners.gains import gain
from mtcontrol.learners.model import Model
from mtcontrol.learners.protocol import next_state
from mtcontrol.signals import Belief, Context
from mtcontrol.signals.quadrature import normal_nodes
from mtcontrol.signals.state import select, with_parts

_NODES = 15


@dataclass(frozen=True, kw_only=True)
class Cautious(Greedy):
    """Greedy on the expected squared error over all that the teacher is unsure of.

    ``Greedy`` takes the example as it is shown, and a nonlinear learner as it is at the belief's
    mean. This controller averages over the disturbance of the plain learner's example, exactly,
    and over the belief about a nonlinear learner with one output. Elsewhere the two are the same.

    Parameters
    ----------
    repeats : bool, optional
        False shows each row of a pool at most once, and True leaves that to the pool. The default
        is False for a paired pool: a translation is off in the same way each time that it is
        shown, so that repeats add their errors up.
    """

    repeats: bool | None = None

    def __post_init__(self) -> None:
        if self.repeats is not None:
            checks.set_fields(self, repeats=checks.flag("repeats", self.repeats))

    def source(self, space: Any) -> Any:
        """The problem's examples, without repeats where those are not wanted."""
        if not space.repeats or (not space.translates if self.repeats is None else self.repeats):
            return space
        if not space.has_rows:
            raise ValueError(f"repeats=False needs a pool, but the examples are {space}")
        return replace(space, repeats=False)

    def _is_lemma_3_1(self, belief: Belief, context: Context) -> bool:
        return super()._is_lemma_3_1(belief, context) and not _disturbs_plain(context)

    def _fall(self, belief: Belief, context: Context) -> Fall:
        if _disturbs_plain(context):
            covariance = example_covariance(context.example_noise, context.space)
            return Polynomial.of(belief, context).disturbed(context.angle_variance or 0, covariance)
        model = Model.of(context)
        if belief.certain or model.why_not_linear is None or model.labels.shape:
            return super()._fall(belief, context)
        return OverBelief(belief, context)


def _disturbs_plain(context: Context) -> bool:
    return context.disturbed and Model.of(context).rate is not None


class OverBelief(Lookahead):
    """The mean fall over w ~ N(μ, C), for a learner whose gradient depends on w through wᵀx.

    With g = Cx/√(xᵀCx) and ζ ~ N(0, 1), it is the mean fall of a learner at μ + gζ. The rest of w
    does not change the step, and averages out. The memory is taken at its mean.
    """

    def __init__(self, belief: Belief, context: Context) -> None:
        super().__init__(belief, context)
        self.C = belief.covariance

    def on_rows(self, pool: Any) -> Callable[[Any], Array] | None:
        """For a step −ηℓ′x, it is the fall at the mean slope, + 2η·Cov(ℓ′, wᵀx) − η²‖x‖²·Var ℓ′."""
        if not self.model.has_gains or (rate := self.rate) is None:
            return None
        learner, (nodes, weights) = self.model.learner, normal_nodes(_NODES)
        variances = np.maximum([pool.quadratic_forms(C) for C in self.C], 0)
        offsets = np.sqrt(variances)[..., None] * nodes
        outputs = pool.outputs(self.state.weights)[..., None] + offsets
        gains = learner.gains(self.state, self.error, pool)

        def falls(y: Any) -> Array:
            labels = for_each_row(y, variances.shape).repeat(_NODES, axis=1)
            slopes = learner.slopes(outputs.reshape(labels.shape), labels).reshape(outputs.shape)
            mean = slopes @ weights
            spread = np.square(slopes - mean[..., None]) @ weights
            unsure = 2 * (slopes * offsets) @ weights - rate * pool.squared_norms * spread
            return gains(mean) + rate * unsure

        return falls

    @property
    def _size(self) -> int:
        return self.model.size * _NODES

    def _falls(self, runs: Array, x: Array, y: Array) -> Array:
        Cx, (nodes, weights) = np.empty(x.shape), normal_nodes(_NODES)
        for run in np.unique(runs):
            Cx[runs == run] = x[runs == run] @ self.C[run]
        g = Cx / np.sqrt(np.maximum(np.vecdot(x, Cx), 1e-200))[:, None]
        offsets, each = (g[:, None] * nodes[:, None]).reshape(-1, x.shape[1]), runs.repeat(_NODES)
        state = select(self.state, each)
        state = with_parts(state, {"weights": state.weights + offsets})
        after = next_state(self.model.learner, state, x.repeat(_NODES, axis=0), y.repeat(_NODES))
        falls = gain(self.error[each] + offsets, after.weights - state.weights)
        return falls.reshape(-1, _NODES) @ weights
