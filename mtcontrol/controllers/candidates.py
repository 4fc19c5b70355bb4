"""Every row of a pool with its score."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.labels import best_option
from mtcontrol.search.ties import first_best
from mtcontrol.signals import Context, Examples, PerRun
from mtcontrol.spaces import Pool
from mtcontrol.states import filled, for_each_run


@dataclass(frozen=True, eq=False)
class Candidates(PerRun):
    """How good each row of a pool is as the next example, with its best label and scale.

    The arrays have the shape (N,), or (runs, N) inside the loop.

    Attributes
    ----------
    scores : array
        The row's expected improvement, which is not the score that a learner reports. The expected
        squared error falls by the rate times this number, or by the number itself for a learner
        without a rate. It is −∞ for a row that may not be shown again.
    labels : array
        The label with that score: the pool's, or the best one where the pool has none.
    scales : array
        The scale with that score, which is 1 unless the pool is rescalable.
    """

    scores: Array
    labels: Array
    scales: Array

    @staticmethod
    def of(
        scores: Array, labels: Array, context: Context, scales: Array | None = None
    ) -> Candidates:
        """Candidates for several runs, with the score −∞ for rows that are used up."""
        if context.available is not None:
            scores = np.where(context.available, scores, -np.inf)
        if np.shape(labels) != scores.shape:
            labels = for_each_run(labels, len(scores))
        return Candidates(scores, labels, filled(1.0, scores.shape) if scales is None else scales)

    def best(self, pool: Pool) -> Examples:
        """The first row that ties with the highest score, for each run."""
        index = first_best(self.scores)
        chosen = np.arange(len(index)), index
        # Where any score is NaN, none ties with the highest, and the index is 0.
        if not index.all() and np.isnan(self.scores.max()):
            raise ValueError(
                "a row of the pool has the score NaN: the learner's step is not finite"
            )
        return Examples(pool.rows(index) * self.scales[chosen][:, None], self.labels[chosen], index)


def with_best_label(pool: Pool, score: Callable[[Any], Array]) -> tuple[Array, Array]:
    """Each row's score and label: the pool's own, or the best of a finite set of labels."""
    return best_option(pool.labels, score) if pool.y is None else (score(pool.y), pool.y)
