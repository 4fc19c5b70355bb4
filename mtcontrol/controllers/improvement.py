"""The expected improvement of an example: by how much it would lower the squared error."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array, row_blocks
from mtcontrol.controllers.candidates import Candidates, with_best_label
from mtcontrol.labels import Labels, best_option
from mtcontrol.search.interval import best_in_interval, best_on_parabola
from mtcontrol.search.objective import Objective
from mtcontrol.search.ties import SEARCHED_TIE, first_best
from mtcontrol.signals import Context, Examples


class ExpectedImprovement(ABC):
    """The decrease in the expected squared error, as a function of an example, for each run.

    Attributes
    ----------
    starts : (runs, count, d) array
        Directions from which a search starts. A step along the believed error helps most.
    is_parabolic : bool
        Whether the improvement is a parabola in a real label.
    rate : float, (runs, 1) array or None
        What the improvements are divided by, to be listed as scores.
    """

    starts: Array
    is_parabolic: bool = False
    rate: Any = None

    @abstractmethod
    def __call__(self, runs: Array, x: Array, y: Array | float) -> Array:
        """The values, shape (...), for examples (..., d) whose first axis goes through ``runs``."""

    def on_rows(self, pool: Any) -> Callable[[Any], Array] | None:
        """A shortcut from the labels of a pool's rows to their values, (runs, N), or None."""
        return None

    def objective(self, space: Any) -> Objective:
        """The functions of x alone that a space is to maximise.

        There is one for each run and label. With real labels there is one for each run, in which
        each x has its best label.
        """
        runs, labels = np.arange(len(self.starts)), space.labels
        if labels.kind == "real":
            return Objective(lambda x: self._best_label(labels, runs, x)[0], self.starts)
        y, runs = np.tile(labels.options, len(runs)), runs.repeat(len(labels.options))
        return Objective(lambda x: self(runs, x, y[:, None]), self.starts[runs])

    def best_examples(self, x: Array, labels: Labels) -> Examples:
        """Each run's best labelled example, from the best x for each function of the objective."""
        runs = np.arange(len(self.starts))
        if labels.kind == "real":
            values, y = self._best_label(labels, runs, x)
            warn_if_indifferent(values[:, None])
            return Examples(x, y)
        count, y = len(labels.options), np.tile(labels.options, len(runs))
        values = self(runs.repeat(count), x, y).reshape(-1, count)
        warn_if_indifferent(values)
        best = count * runs + first_best(values, tie=SEARCHED_TIE)
        return Examples(x[best], y[best])

    def candidates(self, context: Context) -> Candidates:
        """Every row's value over the rate, in memory that does not grow with rows × weights."""
        pool = context.space
        finite_labels = pool.y is not None or pool.labels.kind != "real"
        if pool.fixed_rows and finite_labels and (values := self.on_rows(pool)) is not None:
            scores, labels, scales = *with_best_label(pool, values), None
        else:
            blocks = [self._try_rows(pool, rows) for rows in row_blocks(len(pool), pool.dim)]
            scores, labels, scales = map(np.hstack, zip(*blocks, strict=True))
        if (rate := self.rate) is not None:
            scores /= np.where(rate > 0, rate, 1.0)
        return Candidates.of(scores, labels, context, scales)

    def _best_label(self, labels: Labels, runs: Array, x: Array) -> tuple[Array, Array]:
        """The greatest value over the labels for each example, and the label that brings it."""
        if labels.kind != "real":
            return best_option(labels, lambda y: self(runs, x, y))
        high, low = labels.options
        search = best_on_parabola if self.is_parabolic else best_in_interval
        return search(lambda y: self(runs, x[..., None, :], y), low, high, x.shape[:-1])

    def _try_rows(self, pool: Any, rows: Array) -> tuple[Array, Array, Array]:
        runs, x = np.arange(len(self.starts)), pool.rows(rows)[:, None]

        def scored(scales: Array) -> tuple[Array, Array]:
            if pool.y is None:
                return self._best_label(pool.labels, runs, scales[..., None] * x)
            y = np.broadcast_to(pool.y[rows, None], scales.shape)
            return self(runs, scales[..., None] * x, y), y

        scales = np.ones((len(runs), len(rows)))
        if not pool.fixed_rows:
            low, high = pool.scales
            scales = best_in_interval(lambda s: scored(s)[0], low, high, scales.shape)[1]
        scores, labels = scored(scales[..., None])
        return scores[..., 0], labels[..., 0], scales


def warn_if_indifferent(values: Array) -> None:
    """Warn if the improvements, (runs, examples), are 0 for every example that is available."""
    # The last example's value nearly always settles it.
    if values[0, -1] in (0, -np.inf) and not values[values > -np.inf].any():
        warnings.warn(
            "no example changes the goal in one step, so Greedy has nothing to choose by. If the "
            "learner collects gradients before it updates, use learners.MiniBatch for that",
            stacklevel=1,
        )


class WeightedSum(ExpectedImprovement):
    """The sum over a classroom's members, or the mean over the rates that a learner may have.

    ``weights`` has the shape (runs, parts), and is 1 by default.
    """

    def __init__(self, parts: list[ExpectedImprovement], weights: Array | None = None) -> None:
        self.parts, self.is_parabolic = parts, all(each.is_parabolic for each in parts)
        self.starts = np.mean([each.starts for each in parts], axis=0)
        self.weights = np.ones((len(self.starts), len(parts))) if weights is None else weights

    def __call__(self, runs: Array, x: Array, y: Array | float) -> Array:
        return _weighted_sum((each(runs, x, y) for each in self.parts), self.weights[runs])

    def on_rows(self, pool: Any) -> Callable[[Any], Array] | None:
        shortcuts: list[Any] = [each.on_rows(pool) for each in self.parts]
        if None in shortcuts:
            return None
        return lambda y: _weighted_sum((each(y) for each in shortcuts), self.weights)


def _weighted_sum(values: Iterable[Array], weights: Array) -> Array:
    pairs = zip(values, weights.T, strict=True)
    return reduce(np.add, ((each.T * weight).T for each, weight in pairs))
