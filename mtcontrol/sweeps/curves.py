"""Mean learning curves of a sweep, with their confidence bands over the seeds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.drawing import style
from mtcontrol.sweeps.cell import Cell
from mtcontrol.sweeps.figures import spans_decades
from mtcontrol.sweeps.grid import made
from mtcontrol.sweeps.samples import Sample, as_text, grouped, varied

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_curves(
    cells: Sequence[Cell],
    curve: Callable[..., Any],
    label: str,
    confidence: float,
    log: bool | None,
    ax: Axes | None,
) -> Axes:
    """Draw a line and a band for each teacher at each point of the grid."""
    names, lines = varied(cells), []
    for point in grouped(cells):
        for teacher, own in point.items():
            settings = [f"{name} = {as_text(own[0].settings[name])}" for name in names]
            lines.append((", ".join([teacher, *settings]), _band(own, curve, confidence)))
    if log is None:
        log = spans_decades(np.concatenate([band[0] for _, band in lines]))
    ax = style.axes(ax)
    for position, (title, (mean, low, high)) in enumerate(lines, len(ax.lines)):
        look = style.line_style(position)
        ax.plot(mean, label=style.literal(title) + " (failed)" * (not len(mean)), **look)
        # An interval that reaches 0 would stretch a logarithmic axis without end.
        low = np.maximum(low, mean / 100) if log else low
        ax.fill_between(range(len(mean)), low, high, color=look["color"], alpha=0.2, linewidth=0)
    if log:
        ax.set_yscale("log", nonpositive="mask")
    return style.finish(ax, style.STEPS, f"{label} (mean and {100 * confidence:g}% interval)")


def _band(cells: list[Cell], curve: Callable[..., Any], confidence: float) -> Array:
    """The mean and the ends of its interval, shape (3, steps + 1), as a summary has them."""
    sample = Sample({}, {})
    for cell in cells:
        if (result := cell.result) is not None:
            drawn = made(partial(curve, result), cell.settings, cell.seed)
            values = checks.numeric(f"the curve of {cell}", drawn)
            if values.shape != (shape := (result.runs, result.steps + 1)):
                raise ValueError(
                    f"curve must return a number for each run and step, shape {shape}; "
                    f"got shape {values.shape} for {cell}"
                )
            sample.add(cell.seed, result, values)
    length = max((values.shape[1] for values in sample.values.values()), default=0)
    band = np.empty((3, length))
    for step in range(length):
        at_step = {seed: values[:, step] for seed, values in sample.values.items()}
        estimate = Sample(at_step, sample.marks).estimate()
        band[:, step] = estimate.mean, *estimate.interval(confidence)
    return band
