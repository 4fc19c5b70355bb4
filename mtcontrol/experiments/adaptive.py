"""What it costs not to know the learner's rate, or its noise."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

import mtcontrol as mt
from mtcontrol import plots
from mtcontrol._plumbing import checks
from mtcontrol._plumbing.statistics import plus_minus
from mtcontrol.experiments.comparing import lessons
from mtcontrol.experiments.report import Report, curves_table, new_figure
from mtcontrol.experiments.synth2 import setting
from mtcontrol.experiments.workers import spread
from mtcontrol.results.table import TextTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Cases = Mapping[str, Mapping[str, mt.Result]]

_KNOWS, _GUESSES, _ADAPTIVE = "SMTL-F, right model", "SMTL-F, wrong model", "adaptive"
_RATES = (0.003, 0.009, 0.03)
_NOISES = ((1e-3, 1e-4), (0.1, 1e-5), (0.1, 0.0))
_NOISE_RANGES: dict[str, Any] = {"noise_variance": (1e-4, 1.0), "process_noise": (0.0, 1e-2)}
_TOO_HIGH = 1.1


def run(
    *, steps: int = 250, runs: int = 20, seed: int = 0, low: float = 0.001, high: float = 0.07
) -> Report:
    """The adaptive teacher on synth2, against SMTL-F with the right model and with a wrong one.

    The wrong model is the paper's: a rate of 0.01, σ² = 0.001 and no process noise.

    Parameters
    ----------
    steps : int
        How many examples each learner is shown. The planner's horizon is a quarter of that.
    runs : int
        How many learners each teacher has.
    seed : int
        The seed of the data, the starting states and the noise.
    low : float
        The least rate that the adaptive teacher allows for.
    high : float
        The greatest.
    """
    problem, _, _, initial = setting(runs, seed)
    steps, adaptive = checks.integer("steps", steps), mt.teachers.adaptive(rate=(low, high))
    wrong = mt.teachers.smtl_f(
        learner=problem.learner, noise_variance=problem.channel.noise_variance
    )

    def calls(teachers: dict[str, mt.Teacher], steps: int = steps, **truth: Any) -> Any:
        return lessons(replace(problem, **truth), teachers, steps, rng=seed, initial=initial)

    rates = {
        f"τ = {rate:g}": calls(
            {_KNOWS: mt.teachers.smtl_f(), _GUESSES: wrong, _ADAPTIVE: adaptive},
            learner=mt.QuadraticLearner(rate),
        )
        for rate in _RATES
    }
    unsure = mt.teachers.adaptive(**_NOISE_RANGES)
    noises = {
        f"σ² = {variance:g}, q = {q:g}": calls(
            {_KNOWS: mt.teachers.smtl_f(q), _GUESSES: wrong, _ADAPTIVE: unsure},
            channel=mt.Channel(variance, process_noise=q),
        )
        for variance, q in _NOISES
    }
    planner = mt.controllers.Planner(max(steps // 4, 1))
    planning = {
        f"{name}, {kind}": replace(teacher, controller=controller)
        for name, teacher in ((_GUESSES, wrong), (_ADAPTIVE, adaptive))
        for kind, controller in (("greedy", mt.controllers.Greedy()), ("planned", planner))
    }
    plans = calls(planning, planner.horizon, learner=mt.QuadraticLearner(0.01 * _TOO_HIGH))
    return _report(*spread([rates, noises, plans]))


def _report(rates: Cases, noises: Cases, plans: Mapping[str, mt.Result]) -> Report:
    first = next(iter(plans.values()))
    planned = TextTable(
        f"A rate {_TOO_HIGH - 1:.0%} above the wrong model's, with a horizon of {first.steps}",
        ["teacher", "final error"],
        [[name, plus_minus(result.error[:, -1])] for name, result in plans.items()],
    )
    summary = [
        f"synth2, {first.runs} learners: the final error as mean ± standard error, the median of "
        "the final estimates,\nand how often the weights were in the adaptive 95% region.",
        _table("An unknown rate", rates, ["rate"]),
        _table("Unknown noise levels", noises, list(_NOISE_RANGES)),
        str(planned),
    ]
    figures = {
        "rate": _figure("An unknown rate", rates, "rate", list(_RATES)),
        "noise": _figure("Unknown noise levels", noises, "process_noise", [q for _, q in _NOISES]),
    }
    errors = {
        f"{name} ({case})": result.error
        for case, results in {**rates, **noises}.items()
        for name, result in results.items()
    }
    return Report("\n\n".join(summary), figures, {"curves": curves_table({"error": errors})})


def _table(title: str, cases: Cases, estimated: list[str]) -> str:
    rows = [
        [
            case,
            *(plus_minus(result.error[:, -1]) for result in results.values()),
            *(f"{np.median(results[_ADAPTIVE].estimates[name][:, -1]):.3g}" for name in estimated),
            f"{mt.analysis.nees(results[_ADAPTIVE]).coverage:.0%}",
        ]
        for case, results in cases.items()
    ]
    header = ["truth", _KNOWS, _GUESSES, _ADAPTIVE, *estimated, "in region"]
    return str(TextTable(title, header, rows))


def _figure(title: str, cases: Cases, estimated: str, truths: list[float]) -> Figure:
    figure, axes = new_figure(title, len(cases), 2)
    for column, ((case, results), truth) in enumerate(zip(cases.items(), truths, strict=True)):
        plots.error(results, ax=axes[column]).set_title(case)
        below = axes[len(cases) + column]
        plots.estimates(results[_ADAPTIVE], estimated, truth=truth or None, ax=below)
        below.set_title("the estimate for the first learner")
    return figure
