"""The learner along one run, as the time-varying system θ̂₊ = Fθ̂ + By in the teacher's space."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.analysis import reading
from mtcontrol.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Poles:
    """The eigenvalues of each step's F: one pole that moves, and d − 1 that stay at 1.

    Attributes
    ----------
    values : (length, d) array
        Column 0 is the pole 1 − τ‖x‖² along the example. A probe has all its poles at 1.
    """

    values: Array

    @property
    def moving(self) -> Array:
        """The pole along each example, shape (length,)."""
        return self.values[:, 0]

    @property
    def stable(self) -> bool:
        """Whether every pole lies in [−1, 1].

        Frozen poles do not in general decide a time-varying system's stability. Here each F is
        symmetric, so they give ‖F‖₂ ≤ 1, and the same for any product.
        """
        return bool((self.moving >= -1 - 2 * _checks.ROUND_OFF).all())

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the moving pole, step by step, against the stable interval."""
        from mtcontrol.plots.system import poles

        return poles(self, ax)

    def __repr__(self) -> str:
        verdict = "stable" if self.stable else "not stable"
        lowest = self.moving.min(initial=1.0)
        return f"Poles of {len(self.values)} steps: {verdict}, the lowest at {lowest:.3g}"


def transitions(result: Result, *, run: int = 0, assumed: bool = False) -> Array:
    """Each step's F = I − τxxᵀ, shape (length, d, d). A probe has F = I.

    Parameters
    ----------
    result : Result
    run : int
        Which run. Only the steps that it took are returned.
    assumed : bool
        Whether to use the rate that the teacher assumed, in place of the true one.
    """
    steps = reading.span(result, run)
    learner, x = reading.learner_of(result, assumed), reading.taught(result, run)[steps]
    return learner.transition(x) if len(x) else np.empty((0, x.shape[1], x.shape[1]))


def state_transition(
    result: Result, *, run: int = 0, start: int = 0, stop: int | None = None, assumed: bool = False
) -> Array:
    """Φ = F_{stop−1} … F_start, shape (d, d), which carries a change of state over those steps.

    Parameters
    ----------
    result, run, assumed
        As for :func:`transitions`.
    start, stop : int
        The first step, and the one after the last. The default is the whole run.
    """
    steps = reading.span(result, run, start, stop)
    rate, Phi = reading.learner_of(result, assumed).rate, np.eye(len(result.target))
    for x in reading.taught(result, run)[steps]:
        Phi = advance(Phi, x, rate)
    return Phi


def poles(result: Result, *, run: int = 0, assumed: bool = False) -> Poles:
    """Each step's frozen poles (Lemma 3.8). The arguments are those of :func:`transitions`."""
    steps = reading.span(result, run)
    x = reading.taught(result, run)[steps]
    values = np.ones(x.shape)
    values[:, 0] -= reading.learner_of(result, assumed).rate * np.square(x).sum(axis=-1)
    return Poles(values)


def advance(matrix: Array, x: Array, rate: float) -> Array:
    """F times a matrix, at O(d²)."""
    return matrix - rate * np.outer(x, x @ matrix)
