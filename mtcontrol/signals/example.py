"""The control input: an example with its label."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.signals.batch import Batch

NO_ROW = -1


@dataclass(frozen=True, eq=False)
class Example:
    """One example for the learner.

    Parameters
    ----------
    x : (d,) array_like
        The features, in the teacher's space.
    y : {-1, +1} or None
        The label. A probe has none.
    index : int, optional
        The row of the pool that ``x`` comes from.
    probe : bool
        A probe only asks: it counts as a step, and leaves the learner as it was.
    """

    x: Array
    y: float | None = None
    _: KW_ONLY
    index: int | None = None
    probe: bool = False

    def __post_init__(self) -> None:
        _checks.settle(
            self, x=_checks.array("x", self.x, ("d",)), probe=_checks.flag("probe", self.probe)
        )
        if self.index is not None:
            _checks.settle(self, index=_checks.integer("index", self.index, at_least=0))
        if self.probe:
            if self.y is not None:
                raise ValueError(f"y must be None for a probe, which has no label; got {self.y}")
        elif self.y is None or abs(_checks.number("y", self.y)) != 1:
            raise ValueError(f"y must be the label -1 or +1, got {self.y}")
        else:
            _checks.settle(self, y=float(self.y))


@dataclass(frozen=True, eq=False)
class Examples(Batch):
    """One example for each run.

    Attributes
    ----------
    x : (runs, d) array
    y : (runs,) array
        −1 or +1, and NaN for a probe.
    index : (runs,) array
        The pool's row, and −1 where there is no pool.
    """

    x: Array
    y: Array
    index: Array

    @staticmethod
    def synthesised(x: Array, y: Array) -> Examples:
        """Examples that come from no pool."""
        return Examples(x, y, np.full(len(x), NO_ROW))

    @staticmethod
    def stack(examples: Sequence[Example]) -> Examples:
        """Gather the examples of single runs."""
        return Examples(
            np.array([example.x for example in examples]),
            np.array([np.nan if example.probe else example.y for example in examples]),
            np.array([NO_ROW if example.index is None else example.index for example in examples]),
        )

    @property
    def probe(self) -> Array:
        """Which of the examples are probes, shape (runs,)."""
        return np.isnan(self.y)

    def of_run(self, run: int) -> Example:
        """The example at one position."""
        probe, index = bool(self.probe[run]), int(self.index[run])
        return Example(
            self.x[run],
            None if probe else self.y[run],
            index=None if index == NO_ROW else index,
            probe=probe,
        )

    def overwritten(self, runs: Array, others: Examples) -> Examples:
        """A copy in which these runs have the other examples."""
        merged = self.map(np.array)
        merged.x[runs], merged.y[runs], merged.index[runs] = others.x, others.y, others.index
        return merged


def classify(outputs: Array) -> Array:
    """The label that a linear classifier gives: the sign of its output, with +1 on the boundary."""
    return np.where(outputs >= 0, 1.0, -1.0)
