"""A quantity against the number of examples: the mean over runs, and its standard error."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.statistics import mean_and_standard_error
from mtcontrol.drawing import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
    clean = {name: checks.array(f"values[{name!r}]", v, shape) for name, v in values.items()}
    return draw({style.literal(name): v for name, v in clean.items()}, ylabel, log, ax)


def draw(values: Mapping[str, Array], ylabel: str, log: bool, ax: Axes | None) -> Axes:
    """As :func:`curves`, with labels that are ready for a legend."""
    ax = style.axes(ax)
    log = log and any((curve > 0).any() for curve in values.values())
    first = len(ax.lines)
    for position, (label, curve) in enumerate(values.items(), start=first):
        band(ax, np.arange(curve.shape[1]), curve, label, position, log)
    if log:
        ax.set_yscale("log")
    return style.finish(ax, style.STEPS, ylabel)


def against_error(
    pairs: Mapping[str, tuple[Array, Array]], ax: Axes | None, xlabel: str = style.ERROR
) -> Axes:
    """Accuracy against the mean error, from pairs (error, percent) of shape (runs, steps + 1)."""
    ax = style.axes(ax)
    for position, (name, (error, percent)) in enumerate(pairs.items()):
        band(ax, error.mean(axis=0), percent, style.literal(name), position, log=False)
    ax.set_xscale("log", nonpositive="mask")
    return style.finish(ax, xlabel, "accuracy (%)")


def band(ax: Axes, x: Array, values: Array, label: str, position: int, log: bool) -> None:
    """One curve in the style of its position."""
    mean, spread = mean_and_standard_error(values)
    if log:
        mean = np.where(mean > 0, mean, np.nan)
    line = style.line_style(position)
    ax.plot(x, mean, label=label, **line)
    if len(values) > 1:
        # Where one run makes up the whole mean, the band would stretch a log axis without end.
        lower = np.maximum(mean - spread, mean / 100) if log else mean - spread
        ax.fill_between(x, lower, mean + spread, color=line["color"], alpha=0.2, linewidth=0)
