"""The labels that an example may have. Any space takes one of these as ``labels=``."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.search.ties import exceeds

__all__ = ["Binary", "Classes", "Labels", "Real"]


class Labels(ABC):
    """A set of labels.

    Attributes
    ----------
    kind : {"binary", "real", "classes"}
        The name of this kind of labels. A loss lists the kinds that it accepts.
    """

    kind: ClassVar[str]

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the learner's output on one example. Its weights have one axis more."""
        return ()

    @property
    @abstractmethod
    def options(self) -> tuple[float, ...]:
        """All the labels, in the order that decides a tie. For a range, its two ends."""

    @abstractmethod
    def predict(self, outputs: Array) -> Array:
        """The labels that a learner with these outputs gives."""

    def contains(self, y: Array) -> Array:
        """Which of these numbers are labels."""
        return (np.asarray(y)[..., None] == self.options).any(axis=-1)

    def checked(self, name: str, y: Any, count: int | None = None) -> Array:
        """One label, or ``count`` of them; a ValueError that names them if they are others."""
        clean = checks.array(name, y, () if count is None else (count,))
        wrong = np.flatnonzero(~self.contains(clean))
        if wrong.size and count is None:
            raise ValueError(f"{name} must be {self._words[0]}, got {clean:g}")
        if wrong.size:
            raise ValueError(
                f"{name} must hold the labels {self._words[1]} only, "
                f"got {clean[wrong[0]]:g} at row {wrong[0]}"
            )
        return clean

    @property
    @abstractmethod
    def _words(self) -> tuple[str, str]:
        """How a message speaks of one label, and of several."""


@dataclass(frozen=True)
class Binary(Labels):
    """−1 and +1: the labels of both papers, and the default."""

    kind = "binary"
    options = (1.0, -1.0)
    _words = ("the label -1 or +1", "-1 and +1")

    def predict(self, outputs: Array) -> Array:
        """The sign of each output, with +1 on the boundary."""
        return 2.0 * (outputs >= 0) - 1.0


@dataclass(frozen=True)
class Real(Labels):
    """Any number from ``low`` to ``high``, so that the label is a continuous control input.

    Examples
    --------
    >>> mt.Box(-1, 1, dim=3, labels=mt.labels.Real(-5, 5)).labels.predict(np.array([0.5, 7.0]))
    array([0.5, 5. ])
    """

    low: float
    high: float

    kind = "real"

    def __post_init__(self) -> None:
        low, high = checks.number("low", self.low), checks.number("high", self.high)
        if low >= high:
            raise ValueError(f"low must be less than high, got {low:g} and {high:g}")
        checks.set_fields(self, low=low, high=high)

    @property
    def options(self) -> tuple[float, ...]:
        """The two ends of the range."""
        return self.high, self.low

    def predict(self, outputs: Array) -> Array:
        """The outputs, clipped to the range."""
        return np.clip(outputs, self.low, self.high)

    def contains(self, y: Array) -> Array:
        """Which of these numbers are in the range."""
        return (self.low <= np.asarray(y)) & (np.asarray(y) <= self.high)

    @property
    def _words(self) -> tuple[str, str]:
        span = f"from {self.low:g} to {self.high:g}"
        return f"a label {span}", span


@dataclass(frozen=True)
class Classes(Labels):
    """The classes 0 … ``count`` − 1. The target and the weights are then (count, d).

    See Also
    --------
    mtcontrol.losses.Softmax : The loss that learns them.
    """

    count: int

    kind = "classes"

    def __post_init__(self) -> None:
        checks.set_fields(self, count=checks.integer("count", self.count, at_least=2))

    @property
    def shape(self) -> tuple[int, ...]:
        """(count,): an output for each class."""
        return (self.count,)

    @property
    def options(self) -> tuple[float, ...]:
        """The classes, in increasing order."""
        return tuple(map(float, range(self.count)))

    def predict(self, outputs: Array) -> Array:
        """The first class with the greatest output, for outputs of shape (..., count)."""
        return np.asarray(outputs.argmax(axis=-1), dtype=float)

    @property
    def _words(self) -> tuple[str, str]:
        return f"a class from 0 to {self.count - 1}", f"0 to {self.count - 1}"


BINARY = Binary()


def checked_labels(labels: Labels) -> Labels:
    """The ``labels=`` of a space."""
    return checks.instance("labels", labels, Labels, "Binary(), Real(low, high) or Classes(count)")


def truth_as_labels(value: Any, labels: Labels) -> Any:
    """True as the higher of two labels and False as the lower. Anything else stays as it is."""
    if labels.kind == "real" or len(labels.options) > 2 or np.ma.isMaskedArray(value):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
        return value
    cells = np.array(value, dtype=object)
    for place, cell in np.ndenumerate(cells):
        if isinstance(cell, bool | np.bool_):
            cells[place] = max(labels.options) if cell else min(labels.options)
    return cells[()]


def best_option(labels: Labels, score: Callable[[float], Array]) -> tuple[Array, Array]:
    """The greatest score over the options, and the first label that ties with it."""
    first, *others = labels.options
    best = score(first)
    chosen = np.full(best.shape, first)
    for label in others:
        values = score(label)
        better = exceeds(values, best)
        best, chosen = np.where(better, values, best), np.where(better, label, chosen)
    return best, chosen
