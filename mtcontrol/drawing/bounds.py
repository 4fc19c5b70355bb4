"""Exponentials over the learning curves: a certificate's bounds, and a fitted rate."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from mtcontrol._plumbing.arrays import Array
from mtcontrol.drawing import style
from mtcontrol.drawing.curves import curves

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SQUARED_ERROR = r"mean squared error $\|\hat\theta - \theta\|^2$"


def bounds(
    errors: Mapping[str, Array], upper: Array | None, lower: Array | None, ax: Axes | None
) -> Axes:
    """The errors are squared, as R3 does not bound the mean of ‖θ̂ − θ‖ itself."""
    ax = curves({name: error**2 for name, error in errors.items()}, _SQUARED_ERROR, log=True, ax=ax)
    if upper is not None:
        ax.plot(upper, color="black", linewidth=1, label="R1: guaranteed to a greedy teacher")
    if lower is not None:
        label = "R3: limit without feedback"
        ax.plot(lower, color=style.GREY, linewidth=1, dashes=(6, 2), label=label)
    ax.set_yscale("log", nonpositive="mask")
    return style.finish(ax, style.STEPS, _SQUARED_ERROR)


def fitted_rate(
    name: str, error: Array, steps: Array, fitted: Array, contraction: float, ax: Axes | None
) -> Axes:
    """The fitted line covers only the steps that it was fitted to."""
    ax = curves({name: error**2}, _SQUARED_ERROR, log=True, ax=ax)
    label = f"fit: × {contraction:.5g} an example"
    ax.plot(steps, fitted, color="black", linewidth=1, dashes=(6, 2), label=label)
    return style.finish(ax, style.STEPS, _SQUARED_ERROR)
