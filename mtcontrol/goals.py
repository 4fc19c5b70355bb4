"""Goals: what a teacher tries to lower, and what ``Result.error`` reports."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, dot

__all__ = ["Distance"]


@dataclass(frozen=True, eq=False)
class Distance:
    """The distance of the learner's weights from the target. It is the goal of both papers. ::

        error = √(eᵀMe),    e = θ̂ − θ

    A greedy teacher lowers its expected square. With several classes the squares of the rows of
    e add up.

    Parameters
    ----------
    metric : (d, d) array_like, optional
        M, symmetric and positive semidefinite, in the teacher's space. The default is the identity,
        for which the greedy choice has closed forms. The second moment of some data, XᵀX/N, makes
        the error the root mean square difference between the learner's and the target's outputs.

    Examples
    --------
    >>> mt.goals.Distance([[4, 0], [0, 0]]).error(np.array([[1.5, 7.0]]))
    array([3.])
    """

    metric: Array | None = None

    def __post_init__(self) -> None:
        if self.metric is not None:
            checks.set_fields(self, metric=checks.covariance("metric", self.metric))

    @cached_property
    def is_euclidean(self) -> bool:
        """Whether the error is ‖θ̂ − θ‖, as the papers' formulas assume."""
        return self.metric is None

    def error(self, e: Array) -> Array:
        """The error of each run, for differences e = θ̂ − θ of shape (runs, ..., d)."""
        if self.metric is None:
            e = e.reshape(len(e), -1)
            return np.sqrt(np.vecdot(e, e))
        return np.sqrt(np.abs(np.vecdot(e @ self.metric, e).reshape(len(e), -1).sum(axis=1)))

    def error_decrease(self, e: Array, change: Array) -> Array:
        """By how much each run's squared error falls when its weights change by Δ. ::

            eᵀMe − (e + Δ)ᵀM(e + Δ) = −(2e + Δ)ᵀMΔ

        The right side keeps its digits where the change is small.
        """
        weighted = change if self.metric is None else change @ self.metric
        return -dot((2 * e + change).reshape(len(e), -1), weighted.reshape(len(e), -1))

    def spread(self, covariance: Array) -> Array:
        """tr MC, which uncertain weights with the covariance C add to the expected square."""
        weighted = covariance if self.metric is None else covariance @ self.metric
        return weighted.trace(axis1=-2, axis2=-1)


EUCLIDEAN = Distance()


def require_euclidean(who: str, goal: Distance) -> None:
    """Refuse a goal with a metric, for a method whose formulas have none."""
    if not goal.is_euclidean:
        raise ValueError(
            f"{who} is for the error ‖θ̂ − θ‖, but the problem's goal has a metric, which only the "
            "controller Greedy serves; leave the goal out of the problem"
        )
