"""What a controller asks a space to maximise, and what the solvers need to know of that space."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.search.quartic import Quartic


@dataclass(eq=False)
class Objective:
    """B functions of an example. Call it on points, (B, K, d) or (K, d), for values, (B, K).

    Attributes
    ----------
    function : callable
        From points of shape (B, K, d) to their values.
    guesses : (B, G, d) array
        Points worth starting from, as are their multiples. They may lie outside the space.
    quartic : Quartic or None
        The same functions as polynomials, where they are those of a least-squares learner. A box
        and a ball then find the global maximum.
    """

    function: Callable[[Array], Array]
    guesses: Array
    quartic: Quartic | None = None

    @staticmethod
    def of_function(function: Callable[[Array], float], dim: int) -> Objective:
        """One plain function of a single example, with no guess at its maximum."""
        checks.instance("objective", function, Callable, "a function of an example")

        def values(points: Array) -> Array:
            name = "the value of objective"
            return np.array([[checks.number(name, function(x.copy())) for x in points[0]]])

        return Objective(values, np.zeros((1, 1, dim)))

    def __len__(self) -> int:
        return len(self.guesses)

    def __call__(self, points: Array) -> Array:
        points = np.asarray(points, dtype=float)
        return self.function(np.broadcast_to(points, (len(self), *points.shape[-2:])))


class Region(Protocol):
    """A set with a nearest point. With ``bias``, the first coordinate is pinned to 1."""

    @property
    def dim(self) -> int: ...
    @property
    def bias(self) -> bool: ...
    @property
    def free_dim(self) -> int: ...
    @property
    def max_squared_norm(self) -> float: ...
    def project(self, x: Array) -> Array: ...
    def sample(self, rng: np.random.Generator) -> Array: ...
    def free(self, x: Array) -> Array: ...
    def embed(self, free: Array, *, pinned: float = 1.0) -> Array: ...


class Box(Region, Protocol):
    """The points between a lowest and a highest corner."""

    @property
    def limits(self) -> tuple[Array, Array]: ...


class Ball(Region, Protocol):
    """The points whose free coordinates are at most so long."""

    @property
    def free_radius(self) -> float: ...
