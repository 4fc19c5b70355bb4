"""§6.6 of Liu, Hou and Tang, *Fine-Grained Machine Teaching with Attention Modeling*."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

import mtcontrol as mt
from mtcontrol._plumbing.statistics import mean_and_standard_error, plus_minus
from mtcontrol.experiments.amt_report import Scoreboard
from mtcontrol.experiments.amt_trials import (
    MEMORY,
    Outcome,
    Trial,
    checked,
    hate_speech_trials,
    joined,
    teach,
)
from mtcontrol.experiments.report import Report, Table
from mtcontrol.experiments.workers import spread
from mtcontrol.learners import AttentiveLearner, LogisticLearner, MomentumLearner
from mtcontrol.results.table import TextTable
from mtcontrol.teachers import bayesian, black_box_amt, black_box_jedi, omniscient, random

T = TypeVar("T")

_JEDI, _AMT, _HARMONIC = "black-box JEDI", "black-box AMT", "black-box AMT, harmonic estimate"
_FLIP = 0.1
_BAYESIAN, _MISLED = "Bayesian", f"Bayesian, {_FLIP:.0%} wrong answers"
_JEDI_CONTROL, _AMT_CONTROL = "random, JEDI's learner", "random, AMT's learner"
_PAPER = ("SGD", _JEDI, _JEDI_CONTROL, _AMT, _AMT_CONTROL)
_ONE_LEARNER = ("random examples", _HARMONIC, _AMT, _BAYESIAN, _MISLED, "omniscient AMT")


def run(
    *,
    data: Path | None = None,
    steps: int = 200,
    runs: int = 3,
    seed: int = 0,
    rate: float = 0.1,
    balanced: bool = False,
) -> Report:
    """Black-box JEDI and black-box AMT on hate speech, from the learner's answers alone.

    Each learner is also given random examples. The attentive one is taught by AMT with JEDI's
    estimator too, and by the Bayesian teacher, with right answers and with some wrong ones.

    Parameters
    ----------
    data : Path, optional
        The data set's labeled_data.csv, or its folder. By default it is downloaded once (2.5 MB).
    steps : int
        How many examples each learner is shown.
    runs : int
        How many seeds, each with its own split of the tweets and starting weights.
    seed : int
        The seed that those come from.
    rate : float
        The learning rate, which the paper does not give for this data.
    balanced : bool
        Use only as many offensive tweets as there are hateful ones.
    """
    steps, rate = checked(steps, rate)
    trials = hate_speech_trials(data, balanced, runs, seed)
    attentive = AttentiveLearner(rate, MEMORY, MEMORY)
    misleading = [replace(trial, channel=mt.Channel(flip_probability=_FLIP)) for trial in trials]
    others = {
        _BAYESIAN: teach(trials, attentive, bayesian(), steps),
        _MISLED: teach(misleading, attentive, bayesian(), steps),
        "SGD": teach(trials, LogisticLearner(rate), random(), steps),
        _JEDI_CONTROL: teach(trials, MomentumLearner(rate, MEMORY), random(), steps),
        _AMT_CONTROL: teach(trials, attentive, random(), steps),
        "omniscient AMT": teach(trials, attentive, omniscient(), steps),
    }
    others["random examples"] = others[_AMT_CONTROL]
    on_graphs, others = spread(
        [[partial(_on_graph, trial, rate, steps) for trial in trials], others]
    )
    outcomes, milliseconds = (
        {name: [each[name] for each in parts] for name in parts[0]}
        for parts in zip(*on_graphs, strict=True)
    )
    paper, one_learner = (
        joined({name: (outcomes | others)[name] for name in names})
        for names in (_PAPER, _ONE_LEARNER)
    )

    board = Scoreboard(trials, steps)
    own, shared = "Each teacher with its own learner", "One attentive learner, several teachers"
    rows = [[name, plus_minus(np.array(times), ".1f")] for name, times in milliseconds.items()]
    summary = [
        board.heading("Black-box teaching on hate speech, held-out tweets"),
        board.table(own, paper),
        board.table(shared, one_learner),
        str(TextTable("Processor time, which depends on the machine", ["work", "ms"], rows)),
    ]
    figures = {
        "figure8": board.figure(own, paper),
        "one_learner": board.figure(shared, one_learner),
    }
    tables = {"curves": board.curves(paper | one_learner), "times": _times_table(milliseconds)}
    return Report("\n\n".join(summary), figures, tables)


def _timed(work: Callable[..., T], *arguments: Any) -> tuple[T, float]:
    """What the work gives, and the milliseconds of processor time that it took."""
    start = time.process_time()
    return work(*arguments), 1000 * (time.process_time() - start)


def _on_graph(trial: Trial, rate: float, steps: int) -> tuple[dict[str, Outcome], dict[str, float]]:
    """The outcomes of the teachers that share the pool's graph, and their milliseconds."""
    momentum, attentive = MomentumLearner(rate, MEMORY), AttentiveLearner(rate, MEMORY, MEMORY)
    # Starting a lesson builds the graph, which every later teacher finds ready.
    milliseconds = {"the graph, once": _timed(black_box_jedi().start, trial.problem(momentum))[1]}
    outcomes = {_JEDI: trial.outcome(momentum, black_box_jedi(), steps)}
    # The two estimators are timed with the same learner and the same controller.
    harmonic = mt.Teacher(mt.observers.Harmonic(), black_box_amt().controller)
    for name, estimator, teacher in (
        (_HARMONIC, "the harmonic estimate", harmonic),
        (_AMT, "the GCN", black_box_amt()),
    ):
        result, total = _timed(trial.teach, attentive, teacher, steps)
        outcomes[name], milliseconds[f"a step with {estimator}"] = (
            trial.scored(result),
            total / steps,
        )
    return outcomes, milliseconds


def _times_table(milliseconds: dict[str, list[float]]) -> Table:
    rows = [
        (name, *map(float, mean_and_standard_error(np.array(times))))
        for name, times in milliseconds.items()
    ]
    return ("work", "mean_ms", "standard_error_ms"), rows
