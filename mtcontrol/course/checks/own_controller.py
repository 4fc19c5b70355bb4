"""Lab 5: your own controller, and the loop in python-control."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

import mtcontrol as mt
from mtcontrol._plumbing.arrays import Array
from mtcontrol.course.marking import array, block, check, close, number, require


@check
def converges_without_feedback(blind: Any, problem: mt.Problem) -> None:
    """The controller gets the belief that needs no score."""
    teacher = mt.Teacher(mt.observers.OpenLoop(), block("blind", blind, "choose", "step"))
    errors = mt.simulate(problem, teacher, 300, runs=8, rng=0).error
    halfway, end = np.sqrt(np.mean(errors[:, [150, 300]] ** 2, axis=0))
    trend = "still falls, but too slowly" if end < halfway / 2 else "has stopped falling"
    require(end < 1e-3, f"after 300 examples the error is {end:.2g}, and {trend}")


@check
def spends_five_scores_well(rationed: Any, mean_miss: Callable[[Any], float], times: Array) -> None:
    """Any five scores will do that keep the estimate near the weights."""
    lost = array("rationed", rationed, times.shape)
    require(np.isin(lost, (0, 1)).all(), "each entry of rationed must be 0 or 1")
    require((lost == 0).sum() <= 5, f"rationed lets {(lost == 0).sum()} scores through, not five")
    share = mean_miss(lost) / mean_miss(1)
    require(share < 0.2, f"the estimate misses by {share:.0%} of what it does with no score")


class _Rounded:
    def measure(self, before: Array, after: Array, x: Array, noise: Array) -> Array:
        return np.rint((after * x).sum(axis=-1) + noise)


class _CoarseKalman(mt.observers.Kalman):
    measures: ClassVar[Any] = _Rounded()


@check
def rounds_and_expects_it(rounding: Any, rounded_variance: Any, problem: mt.Problem) -> None:
    """The block is tried on scores, and the variance in a filter that gets rounded ones."""
    import control

    require(isinstance(rounding, control.NonlinearIOSystem), "rounding must be a control.nlsys")
    signals = (rounding.input_labels, rounding.output_labels)
    require(
        signals == (["score"], ["feedback"]), f"rounding leads from {signals[0]} to {signals[1]}"
    )
    require(not rounding.nstates, "rounding has a state, which would delay the score")
    require(not rounding.isctime(strict=True), "rounding is in continuous time; the loop has dt=1")
    for score in (0.3, 0.8, -0.4, -1.7, 12.2, 0.49, 0.51):
        feedback = number("the output of rounding", rounding.output(0, [], np.array([score])))
        require(close(feedback, round(score)), f"rounding turns {score} into {feedback:g}")

    variance = number("rounded_variance", rounded_variance)
    require(variance > 0, "rounded_variance must be positive")
    teacher = mt.Teacher(_CoarseKalman(), mt.controllers.Random(), noise_variance=variance)
    nis = mt.analysis.nis(mt.simulate(problem, teacher, 50, runs=40, rng=0)).mean
    require(nis < 1.25, "told rounded_variance, the filter is overconfident")
    require(nis > 0.8, "told rounded_variance, the filter is too cautious")
