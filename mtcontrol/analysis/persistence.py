"""Persistent excitation: whether the examples keep pushing in every direction."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis import reading
from mtcontrol.drawing import system
from mtcontrol.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Excitation:
    """The extreme eigenvalues of the mean of xxᵀ, over a window that slides along one run.

    Attributes
    ----------
    weakest : (length − window + 1,) array
        Entry k is the least eigenvalue over the steps k … k + window − 1. It is 0 if their examples
        do not span the space.
    strongest : (length − window + 1,) array
        The greatest eigenvalue over the same steps.
    window : int
    """

    weakest: Array
    strongest: Array
    window: int

    @property
    def level(self) -> float:
        """The least eigenvalue in any window."""
        return float(self.weakest.min())

    @property
    def persistent(self) -> bool:
        """Whether the examples of every window span the space."""
        return self.level > 0

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw both eigenvalues against the step at which the window ends."""
        return system.excitation(self.weakest, self.strongest, self.window, ax)

    def __repr__(self) -> str:
        title = f"Excitation over windows of {self.window} steps"
        if self.persistent:
            return f"{title}: persistent, at a level of {self.level:.3g}"
        failing = np.count_nonzero(self.weakest == 0)
        return f"{title}: not persistent, {failing} of {len(self.weakest)} windows do not span"


def excitation(result: Result, window: int, *, run: int = 0) -> Excitation:
    """Measure how evenly one run's examples cover the teacher's space, for any learner.

    Parameters
    ----------
    result : Result
    window : int
        The number of steps in a window. Fewer than d cannot span the space. A probe does not
        move the learner, and counts as x = 0.
    run : int
    """
    steps = reading.span(result, run)
    x = reading.taught(result, run)[steps]
    if checks.integer("window", window) > len(x):
        raise ValueError(f"window must be at most the {len(x)} steps of run {run}, got {window}")
    windows = (x[first : first + window] for first in range(len(x) - window + 1))
    values = np.array([reading.spectrum(rows.T @ rows / window) for rows in windows])
    return Excitation(values[:, 0], values[:, -1], int(window))
