"""Greedy teaching of a least-squares learner, for which T is a quartic in x and a parabola in y."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers.candidates import Candidates, with_best_label
from mtcontrol.controllers.fall import maximised
from mtcontrol.learners.dynamics import state_vector
from mtcontrol.learners.gains import gain
from mtcontrol.learners.model import Model
from mtcontrol.search.improvement import ideal_label, improvement, terms
from mtcontrol.search.interval import best_in_interval
from mtcontrol.search.objective import Objective
from mtcontrol.search.quartic import Quartic
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.spaces import Pool


class Step(NamedTuple):
    """Runs whose next step is θ̂₊ = z − τ(θ̂ᵀx − y)x, in the terms of :func:`improvement`.

    ``idle`` is the fall in the expected squared error from θ̂ to z, which no example changes.
    """

    belief: Belief
    rate: float
    target: Array
    cross: Array | None = None
    idle: float = 0.0


def synthesise(belief: Belief, context: Context) -> Examples:
    """Maximise T over a space without rows."""
    found = [_best_of_step(step, context.space) for step in _steps(belief, context)]
    return Examples(
        *(found[0] if len(found) == 1 else map(np.concatenate, zip(*found, strict=True)))
    )


def score_pool(belief: Belief, target_outputs: Array | None, context: Context) -> Candidates:
    """T for each run and row, given θᵀx for each row where the learner is the plain one."""
    found = [_score_rows(step, target_outputs, context.space) for step in _steps(belief, context)]
    scores, labels, scales = found[0] if len(found) == 1 else _joined(found)
    return Candidates.of(scores, labels, context, scales)


def _steps(belief: Belief, context: Context) -> Iterator[Step]:
    """Plain learners have z = θ̂, and go together. Any other has a drift of its own."""
    model = Model.of(context)
    if model.rate is not None:
        yield Step(belief, model.rate, context.target)
        return
    state = model.state(belief)
    recursion = model.recursion(state)
    for run, drift in enumerate(recursion.drift(state_vector(state))):
        own = belief.select(np.array([run]))
        cross, spread = (
            (None, 0.0) if belief.certain else _uncertain_drift(own, recursion.A[run, 0])
        )
        idle = float(gain(own.mean[0] - context.target, drift)) - spread
        yield Step(own, -float(recursion.b[run, 0]), context.target - drift, cross, idle)


def _uncertain_drift(belief: Belief, row: Array) -> tuple[Array, float]:
    """D, and tr Cov(z) − tr C, where z is this row of A times the state."""
    C, P = belief.covariance[0], belief.state_covariance
    k = 1 if P is None else len(row)
    blocks = (C if P is None else P[0]).reshape(k, len(C), k, len(C))
    D = np.einsum("a,aij->ij", row[:k], blocks[:, :, 0]) - C
    return (D + D.T) / 2, float(np.einsum("a,b,aibi->", row[:k], row[:k], blocks) - np.trace(C))


def _best_of_step(step: Step, space: Any) -> tuple[Array, Array]:
    error, ends = step.belief.mean - step.target, np.array(space.labels.options)
    T = improvement(step.rate, step.target, error, step.belief.covariance, step.cross, ends)
    return best_example(T, error, space)


def best_example(T: Quartic, error: Array, space: Any) -> tuple[Array, Array]:
    """The best x for each label, or each end of a range; then the best pair within the range."""
    x = maximised(space, Objective(T, error.repeat(len(T.labels), axis=0)[:, None], T))
    if space.labels.kind != "real":
        return T.best_pairs(x)

    def label(x: Array) -> Array:
        return space.labels.predict(T.ideal_labels(x))

    starts = np.concatenate([x.reshape(len(error), -1, space.dim), error[:, None]], axis=1)
    x = maximised(space, Objective(lambda x: T.at(x, label(x)), starts))
    return x, label(x[:, None])[:, 0]


def _score_rows(step: Step, target_outputs: Array | None, pool: Pool) -> tuple[Any, ...]:
    belief = step.belief
    outputs = pool.outputs(belief.mean) if belief.outputs is None else belief.outputs
    bias = outputs - (pool.outputs(step.target) if target_outputs is None else target_outputs)
    cross = None if step.cross is None else pool.quadratic_forms(step.cross)
    rows = _Rows(
        step.rate, pool.squared_norms, _output_variances(belief, pool), bias, outputs, cross
    )
    scores, labels, scales = (*rows.scored(pool), None) if pool.fixed_rows else rows.rescaled(pool)
    if step.rate == 0:
        scores = np.full(scores.shape, step.idle)
    elif step.idle:
        scores = scores + step.idle / step.rate
    return scores, labels, scales


def _joined(found: list[tuple[Any, ...]]) -> Array:
    rows = [np.broadcast_arrays(T, y, 1.0 if scales is None else scales) for T, y, scales in found]
    return np.concatenate(rows, axis=1)


def _output_variances(belief: Belief, pool: Pool) -> Array | float:
    if belief.certain:
        return 0.0
    if belief.output_variances is not None:
        return belief.output_variances
    return np.array([pool.quadratic_forms(covariance) for covariance in belief.covariance])


class _Rows(NamedTuple):
    """Lemma 3.1's numbers for each run and row: ‖x‖², xᵀCx, eᵀx, μᵀx and xᵀDx."""

    rate: float
    n: Any
    variance: Any
    bias: Any
    output: Any
    cross: Any

    def score(self, y: Any) -> Array:
        """T with these labels."""
        return terms(self.rate, self.n, self.variance, self.bias, self.output - y, self.cross).total

    def scored(self, pool: Pool) -> tuple[Array, Array]:
        """T, and the label that earns it."""
        y = pool.y
        if y is None:
            y = pool.labels.predict(ideal_label(self.rate * self.n, self.output, self.bias))
        return self.score(y), y

    def scaled(self, s: Array) -> _Rows:
        """The numbers of the rows s·x."""
        cross = None if self.cross is None else s * s * self.cross
        linear = s * self.bias, s * self.output
        return _Rows(self.rate, s * s * self.n, s * s * self.variance, *linear, cross)

    def rescaled(self, pool: Pool) -> tuple[Array, Array, Array]:
        """T, the label and the best scale. For a fixed label that is exact."""
        if pool.y is None and pool.labels.kind == "real":
            return self._with_real_label(pool)
        scores, y = with_best_label(pool, lambda y: self.scaled(self._scales(y, pool)).score(y))
        return scores, y, self._scales(y, pool)

    def _scales(self, y: Any, pool: Pool) -> Array:
        from mtcontrol.search.scales import best_scales

        cross = 0.0 if self.cross is None else self.cross
        numbers = np.broadcast_arrays(self.n, self.variance, self.bias, self.output, cross, y)
        flat = [np.array(each, dtype=float).ravel() for each in numbers]
        return best_scales(self.rate, *pool.scales, *flat).reshape(self.bias.shape)

    def _with_real_label(self, pool: Pool) -> tuple[Array, Array, Array]:
        def scored(s: Array) -> tuple[Array, Array]:
            return self.scaled(np.moveaxis(s, -1, 0)).scored(pool)

        scores, scales = best_in_interval(
            lambda s: np.moveaxis(scored(s)[0], 0, -1), *pool.scales, self.bias.shape
        )
        return scores, scored(scales[..., None])[1][0], scales
