"""The optimiser of the AMT paper, which attends most to the features that it has seen least.

Its attention is α = Z/√I, equation (5) there. The paper leaves Z undefined, so there is a choice.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, row_blocks
from mtcontrol.learners.optimisers import Moments, RatedOptimiser, next_count

NORMALISATIONS = ("length", "mean", "min", "information")

# Less information than this counts as none, which keeps the square of 1/√I finite.
_NO_INFORMATION = 1e-200


@dataclass(frozen=True)
class Coordinates:
    """The velocity v and the information I after an example, coordinate by coordinate.

    A coordinate without information gets no attention, and is left out of every normalisation.
    """

    velocity: Array
    information: Array

    def plus(self, gradient: Array, columns: Array | slice = slice(None)) -> Coordinates:
        """v + g and I + g⊙g, in all coordinates or in these."""
        velocity, information = self.velocity[..., columns], self.information[..., columns]
        return Coordinates(velocity + gradient, information + gradient * gradient)

    @cached_property
    def informed(self) -> Array:
        """Where I > 0."""
        return self.information > _NO_INFORMATION

    @cached_property
    def novelty(self) -> Array:
        """1/√I, which is the attention before it is normalised."""
        return self.informed / np.sqrt(np.maximum(self.information, _NO_INFORMATION))

    @cached_property
    def direction(self) -> Array:
        """v/√I, which is the step before it is normalised."""
        return self.velocity * self.novelty

    @property
    def most_information(self) -> Array:
        """The greatest I, shape (...)."""
        return self.information.max(axis=-1)

    def total(self, term: Callable[[Coordinates], Array]) -> Array:
        """The sum of a term over the coordinates, shape (...)."""
        return term(self).sum(axis=-1)


class Totals(Protocol):
    """All that Z depends on. A teacher can find it for a sparse example without a dense vector."""

    @property
    def most_information(self) -> Array:
        """The greatest I."""

    def total(self, term: Callable[[Coordinates], Array]) -> Array:
        """The sum of a term over the coordinates."""


def squared_direction(coordinates: Coordinates) -> Array:
    """The terms of ‖v/√I‖²."""
    return coordinates.direction**2


def normaliser(normalisation: str | float, totals: Totals) -> Array:
    """Z, shape (...); see :class:`~mtcontrol.AttentiveLearner` for the choices."""
    if normalisation == "length":
        speed = totals.total(lambda each: each.informed * each.velocity**2)
        return _ratio(np.sqrt(speed), np.sqrt(totals.total(squared_direction)))
    if normalisation == "mean":
        count = totals.total(lambda each: 1.0 * each.informed)
        return _ratio(count, totals.total(lambda each: each.novelty))
    if normalisation == "min":
        return np.sqrt(totals.most_information)
    if normalisation == "information":
        return totals.most_information
    return np.asarray(normalisation)


def _ratio(numerator: Array, denominator: Array) -> Array:
    """Where the denominator is 0 there is no step, and Z does not matter."""
    return numerator / np.where(denominator > 0, denominator, 1.0)


# A sum that has shrunk to this share of what it was has lost too many digits to be trusted.
_CANCELLED = 1e-4


@dataclass(frozen=True, eq=False)
class AttentiveStep:
    """One run's next step −ηZ·v₊/√I₊, to be tried on each row of a pool, as in (14) of the paper.

    It holds η, the choice of Z, the coordinates after a gradient of 0, and the error w − w*.
    """

    rate: float
    normalisation: str | float
    decayed: Coordinates
    error: Array

    def decreases(self, slopes: Array, X: Any) -> Array:
        """The decrease in ‖w − w*‖² for each row. A sparse X costs O(d + its stored entries)."""
        if not checks.is_sparse(X):
            return self._dense_decreases(slopes, X)
        after = _SparseCoordinates(self.decayed, slopes, X)
        decreases = self._decrease(after, after.along(self.error))
        if after.cancelled.any():
            rows = np.flatnonzero(after.cancelled)
            decreases[rows] = self._dense_decreases(slopes[rows], X[rows])
        return decreases

    def _dense_decreases(self, slopes: Array, X: Any) -> Array:
        decreases = np.empty(len(slopes))
        for rows in row_blocks(len(slopes), len(self.error)):
            x = X[rows].toarray() if checks.is_sparse(X) else X[rows]
            after = self.decayed.plus(slopes[rows, None] * x)
            decreases[rows] = self._decrease(after, after.direction @ self.error)
        return decreases

    def _decrease(self, after: Any, progress: Array) -> Array:
        """The decrease, from the coordinates after each example, and their ⟨w − w*, v₊/√I₊⟩."""
        step = self.rate * normaliser(self.normalisation, after)
        return step * (2 * progress - step * after.total(squared_direction))


class _SparseCoordinates:
    """The coordinates after each row of a CSR matrix.

    Where x is 0, v and I only decay, alike for every row. So a sum over the coordinates is the sum
    after that decay, corrected at the row's own entries.
    """

    def __init__(self, decayed: Coordinates, slopes: Array, X: Any) -> None:
        self._X, self._columns, self._decayed = X, X.indices.astype(np.intp), decayed
        self._rows = np.repeat(np.arange(len(slopes)), np.diff(X.indptr))
        self._touched = decayed.plus(slopes[self._rows] * X.data, self._columns)
        self._totals: dict[Callable[[Coordinates], Array], Array] = {}
        #: The rows that replace nearly all of a sum, such as the 1/√I of a long-unseen feature.
        self.cancelled = np.zeros(len(slopes), dtype=bool)

    @property
    def most_information(self) -> Array:
        """The greatest I for each row. An example can only add to what the decay has left."""
        most = np.full(len(self.cancelled), self._decayed.most_information)
        np.maximum.at(most, self._rows, self._touched.information)
        return most

    def total(self, term: Callable[[Coordinates], Array]) -> Array:
        """The sum of a term that is never negative, for each row."""
        if term not in self._totals:
            decayed = term(self._decayed)
            total = decayed.sum() + self._changes(decayed, term(self._touched)) @ np.ones(
                len(decayed)
            )
            self.cancelled |= total < _CANCELLED * decayed.sum()
            self._totals[term] = np.maximum(total, 0)
        return self._totals[term]

    def along(self, u: Array) -> Array:
        """⟨u, v₊/√I₊⟩ for each row."""
        decayed = self._decayed.direction
        return decayed @ u + self._changes(decayed, self._touched.direction) @ u

    def _changes(self, decayed: Array, touched: Array) -> Any:
        X = self._X
        return type(X)((touched - decayed[self._columns], X.indices, X.indptr), shape=X.shape)


@dataclass(frozen=True)
class Attention(RatedOptimiser):
    """The update of attentive machine teaching (AMT), for any loss. ::

        v₊ = γv + g,    I₊ = βI + g⊙g,    α = Z/√I₊,    w₊ = w − η·α⊙v₊

    These are equations (10) to (12) of Liu, Hou and Tang (2020).

    Parameters
    ----------
    rate : float or callable
        η, as for :class:`SGD`.
    momentum, memory, normalisation
        As for :class:`~mtcontrol.learners.AttentiveLearner`, which explains the symbols.
    """

    _: KW_ONLY
    momentum: float = 0.0
    memory: float = 1.0
    normalisation: str | float = "length"

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.set_fields(
            self,
            momentum=checks.number("momentum", self.momentum, at_least=0, below=1),
            memory=checks.number("memory", self.memory, at_least=0, at_most=1),
        )
        if isinstance(self.normalisation, str):
            checks.one_of("normalisation", self.normalisation, NORMALISATIONS)
        else:
            constant = checks.number("normalisation", self.normalisation, above=0)
            checks.set_fields(self, normalisation=constant)

    def init(self, weights: Array) -> Moments:
        """The first state, in which the velocity v and the information I are 0."""
        return Moments(np.zeros_like(weights), np.zeros_like(weights), self._first_count(weights))

    def update(self, gradient: Array, state: Moments, weights: Array) -> tuple[Array, Moments]:
        """The change −η·α⊙v₊ in the weights, and the next state."""
        after = self._decayed(state).plus(gradient)
        change = -self.rate_at(state) * self._attention(after) * after.velocity
        return change, Moments(after.velocity, after.information, next_count(state))

    def attention(self, state: Moments) -> Array:
        """The attention α of the step that led to ``state``."""
        return self._attention(Coordinates(state.velocity, state.information))

    def _error_decreases(self, state: Moments, slopes: Array, error: Array, X: Any) -> Array:
        """One run's decrease in ‖w − w*‖² for each row of X, faster than by trying each."""
        rate = np.asarray(self.rate_at(state)).item()
        return AttentiveStep(rate, self.normalisation, self._decayed(state), error).decreases(
            slopes, X
        )

    def _decayed(self, state: Moments) -> Coordinates:
        return Coordinates(self.momentum * state.velocity, self.memory * state.information)

    def _attention(self, coordinates: Coordinates) -> Array:
        return normaliser(self.normalisation, coordinates)[..., None] * coordinates.novelty
