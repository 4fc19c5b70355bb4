"""The protocol of Liu, Hou and Tang, *Fine-Grained Machine Teaching with Attention Modeling*."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import mtcontrol as mt
from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.processes import Call
from mtcontrol._plumbing.streams import as_seed
from mtcontrol.datasets.hate_speech import load_hate_speech
from mtcontrol.learners import Learner, LogisticLearner
from mtcontrol.losses import Logistic
from mtcontrol.results.arrays import first_step

#: The paper's β and γ.
MEMORY = 0.9
#: A learner has arrived once its accuracy is within this many points of the target's.
SHORTFALL = 2.0

ACCURACY, BALANCED, CROSS_ENTROPY, ERROR = (
    "accuracy_percent",
    "balanced_accuracy_percent",
    "cross_entropy",
    "error",
)


@dataclass(frozen=True)
class Trial:
    """One seed's pool, target and starting weights, and the data to score its learners on."""

    pool: mt.Pool
    target: Array
    initial: Array
    seed: int
    X: Any
    y: Array
    channel: mt.Channel = field(default_factory=mt.Channel)

    @staticmethod
    def of(rng: np.random.Generator, X: Any, y: Array, *held_out: Any) -> Trial:
        """Teach the weights of a logistic regression on (X, y), from standard normal ones.

        Learners are scored on ``held_out``, a pair (X, y), or else on the training data.
        """
        from sklearn.linear_model import LogisticRegression

        target = LogisticRegression(fit_intercept=False, max_iter=1000).fit(X, y).coef_[0]
        initial = rng.standard_normal(len(target))
        return Trial(mt.Pool(X, y), target, initial, as_seed(rng), *(held_out or (X, y)))

    def problem(self, learner: Learner) -> mt.Problem:
        """The problem of teaching this learner."""
        return mt.Problem(learner, self.target, self.pool, channel=self.channel)

    def teach(self, learner: Learner, teacher: mt.Teacher, steps: int) -> mt.Result:
        """One run from the trial's start."""
        problem = self.problem(learner)
        return mt.simulate(
            problem, teacher, steps, rng=self.seed, initial=self.initial, progress=False
        )

    def outcome(self, learner: Learner, teacher: mt.Teacher, steps: int) -> Outcome:
        """That run with its scores."""
        return self.scored(self.teach(learner, teacher, steps))

    def perfect(self) -> mt.Result:
        """A learner who starts at the target, to be scored like any other."""
        problem = self.problem(LogisticLearner(1.0))
        return mt.simulate(problem, mt.teachers.random(), 0, rng=0, initial=self.target)

    def scored(self, result: mt.Result) -> Outcome:
        """A run as the outcome of this one trial."""
        return Outcome([result], {key: curve[None] for key, curve in self.scores(result).items()})

    def scores(self, result: mt.Result) -> dict[str, Array]:
        """Each quantity after each example. Balanced accuracy is given where classes are uneven."""
        scores = {ACCURACY: 100 * result.accuracy(self.X, self.y)[0]}
        if self.y.sum():
            scores[BALANCED] = 100 * result.accuracy(self.X, self.y, balanced=True)[0]
        losses = [Logistic().value(self.X @ w, self.y).mean() for w in result.states[0]]
        return scores | {CROSS_ENTROPY: np.array(losses), ERROR: result.error[0]}


@dataclass(frozen=True)
class Outcome:
    """One method's result on each trial, and each quantity as (trials, steps + 1)."""

    results: Sequence[mt.Result]
    curves: dict[str, Array]

    @staticmethod
    def joined(parts: Sequence[Outcome]) -> Outcome:
        """The outcomes of single trials as one."""
        curves = {key: np.vstack([part.curves[key] for part in parts]) for key in parts[0].curves}
        return Outcome([part.results[0] for part in parts], curves)

    def examples_to(self, target: Outcome) -> Array:
        """The examples that each trial's learner took to arrive; infinity if it never did."""
        return first_step(self.curves[ACCURACY] > target.curves[ACCURACY] - SHORTFALL)


def teach(trials: Sequence[Trial], learner: Learner, teacher: mt.Teacher, steps: int) -> list[Call]:
    """The calls that run one method on every trial."""
    return [partial(trial.outcome, learner, teacher, steps) for trial in trials]


def joined(methods: Mapping[str, Sequence[Outcome]]) -> dict[str, Outcome]:
    """Each method's outcome, from what its calls returned."""
    return {name: Outcome.joined(parts) for name, parts in methods.items()}


def target_outcome(trials: Sequence[Trial]) -> Outcome:
    """How the targets themselves score."""
    return Outcome.joined([trial.scored(trial.perfect()) for trial in trials])


def checked(steps: int, rate: float) -> tuple[int, float]:
    """The two options, refused before any data is read."""
    return checks.integer("steps", steps), checks.number("rate", rate, above=0)


def generators(runs: int, seed: int) -> Iterator[np.random.Generator]:
    """A generator for each trial, which does not depend on how many trials there are."""
    seed = checks.integer("seed", seed, at_least=0)
    return (np.random.default_rng([seed, run]) for run in range(checks.integer("runs", runs)))


def hate_speech_trials(data: Path | None, balanced: bool, runs: int, seed: int) -> list[Trial]:
    """A fresh split of the tweets for each trial."""
    streams, tweets = generators(runs, seed), load_hate_speech(data)
    return [Trial.of(rng, *tweets.split(balanced=balanced, rng=rng)) for rng in streams]
