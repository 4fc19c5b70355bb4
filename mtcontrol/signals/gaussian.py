"""The prior on the learner's starting state."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array


@dataclass(frozen=True, eq=False)
class Gaussian:
    """A normal distribution N(μ, C).

    Parameters
    ----------
    mean : (d,) array_like
    covariance : (d, d) array_like
        Symmetric and positive semidefinite. It may be singular, or zero for a known start.
    """

    mean: Array
    covariance: Array

    def __post_init__(self) -> None:
        mean = _checks.array("mean", self.mean, ("d",))
        covariance = _checks.covariance("covariance", self.covariance, len(mean))
        _checks.settle(self, mean=mean, covariance=covariance)

    @property
    def dim(self) -> int:
        """The dimension d."""
        return len(self.mean)

    def sample(self, rng: np.random.Generator) -> Array:
        """One draw, shape (d,)."""
        return self.mean + self._root @ rng.standard_normal(self.dim)

    @cached_property
    def _root(self) -> Array:
        return square_root(self.covariance)


def square_root(covariance: Array) -> Array:
    """The symmetric L with LLᵀ = C, for C of shape (..., d, d).

    Unlike a Cholesky factor, it exists for a singular C and for one that round-off has left
    slightly indefinite.
    """
    variances, axes = np.linalg.eigh(covariance)
    return (axes * np.sqrt(np.maximum(variances, 0))[..., None, :]) @ axes.mT
