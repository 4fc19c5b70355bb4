"""Examples with bounded coordinates."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.search.arrays import every
from mtcontrol.search.objective import Objective
from mtcontrol.search.planning.plans import PlanningProblem, Search
from mtcontrol.signals import Examples
from mtcontrol.signals.labels import BINARY, Labels, checked_labels
from mtcontrol.spaces.space import Region


@dataclass(frozen=True, eq=False)
class Box(Region):
    """All examples with low ≤ xⱼ ≤ high: the space of the SMTL paper's experiments.

    Parameters
    ----------
    low, high : float or (free_dim,) array_like
        The limits of the free coordinates: one for all, or one for each.
    dim : int
        The length d of an example, the pinned 1 included.
    bias : bool
        Whether the first coordinate is pinned to 1.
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
        _checks.set_fields(
            self, dim=_checks.integer("dim", self.dim), bias=_checks.flag("bias", self.bias)
        )
        _checks.set_fields(self, low=self._limit("low"), high=self._limit("high"))
        if np.any(self.low >= self.high):
            raise ValueError(f"low must be less than high, got {self.low} and {self.high}")

    def _limit(self, name: str) -> float | Array:
        value = getattr(self, name)
        if _checks.numeric(name, value).ndim == 0:
            return _checks.number(name, value)
        return _checks.array(name, value, (self.free_dim,))

    @cached_property
    def limits(self) -> tuple[Array, Array]:
        """The lowest and the highest corner, each of shape (d,), the pinned 1 included."""
        ones = np.ones(self.free_dim)
        low, high = self.embed(self.low * ones), self.embed(self.high * ones)
        return _checks.read_only(low), _checks.read_only(high)

    @cached_property
    def max_squared_norm(self) -> float:
        """Pₓ, which the farthest corner attains."""
        return float(np.square(self.limits).max(axis=0).sum())

    def project(self, x: Array) -> Array:
        """The nearest points of the box, for points of shape (..., d)."""
        low, high = self.limits
        return np.minimum(np.maximum(self._points(x), low), high)

    def sample(self, rng: np.random.Generator) -> Array:
        """One uniform draw, shape (d,)."""
        low, high = self.limits
        return low + (high - low) * rng.random(self.dim)

    def maximise(self, objective: Objective) -> Array:
        """The best examples, (B, d): global for a quartic in up to two free coordinates."""
        if objective.quartic is None:
            return super().maximise(objective)
        from mtcontrol.search.box import best_in_box

        return best_in_box(objective.quartic, self)

    def margin_points(self, target: Array, label: float) -> Array:
        """Points with θᵀx = ``label`` that span that plane within the box, shape (count, d)."""
        from mtcontrol.search.box_geometry import margin_points

        return margin_points(self, target, label)

    def holds(self, examples: Examples) -> bool:
        """Whether every example of a batch is in the box."""
        low, high = self.limits
        return every(low <= examples.x) and every(examples.x <= high)

    def plan_search(self, problem: PlanningProblem, goal: float, thorough: bool = False) -> Search:
        """The planner's search, which stops at a plan whose cost is at most ``goal``."""
        from mtcontrol.search.planning.coordinates import of_box
        from mtcontrol.search.planning.region import RegionSearch

        return RegionSearch(problem, of_box(self), goal, thorough)
