"""The learner as a time-varying system: its poles, its Gramians and its excitation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.drawing import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_EIGENVALUES = 5
_MOST_MARKERS = 40


def poles(values: Array, ax: Axes | None) -> Axes:
    """All poles are real, so time takes the place of the imaginary axis."""
    ax, steps = style.axes(ax), 1 + np.arange(len(values))
    ax.axhspan(-1, 1, color=style.GREEN, alpha=0.1, linewidth=0, label="Lyapunov stable")
    if values.shape[1] > 1:
        ax.axhline(1, color=style.GREY, linestyle="--", label="poles across $x$")
    ax.plot(steps, values[:, 0], ".", color=style.BLUE, label=r"pole along $x$, $1 - \tau\|x\|^2$")
    return style.finish(ax, style.STEPS, "poles of $F$")


def gramian(kind: str, eigenvalues: Array, start: int, ax: Axes | None) -> Axes:
    """In many dimensions, only a few evenly spaced eigenvalues are drawn."""
    ax, (count, d) = style.axes(ax), eigenvalues.shape
    for position, j in enumerate(np.linspace(0, d - 1, min(d, _MOST_EIGENVALUES)).astype(int)):
        values = eigenvalues[:, d - 1 - j]
        _on_log_axis(ax, start + np.arange(count), values, rf"$\lambda_{{{j + 1}}}$", position)
    return style.finish(ax, style.STEPS, f"eigenvalues of the {kind} Gramian")


def excitation(weakest: Array, strongest: Array, window: int, ax: Axes | None) -> Axes:
    """Windows that do not span the space are marked at the foot of the axes."""
    ax, ends = style.axes(ax), window + np.arange(len(weakest))
    _on_log_axis(ax, ends, strongest, "strongest direction", 0)
    _on_log_axis(ax, ends, weakest, "weakest direction", 1)
    if not weakest.all():
        idle = ends[weakest == 0]
        look: dict[str, Any] = {"color": style.VERMILION, "transform": ax.get_xaxis_transform()}
        ax.plot(idle, np.full(len(idle), 0.02), "|", label="window does not span", **look)
    ylabel = rf"eigenvalues of the mean $xx^\top$ over {window} steps"
    return style.finish(ax, style.STEPS, ylabel)


def _on_log_axis(ax: Axes, steps: Array, values: Array, label: str, position: int) -> None:
    """A logarithmic axis cannot show 0, so the legend says where a whole curve is."""
    if values.any():
        ax.set_yscale("log")
    else:
        label += ": always 0"
    line, marker = style.line_style(position), "." if len(steps) <= _MOST_MARKERS else ""
    ax.plot(steps, np.where(values > 0, values, np.nan), label=label, marker=marker, **line)
    ax.locator_params(axis="x", integer=True)
