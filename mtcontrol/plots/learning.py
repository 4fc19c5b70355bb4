"""Learning curves: the mean over runs, with a band of one standard error."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.plots import style
from mtcontrol.results import Result
from mtcontrol.results.comparison import named_results
from mtcontrol.results.statistics import mean_and_standard_error

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Results = Result | Mapping[str, Result]


def curves(
    values: Mapping[str, ArrayLike], ylabel: str, *, log: bool = False, ax: Axes | None = None
) -> Axes:
    """Draw any quantity against the number of examples.

    Parameters
    ----------
    values : mapping from a name to a (runs, steps + 1) array
    ylabel : str
    log : bool
        Whether the vertical axis is logarithmic. Where a mean is exactly 0 it is then left out.
    """
    shape = ("runs", "steps + 1")
    clean = {name: _checks.array(f"values[{name!r}]", v, shape) for name, v in values.items()}
    return _draw({style.literal(name): v for name, v in clean.items()}, ylabel, log, ax)


def error(results: Results, *, ax: Axes | None = None) -> Axes:
    """Draw ‖θ̂ − θ‖ on a logarithmic axis, where exponential convergence is a straight line."""
    errors = {name: result.error for name, result in named_results(results).items()}
    return curves(errors, style.ERROR, log=True, ax=ax)


def accuracy(
    results: Results,
    X: Any,
    y: ArrayLike,
    *,
    space: Literal["learner", "teacher"] = "learner",
    ax: Axes | None = None,
) -> Axes:
    """Draw the accuracy on the test set ``X``, (N, d), ``y``, (N,); see ``Result.accuracy``."""
    percent = {n: 100 * r.accuracy(X, y, space=space) for n, r in named_results(results).items()}
    return curves(percent, "accuracy (%)", ax=ax)


def accuracy_against_error(
    results: Results,
    X: Any,
    y: ArrayLike,
    *,
    space: Literal["learner", "teacher"] = "learner",
    ax: Axes | None = None,
) -> Axes:
    """Draw the mean accuracy on ``X``, (N, d), ``y``, (N,), against the mean error."""
    named, ax = named_results(results), style.axes(ax)
    for position, (name, result) in enumerate(named.items()):
        percent = 100 * result.accuracy(X, y, space=space)
        _band(ax, result.error.mean(axis=0), percent, style.literal(name), position, log=False)
    ax.set_xscale("log", nonpositive="mask")
    return style.finish(ax, style.ERROR, "accuracy (%)")


def covariance_norm(results: Results, *, ax: Axes | None = None) -> Axes:
    """Draw the teacher's doubt ‖C‖₂, for the teachers that have any."""
    doubts = {
        name: result.covariance_norm
        for name, result in named_results(results).items()
        if result.covariance_trace is not None and result.covariance_trace.any()
    }
    if not doubts:
        raise ValueError("results must include a teacher with a covariance, such as SMTL or SMTL-F")
    return curves(doubts, r"teacher's doubt $\|C\|_2$", log=True, ax=ax)


def error_sources(result: Result, *, ax: Axes | None = None) -> Axes:
    """Draw the two parts of the squared error that the teacher expects, beside the true one.

    With a right model, E‖θ̂ − θ‖² = ‖μ − θ‖² + tr C. Exploitation works on the first part, and
    exploration on the second.
    """
    _checks.instance("result", result, Result, "a single Result")
    parts = {
        r"true $\|\hat\theta - \theta\|^2$": result.error**2,
        r"known offset $\|\mu - \theta\|^2$": result.squared_bias,
        r"doubt $\mathrm{tr}\,C$": result.covariance_trace,
    }
    return _draw(parts, "squared error", True, ax)


def _draw(values: Mapping[str, Array], ylabel: str, log: bool, ax: Axes | None) -> Axes:
    ax = style.axes(ax)
    log = log and any((curve > 0).any() for curve in values.values())
    first = len(ax.lines)
    for position, (label, curve) in enumerate(values.items(), start=first):
        _band(ax, np.arange(curve.shape[1]), curve, label, position, log)
    if log:
        ax.set_yscale("log")
    return style.finish(ax, style.STEPS, ylabel)


def _band(ax: Axes, x: Array, values: Array, label: str, position: int, log: bool) -> None:
    mean, spread = mean_and_standard_error(values)
    if log:
        mean = np.where(mean > 0, mean, np.nan)
    line = style.line_style(position)
    ax.plot(x, mean, label=label, **line)
    if len(values) > 1:
        # Where one run makes up the whole mean, the band would stretch a log axis without end.
        lower = np.maximum(mean - spread, mean / 100) if log else mean - spread
        ax.fill_between(x, lower, mean + spread, color=line["color"], alpha=0.2, linewidth=0)
