"""§6.6 of Liu, Hou and Tang, *Fine-Grained Machine Teaching with Attention Modeling*."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

import mtcontrol as mt
from mtcontrol._statistics import mean_and_standard_error, plus_minus
from mtcontrol.experiments.amt_report import Scoreboard
from mtcontrol.experiments.amt_trials import (
    MEMORY,
    Outcome,
    Trial,
    checked,
    hate_speech_trials,
    teach,
)
from mtcontrol.experiments.report import Report, Table
from mtcontrol.learners import AttentiveLearner, Learner, LogisticLearner, MomentumLearner
from mtcontrol.results.table import TextTable
from mtcontrol.teachers import black_box_amt, black_box_jedi, omniscient, random

T = TypeVar("T")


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

    The attentive learner is also given random examples, and is taught by AMT with JEDI's estimator.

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
    momentum = MomentumLearner(rate, MEMORY)
    attentive = AttentiveLearner(rate, MEMORY, MEMORY)

    # Starting a lesson builds the pool's graph, which every later teacher finds ready.
    starts = [partial(black_box_jedi().start, trial.problem(momentum)) for trial in trials]
    milliseconds = {"the graph, once": [_timed(start)[1] for start in starts]}
    # The two estimators are timed with the same learner and the same controller.
    harmonic, milliseconds["a step with the harmonic estimate"] = _teach_timed(
        trials, attentive, mt.Teacher(mt.observers.Harmonic(), black_box_amt().controller), steps
    )
    amt, milliseconds["a step with the GCN"] = _teach_timed(
        trials, attentive, black_box_amt(), steps
    )
    paper = {
        "SGD": teach(trials, LogisticLearner(rate), random(), steps),
        "black-box JEDI": teach(trials, momentum, black_box_jedi(), steps),
        "black-box AMT": amt,
    }
    one_learner = {
        "random examples": teach(trials, attentive, random(), steps),
        "black-box AMT, harmonic estimate": harmonic,
        "black-box AMT": amt,
        "omniscient AMT": teach(trials, attentive, omniscient(), steps),
    }

    board = Scoreboard(trials, steps)
    own, shared = "Each teacher with its own learner", "One attentive learner, four teachers"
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


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    """What the work gives, and the milliseconds of processor time that it took."""
    start = time.process_time()
    return work(), 1000 * (time.process_time() - start)


def _teach_timed(
    trials: Sequence[Trial], learner: Learner, teacher: mt.Teacher, steps: int
) -> tuple[Outcome, list[float]]:
    """One method's outcome, and the milliseconds that a step took on each trial."""
    timed = [_timed(partial(trial.teach, learner, teacher, steps)) for trial in trials]
    results, totals = zip(*timed, strict=True)
    return Outcome.of(trials, results), [total / steps for total in totals]


def _times_table(milliseconds: dict[str, list[float]]) -> Table:
    rows = [
        (name, *map(float, mean_and_standard_error(np.array(times))))
        for name, times in milliseconds.items()
    ]
    return ("work", "mean_ms", "standard_error_ms"), rows
