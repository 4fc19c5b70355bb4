"""What a search for a plan is given, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from mtcontrol._plumbing.arrays import Array


@dataclass(frozen=True, eq=False)
class Sequence:
    """Examples in the order of showing: x, (N, d); y, (N,); and the pool's rows, or −1."""

    x: Array
    y: Array
    index: Array

    def select(self, positions: Array) -> Sequence:
        """The examples at these positions."""
        return Sequence(self.x[positions], self.y[positions], self.index[positions])

    def copy(self) -> Sequence:
        """The same examples in arrays of their own."""
        return Sequence(np.array(self.x), np.array(self.y), np.array(self.index))


class Plan(NamedTuple):
    """A sequence of examples, and the expected squared error after it."""

    cost: float
    examples: Sequence


def cheapest(*plans: Plan) -> Plan:
    """The first of the plans with the least cost."""
    return min(plans, key=lambda plan: plan.cost)


def nearest_label(y: Array) -> Array:
    """−1 or +1 for each real number, and +1 for 0."""
    return np.where(y >= 0, 1.0, -1.0)


@dataclass(frozen=True, eq=False)
class PlanningProblem:
    """One run's open-loop problem. A covariance or a process noise that is zero is None."""

    rate: float
    space: Any
    target: Array
    mean: Array
    covariance: Array | None
    process_noise: Array | None
    available: Array | None

    @property
    def first_cost(self) -> float:
        """M = ‖μ − θ‖² + tr C before any example."""
        uncertainty = 0.0 if self.covariance is None else np.trace(self.covariance)
        return float(np.square(self.mean - self.target).sum() + uncertainty)

    def key(self) -> bytes:
        """What two runs must have in common to share a plan."""
        parts = np.array(self.rate), self.mean, self.covariance, self.process_noise, self.available
        return b"".join(part.tobytes() for part in parts if part is not None)


class Search(Protocol):
    """A search for one problem's plan. It stops early at a plan that meets its goal."""

    def improve(self, start: Sequence) -> Plan:
        """A local optimum that is never worse than ``start``."""

    def explore(self, start: Sequence, rng: np.random.Generator) -> Plan:
        """The best plan of that length, from ``start`` and from any other starts."""
