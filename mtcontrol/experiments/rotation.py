"""§4.2.1 of Martin-Urcelay et al., *Online Machine Teaching under Learner Uncertainty*."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

import mtcontrol as mt
from mtcontrol import plots
from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.statistics import plus_minus
from mtcontrol.experiments.comparing import lessons
from mtcontrol.experiments.report import Report, curves_table, new_figure, share_y
from mtcontrol.experiments.synth2 import setting
from mtcontrol.experiments.workers import spread
from mtcontrol.results.table import TextTable

# The authors' levels V. The angle's noise has the variance V·π/180 rad².
_LEVELS = (5, 20, 40, 90)
_NOISE_VARIANCE = 0.1
_DIP_FROM, _DIP_TO = 100, 200


def run(*, steps: int = 400, runs: int = 50, seed: int = 0, process_noise: float = 1e-5) -> Report:
    """SMTL-F and the robust teacher when each example is turned by an unknown and noisy angle.

    Parameters
    ----------
    steps : int
        How many examples each learner is shown.
    runs : int
        How many learners each teacher has.
    seed : int
        The seed of the data, the starting states, the angles and the noise.
    process_noise : float
        The variance that the second teacher assumes for the disturbance of each weight.
    """
    problem, X, y, initial = setting(runs, seed)
    variance = checks.number("process_noise", process_noise, above=0)
    kinds = {
        "": mt.teachers.smtl_f(),
        f", process noise {variance:g}": mt.teachers.smtl_f(variance),
        ", robust": mt.teachers.robust(),
    }
    teachers = {
        f"V = {level}{kind}": (noisily_rotated(problem, level), teacher)
        for level in _LEVELS
        for kind, teacher in kinds.items()
    }
    steps = checks.integer("steps", steps)
    results = mt.Comparison(spread(lessons(problem, teachers, steps, rng=seed, initial=initial)))
    accuracy = {name: 100 * r.accuracy(X, y, space="teacher") for name, r in results.items()}
    errors = {name: result.error for name, result in results.items()}

    figure, axes = new_figure("Figure 8: angle noise of variance V·π/180 rad²", len(kinds), 2)
    tops, bottoms = axes[: len(kinds)], axes[len(kinds) :]
    for kind, top, bottom in zip(kinds, tops, bottoms, strict=True):
        names = {f"V = {level}": f"V = {level}{kind}" for level in _LEVELS}
        plots.curves({v: accuracy[name] for v, name in names.items()}, "accuracy (%)", ax=top)
        plots.error({v: results[name] for v, name in names.items()}, ax=bottom)
        top.set_title(f"SMTL-F{kind}")
    share_y(tops)
    share_y(bottoms)
    table = curves_table({"accuracy_percent": accuracy, "error": errors})
    return Report(_summary(results, accuracy), {"figure8": figure}, {"curves": table})


def noisily_rotated(problem: mt.Problem, level: float) -> mt.Problem:
    """The problem behind the authors' channel at the level V."""
    rotation = mt.NoisyRotation(np.radians(level))
    return replace(problem, channel=mt.Channel(_NOISE_VARIANCE, rotation=rotation))


def dip(curve: Array) -> float:
    """The deepest fall of a curve below its earlier best, between steps 100 and 200."""
    window = curve[_DIP_FROM : _DIP_TO + 1]
    return float((np.maximum.accumulate(window) - window).max())


def _summary(results: mt.Comparison, accuracy: Mapping[str, Array]) -> str:
    first = next(iter(results.values()))
    marks = sorted({mark for mark in (100, 150, 300) if mark < first.steps} | {first.steps})
    header = ["teacher", *(f"% after {mark}" for mark in marks), "dip (points)", "final error"]
    rows = [
        [
            name,
            *(plus_minus(accuracy[name][:, mark], ".1f") for mark in marks),
            f"{dip(accuracy[name].mean(axis=0)):.1f}" if first.steps >= _DIP_TO else "not reached",
            plus_minus(result.error[:, -1]),
        ]
        for name, result in results.items()
    ]
    title = (
        f"Noisy rotation, {first.runs} learners: accuracy and error, mean ± standard error.\n"
        f"The dip is the deepest fall of the mean accuracy between steps {_DIP_FROM} and {_DIP_TO}."
    )
    return str(TextTable(title, header, rows))
