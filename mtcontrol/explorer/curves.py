"""The two pictures against time: every teacher's error, and one teacher's innovations."""

from __future__ import annotations

from statistics import NormalDist

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis import Consistency, nis
from mtcontrol.drawing import style
from mtcontrol.explorer.picture import Picture, View

_BAND = NormalDist().inv_cdf(0.975)
# The opacity of the steps that are still to come.
_PALE = 0.25


def draw_error(view: View) -> Picture:
    """The errors on a logarithmic axis. A curve that reaches 0 leaves it at the bottom."""
    results = view.outcome.results
    curves = {name: result.error[0, : result.lengths[0] + 1] for name, result in results.items()}
    errors = np.concatenate(list(curves.values()))
    low, high = _fit_limits(errors)
    frame, labels = (_time_limits(view), (low, high)), (style.STEPS, "error")
    picture = Picture(_describe_error(view), frame, labels, is_logarithmic=True)
    for name, curve in curves.items():
        xy = np.column_stack([np.arange(len(curve)), np.maximum(curve, low * low / high)])
        picture.line(name, xy, **view.look(name), alpha=_PALE)
        picture.line(f"{name} so far", xy[: view.step + 1], **view.look(name))
        picture.mark(name, xy[view.reached(name)], view.colour(name), size=8)
    if (errors == 0).any():
        picture.caption += " A curve that leaves at the bottom has reached 0."
    return picture


def draw_innovations(view: View) -> Picture:
    """Each innovation over its predicted standard deviation: N(0, 1) if the model is right."""
    result, delay = view.of(view.teacher), view.outcome.problem.channel.delay
    try:
        test = nis(result)
    except ValueError:
        return Picture(f"There are no innovations, as {view.teacher} used no score in this run.")
    scaled = np.sign(result.innovations[0]) * np.sqrt(test.values[0])
    xy = np.column_stack([test.steps, scaled])[np.isfinite(scaled)]
    reach, outside = max(3.5, 1.1 * np.abs(xy[:, 1]).max(initial=0)), np.abs(xy[:, 1]) > _BAND
    caption = (
        "Each dot is a score minus the teacher's prediction of it. A right model puts 95% in the "
        f"grey band, and this run has {1 - outside.mean():.0%} there. {_describe_test(test)}"
    )
    if delay:
        caption += f" Each dot stands at its own example, and arrives {delay} steps later."
    frame, labels = (_time_limits(view), (-reach, reach)), (style.STEPS, "standard deviations")
    picture = Picture(caption, frame, labels, band=(-_BAND, _BAND))
    colour, arrived = view.colour(view.teacher), xy[:, 0] + delay <= view.step
    picture.mark("to come", xy[~arrived], colour, size=5, alpha=_PALE)
    picture.mark("inside", xy[arrived & ~outside], colour, size=5)
    picture.mark("outside", xy[arrived & outside], colour, marker="diamond", outline="black")
    return picture


def _describe_error(view: View) -> str:
    meaning = "the distance from the learner's weights to the target"
    if not view.outcome.problem.goal.is_euclidean:
        meaning = "measured by the problem's goal"
    if members := view.outcome.results[view.teacher].members:
        meaning += f", as the root mean square over all {members} members"
    return f"The error is {meaning}. The axis is logarithmic, so exponential decay is straight."


def _describe_test(test: Consistency) -> str:
    verdict = "fits the scores"
    if not test.consistent:
        verdict = "is overconfident" if test.mean > test.band[1] else "is too cautious"
    return f"By a χ² test at the 5% level, the model {verdict}."


def _time_limits(view: View) -> tuple[float, float]:
    steps = view.outcome.results[view.teacher].steps
    return -0.02 * steps, 1.02 * steps


def _fit_limits(errors: Array) -> tuple[float, float]:
    """The range of the errors, with a margin of 5% of the logarithmic axis at each end."""
    shown = errors[np.isfinite(errors) & (errors > 0)]
    low, high = (shown.min(), shown.max()) if shown.size else (1.0, 1.0)
    margin = max((high / low) ** 0.05, 1.02)
    return low / margin, high * margin
