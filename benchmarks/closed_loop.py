"""SMTL-F on synth2 against the loop that one would write first, and the cost of the import.

The baseline steps filterpy, and starts ``scipy.optimize.minimize`` once for each label. It takes
the box as bounds and the ball as a constraint, and scipy picks its method for each.
"""

import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
from filterpy.kalman import KalmanFilter
from scipy.optimize import minimize
from timing import best_times, report

import mtcontrol as mt
from mtcontrol.experiments.synth2 import setting

STEPS, RUNS = 250, 50
# The baseline's runs are independent, so a few of them give its time for all.
BASELINE_RUNS = 4
BALL = mt.Ball(3.6, dim=3, bias=True)
IN_BOX = {"bounds": [(-2.5, 2.5)] * 2}
IN_BALL = {"constraints": {"type": "ineq", "fun": lambda free: BALL.radius**2 - 1 - free @ free}}


def plain_loop(problem, limits, weights, rng):
    rate, target, noise = problem.learner.rate, problem.target, problem.channel.noise_variance
    kf = KalmanFilter(dim_x=3, dim_z=1)
    kf.x, kf.P = problem.prior.mean.copy(), problem.prior.covariance.copy()
    kf.Q, kf.R = np.zeros((3, 3)), np.array([[noise]])

    def loss(free, y):
        x = np.array([1.0, *free])
        n, residual = x @ x, y - kf.x @ x
        exploration = (2 - rate * n) * (x @ kf.P @ x)
        return -(exploration + 2 * residual * ((target - kf.x) @ x) - rate * n * residual**2)

    for _ in range(STEPS):
        fits = {y: minimize(loss, np.zeros(2), args=(y,), **limits) for y in (1, -1)}
        y = min(fits, key=lambda label: fits[label].fun)
        x = np.array([1.0, *fits[y].x])
        weights = weights - rate * (weights @ x - y) * x
        kf.predict(u=y, B=rate * x, F=np.eye(3) - rate * np.outer(x, x))
        kf.update(weights @ x + rng.normal(0, noise**0.5), H=x[None])


def importing(module):
    code = f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


def main():
    box, _, _, initial = setting(RUNS, seed=0)
    ball, rng, few = replace(box, examples=BALL), np.random.default_rng(0), initial[:BASELINE_RUNS]

    def plain(problem, limits):
        return [plain_loop(problem, limits, start, rng) for start in few]

    def ours(problem, batches, method="auto"):
        teacher = mt.Teacher(mt.observers.Kalman(method=method), mt.controllers.Greedy())
        for starts in batches:
            mt.simulate(problem, teacher, STEPS, initial=starts, rng=0, progress=False)

    baselines = {"box": partial(plain, box, IN_BOX), "ball": partial(plain, ball, IN_BALL)}
    # Each row's task, its number of runs, its baseline and its target.
    rows = {
        "one run, box": (partial(ours, box, few), len(few), "box", 25),
        "one run, ball": (partial(ours, ball, few), len(few), "ball", 20),
        "50 runs, default method": (partial(ours, box, [initial]), RUNS, "box", 50),
        "50 runs, rank-one": (partial(ours, box, [initial], "rank-one"), RUNS, "box", 120),
        "50 runs, filterpy": (partial(ours, box, [initial], "filterpy"), RUNS, "box", 15),
    }
    seconds = best_times(baselines | {name: row[0] for name, row in rows.items()}, repeats=4)
    for space in baselines:
        seconds[space] /= len(few) * STEPS
        print(f"The plain loop takes {seconds[space] * 1e3:.2f} ms a step on the {space}.")
    for name, (_, runs, space, goal) in rows.items():
        step = seconds[name] / (runs * STEPS)
        report(
            f"Speed-up, {name}", seconds[space] / step, at_least=goal, detail=f"{step * 1e6:.0f} µs"
        )

    numpy, package = np.min(
        [[importing("numpy"), importing("mtcontrol")] for _ in range(9)], axis=0
    )
    report("import mtcontrol / import numpy", package / numpy, at_most=3, detail=f"{package:.3f} s")


if __name__ == "__main__":
    main()
