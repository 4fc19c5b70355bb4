"""The planner's time and targets on the SMTL authors' problem: python benchmarks/planning.py

It needs MTCONTROL_DATA.
"""

import time

import numpy as np
from authors import synth2
from timing import report

import mtcontrol as mt
from mtcontrol.controllers import Greedy, Planner
from mtcontrol.observers import Kalman, OpenLoop

TOLERANCE = 0.01


def timed(function, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    value = function(*arguments)
    return value, f"{time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.1f} s of CPU"


def final_error(problem, observer, controller, steps, initial):
    teacher = mt.Teacher(observer, controller)
    return mt.simulate(problem, teacher, steps, initial=initial, rng=0).error[:, -1].mean()


def greedy_lengths(problem, initial, tolerance):
    teacher = mt.teachers.omniscient()
    return mt.simulate(problem, teacher, 1000, initial=initial, tolerance=tolerance, rng=0).lengths


def shortest_lengths(problem, initial, tolerance):
    return np.array([mt.minimum_time(problem, start, tolerance).steps for start in initial])


def reference():
    problem, _, _, initial = synth2()

    # The first plan loads the compiled code.
    final_error(problem, Kalman(), Planner(2), 2, initial[0])
    greedy = greedy_lengths(problem, initial, TOLERANCE).mean()
    lengths, cost = timed(shortest_lengths, problem, initial, TOLERANCE)
    detail = f"greedy {greedy:.3g}; {cost}"
    report(f"omniscient, examples to {TOLERANCE}", lengths.mean(), at_most=42, detail=detail)
    for name, observer, steps, goal in [
        ("no feedback", OpenLoop(), 150, 0.075),
        ("no feedback", OpenLoop(), 250, 0.002),
        ("feedback", Kalman(), 60, 0.030),
    ]:
        greedy = final_error(problem, observer, Greedy(), steps, initial)
        error, cost = timed(final_error, problem, observer, Planner(steps), steps, initial)
        detail = f"greedy {greedy:.3g}; {cost}"
        report(f"{name}, error after {steps}", error, at_most=goal, detail=detail)


if __name__ == "__main__":
    reference()
