"""Examples of bounded length."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.spaces.space import Region


@dataclass(frozen=True)
class Ball(Region):
    """All examples with ‖x‖ ≤ radius: the space of the SMTL paper's theory.

    Parameters
    ----------
    radius : float
        The bound on ‖x‖, the pinned 1 included, so that radius² is the paper's Pₓ.
    dim : int
        The length d of an example, the pinned 1 included.
    bias : bool
        Whether the first coordinate is pinned to 1.
    """

    radius: float
    dim: int
    bias: bool = False

    def __post_init__(self) -> None:
        _checks.settle(
            self,
            radius=_checks.number("radius", self.radius, above=0),
            dim=_checks.integer("dim", self.dim),
            bias=_checks.flag("bias", self.bias),
        )
        if self.bias and self.radius < 1:
            raise ValueError(f"radius must be at least 1 to hold the pinned 1, got {self.radius:g}")

    @property
    def max_squared_norm(self) -> float:
        """Pₓ = radius²."""
        return self.radius**2

    @property
    def free_radius(self) -> float:
        """The bound on the length of the free coordinates."""
        return float(np.sqrt(self.radius**2 - self.bias))

    def _nearest(self, x: Array) -> Array:
        free = self.free(x)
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
