"""SMTL-F on synth2 against the loop that one would write first, and the cost of the import.

The baseline steps filterpy, and starts ``scipy.optimize.minimize`` once for each label.
"""

import subprocess
import sys

import numpy as np
from filterpy.kalman import KalmanFilter
from scipy.optimize import minimize
from timing import best_times, report

import mtcontrol as mt
from mtcontrol.experiments.synth2 import setting

STEPS, RUNS = 250, 50
# The baseline's runs are independent, so a few of them give its time for all.
BASELINE_RUNS = 4


def plain_loop(problem, weights, rng):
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
        fits = {
            y: minimize(loss, np.zeros(2), args=(y,), bounds=[(-2.5, 2.5)] * 2) for y in (1, -1)
        }
        y = min(fits, key=lambda label: fits[label].fun)
        x = np.array([1.0, *fits[y].x])
        weights = weights - rate * (weights @ x - y) * x
        kf.predict(u=y, B=rate * x, F=np.eye(3) - rate * np.outer(x, x))
        kf.update(weights @ x + rng.normal(0, noise**0.5), H=x[None])


def importing(module):
    code = f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


def main():
    problem, _, _, initial = setting(RUNS, seed=0)
    rng, few = np.random.default_rng(0), initial[:BASELINE_RUNS]

    def ours(starts):
        return mt.simulate(
            problem, mt.teachers.smtl_f(), STEPS, initial=starts, rng=0, progress=False
        )

    seconds = best_times(
        {
            "plain": lambda: [plain_loop(problem, start, rng) for start in few],
            "alone": lambda: [ours(start) for start in few],
            "together": lambda: ours(initial),
        }
    )
    plain, alone = (seconds[name] / (BASELINE_RUNS * STEPS) for name in ("plain", "alone"))
    together = seconds["together"] / (RUNS * STEPS)
    print(f"The plain loop takes {plain * 1e3:.2f} ms a step.")
    report("Speed-up, 50 runs", plain / together, at_least=15, detail=f"{together * 1e3:.3f} ms")
    report("Speed-up, one run", plain / alone, at_least=1, detail=f"{alone * 1e3:.2f} ms")

    numpy, package = np.min(
        [[importing("numpy"), importing("mtcontrol")] for _ in range(9)], axis=0
    )
    report("import mtcontrol / import numpy", package / numpy, at_most=3, detail=f"{package:.3f} s")


if __name__ == "__main__":
    main()
