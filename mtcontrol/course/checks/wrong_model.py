"""Lab 4: a wrong model, and process noise."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import mtcontrol as mt
from mtcontrol._plumbing.arrays import Array
from mtcontrol.course.marking import array, check, close, function, number, require, several

_VARIANCE = 0.05**2


def _mean_nis(problem: mt.Problem, q: float) -> float:
    watcher = mt.Teacher(mt.observers.Kalman(q), mt.controllers.Random())
    return mt.analysis.nis(mt.simulate(problem, watcher, 30, runs=10, rng=0)).mean


@check
def finds_the_drift(tuned_drift: Any, problem: mt.Problem) -> None:
    """Two learners drift by amounts of their own."""
    answer = function("tuned_drift", tuned_drift)
    for drift in (8e-5, 2.5e-3):
        drifting = replace(problem, channel=mt.Channel(1e-3, process_noise=drift))
        ratio = number("the drift", answer(partial(_mean_nis, drifting))) / drift
        require(ratio > 1 / 4, "with your value, one learner's teacher is overconfident")
        require(ratio < 4, "with your value, one learner's teacher is too cautious")


@check
def solves_the_riccati_equation(steady_gain: Any) -> None:
    """The reference is the filter's recursion, run until it settles."""
    answer = function("steady_gain", steady_gain)
    for a, q, variance in [(0.88, 6e-4, 1e-3), (-0.5, 2.0, 0.3), (1.0, 0.01, 1.0)]:
        p = 1.0
        for _ in range(1000):
            p = a**2 * p * variance / (p + variance) + q
        gain, true = number("the gain", answer(a, q, variance)), p / (p + variance)
        way = "above" if gain > true else "below"
        require(
            close(gain, true, 1e-4), f"for a = {a} your gain is {way} the one that it settles at"
        )


@check
def tells_right_filters_from_wrong(looks_right: Any) -> None:
    """It judges 60 records of each kind, whose variances change from step to step."""
    answer, rng = function("looks_right", looks_right), np.random.default_rng(0)

    def passed(factor: float, carried: float) -> float:
        noise, S = rng.normal(size=(60, 301)), rng.uniform(0.5, 8, size=(60, 300))
        e = (noise[:, 1:] + carried * noise[:, :-1]) / np.hypot(1, carried)
        verdicts = [answer(*record) for record in zip(e * np.sqrt(factor * S), S, strict=True)]
        require(all(np.isin(verdicts, (True, False))), "looks_right must return True or False")
        return float(np.mean(verdicts))

    require((share := passed(1, 0)) >= 0.75, f"only {share:.0%} of the right filters pass")
    for kind, factor, carried in [
        ("are overconfident", 2, 0),
        ("are too cautious", 0.5, 0),
        ("have correlated innovations", 1, 0.5),
    ]:
        share = passed(factor, carried)
        require(share <= 0.1, f"{share:.0%} of the filters that {kind} pass")


def _last_gain(
    predict: Any, correct: Any, name: str, steps: list[tuple[Array, Array, Array]], Q: Array
) -> Array:
    """Run the answer beside filterpy, over steps that each have their F, B and h."""
    from filterpy import kalman

    rng, d = np.random.default_rng(0), len(Q)
    mean, C = rng.normal(size=d), np.eye(d)

    def checked(what: str, given: list[Any], right: tuple[Array, Array]) -> tuple[Array, Array]:
        mean, C = array("the mean", given[0], (d,)), array("the covariance", given[1], (d, d))
        require(close(mean, right[0]), f"on {name}, the mean from {what} is wrong")
        require(close(C, right[1]), f"on {name}, the covariance from {what} is wrong")
        return mean, C

    for F, B, h in steps:
        u, score = rng.normal(size=2)
        given = several("predict", predict(mean, C, F, B, u, Q), "a mean", "a covariance")
        mean, C = checked("predict", given, kalman.predict(mean, C, F, Q, u, B))
        given = several(
            "correct", correct(mean, C, h, score, _VARIANCE), "a mean", "a covariance", "a gain"
        )
        right = kalman.update(mean, C, score, _VARIANCE, h[None], return_all=True)
        mean, C = checked("correct", given, right[:2])
        gain = array("the gain", given[2], (d,))
        require(close(gain, right[3].ravel()), f"on {name}, the gain from correct is wrong")
    return gain


@check
def filters_both_plants(predict: Any, correct: Any, settled_gain: Any, plant: Any) -> None:
    """The learner's F is symmetric and changes. The mass's is constant and is not symmetric."""
    halves = function("predict", predict), function("correct", correct)
    examples = np.random.default_rng(0).uniform(-2, 2, size=(10, 3))
    lesson = [(np.eye(3) - 0.05 * np.outer(x, x), 0.05 * x, x) for x in examples]
    _last_gain(*halves, "the learner", lesson, 1e-3 * np.eye(3))

    Q, motion = np.array([[2e-4, 1e-4], [1e-4, 4e-3]]), [(plant.A, plant.B[:, 0], plant.C[0])]
    last = _last_gain(*halves, "the mass", 100 * motion, Q)
    answer = function("settled_gain", settled_gain)(plant, Q, _VARIANCE)
    settled = array("the settled gain", answer, last.shape)
    require(not close(settled, plant.A @ last, 1e-4), "settled_gain gives the predictor's gain")
    require(close(settled, last, 1e-4), "your filter's gain does not converge to settled_gain")
