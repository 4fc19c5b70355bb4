"""The teacher as a Kalman filter: its consistency, its uncertainty and its smoothed estimate."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.drawing import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_WEIGHTS = 6


def consistency(
    statistic: str,
    steps: Array,
    means: Array,
    bands: Array,
    confidence: float,
    overall: float,
    ax: Axes | None,
) -> Axes:
    """The axis is logarithmic, as a wrong model misses by orders of magnitude either way."""
    ax = _band(style.axes(ax), steps, bands, confidence)
    ax.axhline(1, color=style.GREY, linewidth=1)
    label = f"mean over runs (overall {overall:.3g})"
    ax.plot(steps, means, ".", color=style.BLUE, label=label)
    ax.set_yscale("log", nonpositive="mask")
    bottom, top = ax.get_ylim()
    ax.set_ylim(min(bottom, 0.1), max(top, 10))
    return style.finish(ax, style.STEPS, f"{statistic} per degree of freedom")


def whiteness(lags: Array, values: Array, band: Array, confidence: float, ax: Axes | None) -> Axes:
    """Vectors have p² values at each lag, which are drawn in the widest of their bands."""
    values, widest = values.reshape(len(lags), -1), np.fmax.reduce(band.reshape(len(lags), -1), 1)
    ax = _band(style.axes(ax), lags, np.array([-widest, widest]), confidence)
    ax.axhline(0, color=style.GREY, linewidth=1)
    at = np.repeat(lags, values.shape[1])
    ax.vlines(at, 0, np.nan_to_num(values.ravel()), color=style.BLUE, linewidth=1)
    ax.plot(at, values.ravel(), "o", color=style.BLUE, markersize=4, label="measured")
    ax.locator_params(axis="x", integer=True)
    ax.margins(y=0.3)
    return style.finish(ax, "lag, in steps", "autocorrelation of the innovations")


def _band(ax: Axes, steps: Array, limits: Array, confidence: float) -> Axes:
    """Each step has a bar of its own width, so that one between two gaps still shows."""
    edges = np.repeat(steps, 2) + np.tile([-0.5, 0.5], len(steps))
    low, high = np.repeat(limits, 2, axis=1)
    label = f"{100 * confidence:g}% band of a right model"
    ax.fill_between(edges, low, high, color=style.GREY, alpha=0.25, linewidth=0, label=label)
    return ax


def monotonicity(norms: Array, rises: Array, run: int, ax: Axes | None) -> Axes:
    """A rise is marked at the step that it led to."""
    ax = style.axes(ax)
    ax.plot(norms, color=style.BLUE, label=f"run {run}")
    risen = 1 + np.flatnonzero(rises)
    if risen.size:
        ax.plot(risen, norms[risen], "^", color=style.VERMILION, markersize=4, label="it rose")
    if (norms > 0).any():
        ax.set_yscale("log", nonpositive="mask")
    return style.finish(ax, style.STEPS, r"teacher's uncertainty $\|C\|_2$")


def smoothed_start(means: Array, variances: Array, truth: Array | None, ax: Axes | None) -> Axes:
    """Each true weight is a star at the right-hand end of its estimate."""
    ax, means = style.axes(ax), means.T[:_MOST_WEIGHTS]
    steps, spreads = np.arange(means.shape[1]), 2 * np.sqrt(variances.T)
    for j, (mean, spread) in enumerate(zip(means, spreads, strict=False)):
        line = style.line_style(j)
        ax.plot(steps, mean, label=f"weight {j}", **line)
        ax.fill_between(steps, mean - spread, mean + spread, color=line["color"], alpha=0.2, lw=0)
    if truth is not None:
        truth = truth[: len(means)]
        ax.plot(np.full(len(truth), steps[-1]), truth, "*", color="black", label="true start")
    return style.finish(ax, style.STEPS, r"estimate of $\hat\theta_0$, $\pm 2$ standard deviations")


def calibration(
    predicted: Array, observed: Array, margins: Array, confidence: float, ax: Axes | None
) -> Axes:
    """A right model's points lie on the diagonal, each within its bar."""
    ax, label = style.axes(ax), f"{100 * confidence:g}% range of a right model"
    low, high = 100 * np.clip([predicted - margins, predicted + margins], 0, 1)
    ax.vlines(100 * predicted, low, high, color=style.GREY, alpha=0.35, linewidth=7, label=label)
    ax.plot(100 * predicted, 100 * observed, "o", color=style.BLUE, label="a group of answers")
    limits = [*ax.get_xlim(), *ax.get_ylim()]
    ax.axline((50, 50), slope=1, color=style.GREY, linewidth=1)
    ax.set(xlim=(min(limits), max(limits)), ylim=(min(limits), max(limits)))
    return style.finish(ax, "predicted chance of a right answer (%)", "right answers (%)")
