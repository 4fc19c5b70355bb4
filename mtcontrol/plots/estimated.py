"""What an observer estimated besides the weights."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol.drawing import style
from mtcontrol.plots.geometry import run_length
from mtcontrol.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LABELS = {
    "rate": "rate τ",
    "noise_variance": "noise variance σ²",
    "process_noise": "process noise q",
}


def estimates(
    result: Result,
    name: str | None = None,
    *,
    run: int = 0,
    truth: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw how one of the observer's estimates, such as the rate, changed during one run.

    If ``name + "_std"`` is recorded, a band shows two standard deviations. The estimate changes
    most at the start, so the axis of steps is logarithmic. The vertical axis is logarithmic too if
    the estimate is positive and the band spans a factor of ten.

    Parameters
    ----------
    result : Result
    name : str, optional
        A key of ``result.estimates`` with one number a step. The default is the first.
    run : int
        Which run to draw.
    truth : float, optional
        The true value, to be drawn as a line.
    """
    steps = np.arange(run_length(result, run) + 1)
    names = [each for each, values in result.estimates.items() if values.ndim == 2]
    if not names:
        raise ValueError(
            f"{result.name} has no estimates to draw. For a QuadraticLearner, teachers.adaptive "
            "makes some; for any learner, observers.FilterPy records those named in estimates="
        )
    name = checks.one_of("name", names[0] if name is None else name, names)
    truth = None if truth is None else checks.number("truth", truth)
    values, ax = result.estimates[name][run, steps], style.axes(ax)
    ax.plot(steps, values, color=style.BLUE, label="estimate")
    reach = 2 * result.estimates[f"{name}_std"][run, steps] if f"{name}_std" in names else 0
    low, high = values - reach, values + reach
    if values.min() > 0 and 10 * low.min() < high.max():
        low = np.maximum(low, values.min() / 10)
        ax.set_yscale("log")
    if np.ndim(reach):
        label = "± 2 standard deviations"
        ax.fill_between(steps, low, high, color=style.BLUE, alpha=0.2, linewidth=0, label=label)
    if truth is not None:
        ax.axhline(truth, color="black", linestyle="--", linewidth=1, label="true value")
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.xaxis.set_major_formatter("{x:g}")
    ax.set_xlim(0, max(steps[-1], 1))
    return style.finish(ax, style.STEPS, _LABELS.get(name, style.literal(name)))
