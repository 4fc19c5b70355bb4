"""What all figures share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colour-blind-safe palette, without its pale yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, VERMILION, GREEN = COLOURS[:3]
GREY = "#777777"
_DASHES = ("-", "--", "-.", ":")

STEPS = "examples shown"
ERROR = r"error $\|\hat\theta - \theta\|$"


def axes(ax: Axes | None) -> Axes:
    """The given axes, or those of a new pyplot figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def line_style(position: int) -> dict[str, Any]:
    """A colour and a dash pattern, so that lines differ in grey print too."""
    return {
        "color": COLOURS[position % len(COLOURS)],
        "linestyle": _DASHES[position % len(_DASHES)],
    }


def literal(text: str) -> str:
    """A user's text, which matplotlib must not read as mathematics or leave out of a legend."""
    return ("\N{ZERO WIDTH SPACE}" if text.startswith("_") else "") + text.replace("$", r"\$")


def finish(ax: Axes, xlabel: str, ylabel: str) -> Axes:
    """Label the axes, and add a light grid and a legend."""
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.grid(alpha=0.3)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(fontsize="small")
    return ax


def error_label(results: Iterable[Any]) -> str:
    """The label of an axis with the errors of these results."""
    results = list(results)
    if all(each.goal_is_loss for each in results):
        return "mean loss on the goal's data"
    if any(each.goal_is_loss or each.metric is not None for each in results):
        return "error, as the goal measures it"
    return ERROR
