"""Examples with bounded coordinates."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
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
    """

    low: float | Array
    high: float | Array
    dim: int
    bias: bool = False

    def __post_init__(self) -> None:
        _checks.settle(
            self, dim=_checks.integer("dim", self.dim), bias=_checks.flag("bias", self.bias)
        )
        _checks.settle(self, low=self._limit("low"), high=self._limit("high"))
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

    def _nearest(self, x: Array) -> Array:
        low, high = self.limits
        return np.minimum(np.maximum(x, low), high)

    def sample(self, rng: np.random.Generator) -> Array:
        """One uniform draw, shape (d,)."""
        low, high = self.limits
        return low + (high - low) * rng.random(self.dim)
