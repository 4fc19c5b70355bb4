"""The fall for any learner: try the examples on copies of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers.fall import Fall
from mtcontrol.learners.dynamics import state_vector
from mtcontrol.learners.gains import gain, row_blocks
from mtcontrol.learners.model import Model
from mtcontrol.learners.protocol import next_state
from mtcontrol.signals import Belief, Context
from mtcontrol.signals.state import filled, for_each_run, select


class Lookahead(Fall):
    """The exact expectation for a linear learner, and the fall at the belief's mean for others."""

    def __init__(self, belief: Belief, context: Context) -> None:
        self.model = model = Model.of(context)
        model.require_runs_apart()
        self.state, self.error = model.state(belief), belief.mean - context.target
        self.parabolic = model.why_not_linear is None
        self.covariance = None
        if self.parabolic and not belief.certain:
            P = belief.state_covariance
            self.covariance = belief.covariance if P is None else P

    @property
    def rate(self) -> Any:  # type: ignore[override]
        return self.model.rate_at(self.state)

    def __call__(self, runs: Array, x: Array, y: Array | float) -> Array:
        shape, d = np.broadcast_shapes(x.shape[:-1], np.shape(y)), x.shape[-1]
        x, y = np.broadcast_to(x, (*shape, d)), np.broadcast_to(y, shape)
        falls = np.empty(shape)
        for block in row_blocks(falls.size, self._size):
            at = np.unravel_index(block, shape)
            falls[at] = self._falls(runs[at[0]], x[at], y[at])
        if np.isnan(falls).any():
            raise ValueError(f"the step of {self.model.learner} gives NaN on some examples")
        return falls

    def on_rows(self, pool: Any) -> Callable[[Any], Array] | None:
        if self.covariance is not None or not self.model.has_gains:
            return None
        learner, outputs = self.model.learner, pool.outputs(self.state.weights).swapaxes(1, -1)
        gains = learner.gains(self.state, self.error, pool)
        return lambda y: gains(learner.slopes(outputs, for_each_row(y, outputs.shape[:2])))

    @property
    def _size(self) -> int:
        """The entries that one trial takes."""
        return self.model.size ** (1 + (self.covariance is not None))

    def _falls(self, runs: Array, x: Array, y: Array) -> Array:
        state, error = select(self.state, runs), self.error[runs].reshape(len(runs), -1)
        if self.covariance is None:
            change = next_state(self.model.learner, state, x, y).weights - state.weights
            return gain(error, change.reshape(error.shape))
        system, P, d = self.model.system(state, x), self.covariance[runs], x.shape[-1]
        change = system.advance(state_vector(state), y)[:, :d] - state.weights
        F = system.dense().F[:, :d, : P.shape[-1]]
        spread = (F @ P * F).sum(axis=(1, 2)) - np.trace(P[:, :d, :d], axis1=1, axis2=2)
        return gain(error, change) - spread


def for_each_row(y: Any, shape: tuple[int, ...]) -> Array:
    """One label, or a pool's, with the shape (runs, N)."""
    return for_each_run(y, shape[0]) if np.ndim(y) else filled(y, shape)
