"""The Kalman belief over a million steps of the synth2 problem, which is too slow for the tests.

python benchmarks/long_run.py [greedy] [random]
"""

import sys
import threading
from dataclasses import replace

import numpy as np
import psutil

import mtcontrol as mt
from mtcontrol.experiments.synth2 import setting

STEPS = 1_000_000
CONTROLLERS = {"random": mt.controllers.Random(), "greedy": mt.controllers.Greedy()}


def with_growth(work):
    """What the work returns, and by how many bytes the process grew at its peak."""
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss] * 2

    def watch():
        while not done.wait(0.02):
            sizes[1] = max(sizes[1], process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    value = work()
    done.set()
    return value, sizes[1] - sizes[0]


def is_valid(name, noise_variance):
    problem = replace(setting(runs=1, seed=0)[0], channel=mt.Channel(noise_variance))
    teacher = mt.Teacher(mt.observers.Kalman(), CONTROLLERS[name])
    mt.simulate(problem, teacher, 3000, rng=0)
    result, growth = with_growth(lambda: mt.simulate(problem, teacher, STEPS, rng=0))
    held = sum(each.nbytes for each in vars(result).values() if isinstance(each, np.ndarray))
    C = result.covariances[0]
    finite = np.isfinite(C).all() and np.isfinite(result.means).all() and result.lengths[0] == STEPS
    size = np.maximum(np.abs(C).max(axis=(1, 2)), np.finfo(float).tiny)
    asymmetry = (np.abs(C - C.mT).max(axis=(1, 2)) / size).max()
    lowest = (np.linalg.eigvalsh(C)[:, 0] / size).min()
    miss = np.abs(result.means - result.states)[0, -1].max()
    print(
        f"{name}, σ² = {noise_variance:g}: finite {finite}; asymmetry {asymmetry:.1g} "
        f"and lowest eigenvalue {lowest:.1g} of C's size; the estimate ends {miss:.1g} off; "
        f"the process grew by {growth / 1e6:.0f} MB for a result of {held / 1e6:.0f} MB",
        flush=True,
    )
    return finite and asymmetry <= 1e-13 and lowest >= -1e-12 and growth <= 1.1 * held


if __name__ == "__main__":
    checks = [
        is_valid(name, variance) for name in sys.argv[1:] or CONTROLLERS for variance in (1e-3, 0)
    ]
    sys.exit(not all(checks))
