"""How the error and the teacher's uncertainty fell in a simulation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis import reading
from mtcontrol.drawing import bounds, filtering
from mtcontrol.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# An error below this share of the weights' size is their round-off, and has no rate.
_AT_ROUND_OFF = 1e-14


@dataclass(frozen=True, eq=False, repr=False)
class FittedRate:
    """The least-squares line through the logarithm of the mean squared error.

    Attributes
    ----------
    contraction : float
        The fitted factor by which each example multiplies the mean squared error. Compare it with
        :attr:`Certificate.contraction`. The factor for the error itself is its square root.
    r_squared : float
        The share of the logarithm's variance that the line explains: 1 for an exponential.
    steps : (count,) array
        The steps that were used.
    fitted : (count,) array
        The line's mean squared error at each of them.
    result : Result
    """

    contraction: float
    r_squared: float
    steps: Array
    fitted: Array
    result: Result

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the line over the mean squared error."""
        return bounds.fitted_rate(
            self.result.name, self.result.error, self.steps, self.fitted, self.contraction, ax
        )

    def __repr__(self) -> str:
        return (
            f"Mean squared error of {self.result.name}: × {self.contraction:.5g} an example over "
            f"steps {self.steps[0]} to {self.steps[-1]} (R² = {self.r_squared:.3f})"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Monotonicity:
    """The steps at which the teacher's uncertainty ‖C‖₂ rose, and those at which it cannot.

    Attributes
    ----------
    norms : (runs, steps + 1) array
        ‖C‖₂.
    rises : (runs, steps) bool array
        The steps that raised it by more than round-off.
    guaranteed : (runs, steps) bool array
        The steps at which the theorem R5 says that ‖C‖₂ cannot rise. At those the teacher assumes
        τ‖x‖² ≤ 2, no process noise, and the LMS learner (least mean squares: the quadratic loss at
        a constant rate). Probes, and steps after a run has stopped, are always among them.
    """

    norms: Array
    rises: Array
    guaranteed: Array

    @property
    def monotone(self) -> bool:
        """Whether ‖C‖₂ never rose."""
        return not self.rises.any()

    def plot(self, *, run: int = 0, ax: Axes | None = None) -> Axes:
        """Draw one run's ‖C‖₂, and mark where it rose."""
        run = reading.run_among(len(self.norms), run)
        return filtering.monotonicity(self.norms[run], self.rises[run], run, ax)

    def __repr__(self) -> str:
        if self.monotone:
            return "‖C‖ never rose"
        outside = np.count_nonzero(self.rises & ~self.guaranteed)
        return (
            f"‖C‖ rose at {np.count_nonzero(self.rises)} steps; {outside} of them had process "
            "noise or τ‖x‖² > 2, or a learner other than the LMS learner"
        )


def fitted_rate(result: Result, *, start: int = 0, stop: int | None = None) -> FittedRate:
    """Fit an exponential to the mean squared error over the runs, for any learner.

    Parameters
    ----------
    result : Result
    start, stop : int
        The fit uses the errors after ``start`` to ``stop`` examples, both included. By default it
        ends at the earliest step at which any run stopped. It always ends before the error sinks
        into round-off.
    """
    checks.instance("result", result, Result, "a single Result").with_states().with_distance()
    span = reading.within(int(result.lengths.min()), "every run", start, stop)
    steps = np.arange(span.start, span.stop + 1)
    squared = np.square(result.error[:, steps]).mean(axis=0)
    floor = _AT_ROUND_OFF**2 * np.square(result.learner_target).sum() / result.runs
    steps = steps[np.logical_and.accumulate(np.isfinite(squared) & (squared > floor))]
    if len(steps) < 2:
        raise ValueError(
            f"a rate needs two errors above round-off between start and stop, got {len(steps)}"
        )
    logs = np.log(squared[: len(steps)])
    slope, intercept = np.polyfit(steps, logs, 1)
    line = intercept + slope * steps
    flat = np.ptp(logs) <= reading.NEGLIGIBLE
    r_squared = 1.0 if flat else float(1 - np.var(logs - line) / np.var(logs))
    return FittedRate(float(np.exp(slope)), r_squared, steps, np.exp(line), result)


def monotonicity(result: Result) -> Monotonicity:
    """Check that the teacher's uncertainty ‖C‖₂ never rises, in every run of a result.

    That is the claim of the SMTL paper's Theorem 3.6. The result must have kept its covariances.
    """
    reading.covariances_of(result)
    norms, x = result.covariance_norm, reading.taught(result, slice(None))
    rate = result.dynamics_of("assumed").get("rate", np.nan)
    step_size = rate * np.square(x).sum(axis=-1)
    # A step's round-off is of the size of the C that it started from.
    rises = np.diff(norms) > reading.NEGLIGIBLE * np.abs(norms[:, :-1])
    within_r5 = (step_size <= 2 + reading.NEGLIGIBLE) & (not np.any(result.process_noise))
    return Monotonicity(norms, rises, within_r5 | np.isnan(result.labels))
