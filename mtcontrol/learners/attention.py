"""The attention α = Z/√I of the AMT paper, (5), and the choices for its undefined Z."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from mtcontrol._plumbing.arrays import Array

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
