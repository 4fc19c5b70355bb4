"""One sequence of examples for a whole class, against ways of teaching it as one learner."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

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

_KNOWN = "whole class, known states"


def run(
    *,
    steps: int = 250,
    runs: int = 10,
    seed: int = 0,
    members: int = 30,
    low: float = 0.005,
    high: float = 0.03,
) -> Report:
    """A class of synth2's learners, whose rates are spread evenly in their logarithm.

    Parameters
    ----------
    steps : int
        How many examples each class is shown.
    runs : int
        How many classes, each with its own starting states.
    seed : int
        The seed of the data, the starting states and the noise.
    members : int
        How many learners a class has.
    low : float
        The slowest member's rate.
    high : float
        The fastest member's.
    """
    steps, runs = checks.integer("steps", steps), checks.integer("runs", runs)
    members, low = checks.integer("members", members), checks.number("low", low, above=0)
    rates = np.geomspace(low, checks.number("high", high, at_least=low), members)
    problem, X, y, initial = setting(runs * members, seed)
    problem = replace(problem, learner=mt.Classroom([mt.QuadraticLearner(rate) for rate in rates]))
    initial = initial.reshape(runs, members, -1)
    results = spread(lessons(problem, teachers(X, y), steps, rng=seed, initial=initial))
    errors = {
        "error": {name: result.error for name, result in results.items()},
        "mean_error": {name: result.member_errors.mean(-1) for name, result in results.items()},
        "worst_error": {name: result.member_errors.max(-1) for name, result in results.items()},
    }
    summary = TextTable(
        f"{runs} classes of {members} with rates from {low:g} to {high:g}: the members' errors "
        f"after {steps} examples, mean ± standard error",
        ["teacher", "root mean square", "mean", "worst"],
        [[name, *(plus_minus(each[name][:, -1]) for each in errors.values())] for name in results],
    )
    figure, (left, middle, right) = new_figure(f"A class of {members} on synth2", columns=3)
    plots.error(results, ax=left).set_title("root mean square over the members")
    plots.curves(errors["worst_error"], left.get_ylabel(), log=True, ax=middle)
    middle.set_title("the worst member")
    plots.members(results[_KNOWN], ax=right).set_title(f"the first run of: {_KNOWN}")
    share_y([left, middle])
    return Report(str(summary), {"classroom": figure}, {"curves": curves_table(errors)})


def teachers(X: Array, y: Array) -> dict[str, mt.Teacher]:
    """The two teachers of a class, and three baselines. The last two know the states too."""
    known = mt.observers.FullState()
    return {
        _KNOWN: mt.teachers.omniscient(),
        "whole class, noisy scores": mt.teachers.smtl_f(),
        "random": mt.teachers.random((X, y)),
        "each in turn": mt.Teacher(known, _EachInTurn()),
        "the average member": mt.Teacher(known, _AverageMember()),
    }


@dataclass(frozen=True)
class _EachInTurn:
    """Greedy for one member at a time."""

    batched: ClassVar[bool] = True

    def step(
        self, belief: mt.Belief, memory: None, context: mt.Context
    ) -> tuple[mt.Examples, None]:
        turn = context.step % len(belief.members)
        return _greedy(belief.members[turn], context.members[turn]), None


@dataclass(frozen=True)
class _AverageMember:
    """Greedy for a learner with the members' mean weights and mean rate."""

    batched: ClassVar[bool] = True

    def step(
        self, belief: mt.Belief, memory: None, context: mt.Context
    ) -> tuple[mt.Examples, None]:
        rate = np.mean([each.learner.rate for each in context.members])
        mean = belief.mean.mean(axis=1)
        average = replace(belief.members[0], mean=mean, rate=np.full(len(mean), rate))
        return _greedy(average, context.members[0]), None


def _greedy(belief: mt.Belief, context: mt.Context) -> mt.Examples:
    return mt.controllers.Greedy().step(belief, None, context)[0]
