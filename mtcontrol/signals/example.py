"""The control input: an example with its label."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.signals.batch import Batch

NO_ROW = -1


@dataclass(frozen=True, eq=False)
class Example:
    """One example for the learner.

    Parameters
    ----------
    x : (d,) array_like
        The features, in the teacher's space.
    y : float or None
        The label, which must be among those of the space: by default −1 or +1. A probe has none.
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
        checks.set_fields(
            self, x=checks.array("x", self.x, ("d",)), probe=checks.flag("probe", self.probe)
        )
        if self.index is not None:
            checks.set_fields(self, index=checks.integer("index", self.index, at_least=0))
        if self.probe:
            if self.y is not None:
                raise ValueError(f"y must be None for a probe, which has no label; got {self.y}")
        elif self.y is None:
            raise ValueError("y must be the label, got None; an example without one is probe=True")
        else:
            checks.set_fields(self, y=checks.number("y", self.y))


@dataclass(frozen=True, eq=False)
class Examples(Batch):
    """One example for each run.

    Parameters
    ----------
    x : (runs, d) array
    y : (runs,) array
        The labels, and NaN for a probe.
    index : (runs,) int array, optional
        The pool's rows. It is −1 where there is no pool.
    """

    x: Array
    y: Array
    index: Array = None  # type: ignore[assignment]

    def __post_init__(self) -> None:
        if self.index is None:
            checks.set_fields(self, index=np.zeros(np.shape(self.x)[:1], int) + NO_ROW)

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
