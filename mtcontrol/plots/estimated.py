"""What an observer estimated besides the weights."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mtcontrol import _checks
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
    """Draw one run's estimate, within two standard deviations where ``name + "_std"`` is recorded.

    The axis is logarithmic where the estimate is positive and changes tenfold.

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
        raise ValueError(f"{result.name} has no estimates to draw; use teachers.adaptive")
    name = _checks.one_of("name", names[0] if name is None else name, names)
    truth = None if truth is None else _checks.number("truth", truth)
    values, ax = result.estimates[name][run, steps], style.axes(ax)
    ax.plot(steps, values, color=style.BLUE, label="estimate")
    log = 0 < 10 * values.min() < values.max()
    if f"{name}_std" in names:
        reach = 2 * result.estimates[f"{name}_std"][run, steps]
        low = np.maximum(values - reach, values.min() / 3) if log else values - reach
        look = {"color": style.BLUE, "alpha": 0.2, "linewidth": 0}
        ax.fill_between(steps, low, values + reach, label="± 2 standard deviations", **look)  # type: ignore[arg-type]
    if truth is not None:
        ax.axhline(truth, color="black", linestyle="--", linewidth=1, label="true value")
    if log:
        ax.set_yscale("log")
    return style.finish(ax, style.STEPS, _LABELS.get(name, style.literal(name)))
