"""The prior on the learner's starting state."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.search.arrays import square_root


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
        mean = _checks.array("mean", self.mean, ("d",))
        covariance = _checks.covariance("covariance", self.covariance, len(mean))
        _checks.set_fields(self, mean=mean, covariance=covariance)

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
