"""A summary against one axis of its grid as lines, or against two as heat maps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.drawing import style
from mtcontrol.sweeps.samples import Row, as_text, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "os^vD<>"
_MOST_ANNOTATED = 100


def draw(
    rows: Sequence[Row],
    axes: Sequence[str],
    columns: Sequence[str],
    label: str,
    confidence: float,
    log: bool | None,
    ax: Axes | None,
) -> Axes:
    """``columns`` name the mean and the two ends of its interval."""
    rows = rows if rows[0].settings else [replace(r, settings={"teacher": r.teacher}) for r in rows]
    values = {
        name: {as_text(r.settings[name]): r.settings[name] for r in rows}
        for name in rows[0].settings
    }
    if len({(r.teacher, *map(as_text, r.settings.values())) for r in rows}) < len(rows):
        raise ValueError(
            "some values of the grid look alike, so a figure could not tell them apart; give them "
            "names in the grid, and look those up in the factory"
        )
    varied = [name for name in values if len(values[name]) > 1]
    axes = [checks.one_of("axes", name, list(values)) for name in axes] or varied or [*values][:1]
    if len(axes) not in (1, 2) or len(set(axes)) < len(axes):
        raise ValueError(f"axes must be one or two different names of the grid {[*values]}")
    tables: dict[str, Array] = {}
    for row in rows:
        others = (f"{name} = {as_text(row.settings[name])}" for name in varied if name not in axes)
        blank = np.full([*(len(values[name]) for name in axes), 3], np.nan)
        table = tables.setdefault(style.literal(", ".join([row.teacher, *others])), blank)
        place = tuple([*values[name]].index(as_text(row.settings[name])) for name in axes)
        table[place] = [row.figures[name] for name in columns]
    means = np.array([table[..., 0] for table in tables.values()])
    means = means[np.isfinite(means)]
    log = spans_decades(means) if log is None else log
    scales = {name: [*map(plain, values[name].values())] for name in axes}
    if len(axes) == 2:
        return _heat_maps(tables, scales, style.literal(label), _norm(means, log, columns), ax)
    label = f"{style.literal(label)} (mean and {100 * confidence:g}% interval)"
    return _lines(tables, axes[0], scales[axes[0]], label, log, style.axes(ax))


def spans_decades(means: Array) -> bool:
    """Whether the finite means are positive and span a factor of 50, so that a log scale suits."""
    means = means[np.isfinite(means)]
    return bool(len(means) and means.min() > 0 and means.max() > 50 * means.min())


def _lines(
    tables: dict[str, Array], name: str, values: list[Any], label: str, log: bool, ax: Axes
) -> Axes:
    numeric = all(type(value) in (int, float) and np.isfinite(value) for value in values)
    x = np.array(values, dtype=float) if numeric else np.arange(len(values))
    order = np.argsort(x)
    for position, (title, table) in enumerate(tables.items()):
        mean, low, high = np.where(np.isinf(table), np.nan, table)[order].T
        title += " (none where a run never arrives)" if np.isinf(table).any() else ""
        look: Any = style.line_style(position) | {"marker": _MARKERS[position % len(_MARKERS)]}
        look |= {} if numeric else {"linestyle": "none"}
        shift = 0 if numeric else 0.3 * ((position + 0.5) / len(tables) - 0.5)
        ax.errorbar(
            x[order] + shift, mean, [mean - low, high - mean], capsize=3, label=title, **look
        )
    if not numeric:
        ax.set_xticks(x, [style.literal(as_text(value)) for value in values])
    elif x.min() > 0 and x.max() >= 20 * x.min():
        ax.set_xscale("log")
    if log:
        ax.set_yscale("log")
    return style.finish(ax, style.literal(name), label)


def _heat_maps(
    tables: dict[str, Array], scales: dict[str, list[Any]], label: str, look: Any, ax: Axes | None
) -> Axes:
    from matplotlib import pyplot

    if ax is not None and len(tables) > 1:
        raise ValueError(f"ax holds one heat map, but there are {len(tables)}; leave ax out")
    panels: Any = [ax]
    if ax is None:
        down, across = -(-len(tables) // 3), min(len(tables), 3)
        figure = pyplot.figure(figsize=(1.4 + 4 * across, 3.8 * down), layout="constrained")
        panels = [figure.add_subplot(down, across, place + 1) for place in range(len(tables))]
    for panel, (title, table) in zip(panels, tables.items(), strict=True):
        image = panel.imshow(table[..., 0].T, origin="lower", aspect="auto", **look)
        panel.set_title(title)
        for axis, (name, values) in zip((panel.xaxis, panel.yaxis), scales.items(), strict=True):
            ticks = range(0, len(values), -(-len(values) // 8))
            axis.set_ticks(ticks, [style.literal(as_text(values[tick])) for tick in ticks])
            axis.set_label_text(style.literal(name))
        _annotate(panel, image, table[..., 0])
    panels[0].figure.colorbar(image, ax=panels, label=label)
    return panels[0]


def _annotate(ax: Axes, image: Any, means: Array) -> None:
    for place, mean in np.ndenumerate(means) if means.size <= _MOST_ANNOTATED else ():
        *colour, opacity = image.to_rgba(mean)
        dark = opacity and np.isfinite(mean) and np.dot(colour, [0.3, 0.6, 0.1]) < 0.5
        text = "never" if np.isinf(mean) else "" if np.isnan(mean) else f"{mean:.2g}"
        ax.text(
            place[0],
            place[1],
            text,
            ha="center",
            va="center",
            size=8,
            c="white" if dark else "black",
        )


def _norm(means: Array, log: bool, columns: Sequence[str]) -> dict[str, Any]:
    """One colour scale for all maps. Differences get one that is white at 0."""
    from matplotlib.colors import CenteredNorm, LogNorm, Normalize

    means = means if len(means) else np.ones(1)
    if columns[0] == "difference" and not log:
        return {"norm": CenteredNorm(halfrange=np.abs(means).max()), "cmap": "PuOr_r"}
    return {"norm": (LogNorm if log else Normalize)(means.min(), means.max()), "cmap": "viridis"}
