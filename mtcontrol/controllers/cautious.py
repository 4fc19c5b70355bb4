"""Greedy, with what the teacher is unsure of inside the expectation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.statistics import normal_nodes
from mtcontrol.channel import example_covariance
from mtcontrol.controllers.greedy import Greedy
from mtcontrol.controllers.improvement import ExpectedImprovement
from mtcontrol.controllers.least_squares import LeastSquaresImprovement
from mtcontrol.controllers.lookahead import Lookahead, for_each_row
from mtcontrol.goals import require_euclidean
from mtcontrol.signals import Belief, Context
from mtcontrol.states import select, with_parts

_NODES = 15


@dataclass(frozen=True, kw_only=True)
class Cautious(Greedy):
    """A greedy controller that allows for noisy examples, and for doubt about the weights.

    ``Greedy`` assumes that the learner sees each example exactly, and that a nonlinear learner is
    at the belief's mean. For the LMS learner, this controller averages the squared error exactly
    over the noise on the example. For a nonlinear learner with one output, it averages over the
    belief. In all other cases the two controllers are the same.

    Parameters
    ----------
    repeats : bool, optional
        False shows each row of a pool at most once, and True leaves that to the pool. The default
        is False for a paired pool: a translation is wrong in the same way each time that it is
        shown, so the errors of repeats add up.
    cost : callable, optional
        As for :class:`Greedy`.
    """

    repeats: bool | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.repeats is not None:
            checks.set_fields(self, repeats=checks.flag("repeats", self.repeats))

    def source(self, space: Any) -> Any:
        """The problem's examples, without repeats where those are not wanted."""
        if not space.repeats or (not space.translates if self.repeats is None else self.repeats):
            return space
        if not space.has_rows:
            raise ValueError(f"repeats=False needs a pool, but the examples are {space}")
        return replace(space, repeats=False)

    def init(self, belief: Belief, context: Context) -> None:
        """Refuse an unsuitable problem. This controller has no memory."""
        super().init(belief, context)
        for own in context.members or (context,):
            if own.model.rate is not None and own.disturbed:
                require_euclidean("with noisy examples, controller Cautious", own.goal)

    def _of_one_learner(self, belief: Belief, context: Context) -> ExpectedImprovement:
        model = context.model
        if model.rate is not None and context.disturbed:
            noise = example_covariance(context.example_noise, context.space)
            exact = LeastSquaresImprovement(belief, context)
            return exact.disturbed(context.angle_variance or 0, noise)
        one_output = model.has_linear_output and len(model.shape) == 1
        if one_output and model.dynamics is None and not belief.certain:
            return OverBelief(belief, context)
        return super()._of_one_learner(belief, context)


class OverBelief(Lookahead):
    """The mean over w ~ N(μ, C), for a learner whose gradient depends on w through wᵀx.

    With g = Cx/√(xᵀCx) and ζ ~ N(0, 1), it is the mean improvement of a learner at μ + gζ. The rest
    of w does not change the step, and only shrinks by the share κ that the learner keeps of its
    weights. The memory is taken at its mean.
    """

    def __init__(self, belief: Belief, context: Context) -> None:
        super().__init__(belief, context)
        self.C, self._kept = belief.covariance, self.model.share_kept(self.state)

    def on_rows(self, pool: Any) -> Callable[[Any], Array] | None:
        """For w₊ = κw − ηℓ′x, add what the doubt about w brings to the value at the mean slope::

        2κη·Cov(ℓ′, wᵀx) − η²‖x‖²·Var ℓ′ + (1 − κ²)·tr C
        """
        descent, rate, (nodes, weights) = self.model.descent, self.rate, normal_nodes(_NODES)
        if descent is None or rate is None or not self.goal.is_euclidean:
            return None
        variances = np.maximum([pool.quadratic_forms(C) for C in self.C], 0)
        offsets = np.sqrt(variances)[..., None] * nodes
        outputs = pool.outputs(self.state.weights)[..., None] + offsets
        decreases = descent.on_rows(self.state, self.e, pool)

        kappa = self._kept[:, None]
        forgotten = (1 - kappa**2) * self.goal.spread(self.C)[:, None]

        def values(y: Any) -> Array:
            labels = for_each_row(y, variances.shape).repeat(_NODES, axis=1)
            slopes = descent.slope(outputs.reshape(labels.shape), labels).reshape(outputs.shape)
            mean = slopes @ weights
            spread = np.square(slopes - mean[..., None]) @ weights
            unsure = 2 * kappa * ((slopes * offsets) @ weights) - rate * pool.squared_norms * spread
            return decreases(mean) + rate * unsure + forgotten

        return values

    @property
    def _entries(self) -> int:
        return self.model.size * _NODES

    def _try(self, runs: Array, x: Array, y: Array) -> Array:
        Cx, (nodes, weights) = np.empty(x.shape), normal_nodes(_NODES)
        for run in np.unique(runs):
            Cx[runs == run] = x[runs == run] @ self.C[run]
        g = Cx / np.sqrt(np.maximum(np.vecdot(x, Cx), 1e-200))[:, None]
        offsets, each = (g[:, None] * nodes[:, None]).reshape(-1, x.shape[1]), runs.repeat(_NODES)
        state = select(self.state, each)
        state = with_parts(state, {"weights": state.weights + offsets})
        values = self._decrease(
            state, self.e[each] + offsets, x.repeat(_NODES, axis=0), y.repeat(_NODES)
        )
        rest = self.goal.spread(self.C)[runs] - self.goal.spread_along(g)
        return values.reshape(-1, _NODES) @ weights + (1 - self._kept[runs] ** 2) * rest
