"""The prior on the learner's starting state."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, square_root


@dataclass(frozen=True, eq=False)
class Gaussian:
    """A normal distribution N(μ, C).

    Parameters
    ----------
    mean : (d,) array_like
    covariance : (d, d) array_like
        Symmetric and positive semidefinite. It may be singular, or zero for a known start. With
        several classes, it is the distribution of each row of the weights, independently.
    """

    mean: Array
    covariance: Array

    def __post_init__(self) -> None:
        mean = checks.array("mean", self.mean, ("d",))
        covariance = checks.covariance("covariance", self.covariance, len(mean))
        checks.set_fields(self, mean=mean, covariance=covariance)

    @property
    def dim(self) -> int:
        """The dimension d."""
        return len(self.mean)

    def sample(self, rng: np.random.Generator) -> Array:
        """One draw, shape (d,)."""
        z = rng.standard_normal(self.dim)
        return self.mean + (self._root * z if self._root.ndim == 1 else self._root @ z)

    @cached_property
    def _root(self) -> Array:
        """The square root of C, or just its diagonal where that is all."""
        if checks.is_diagonal(self.covariance):
            return np.sqrt(np.maximum(self.covariance.diagonal(), 0))
        return square_root(self.covariance)


def standard_normal(dim: int) -> Gaussian:
    """N(0, I) in O(d) time and memory: each row of I is a window onto one vector with one 1."""
    identity = np.lib.stride_tricks.sliding_window_view(np.eye(1, 2 * dim - 1, dim - 1)[0], dim)
    normal, mean = object.__new__(Gaussian), checks.read_only(np.zeros(dim))
    checks.set_fields(normal, mean=mean, covariance=identity[::-1], _root=np.ones(dim))
    return normal
