"""Examples of bounded length."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, every
from mtcontrol.example_space import SLACK, Region
from mtcontrol.labels import BINARY, Labels, checked_labels
from mtcontrol.search.ball import best_in_ball
from mtcontrol.search.objective import Objective
from mtcontrol.search.planning.plans import PlanningProblem, Search
from mtcontrol.signals import Examples
from mtcontrol.spaces.box import Box


@dataclass(frozen=True)
class Ball(Region):
    """All examples with ‖x‖ ≤ radius: the space of the SMTL paper's theory.

    Parameters
    ----------
    radius : float
        The bound on ‖x‖, including any bias. So radius² is Pₓ, the largest ‖x‖² in the space.
    dim : int
        The length d of an example, including any bias.
    bias : bool
        Whether the first coordinate is a bias, which is always 1. The others are *free*.
    labels : Labels
        The labels that an example may have; by default −1 and +1.
    """

    radius: float
    dim: int
    bias: bool = False
    _: KW_ONLY
    labels: Labels = BINARY

    def __post_init__(self) -> None:
        checked_labels(self.labels)
        checks.set_fields(
            self,
            radius=checks.number("radius", self.radius, above=0),
            dim=checks.integer("dim", self.dim),
            bias=checks.flag("bias", self.bias),
        )
        if self.bias and self.radius < 1:
            raise ValueError(f"radius must be at least 1 to hold the pinned 1, got {self.radius:g}")

    @property
    def max_squared_norm(self) -> float:
        """Pₓ, the largest ‖x‖² in the ball, which is radius²."""
        return self.radius**2

    @property
    def free_radius(self) -> float:
        """The bound on the length of the free coordinates."""
        return math.sqrt(self.radius**2 - self.bias)

    def project(self, x: Array) -> Array:
        """The nearest points of the ball, for points of shape (..., d)."""
        free = self.free(self._points(x))
        length = np.linalg.norm(free, axis=-1, keepdims=True)
        outside = length > self.free_radius
        return self.embed(
            free * np.where(outside, self.free_radius, 1) / np.where(outside, length, 1)
        )

    def sample(self, rng: np.random.Generator) -> Array:
        """One uniform draw, shape (d,)."""
        # Dropping two coordinates of a uniform point on a sphere leaves a uniform point in a ball.
        point = rng.standard_normal(self.free_dim + 2)
        return self.embed(self.free_radius * point[2:] / np.linalg.norm(point))

    def maximise(self, objective: Objective | Callable[[Array], float]) -> Array:
        """The best example; see :meth:`Space.maximise`.

        For the greedy objective of a learner with the quadratic loss and ``SGD``, the maximum is
        global.
        """
        if self.free_dim == 1 and self.free_radius > 0:
            return Box(-self.free_radius, self.free_radius, self.dim, self.bias).maximise(objective)
        if not isinstance(objective, Objective) or objective.quartic is None:
            return super().maximise(objective)
        if self.free_dim == 0 or self.free_radius == 0:
            return self.project(np.zeros((len(objective), self.dim)))
        return best_in_ball(objective.quartic, self)

    def margin_points(self, target: Array, label: float) -> Array:
        """The ends of perpendicular diameters of the disc where θᵀx = ``label``, (count, d)."""
        normal, level = self.free(target), label - self.bias * target[0]
        size = normal @ normal
        if level**2 > size * self.free_radius**2:
            return np.empty((0, self.dim))
        centre = level * normal / (size or 1.0)
        axes = np.linalg.svd(normal[None])[2][1:] if size else np.eye(self.free_dim)
        if not len(axes):
            return self.embed(centre[None])
        radius = np.sqrt(max(self.free_radius**2 - centre @ centre, 0.0))
        return self.embed(centre + radius * np.concatenate([axes, -axes]))

    def holds(self, examples: Examples) -> bool:
        """Whether every run's example is in the ball."""
        free = self.free(examples.x)
        inside = every(np.vecdot(free, free) <= (1 + SLACK) * (self.radius**2 - self.bias))
        return inside and (not self.bias or every(examples.x[:, 0] == 1))

    def plan_search(self, problem: PlanningProblem, goal: float, thorough: bool = False) -> Search:
        """The planner's search, which stops at a plan whose cost is at most ``goal``."""
        from mtcontrol.search.planning.coordinates import of_ball
        from mtcontrol.search.planning.region import RegionSearch

        return RegionSearch(problem, of_ball(self), goal, thorough)
