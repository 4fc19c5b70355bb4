"""The gain 2⟨u, d⟩ − η‖d‖² of every example for the attentive learner, whose d is Z·v₊/√I₊.

This is (14) of the AMT paper, with the candidate included in v₊ and I₊.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.learners import AttentiveLearner
from mtcontrol.learners.attention import Coordinates, normaliser, squared_direction
from mtcontrol.signals import LearnerState
from mtcontrol.spaces import Pool

# Dense rows are scored in blocks of about this many entries, which stay in the processor's cache.
_BLOCK_ENTRIES = 2**15
# A sum that has shrunk to this share of what it was has lost too many digits to be trusted.
_CANCELLED = 1e-4


def attentive_gains(
    learner: AttentiveLearner, state: LearnerState, slopes: Array, u: Array, pool: Pool
) -> Array:
    """The gains, shape (labels, runs, N), for slopes of that shape and u of shape (runs, d)."""
    score = _sparse_gains if _checks.is_sparse(pool.X) else _dense_gains
    gains = np.empty(slopes.shape)
    for label, run in np.ndindex(slopes.shape[:2]):
        gains[label, run] = score(learner, state.select(run), slopes[label, run], u[run], pool.X)
    return gains


def row_blocks(rows: Array, dim: int) -> Iterator[Array]:
    """The rows, a few at a time."""
    size = max(1, _BLOCK_ENTRIES // dim)
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _gain(learner: AttentiveLearner, after: Any, progress: Array) -> Array:
    """The gain from the coordinates after each example, and their ⟨u, v₊/√I₊⟩."""
    Z = normaliser(learner.normalisation, after)
    return Z * (2 * progress - learner.rate * Z * after.total(squared_direction))


def _dense_gains(
    learner: AttentiveLearner, state: LearnerState, slopes: Array, u: Array, X: Any
) -> Array:
    """O(Nd): every coordinate of every candidate."""
    gains = np.empty(len(slopes))
    for rows in row_blocks(np.arange(len(slopes)), len(u)):
        x = X[rows].toarray() if _checks.is_sparse(X) else X[rows]
        after = learner._remember(state.velocity, state.information, slopes[rows, None] * x)
        gains[rows] = _gain(learner, after, after.direction @ u)
    return gains


def _sparse_gains(
    learner: AttentiveLearner, state: LearnerState, slopes: Array, u: Array, X: Any
) -> Array:
    """O(d + the stored entries): only the coordinates that a candidate touches."""
    after = _SparseCoordinates(learner, state, slopes, X)
    gains = _gain(learner, after, after.along(u))
    if after.cancelled.any():
        rows = np.flatnonzero(after.cancelled)
        gains[rows] = _dense_gains(learner, state, slopes[rows], u, X[rows])
    return gains


class _SparseCoordinates:
    """The coordinates after each row of a CSR matrix.

    Where x is 0, v and I only decay, alike for every row. So a sum over the coordinates is the sum
    for that idle step, corrected at the row's own entries.
    """

    def __init__(
        self, learner: AttentiveLearner, state: LearnerState, slopes: Array, X: Any
    ) -> None:
        assert state.velocity is not None and state.information is not None
        self._X, self._columns = X, X.indices.astype(np.intp)
        self._rows = np.repeat(np.arange(len(slopes)), np.diff(X.indptr))
        self._idle = learner._remember(state.velocity, state.information, 0.0)
        self._touched = learner._remember(
            state.velocity[self._columns],
            state.information[self._columns],
            slopes[self._rows] * X.data,
        )
        self._totals: dict[Callable[[Coordinates], Array], Array] = {}
        #: The rows that replace nearly all of a sum, such as the 1/√I of a long-unseen feature.
        self.cancelled = np.zeros(len(slopes), dtype=bool)

    @property
    def most_information(self) -> Array:
        """The greatest I for each row. An example can only add to the idle step's."""
        most = np.full(len(self.cancelled), self._idle.most_information)
        np.maximum.at(most, self._rows, self._touched.information)
        return most

    def total(self, term: Callable[[Coordinates], Array]) -> Array:
        """The sum of a term that is never negative, for each row."""
        if term not in self._totals:
            idle = term(self._idle)
            total = idle.sum() + self._changes(idle, term(self._touched)) @ np.ones(len(idle))
            self.cancelled |= total < _CANCELLED * idle.sum()
            self._totals[term] = np.maximum(total, 0)
        return self._totals[term]

    def along(self, u: Array) -> Array:
        """⟨u, v₊/√I₊⟩ for each row."""
        idle = self._idle.direction
        return idle @ u + self._changes(idle, self._touched.direction) @ u

    def _changes(self, idle: Array, touched: Array) -> Any:
        X = self._X
        return type(X)((touched - idle[self._columns], X.indices, X.indptr), shape=X.shape)
