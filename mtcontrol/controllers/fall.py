"""The fall in the expected squared error that an example brings, and the example with the most."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers.candidates import Candidates, with_best_label
from mtcontrol.learners.gains import row_blocks
from mtcontrol.search.interval import best_in_interval, best_on_parabola
from mtcontrol.search.objective import Objective
from mtcontrol.search.ties import SEARCHED_TIE, first_best
from mtcontrol.signals import Context, Examples
from mtcontrol.signals.labels import Labels, best_option


class Fall(ABC):
    """A function of an example for each run.

    Attributes
    ----------
    error : (runs, ..., d) array
        The believed errors μ − θ. A step along one of them helps most, so a search starts there.
    parabolic : bool
        Whether the fall is a parabola in a real label.
    rate : float, (runs, 1) array or None
        What the falls are divided by, to be listed as scores.
    """

    error: Array
    parabolic: bool = False
    rate: Any = None

    @abstractmethod
    def __call__(self, runs: Array, x: Array, y: Array | float) -> Array:
        """The falls, shape (...), for examples (..., d) whose first axis goes through ``runs``."""

    def on_rows(self, pool: Any) -> Callable[[Any], Array] | None:
        """A shortcut from the labels of a pool's rows to their falls, (runs, N), or None."""
        return None

    def best_examples(self, space: Any) -> Examples:
        """Ask a space without rows for the best example: for each label, or with the best one."""
        runs, labels = np.arange(len(self.error)), space.labels
        starts = self.error.reshape(len(runs), -1, space.dim)
        if labels.kind == "real":
            x = maximised(space, Objective(lambda x: self._best_label(labels, runs, x)[0], starts))
            return Examples(x, self._best_label(labels, runs, x)[1])
        count = len(labels.options)
        y, runs = np.tile(labels.options, len(runs)), runs.repeat(count)
        x = maximised(space, Objective(lambda x: self(runs, x, y[:, None]), starts[runs]))
        best = first_best(self(runs, x, y).reshape(-1, count), tie=SEARCHED_TIE)
        best += np.arange(0, len(y), count)
        return Examples(x[best], y[best])

    def candidates(self, context: Context) -> Candidates:
        """Every row's fall over the rate, in memory that does not grow with rows × weights."""
        pool = context.space
        finite_labels = pool.y is not None or pool.labels.kind != "real"
        if pool.fixed_rows and finite_labels and (falls := self.on_rows(pool)) is not None:
            scores, labels, scales = *with_best_label(pool, falls), None
        else:
            blocks = [self._by_trial(pool, rows) for rows in row_blocks(len(pool), pool.dim)]
            scores, labels, scales = map(np.hstack, zip(*blocks, strict=True))
        if (rate := self.rate) is not None:
            scores /= np.where(rate > 0, rate, 1.0)
        return Candidates.of(scores, labels, context, scales)

    def _best_label(self, labels: Labels, runs: Array, x: Array) -> tuple[Array, Array]:
        """The greatest fall over the labels for each example, and the label that brings it."""
        if labels.kind != "real":
            return best_option(labels, lambda y: self(runs, x, y))
        high, low = labels.options
        search = best_on_parabola if self.parabolic else best_in_interval
        return search(lambda y: self(runs, x[..., None, :], y), low, high, x.shape[:-1])

    def _by_trial(self, pool: Any, rows: Array) -> tuple[Array, Array, Array]:
        runs, x = np.arange(len(self.error)), pool.rows(rows)[:, None]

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


class Sum(Fall):
    """The fall in the sum of the members' squared errors."""

    def __init__(self, members: list[Fall]) -> None:
        self.members, self.parabolic = members, all(each.parabolic for each in members)
        self.error = np.mean([each.error for each in members], axis=0)

    def __call__(self, runs: Array, x: Array, y: Array | float) -> Array:
        return np.sum([each(runs, x, y) for each in self.members], axis=0)

    def on_rows(self, pool: Any) -> Callable[[Any], Array] | None:
        shortcuts: list[Any] = [each.on_rows(pool) for each in self.members]
        if None in shortcuts:
            return None
        return lambda y: reduce(np.add, (each(y) for each in shortcuts))


def maximised(space: Any, objective: Objective) -> Array:
    """The space's best example for each of the objective's functions."""
    if (dim := objective.guesses.shape[-1]) != space.dim:
        raise ValueError(f"the belief must have the space's dimension {space.dim}, got {dim}")
    name = f"the value of {type(space).__name__}.maximise"
    return checks.array(name, space.maximise(objective), (len(objective), space.dim))
