"""The Kalman belief over 100,000 steps of the synth2 problem, which is too slow for the tests.

python benchmarks/long_run.py [greedy] [random]
"""

import sys
from dataclasses import replace

import numpy as np

import mtcontrol as mt
from mtcontrol.experiments.synth2 import setting

STEPS = 100_000
CONTROLLERS = {"random": mt.controllers.Random(), "greedy": mt.controllers.Greedy()}


def is_valid(name, noise_variance):
    problem = replace(setting(runs=1, seed=0)[0], channel=mt.Channel(noise_variance))
    result = mt.simulate(
        problem, mt.Teacher(mt.observers.Kalman(), CONTROLLERS[name]), STEPS, rng=0
    )
    C = result.covariances[0]
    finite = np.isfinite(C).all() and np.isfinite(result.means).all() and result.lengths[0] == STEPS
    size = np.maximum(np.abs(C).max(axis=(1, 2)), np.finfo(float).tiny)
    asymmetry = (np.abs(C - C.mT).max(axis=(1, 2)) / size).max()
    lowest = (np.linalg.eigvalsh(C)[:, 0] / size).min()
    miss = np.abs(result.means - result.states)[0, -1].max()
    print(
        f"{name}, σ² = {noise_variance:g}: finite {finite}; asymmetry {asymmetry:.1g} "
        f"and lowest eigenvalue {lowest:.1g} of C's size; the estimate ends {miss:.1g} off",
        flush=True,
    )
    return finite and asymmetry <= 1e-13 and lowest >= -1e-12


if __name__ == "__main__":
    checks = [
        is_valid(name, variance) for name in sys.argv[1:] or CONTROLLERS for variance in (1e-3, 0)
    ]
    sys.exit(not all(checks))
