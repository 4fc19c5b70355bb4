"""Planning ahead against greedy teaching, on the SMTL paper's synth2: the gain and its price."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

import mtcontrol as mt
from mtcontrol import analysis, plots
from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.processes import Call
from mtcontrol._plumbing.statistics import mean_and_standard_error, plus_minus
from mtcontrol.controllers import Greedy, Planner
from mtcontrol.drawing import style
from mtcontrol.experiments.comparing import lessons
from mtcontrol.experiments.report import Report, Table, curves_table, new_figure
from mtcontrol.experiments.synth2 import setting
from mtcontrol.experiments.workers import spread
from mtcontrol.observers import FullState, Kalman, Observer, OpenLoop
from mtcontrol.results.table import TextTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TOLERANCE = 0.01
_GREEDY_PATIENCE = 1000
# Long weights that point the wrong way, which is where a detour pays most.
_DETOUR_START = (-0.2, -0.8, -0.9)
_RATE_FACTORS = (0.9, 1.0, 1.1)

# The results of greedy and planned teaching, by the true rate as a multiple of the assumed one.
Study = Mapping[float, Mapping[str, mt.Result]]


def run(*, steps: int = 250, runs: int = 20, seed: int = 0) -> Report:
    """The planner against the greedy teacher: with no feedback, noisy feedback and the weights.

    Parameters
    ----------
    steps : int
        The horizon without feedback. It is a quarter of this with feedback, and a fifth for the
        omniscient teacher, as those learn faster.
    runs : int
        How many learners each teacher has.
    seed : int
        The seed of the data, the starting states, the noise and the planner's random starts.
    """
    steps = checks.integer("steps", steps)
    problem, _, _, initial = setting(runs, seed)
    settings: dict[str, tuple[Observer, int]] = {
        "no feedback": (OpenLoop(), steps),
        "feedback": (Kalman(), max(steps // 4, 1)),
        "omniscient": (FullState(), max(steps // 5, 1)),
    }
    calls = {name: _study(problem, *each, initial, seed) for name, each in settings.items()}
    studies, race = spread([calls, _race(problem, seed)])
    figures = {
        "paths": _paths_figure(race),
        "errors": _errors_figure(problem, studies),
        "price": _price_figure(studies),
    }
    curves = {
        f"error, {name}": {teacher: result.error for teacher, result in study[1.0].items()}
        for name, study in studies.items()
    }
    tables = {"curves": curves_table(curves), "price": _price_table(studies)}
    return Report(_summary(studies, race), figures, tables)


def _study(
    problem: mt.Problem, observer: Observer, horizon: int, initial: Array, seed: int
) -> dict[float, dict[str, Call]]:
    """Both teachers keep assuming the problem's rate, whatever the true one is."""
    teachers = {
        "greedy": mt.Teacher(observer, Greedy(), learner=problem.learner),
        "planned": mt.Teacher(observer, Planner(horizon), learner=problem.learner),
    }
    assert isinstance(problem.learner, mt.QuadraticLearner)
    truths = {
        factor: replace(problem, learner=mt.QuadraticLearner(factor * problem.learner.rate))
        for factor in _RATE_FACTORS
    }
    return {
        factor: lessons(truth, teachers, horizon, initial=initial, rng=seed)
        for factor, truth in truths.items()
    }


def _race(problem: mt.Problem, seed: int) -> dict[str, Call]:
    """Both omniscient teachers on one learner, until it is within the tolerance."""
    greedy, start = {"greedy": mt.teachers.omniscient()}, _DETOUR_START
    calls = lessons(
        problem, greedy, _GREEDY_PATIENCE, initial=start, tolerance=_TOLERANCE, rng=seed
    )
    return calls | {"planned": partial(mt.minimum_time, problem, start, _TOLERANCE, rng=seed)}


def _paths_figure(race: Mapping[str, mt.Result]) -> Figure:
    title = "Weights shrink fast and grow slowly: greedy cuts through, and the plan goes round"
    figure, (plane, lengths) = new_figure(title, columns=2)
    named = {f"{name}, {result.lengths[0]} examples": result for name, result in race.items()}
    plane.scatter(0, 0, c=style.GREY, marker="+", s=90, label="origin")
    plots.paths(named, ax=plane).set_title(f"to an error of {_TOLERANCE}, a dot an example")
    plane.set_aspect("equal", adjustable="datalim")
    norms = {
        name: np.linalg.norm(result.states[:, : result.lengths[0] + 1], axis=-1)
        for name, result in race.items()
    }
    plots.curves(norms, r"length of the weights $\|\hat\theta\|$", ax=lengths)
    lengths.axhline(np.linalg.norm(race["greedy"].target), color="black", lw=1, label="target's")
    lengths.set_title(r"an example adds at most $\tau / (2 - \tau\|x\|^2)$ to $\|\hat\theta\|^2$")
    lengths.legend(fontsize="small")
    return figure


def _errors_figure(problem: mt.Problem, studies: Mapping[str, Study]) -> Figure:
    figure, panels = new_figure("The planner is behind until just before its horizon", columns=3)
    certificate = analysis.certify(problem)
    for ax, (name, study) in zip(panels, studies.items(), strict=True):
        certificate.plot(study[1.0], ax=ax).set_title(name)
    return figure


def _price_figure(studies: Mapping[str, Study]) -> Figure:
    figure, panels = new_figure("When the teacher assumes the wrong rate", columns=3)
    for ax, (name, study) in zip(panels, studies.items(), strict=True):
        for position, teacher in enumerate(study[1.0]):
            errors = np.array([results[teacher].error[:, -1] for results in study.values()])
            mean, spread = mean_and_standard_error(errors.T)
            look = style.line_style(position) | {"marker": "o", "capsize": 3}
            ax.errorbar(list(study), mean, np.nan_to_num(spread), label=teacher, **look)
        ax.set(title=f"{name}, after {study[1.0]['greedy'].steps} examples", xticks=list(study))
        ax.set_ylim(bottom=0)
        style.finish(ax, "true rate / assumed rate", style.ERROR)
    return figure


def _price_table(studies: Mapping[str, Study]) -> Table:
    rows = [
        (name, teacher, factor, *map(float, mean_and_standard_error(result.error[:, -1])))
        for name, study in studies.items()
        for factor, results in study.items()
        for teacher, result in results.items()
    ]
    return ("setting", "teacher", "rate_factor", "mean_error", "standard_error"), rows


def _summary(studies: Mapping[str, Study], race: Mapping[str, mt.Result]) -> str:
    header = ["setting", "horizon", "teacher", "halfway", "at the horizon"]
    header += ["true rate −10%", "true rate +10%"]
    rows = [
        [name, str(result.steps), teacher, plus_minus(result.error[:, result.steps // 2])]
        + [plus_minus(study[factor][teacher].error[:, -1]) for factor in (1.0, 0.9, 1.1)]
        for name, study in studies.items()
        for teacher, result in study[1.0].items()
    ]
    runs = studies["feedback"][1.0]["greedy"].runs
    table = TextTable(f"synth2, {runs} learners: mean error ± standard error", header, rows)
    counts = ", ".join(f"{name} {result.lengths[0]}" for name, result in race.items())
    return f"{table}\n\nExamples to an error of {_TOLERANCE} for the learner in paths.png: {counts}"
