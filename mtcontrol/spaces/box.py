"""Examples with bounded coordinates."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, every
from mtcontrol.example_space import Region
from mtcontrol.labels import BINARY, Labels, checked_labels
from mtcontrol.search.box import best_in_box
from mtcontrol.search.large_box import climb_from_many_starts, margin_points
from mtcontrol.search.objective import Objective
from mtcontrol.search.planning.plans import PlanningProblem, Search
from mtcontrol.search.quartic import margin_frame
from mtcontrol.signals import Examples


@dataclass(frozen=True, eq=False)
class Box(Region):
    """All examples with low ≤ xⱼ ≤ high: the space of the SMTL paper's experiments.

    Parameters
    ----------
    low, high : float or (free_dim,) array_like
        The limits of the free coordinates: one for all, or one for each.
    dim : int
        The length d of an example, including any bias.
    bias : bool
        Whether the first coordinate is a bias, which is always 1. The others are *free*.
    labels : Labels
        The labels that an example may have; by default −1 and +1.
    """

    low: float | Array
    high: float | Array
    dim: int
    bias: bool = False
    _: KW_ONLY
    labels: Labels = BINARY

    def __post_init__(self) -> None:
        checked_labels(self.labels)
        checks.set_fields(
            self, dim=checks.integer("dim", self.dim), bias=checks.flag("bias", self.bias)
        )
        checks.set_fields(
            self, low=self._limit("low", self.low), high=self._limit("high", self.high)
        )
        if np.any(self.low >= self.high):
            raise ValueError(f"low must be less than high, got {self.low} and {self.high}")

    def _limit(self, name: str, value: float | Array) -> float | Array:
        if checks.numeric(name, value).ndim == 0:
            return checks.number(name, value)
        return checks.array(name, value, (self.free_dim,))

    @cached_property
    def limits(self) -> tuple[Array, Array]:
        """The lowest and the highest corner, each of shape (d,), including any bias."""
        ones = np.ones(self.free_dim)
        low, high = self.embed(self.low * ones), self.embed(self.high * ones)
        return checks.read_only(low), checks.read_only(high)

    @cached_property
    def max_squared_norm(self) -> float:
        """Pₓ, the largest ‖x‖² in the box, which is that of the farthest corner."""
        return float(np.square(self.limits).max(axis=0).sum())

    def project(self, x: Array) -> Array:
        """The nearest points of the box, for points of shape (..., d)."""
        low, high = self.limits
        return np.minimum(np.maximum(self._points(x), low), high)

    def sample(self, rng: np.random.Generator) -> Array:
        """One uniform draw, shape (d,)."""
        low, high = self.limits
        return low + (high - low) * rng.random(self.dim)

    def maximise(self, objective: Objective | Callable[[Array], float]) -> Array:
        """The best example; see :meth:`Space.maximise`.

        For the greedy objective of a learner with the quadratic loss and ``SGD``, the maximum is
        global if the box has at most two free coordinates.
        """
        if not isinstance(objective, Objective) or (T := objective.quartic) is None:
            return super().maximise(objective)
        if self.free_dim == 0:
            return np.ones((len(T), 1))
        if self.free_dim > 2:
            return climb_from_many_starts(T, self)
        return best_in_box(
            T.U, T.V, T.target, T.labels, *self.limits, margin_frame(T.target.tobytes(), self.bias)
        )

    def margin_points(self, target: Array, label: float) -> Array:
        """Points with θᵀx = ``label`` that span that plane within the box, shape (count, d)."""
        return margin_points(self, target, label)

    def holds(self, examples: Examples) -> bool:
        """Whether every run's example is in the box."""
        low, high = self.limits
        return every(low <= examples.x) and every(examples.x <= high)

    def plan_search(self, problem: PlanningProblem, goal: float, thorough: bool = False) -> Search:
        """The planner's search, which stops at a plan whose cost is at most ``goal``."""
        from mtcontrol.search.planning.coordinates import of_box
        from mtcontrol.search.planning.region import RegionSearch

        return RegionSearch(problem, of_box(self), goal, thorough)
