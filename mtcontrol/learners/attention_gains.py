"""The gain of every row of a pool under attention, whose step is −ηZ·v₊/√I₊.

This is (14) of the AMT paper, with the candidate included in v₊ and I₊.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.learners.attention import Coordinates, normaliser, squared_direction
from mtcontrol.learners.gains import row_blocks

# A sum that has shrunk to this share of what it was has lost too many digits to be trusted.
_CANCELLED = 1e-4


@dataclass(frozen=True, eq=False)
class AttentiveStep:
    """One run's next step: η, Z, the coordinates after a gradient of 0, and the error w − w*."""

    rate: float
    normalisation: str | float
    idle: Coordinates
    error: Array

    def gains(self, slopes: Array, X: Any) -> Array:
        """The fall in ‖w − w*‖² for each row. A sparse X costs O(d + its stored entries)."""
        if not checks.is_sparse(X):
            return self._dense_gains(slopes, X)
        after = _SparseCoordinates(self.idle, slopes, X)
        gains = self._gain(after, after.along(self.error))
        if after.cancelled.any():
            rows = np.flatnonzero(after.cancelled)
            gains[rows] = self._dense_gains(slopes[rows], X[rows])
        return gains

    def _dense_gains(self, slopes: Array, X: Any) -> Array:
        gains = np.empty(len(slopes))
        for rows in row_blocks(len(slopes), len(self.error)):
            x = X[rows].toarray() if checks.is_sparse(X) else X[rows]
            after = self.idle.plus(slopes[rows, None] * x)
            gains[rows] = self._gain(after, after.direction @ self.error)
        return gains

    def _gain(self, after: Any, progress: Array) -> Array:
        """The gain from the coordinates after each example, and their ⟨w − w*, v₊/√I₊⟩."""
        step = self.rate * normaliser(self.normalisation, after)
        return step * (2 * progress - step * after.total(squared_direction))


class _SparseCoordinates:
    """The coordinates after each row of a CSR matrix.

    Where x is 0, v and I only decay, alike for every row. So a sum over the coordinates is the sum
    for that idle step, corrected at the row's own entries.
    """

    def __init__(self, idle: Coordinates, slopes: Array, X: Any) -> None:
        self._X, self._columns, self._idle = X, X.indices.astype(np.intp), idle
        self._rows = np.repeat(np.arange(len(slopes)), np.diff(X.indptr))
        self._touched = idle.plus(slopes[self._rows] * X.data, self._columns)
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
