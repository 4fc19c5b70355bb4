"""What the teachers for unknown learners cost: python benchmarks/uncertain.py

It needs MTCONTROL_DATA.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from authors import synth2
from timing import best_times, report

import mtcontrol as mt
from mtcontrol.experiments import gaussians
from mtcontrol.experiments.rotation import noisily_rotated
from mtcontrol.teachers import adaptive, bayesian, robust, smtl_f

RATES = (0.001, 0.07)
NOISES = {"noise_variance": (1e-4, 1), "process_noise": (0, 1e-2)}
PROBLEM = synth2()[0]


def costs():
    """A step of one run, and of 50, as a multiple of the baseline's."""
    members = [*map(mt.QuadraticLearner, np.geomspace(0.005, 0.03, 30))]
    rotated, room = noisily_rotated(PROBLEM, 20), replace(PROBLEM, learner=mt.Classroom(members))
    noisy = replace(PROBLEM, channel=mt.Channel(1e-3, example_noise=0.1))
    late = replace(PROBLEM, channel=mt.Channel(1e-3, delay=5))
    for runs in (1, 50):
        cases = {
            "SMTL-F": (PROBLEM, smtl_f()),
            "adaptive, rate": (PROBLEM, adaptive(rate=RATES)),
            "adaptive, both noises": (PROBLEM, adaptive(**NOISES)),
            "adaptive, all three": (PROBLEM, adaptive(rate=RATES, **NOISES)),
            "robust, rotation": (rotated, robust()),
            "robust, example noise": (noisy, robust()),
            "SMTL-F, delay 5": (late, smtl_f()),
            "Bayesian": (PROBLEM, bayesian()),
            "class of 30, known": (room, mt.teachers.omniscient()),
            "class of 30, scores": (room, smtl_f()),
        }
        times = _times(cases, 250, runs)
        print(
            f"{runs} runs:",
            {name: round(time / times["SMTL-F"], 1) for name, time in times.items()},
        )
        report("adaptive over SMTL-F", times["adaptive, rate"] / times["SMTL-F"], at_most=3)
    for dim in (10, 100):
        problem = gaussians.trials(dim, 1, 0)[0].problem(mt.LogisticLearner(0.04))
        cases = {"AMT": (problem, mt.teachers.black_box_amt()), "Bayesian": (problem, bayesian())}
        times = _times(cases, 50, 1)
        print(f"Bayesian over black-box AMT in {dim}-d: {times['Bayesian'] / times['AMT']:.2f}")


def _times(cases, steps, runs):
    run = partial(mt.simulate, steps=steps, runs=runs, rng=0, progress=False)
    return best_times({name: partial(run, *case) for name, case in cases.items()}, repeats=4)


if __name__ == "__main__":
    costs()
