"""The expected improvement for any learner and any goal: try the examples on copies of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array, row_blocks
from mtcontrol.channel import answer_probabilities
from mtcontrol.controllers.improvement import ExpectedImprovement
from mtcontrol.linear_systems import LinearSystem, state_vector
from mtcontrol.signals import Belief, Context
from mtcontrol.states import filled, for_each_run, select


class Lookahead(ExpectedImprovement):
    """The exact expectation for a linear learner, and for others the value at the belief's mean."""

    def __init__(self, belief: Belief, context: Context) -> None:
        self.model, self.goal = context.model, context.goal
        self._noise = context.temperature, context.flip_probability
        self.state, self.e = (
            context.believed_state(belief),
            self.goal.offset(belief.mean, context.target),
        )
        self.rate = self.model.next_rate(self.state)
        self.starts = np.zeros((len(self.e), 1, self.model.dim))
        if self.model.has_linear_output:
            self.starts = self.e.reshape(len(self.e), -1, self.model.dim)
        is_linear, self.covariance = self.model.dynamics is not None, None
        self.is_parabolic = is_linear and self.goal.is_quadratic
        if is_linear and not belief.certain:
            P = belief.state_covariance
            self.covariance = belief.covariance if P is None else P
        self._estimates_rate = belief.rate is not None and self.model.is_least_squares
        if self._estimates_rate and self.covariance is not None:
            self.rate = np.broadcast_to(np.reshape(belief.rate, (-1, 1)), (len(self.e), 1))

    def __call__(self, runs: Array, x: Array, y: Array | float) -> Array:
        shape, d = np.broadcast_shapes(x.shape[:-1], np.shape(y)), x.shape[-1]
        x, y = np.broadcast_to(x, (*shape, d)), np.broadcast_to(y, shape)
        values = np.empty(shape)
        for block in row_blocks(values.size, self._entries):
            at = np.unravel_index(block, shape)
            values[at] = self._try(runs[at[0]], x[at], y[at])
        if np.isnan(values).any():
            raise ValueError(f"the step of {self.model.learner} gives NaN on some examples")
        return values

    def on_rows(self, pool: Any) -> Callable[[Any], Array] | None:
        """A gradient learner's step on a row depends on the loss's slope there alone."""
        descent = self.model.descent
        if (
            descent is None
            or descent.layers
            or self.covariance is not None
            or not self.goal.is_euclidean
        ):
            return None
        outputs = pool.outputs(self.state.weights).swapaxes(1, -1)
        decreases = descent.on_rows(self.state, self.e, pool)
        return lambda y: decreases(descent.slope(outputs, for_each_row(y, outputs.shape[:2])))

    @property
    def _entries(self) -> int:
        """The memory that trying one example takes."""
        return self.model.size ** (1 + (self.covariance is not None))

    def _try(self, runs: Array, x: Array, y: Array) -> Array:
        """The improvement that each example brings in its run."""
        state, e = select(self.state, runs), self.e[runs]
        if self.covariance is None:
            return self._decrease(state, e, x, y)
        system, P, d = self._system(runs, state, x), self.covariance[runs], x.shape[-1]
        change = system.advance(state_vector(state), y)[:, :d] - state.weights
        F = system.dense().F[:, :d, : P.shape[-1]]
        return self.goal.error_decrease(e, change) - self.goal.spread(F @ P @ F.mT - P[:, :d, :d])

    def _decrease(self, state: Any, e: Array, x: Array, y: Array) -> Array:
        """The improvement of known learners: the mean over their answers, if those matter."""
        model, decrease = self.model, self.goal.error_decrease
        if not model.needs_answer:
            return decrease(e, model.step(state, x, y).weights - state.weights)
        chances = answer_probabilities(model.output(state.weights, x), model.labels, *self._noise)
        after = (model.learn(state, x, y, filled(a, y.shape)) for a in model.labels.options)
        decreases = [decrease(e, each.weights - state.weights) for each in after]
        return np.vecdot(chances, np.transpose(decreases))

    def _system(self, runs: Array, state: Any, x: Array) -> LinearSystem:
        """A linear learner's step, at the rate that the belief or else the learner names."""
        if not self._estimates_rate:
            return self.model.dynamics.system(state, x)
        return self.model.dynamics.recursion(state).at_rate(self.rate[runs, 0]).on_example(x)


def for_each_row(y: Any, shape: tuple[int, ...]) -> Array:
    """One label, or a pool's, with the shape (runs, N)."""
    return for_each_run(y, shape[0]) if np.ndim(y) else filled(y, shape)
