"""§6.2 of Liu, Hou and Tang, *Fine-Grained Machine Teaching with Attention Modeling*."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

import mtcontrol as mt
from mtcontrol import plots
from mtcontrol._plumbing.statistics import plus_minus
from mtcontrol.datasets.gaussians import mixture
from mtcontrol.experiments.amt_study import Study
from mtcontrol.experiments.amt_trials import Trial, checked, generators
from mtcontrol.experiments.report import Report, new_figure
from mtcontrol.experiments.workers import spread
from mtcontrol.learners import LogisticLearner
from mtcontrol.results.table import TextTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def run(*, steps: int = 120, runs: int = 10, seed: int = 0, rate: float = 0.004) -> Report:
    """The examples that SGD, IMT, JEDI and AMT choose in the plane, and how fast they teach.

    Parameters
    ----------
    steps : int
        How many examples each learner is shown.
    runs : int
        How many seeds, each with its own data and starting weights.
    seed : int
        The seed that those come from.
    rate : float
        The learning rate.
    """
    steps, rate = checked(steps, rate)
    trials = [Trial.of(rng, *mixture(rng=rng)) for rng in generators(runs, seed)]
    study = Study.of(trials, steps, spread(Study.calls(trials, rate, steps)))
    report = study.report("2-d mixture, training data", 3)
    rows = [
        [name, plus_minus(np.array([_distinct(each, steps) for each in outcome.results]), ".1f")]
        for name, outcome in study.paper.items()
    ]
    variety = TextTable(f"Different examples among the first {steps}", ["method", "count"], rows)
    first = {name: outcome.results[0] for name, outcome in study.paper.items()}
    first["SGD"] = trials[0].teach(LogisticLearner(rate), mt.teachers.random(), steps)
    figures = {"figure2": _examples_figure(first, trials[0]), **report.figures}
    return replace(report, summary=f"{report.summary}\n\n{variety}", figures=figures)


def _distinct(result: mt.Result, steps: int) -> int:
    return len(np.unique(result.indices[0, : min(steps, result.lengths[0])]))


def _examples_figure(results: dict[str, mt.Result], trial: Trial) -> Figure:
    figure, axes = new_figure("The examples that each teacher chose, first seed", 2, 2)
    for ax, (name, result) in zip(axes, results.items(), strict=True):
        plots.examples(result, trial.X, trial.y, ax=ax)
        ax.set_title(f"{name}: {_distinct(result, result.steps)} different examples")
    return figure
