"""Lab 4: a wrong model, and process noise."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import mtcontrol as mt
from mtcontrol.course.marking import check, close, function, number, require


def _mean_nis(problem: mt.Problem, q: float) -> float:
    return mt.analysis.nis(mt.simulate(problem, mt.teachers.smtl_f(q), 30, runs=10, rng=0)).mean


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
