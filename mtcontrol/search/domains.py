"""What the solvers need to know of the sets that they search. The example spaces offer it."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from mtcontrol.search.arrays import Array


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
