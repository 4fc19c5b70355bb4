"""Lab 7: learners with memory and attention."""

from __future__ import annotations

from typing import Any

import numpy as np

import mtcontrol as mt
from mtcontrol._plumbing.arrays import Array
from mtcontrol.course.marking import array, check, close, function, number, require, several

_SETTINGS = [(0.03, 0.9), (0.1, 0.4), (0.05, 0.7)]


def _travel(learner: Any, x: Array, idle_steps: int = 0) -> float:
    """How far one example moves a learner from 0."""
    state = learner.step(learner.init(np.zeros(len(x))), x, 1)
    for _ in range(idle_steps):
        state = learner.step(state, 0 * x, 1)
    return float(np.linalg.norm(state.weights))


def _heavy(rate: float, momentum: float) -> mt.GradientLearner:
    return mt.GradientLearner(mt.losses.Quadratic(), mt.optimisers.SGD(rate, momentum=momentum))


@check
def matches_the_loop_gain(matched_rate: Any) -> None:
    """Both learners are given one example."""
    answer, x = function("matched_rate", matched_rate), np.array([3.0, 1.0])
    for rate, momentum in _SETTINGS:
        matched = number("the matched rate", answer(rate, momentum))
        require(matched > 0, "the matched rate must be positive")
        plain = _travel(mt.LogisticLearner(matched), x)
        heavy = _travel(mt.MomentumLearner(rate, momentum=momentum), x, idle_steps=200)
        way = "further" if plain > heavy else "less far"
        require(
            close(plain, heavy, 1e-3),
            f"against momentum {momentum} the logistic learner moves {way}",
        )


@check
def follows_the_momentum_learner(augmented: Any) -> None:
    """Fz + By is compared with the learner's step, from a state in motion."""
    answer, rng = function("augmented", augmented), np.random.default_rng(0)
    for d, (rate, momentum) in enumerate(_SETTINGS, start=2):
        learner, (start, first, x) = _heavy(rate, momentum), rng.normal(size=(3, d))
        pair = several("augmented", answer(x, rate, momentum), "F", "B")
        F, B = array("F", pair[0], (2 * d, 2 * d)), array("B", pair[1], (2 * d,))
        before = learner.step(learner.init(start), first, 1)
        steps = [learner.step(before, x, y) for y in (1, -1)]
        up, down = (np.array([after.weights, after.optimiser.velocity]) for after in steps)
        free = F @ np.concatenate([before.weights, before.optimiser.velocity])
        for name, given, true in [("F", free, (up + down) / 2), ("B", B, (up - down) / 2)]:
            for part, half, right in zip(
                ("weights", "velocity"), np.split(given, 2), true, strict=True
            ):
                require(
                    close(half, right), f"the rows of {name} for the {part} are not the learner's"
                )


def _filtered(problem: mt.Problem, rng: np.random.Generator) -> tuple[list[Array], Array, Array]:
    """Examples, labels and scores, the velocity's posterior mean, and its mean without scores."""
    lesson = mt.Teacher(mt.observers.Kalman(), mt.controllers.Random()).start(problem, rng=0)
    learner, d, rows = problem.learner, problem.examples.dim, []
    state, unaided = learner.init(rng.normal(size=d)), learner.init(np.array(lesson.belief.mean))
    for _ in range(6):
        example = lesson.ask()
        state, unaided = (
            learner.step(each, example.x, np.asarray(example.y)) for each in (state, unaided)
        )
        rows.append((example.x, example.y, state.weights @ example.x + 0.3 * rng.normal()))
        lesson.tell(rows[-1][2])
    record = [np.array(column) for column in zip(*rows, strict=True)]
    return record, lesson.belief.learner_state.optimiser.velocity, unaided.optimiser.velocity


@check
def estimates_the_velocity(estimate_velocity: Any) -> None:
    """The reference is the package's own filter, on short and noisy records."""
    answer, rng = function("estimate_velocity", estimate_velocity), np.random.default_rng(0)
    for d, setting in enumerate(_SETTINGS, start=2):
        factor, (target, mean) = rng.normal(size=(d, d)), rng.normal(size=(2, d))
        prior = mt.Gaussian(mean, factor @ factor.T / d + 0.1 * np.eye(d))
        box, channel = mt.Box(-1.5, 1.5, dim=d), mt.Channel(0.03 * d)
        problem = mt.Problem(_heavy(*setting), target, box, prior, channel)
        record, posterior, unaided = _filtered(problem, rng)
        velocity = array("the estimate", answer(problem, *record), (d,))
        require(not close(velocity, unaided), "the estimate makes no use of the scores")
        require(
            close(velocity, posterior),
            "the estimate is not the mean given the scores. Look at the covariance that you start "
            "from, and at whether a score measures the state before its step or after it",
        )


@check
def measures_the_first_step(stretch: Any) -> None:
    """Both learners take their first step."""
    answer = function("stretch", stretch)
    eager = mt.AttentiveLearner(0.1, momentum=0.9, memory=0.9, normalisation="min")
    for x in map(np.array, ([3.0, 1.0], [0.5, -2.0, 1.2], [-1.0, 0.3, 0.8, 0.6, -0.4])):
        ratio = number("the stretch", answer(x))
        true = _travel(eager, x) / _travel(mt.MomentumLearner(0.1, momentum=0.9), x)
        way = "shorter" if ratio > true else "longer"
        require(close(ratio, true, 1e-4), f"for x = {x} the step is {way} than you say")
