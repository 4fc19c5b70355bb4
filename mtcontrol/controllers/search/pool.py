"""The greedy example in a pool: every row is scored."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.controllers.improvement import terms
from mtcontrol.controllers.search.line import Line
from mtcontrol.signals import Batch, Belief, Context, Examples
from mtcontrol.spaces import Pool, RescalablePool


@dataclass(frozen=True, eq=False)
class Candidates(Batch):
    """Every row of a pool at its best, as arrays of shape (N,), or (runs, N) inside the loop.

    Attributes
    ----------
    scores : array
        How good the row is: the expected squared error falls by the rate times this. It is −∞
        for a row that may not be shown again.
    labels : array
        The label with that score: the pool's, or the better one where the pool has none.
    scales : array
        The scale with that score, which is 1 unless the pool is rescalable.
    """

    scores: Array
    labels: Array
    scales: Array

    @staticmethod
    def of(
        scores: Array, labels: Array, context: Context, scales: Array | float = 1.0
    ) -> Candidates:
        """Candidates for a batch of runs, with the rows that are used up struck out."""
        if context.available is not None:
            scores = np.where(context.available, scores, -np.inf)
        if np.shape(labels) != scores.shape:
            labels = np.broadcast_to(labels, scores.shape)
        return Candidates(scores, labels, np.broadcast_to(scales, scores.shape))

    def best(self, pool: Pool) -> Examples:
        """The first row with the highest score, for each run of a batch."""
        index = self.scores.argmax(axis=1)
        chosen = np.arange(len(index)), index
        return Examples(pool.rows(index) * self.scales[chosen][:, None], self.labels[chosen], index)


def score_pool(belief: Belief, target_outputs: Array, context: Context) -> Candidates:
    """T for each run and row, given θᵀx for each row."""
    pool, rate = context.space, context.learner.rate
    outputs = pool.outputs(belief.mean) if belief.outputs is None else belief.outputs
    variances, bias = _output_variances(belief, pool), outputs - target_outputs
    if isinstance(pool, RescalablePool):
        return _score_rescaled(outputs, variances, bias, context)
    labels = pool.y
    if labels is None:
        # T is linear in y, as y² = 1, with the slope 2(τn·μᵀx − eᵀx).
        labels = np.copysign(1.0, rate * pool.squared_norms * outputs - bias)
    scores = terms(rate, pool.squared_norms, variances, bias, outputs - labels).total
    return Candidates.of(scores, labels, context)


def _output_variances(belief: Belief, pool: Pool) -> Array | float:
    if belief.certain:
        return 0.0
    if belief.output_variances is not None:
        return belief.output_variances
    return np.array([pool.quadratic_forms(covariance) for covariance in belief.covariance])


def _score_rescaled(
    outputs: Array, variances: Array | float, bias: Array, context: Context
) -> Candidates:
    """Each row is a line through the origin, along which the best scale is exact."""
    pool = context.space
    labels = np.array([1.0, -1.0])[:, None, None] if pool.y is None else pool.y[None, None]
    line = Line(
        context.learner.rate,
        n=(0.0, 0.0, pool.squared_norms),
        variance=(0.0, 0.0, variances),
        bias=(0.0, bias),
        residual=(-labels, outputs),
    )
    scales = line.maximum(*pool.scales)
    scores = line(scales)
    better = scores.argmax(axis=0)[None]
    scores, labels, scales = (
        np.take_along_axis(part, better, axis=0)[0]
        for part in np.broadcast_arrays(scores, labels, scales)
    )
    return Candidates.of(scores, labels, context, scales)
