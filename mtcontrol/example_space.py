"""The base classes of the example spaces, which are the constraints on the control input."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.labels import BINARY, Labels
from mtcontrol.search.ascent import ascend_from_many_starts
from mtcontrol.search.objective import Objective
from mtcontrol.search.ties import first_best
from mtcontrol.signals import NO_ROW, Example, Examples

# An example may lie outside its space by this share of the space's size.
SLACK = 1e-9
_SAMPLES = 1000
_SHORTCUTS = ("maximise", "_search", "holds", "plan_search", "margin_points")


class Space(ABC):
    """The set of examples that a teacher may show.

    A space of your own needs ``dim``, ``max_squared_norm`` and ``admit``. The built-in controllers
    also need ``sample`` or ``maximise``. If you can compute the nearest point of your space, it is
    less work to subclass :class:`Region`.

    Attributes
    ----------
    dim : int
        The length d of an example.
    labels : Labels
        The labels that an example may have.
    has_rows : bool
        Whether every example comes from a numbered row.
    fixed_rows : bool
        Whether every example is such a row, unchanged.
    repeats : bool
        Whether a row may be taught more than once.
    """

    dim: int
    labels: Labels = BINARY
    has_rows = fixed_rows = False
    repeats = True
    norm_is_estimated = _can_project = False

    # A space may offer the planner a search, and the certificate points with θᵀx = y.
    plan_search: Any = None
    margin_points: Any = None

    def __init_subclass__(cls, **options: Any) -> None:
        """A subclass that changes which examples there are loses the shortcuts of its base."""
        super().__init_subclass__(**options)
        if {"admit", "project", "contains"} & vars(cls).keys():
            bases = (vars(base) for base in cls.__mro__ if base.__module__ == __name__)
            general = ChainMap[str, Any](*map(dict, bases))
            for name in _SHORTCUTS:
                if name not in vars(cls):
                    setattr(cls, name, general[name])

    @property
    @abstractmethod
    def max_squared_norm(self) -> float:
        """Pₓ, the largest ‖x‖² in the space."""

    @abstractmethod
    def admit(self, example: Example) -> Example:
        """Check an example, and return it with its row's index if it has one.

        It raises a ValueError if the example is not in the space.
        """

    def holds(self, examples: Examples) -> bool:
        """Whether every run's example is surely in the space, so that ``admit`` need not see it."""
        return False

    def sample(self, rng: np.random.Generator) -> Array:
        """One random example, shape (d,)."""
        raise ValueError(f"{type(self).__name__} needs a method sample(rng) to be drawn from")

    def draw(self, rng: np.random.Generator, available: Array | None) -> tuple[Array, int]:
        """One random example and its row, which is among those available; −1 without rows."""
        return self.sample(rng), NO_ROW

    def maximise(self, objective: Objective | Callable[[Array], float]) -> Array:
        """Search the space for the example with the greatest value of ``objective``.

        By default the result is the best of 1,000 samples, which are the same at every call.

        Parameters
        ----------
        objective : callable
            A plain function from one example, shape (d,), to a number. The result then has shape
            (d,). A controller passes B functions at once instead, as one object of length B that
            takes points of shape (B, K, d) or (K, d) and returns (B, K). The result is then (B, d).

        Examples
        --------
        >>> mt.Box(-1, 1, dim=2).maximise(lambda x: x[0] - (x[1] - 0.5) ** 2).round(4)
        array([1. , 0.5])
        """
        # A subclass's own maximise may hand on a controller's functions, wrapped in one of its own.
        wrapped = (
            not (self._can_project or self.has_rows) and type(self).maximise is not Space.maximise
        )
        if wrapped or isinstance(objective, Objective):
            return self._search(objective)  # type: ignore[arg-type]
        return self._search(Objective.of_function(objective, self.dim))[0]

    def _search(self, objective: Objective) -> Array:
        rng = np.random.default_rng(0)
        points = np.array([self.sample(rng) for _ in range(_SAMPLES)])
        return points[first_best(objective(points))]

    @cached_property
    def free_dim(self) -> int:
        """The number of coordinates that the teacher can choose."""
        return self.dim

    @property
    def translated(self) -> Space:
        """The space as the learner sees it, which differs only for a paired pool."""
        return self

    @property
    def untranslated(self) -> Space:
        """The space as the teacher sees it."""
        return self

    @property
    def translates(self) -> bool:
        """Whether the learner sees a translation of each row in place of the row."""
        return self.translated is not self

    def _labelled(self, example: Example) -> Example:
        if not example.probe:
            self.labels.checked("y", example.y)
        return example


class Region(Space):
    """The base class of spaces onto which a point can be projected, such as a box or a ball.

    A subclass needs only ``dim``, ``max_squared_norm`` and ``project``. With ``bias``, the first
    coordinate is always 1. The others are *free*: the teacher can choose them.
    """

    bias: bool = False
    _can_project = True

    @cached_property
    def free_dim(self) -> int:
        """The number of coordinates that the teacher can choose."""
        return self.dim - self.bias

    @abstractmethod
    def project(self, x: Array) -> Array:
        """The nearest points of the region, for points of shape (..., d)."""

    def contains(self, x: Array) -> Array:
        """Whether points of shape (..., d) are in the region, up to round-off; shape (...)."""
        x = checks.vectors("x", x, self.dim)
        return np.abs(self.project(x.copy()) - x).max(axis=-1) <= SLACK * self.max_squared_norm**0.5

    def admit(self, example: Example) -> Example:
        """Return the example, or raise a ValueError if it is not in the region."""
        if not self.contains(example.x):
            raise ValueError(f"the example x = {example.x} is outside {self}")
        return self._labelled(example)

    def _search(self, objective: Objective) -> Array:
        return ascend_from_many_starts(objective, self)[:, 0]

    def free(self, x: Array) -> Array:
        """The free coordinates of vectors of shape (..., d); shape (..., free_dim)."""
        return x[..., int(self.bias) :]

    def embed(self, free: Array, *, pinned: float = 1.0) -> Array:
        """Build whole vectors from their free coordinates.

        If the region has a bias, ``pinned`` is put first: 1 for a point, or 0 for a direction.
        """
        if not self.bias:
            return free
        return np.concatenate([np.full((*free.shape[:-1], 1), pinned), free], axis=-1)

    def _points(self, x: Array) -> Array:
        x = np.asarray(x, dtype=float)
        if x.shape[-1:] != (self.dim,):
            raise ValueError(f"x must have shape (..., {self.dim}), got {x.shape}")
        return x
