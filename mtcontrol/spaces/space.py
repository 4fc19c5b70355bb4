"""What all example spaces have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.signals import Example

# An example may lie outside its space by this share of the space's size.
SLACK = 1e-9


class Space(ABC):
    """The set of examples that a teacher may show.

    Attributes
    ----------
    dim : int
        The length d of an example.
    """

    dim: int

    @property
    @abstractmethod
    def max_squared_norm(self) -> float:
        """The largest ‖x‖² in the space: the paper's Pₓ."""

    @abstractmethod
    def admit(self, example: Example) -> Example:
        """The example, with its row where it has one; a ValueError if it is not in the space."""


class Region(Space):
    """A convex region. With ``bias``, the first coordinate is pinned to 1 and the rest are free."""

    bias: bool

    @property
    def free_dim(self) -> int:
        """The number of coordinates that the teacher can choose."""
        return self.dim - self.bias

    def project(self, x: Array) -> Array:
        """The nearest points of the region, for points of shape (..., d)."""
        x = np.asarray(x, dtype=float)
        if x.shape[-1:] != (self.dim,):
            raise ValueError(f"x must have shape (..., {self.dim}), got {x.shape}")
        return self._nearest(x)

    @abstractmethod
    def _nearest(self, x: Array) -> Array: ...

    @abstractmethod
    def sample(self, rng: np.random.Generator) -> Array:
        """One uniform draw, shape (d,)."""

    def contains(self, x: Array) -> Array:
        """Whether points of shape (..., d) are in the region, to round-off; shape (...)."""
        x = _checks.vectors("x", x, self.dim)
        return np.abs(self.project(x) - x).max(axis=-1) <= SLACK * self.max_squared_norm**0.5

    def admit(self, example: Example) -> Example:
        """The example; a ValueError if it is not in the region."""
        if not self.contains(example.x):
            raise ValueError(f"the example x = {example.x} is outside {self}")
        return example

    def free(self, x: Array) -> Array:
        """The free coordinates of vectors of shape (..., d); shape (..., free_dim)."""
        return x[..., int(self.bias) :]

    def embed(self, free: Array, *, pinned: float = 1.0) -> Array:
        """Put ``pinned`` before the free coordinates: 1 for a point, 0 for a direction."""
        if not self.bias:
            return free
        return np.concatenate([np.full((*free.shape[:-1], 1), pinned), free], axis=-1)
