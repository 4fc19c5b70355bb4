"""A learner that was fitted to a log: its weights, and how its rule compares with others."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.drawing import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POINTS = 2000


def weights(
    means: Array,
    deviations: Array,
    after_break: Array,
    names: Sequence[str],
    title: str,
    ax: Axes | None,
) -> Axes:
    """Of more weights than there are colours, the largest are drawn."""
    ax, trials = style.axes(ax), np.arange(0, len(means), 1 + len(means) // _MOST_POINTS)
    largest = np.sort(np.argsort(-np.abs(means).mean(axis=0))[: len(style.COLOURS)])
    for place, j in enumerate(largest):
        line, mean, band = style.line_style(place), means[trials, j], 2 * deviations[trials, j]
        ax.plot(trials + 1, mean, label=style.literal(names[j]), **line)
        ax.fill_between(trials + 1, mean - band, mean + band, color=line["color"], alpha=0.2, lw=0)
    if after_break.any():
        breaks, floor = np.flatnonzero(after_break) + 0.5, ax.get_xaxis_transform()
        ax.plot(
            breaks,
            0 * breaks + 0.015,
            "|",
            color=style.GREY,
            transform=floor,
            label="a new session",
        )
    ax.axhline(0, color=style.GREY, linewidth=1)
    shown = [f"the {len(largest)} largest of {len(names)} weights"] * (len(largest) < len(names))
    ax.set_title(style.literal(", ".join(filter(None, [title, *shown]))))
    return style.finish(ax, "trial", "weight, ± 2 standard deviations")


def advantages(models: Mapping[str, tuple[float, float]], ax: Axes | None) -> Axes:
    """Each model has its advantage over drift alone, and the margin of that."""
    ax, (values, margins) = style.axes(ax), np.transpose([*models.values()])
    ax.axvline(0, color=style.GREY, linewidth=1)
    ax.errorbar(values, [*models], xerr=margins, fmt="o", color=style.BLUE, capsize=4)
    ax.set_ylim(len(models) - 0.5, -0.5)
    return style.finish(ax, "advantage over drift alone (nats per response), with 95% margin", "")
