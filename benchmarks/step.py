"""Where the time of one run's step goes: SMTL-F on synth2's box, and on a ball.

The clock is read around each part, which itself takes a little time.
"""

import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from unittest.mock import patch

import mtcontrol as mt
from mtcontrol._plumbing.compiling import stop_deferring
from mtcontrol.experiments.synth2 import setting
from mtcontrol.simulation.loop import Loop, Plant
from mtcontrol.simulation.recorder import Recorder
from mtcontrol.teachers.compensator import Compensator

STEPS = 250
PARTS = [
    ("search", mt.Box, "maximise"),
    ("search", mt.Ball, "maximise"),
    ("choice", Compensator, "ask"),
    ("learner and sensor", Plant, "step"),
    ("filter", Compensator, "tell"),
    ("record", Recorder, "record_step"),
    ("record", Loop, "_record_and_drop_finished"),
]


def clocked(function, name, seconds):
    def call(*arguments):
        start = time.perf_counter()
        value = function(*arguments)
        seconds[name] += time.perf_counter() - start
        return value

    return call


def shares(problem, initial):
    seconds = Counter()
    with ExitStack() as patches:
        for name, owner, method in PARTS:
            patches.enter_context(
                patch.object(owner, method, clocked(getattr(owner, method), name, seconds))
            )
        start = time.perf_counter()
        for weights in initial:
            mt.simulate(
                problem, mt.teachers.smtl_f(), STEPS, initial=weights, rng=0, progress=False
            )
        total = time.perf_counter() - start
    seconds["rest of the choice"] = seconds.pop("choice") - seconds["search"]
    seconds["set-up, noise and the loop"] = total - seconds.total()
    return {name: f"{part / total:.0%}" for name, part in seconds.items()}


if __name__ == "__main__":
    stop_deferring()
    box, _, _, initial = setting(20, seed=0)
    for problem in (box, replace(box, examples=mt.Ball(3.6, dim=3, bias=True))):
        shares(problem, initial[:1])
        print(type(problem.examples).__name__, shares(problem, initial))
