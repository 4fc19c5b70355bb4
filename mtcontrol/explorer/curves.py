"""The two pictures against time: every teacher's error, and one teacher's innovations."""

from __future__ import annotations

from statistics import NormalDist

import numpy as np

from mtcontrol.analysis import nis
from mtcontrol.drawing import style
from mtcontrol.explorer.picture import Picture, View

_BAND = NormalDist().inv_cdf(0.975)


def error(view: View) -> Picture:
    """‖θ̂ − θ‖ for a logarithmic axis. A curve that reaches 0 leaves it at the bottom."""
    results = view.outcome.results
    curves = {name: result.error[0, : result.lengths[0] + 1] for name, result in results.items()}
    low, high = _limits([curve[np.isfinite(curve) & (curve > 0)] for curve in curves.values()])
    shown = results[view.teacher]
    picture = Picture("", ((0, shown.steps), (low, high)), (style.STEPS, "‖θ̂ − θ‖"), view.step)
    for name, curve in curves.items():
        xy = np.column_stack([np.arange(len(curve)), np.maximum(curve, low / 10)])
        picture.line(name, xy, **view.look(name))
        picture.mark(name, xy[view.reached(name)], view.colour(name), size=9)
    picture.caption = "On this axis, exponential convergence is a straight line."
    if shown.members is not None:
        picture.caption = f"The root mean square over all {shown.members} members."
    if any((curve < low).any() for curve in curves.values()):
        picture.caption += " A curve that leaves at the bottom has fallen below the axis."
    return picture


def innovations(view: View) -> Picture:
    """(s − xᵀμ⁻)/√S, which is N(0, 1) under a right model, with the verdict of the NIS test."""
    result, delay = view.of(view.teacher), view.outcome.problem.channel.delay
    test = nis(result)
    scaled = np.sign(result.innovations[0]) * np.sqrt(test.values[0])
    xy = np.column_stack([test.steps, scaled])[np.isfinite(scaled)]
    reach, outside = max(3.5, 1.1 * np.abs(xy[:, 1]).max(initial=0)), np.abs(xy[:, 1]) > _BAND
    caption = f"A right model puts 95% in the band; here it is {1 - outside.mean():.0%}. {test!r}."
    if delay:
        caption += f" Each stands at its own example, and arrives {delay} later."
    frame, labels = ((0, result.steps), (-reach, reach)), (style.STEPS, "innovation / √S")
    picture = Picture(caption, frame, labels, max(view.step - delay, 0), (-_BAND, _BAND))
    colour = view.colour(view.teacher)
    picture.mark("inside", xy[~outside], colour, size=6)
    picture.mark("outside", xy[outside], colour, marker="diamond", size=11, outline="black")
    return picture


def _limits(curves: list[np.ndarray]) -> tuple[float, float]:
    """One curve that falls to round-off must not squeeze all the others together."""
    curves = [curve for curve in curves if curve.size] or [np.ones(1)]
    lowest, high = sorted(curve.min() for curve in curves), max(curve.max() for curve in curves)
    floor = min(lowest[1] / 10, 1e-4 * curves[0][0]) if len(lowest) > 1 else 0
    # With less than two decades, the axis would get evenly spaced ticks that miss its lower half.
    return min(max(lowest[0] / 2, floor), high / 60), 2 * high
