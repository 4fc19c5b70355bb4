"""Greedy teaching of any learner: try the examples on copies of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.controllers.candidates import Candidates, with_best_label
from mtcontrol.learners.dynamics import state_vector
from mtcontrol.learners.gains import gain, row_blocks
from mtcontrol.learners.model import Model
from mtcontrol.learners.protocol import next_state
from mtcontrol.search.interval import best_in_interval, best_on_parabola
from mtcontrol.search.objective import Objective
from mtcontrol.search.ties import SEARCHED_TIE, first_best
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.signals.labels import best_option
from mtcontrol.signals.state import filled, for_each_run, select


@dataclass(frozen=True, eq=False)
class Lookahead:
    """The fall in the expected squared error that an example brings, in each run.

    ``covariance`` is that of the state vector, where the learner is linear and it is uncertain.
    """

    model: Model
    state: Any
    error: Array
    covariance: Array | None

    @staticmethod
    def of(belief: Belief, context: Context) -> Lookahead:
        model, P = Model.of(context), None
        model.require_runs_apart()
        if not belief.certain and model.why_not_linear is None:
            P = belief.covariance if belief.state_covariance is None else belief.state_covariance
        return Lookahead(model, model.state(belief), belief.mean - context.target, P)

    def __call__(self, runs: Array, x: Array, y: Array | float) -> Array:
        """The falls, shape (...), for examples (..., d) whose first axis goes through ``runs``."""
        shape, d = np.broadcast_shapes(x.shape[:-1], np.shape(y)), x.shape[-1]
        x, y = np.broadcast_to(x, (*shape, d)), np.broadcast_to(y, shape)
        falls, size = np.empty(shape), self.model.size ** (1 + (self.covariance is not None))
        for block in row_blocks(falls.size, size):
            at = np.unravel_index(block, shape)
            falls[at] = self._falls(runs[at[0]], x[at], y[at])
        if np.isnan(falls).any():
            raise ValueError(f"the step of {self.model.learner} gives NaN on some examples")
        return falls

    def with_best_label(self, runs: Array, x: Array) -> tuple[Array, Array]:
        """The greatest fall over the labels for each example, and the label that brings it."""
        labels = self.model.labels
        if labels.kind != "real":
            return best_option(labels, lambda y: self(runs, x, y))
        high, low = labels.options
        search = best_in_interval if self.model.why_not_linear else best_on_parabola
        return search(lambda y: self(runs, x[..., None, :], y), low, high, x.shape[:-1])

    def _falls(self, runs: Array, x: Array, y: Array) -> Array:
        state, error = select(self.state, runs), self.error[runs].reshape(len(runs), -1)
        if self.covariance is None:
            change = next_state(self.model.learner, state, x, y).weights - state.weights
            return gain(error, change.reshape(error.shape))
        system, P, d = self.model.system(state, x), self.covariance[runs], x.shape[-1]
        change = system.advance(state_vector(state), y)[:, :d] - state.weights
        F = system.F[:, :d, : P.shape[-1]]
        spread = (F @ P * F).sum(axis=(1, 2)) - np.trace(P[:, :d, :d], axis1=1, axis2=2)
        return gain(error, change) - spread


def synthesise(belief: Belief, context: Context) -> Examples:
    """Ask a space without rows for the best example: for each label, or with the best real one."""
    fall, space = Lookahead.of(belief, context), context.space
    # A step along a row of the error helps most.
    runs, starts = np.arange(len(belief.mean)), fall.error.reshape(len(fall.error), -1, space.dim)
    if space.labels.kind == "real":
        x = maximised(space, Objective(lambda x: fall.with_best_label(runs, x)[0], starts))
        return Examples(x, fall.with_best_label(runs, x)[1])
    count = len(space.labels.options)
    y, runs = np.tile(space.labels.options, len(runs)), runs.repeat(count)
    x = maximised(space, Objective(lambda x: fall(runs, x, y[:, None]), starts[runs]))
    best = first_best(fall(runs, x, y).reshape(-1, count), tie=SEARCHED_TIE)
    best += np.arange(0, len(y), count)
    return Examples(x[best], y[best])


def score_pool(belief: Belief, context: Context) -> Candidates:
    """Every row's fall over the rate, in memory that does not grow with rows × weights."""
    fall, pool = Lookahead.of(belief, context), context.space
    finite_labels = pool.y is not None or pool.labels.kind != "real"
    if fall.model.has_gains and fall.covariance is None and pool.fixed_rows and finite_labels:
        scores, labels, scales = *_by_gains(fall, pool), None
    else:
        blocks = [_by_trial(fall, pool, rows) for rows in row_blocks(len(pool), pool.dim)]
        scores, labels, scales = map(np.hstack, zip(*blocks, strict=True))
    rate = fall.model.rate_at(fall.state)
    if rate is not None:
        scores /= np.where(rate > 0, rate, 1.0)
    return Candidates.of(scores, labels, context, scales)


def maximised(space: Any, objective: Objective) -> Array:
    """The space's best example for each of the objective's functions."""
    if (dim := objective.guesses.shape[-1]) != space.dim:
        raise ValueError(f"the belief must have the space's dimension {space.dim}, got {dim}")
    name = f"the value of {type(space).__name__}.maximise"
    return _checks.array(name, space.maximise(objective), (len(objective), space.dim))


def _by_gains(fall: Lookahead, pool: Any) -> tuple[Array, Array]:
    learner = fall.model.learner
    outputs = pool.outputs(fall.state.weights).swapaxes(1, -1)
    gains, shape = learner.gains(fall.state, fall.error, pool), outputs.shape[:2]

    def labels(y: Any) -> Array:
        return for_each_run(y, shape[0]) if np.ndim(y) else filled(y, shape)

    return with_best_label(pool, lambda y: gains(learner.slopes(outputs, labels(y))))


def _by_trial(fall: Lookahead, pool: Any, rows: Array) -> tuple[Array, Array, Array]:
    runs, x = np.arange(len(fall.error)), pool.rows(rows)[:, None]

    def scored(scales: Array) -> tuple[Array, Array]:
        if pool.y is None:
            return fall.with_best_label(runs, scales[..., None] * x)
        y = np.broadcast_to(pool.y[rows, None], scales.shape)
        return fall(runs, scales[..., None] * x, y), y

    scales = np.ones((len(runs), len(rows)))
    if not pool.fixed_rows:
        low, high = pool.scales
        scales = best_in_interval(lambda s: scored(s)[0], low, high, scales.shape)[1]
    scores, labels = scored(scales[..., None])
    return scores[..., 0], labels[..., 0], scales
