"""The AMT paper's comparison of four methods on one data set, with the controls that it lacks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

import mtcontrol as mt
from mtcontrol.experiments.amt_report import Outcomes, Scoreboard
from mtcontrol.experiments.amt_trials import CROSS_ENTROPY, MEMORY, Outcome, Trial, joined, teach
from mtcontrol.experiments.report import Report, new_figure
from mtcontrol.learners import AttentiveLearner, LogisticLearner, MomentumLearner
from mtcontrol.teachers import imitation, omniscient, random, surrogate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# SGD goes on this many times longer, to count the examples that it needs.
_PATIENCE = 8
NORMALISATIONS: dict[str, str | float] = {
    "Z = 1": 1.0,
    "mean α = 1": "mean",
    "min α = 1": "min",
    "Z = max I": "information",
}


@dataclass(frozen=True)
class Study:
    """Four comparisons on the same trials.

    Attributes
    ----------
    paper
        SGD, IMT, JEDI and AMT, each on the learner that it assumes.
    one_learner
        The attentive learner, taught by each of them.
    plain_learner
        IMT's other teachers, and IMT at the rate that momentum amounts to.
    normalisations
        For each other Z, AMT and a JEDI learner whose steps are as long.
    """

    board: Scoreboard
    paper: Outcomes
    one_learner: Outcomes
    plain_learner: Outcomes
    normalisations: dict[str, Outcomes]

    @staticmethod
    def calls(trials: Sequence[Trial], rate: float, steps: int) -> list[dict[str, Any]]:
        """The work of all four, to be spread."""
        plain, momentum = LogisticLearner(rate), MomentumLearner(rate, MEMORY)
        attentive = AttentiveLearner(rate, MEMORY, MEMORY)
        paper = {"SGD": teach(trials, plain, random(), _PATIENCE * steps)} | {
            name: teach(trials, learner, omniscient(), steps)
            for name, learner in {"IMT": plain, "JEDI": momentum, "AMT": attentive}.items()
        }
        one_learner = {
            "random examples": teach(trials, attentive, random(), steps),
            "IMT's teacher": teach(trials, attentive, omniscient(learner=plain), steps),
            "JEDI's teacher": teach(trials, attentive, omniscient(learner=momentum), steps),
            "AMT": paper["AMT"],
        }
        fast = LogisticLearner(rate / (1 - MEMORY))
        plain_learner = {
            "SGD": paper["SGD"],
            "IMT": paper["IMT"],
            "surrogate": teach(trials, plain, surrogate(), steps),
            "imitation": teach(trials, plain, imitation(), steps),
            f"IMT, rate × {fast.rate / rate:g}": teach(trials, fast, omniscient(), steps),
        }
        normalisations = {
            name: [
                partial(_matched, trial, replace(attentive, normalisation=Z), steps)
                for trial in trials
            ]
            for name, Z in NORMALISATIONS.items()
        }
        return [paper, one_learner, plain_learner, normalisations]

    @staticmethod
    def of(trials: Sequence[Trial], steps: int, values: list[Any]) -> Study:
        """The study from what those calls returned."""
        paper, one_learner, plain_learner = map(joined, values[:3])
        pairs = {name: _named_pair(name, parts) for name, parts in values[3].items()}
        return Study(Scoreboard(trials, steps), paper, one_learner, plain_learner, pairs)

    def report(self, subject: str, number: int, suffix: str = "") -> Report:
        """The tables and figures. ``number`` is the paper's figure; ``suffix`` ends other names."""
        board = self.board
        pairs = {name: one for pair in self.normalisations.values() for name, one in pair.items()}
        groups = {
            f"figure{number}": ("Each teacher with its own learner", self.paper),
            f"one_learner{suffix}": ("One attentive learner, four teachers", self.one_learner),
            f"plain_learner{suffix}": ("The learner without memory", self.plain_learner),
        }
        figures = {
            name: board.figure(f"{title}: {subject}", outcomes)
            for name, (title, outcomes) in groups.items()
        }
        figures[f"normalisations{suffix}"] = self._normalisations_figure(subject)
        tables = [board.table(title, outcomes) for title, outcomes in groups.values()]
        tables.append(board.table("Other choices of Z, each above JEDI with steps as long", pairs))
        everything = {**self.paper, **self.one_learner, **self.plain_learner, **pairs}
        summary = "\n\n".join([board.heading(subject), *tables])
        return Report(summary, figures, {f"curves{suffix}": board.curves(everything)})

    def _normalisations_figure(self, subject: str) -> Figure:
        figure, axes = new_figure(f"Attention, or a longer step? {subject}", columns=2, rows=2)
        for ax, (name, pair) in zip(axes, self.normalisations.items(), strict=True):
            self.board.draw({**pair, "JEDI": self.paper["JEDI"]}, CROSS_ENTROPY, ax)
            ax.set_title(name)
        return figure


def matched_rate(learner: AttentiveLearner, result: mt.Result) -> float:
    """Σ‖w₊ − w‖ / Σ‖v₊‖ over a run: the rate at which its velocities alone would go as far."""
    length = result.lengths[0]
    state, speed = learner.init(result.states[0, 0]), 0.0
    for x, y in zip(result.examples[0, :length], result.labels[0], strict=False):
        state = learner.step(state, x, y)
        speed += float(np.linalg.norm(np.asarray(state.velocity)))
    distance = np.linalg.norm(np.diff(result.states[0], axis=0), axis=1).sum()
    return float(distance / speed) if distance else learner.rate


def _matched(trial: Trial, learner: AttentiveLearner, steps: int) -> tuple[Outcome, Outcome, float]:
    """AMT; JEDI with a rate that is matched to it; and that rate as a multiple of AMT's."""
    amt = trial.outcome(learner, omniscient(), steps)
    rate = matched_rate(learner, amt.results[0])
    jedi = trial.outcome(MomentumLearner(rate, learner.momentum), omniscient(), steps)
    return amt, jedi, rate / learner.rate


def _named_pair(name: str, matches: list[tuple[Outcome, Outcome, float]]) -> Outcomes:
    amt, jedi, factors = zip(*matches, strict=True)
    return joined({f"AMT, {name}": amt, f"JEDI, rate × {np.median(factors):.3g} (as {name})": jedi})
