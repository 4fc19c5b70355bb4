"""The teacher as a Kalman filter: its consistency, its doubt and its smoothed estimate."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mtcontrol.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mtcontrol.analysis import Consistency, Monotonicity, SmoothedStart

_MOST_WEIGHTS = 6


def consistency(test: Consistency, ax: Axes | None) -> Axes:
    """The axis is logarithmic, as a wrong model misses by orders of magnitude either way."""
    ax, label = style.axes(ax), f"{100 * test.confidence:g}% band of a right model"
    # Each step has a bar of its own width, so that one between two gaps still shows.
    edges = np.repeat(test.steps, 2) + np.tile([-0.5, 0.5], len(test.steps))
    low, high = np.repeat(test.step_bands, 2, axis=1)
    ax.fill_between(edges, low, high, color=style.GREY, alpha=0.25, linewidth=0, label=label)
    ax.axhline(1, color=style.GREY, linewidth=1)
    label = f"mean over runs (overall {test.mean:.3g})"
    ax.plot(test.steps, test.step_means, ".", color=style.BLUE, label=label)
    ax.set_yscale("log", nonpositive="mask")
    bottom, top = ax.get_ylim()
    ax.set_ylim(min(bottom, 0.1), max(top, 10))
    return style.finish(ax, style.STEPS, f"{test.statistic} per degree of freedom")


def monotonicity(check: Monotonicity, run: int, ax: Axes | None) -> Axes:
    """A rise is marked at the step that it led to."""
    ax, norms = style.axes(ax), check.norms[run]
    ax.plot(norms, color=style.BLUE, label=f"run {run}")
    risen = 1 + np.flatnonzero(check.rises[run])
    if risen.size:
        ax.plot(risen, norms[risen], "^", color=style.VERMILION, markersize=4, label="it rose")
    if (norms > 0).any():
        ax.set_yscale("log", nonpositive="mask")
    return style.finish(ax, style.STEPS, r"teacher's doubt $\|C\|_2$")


def smoothed_start(smoothed: SmoothedStart, run: int, ax: Axes | None) -> Axes:
    """Each true weight is a star at the right-hand end of its estimate."""
    ax, means = style.axes(ax), smoothed.means[run].T[:_MOST_WEIGHTS]
    steps, spreads = np.arange(means.shape[1]), 2 * np.sqrt(smoothed.variances[run].T)
    for j, (mean, spread) in enumerate(zip(means, spreads, strict=False)):
        line = style.line_style(j)
        ax.plot(steps, mean, label=f"weight {j}", **line)
        ax.fill_between(steps, mean - spread, mean + spread, color=line["color"], alpha=0.2, lw=0)
    if smoothed.truth is not None:
        truth = smoothed.truth[run, : len(means)]
        ax.plot(np.full(len(truth), steps[-1]), truth, "*", color="black", label="true start")
    return style.finish(ax, style.STEPS, r"estimate of $\hat\theta_0$, $\pm 2$ standard deviations")
