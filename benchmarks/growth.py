"""How each teacher's time grows with the dimension, the rows and the runs, beside its formula.

Each size is multiplied by 4 with the others held, and the time includes making the problem. The
exponent is log₄ of the ratio of the two times, and should not be above the formula's.
"""

import math
from functools import partial

import numpy as np
from timing import best_times

import mtcontrol as mt

FACTOR, STEPS = 4, 20
SIZES = {"d": 300, "rows": 4000, "runs": 2}
PLAIN, LOGISTIC = mt.QuadraticLearner(0.01), mt.LogisticLearner(0.1)
ATTENTIVE, T = mt.AttentiveLearner(0.1, 0.9, 0.9), mt.teachers
PLANNER = mt.Teacher(mt.observers.OpenLoop(), mt.controllers.Planner(STEPS))

# The learner, the teacher, and the exponent of d in its cost on a pool.
ON_POOLS = {
    "random": (LOGISTIC, T.random(), 1),
    "omniscient, quadratic": (PLAIN, T.omniscient(), 1),
    "omniscient, IMT": (LOGISTIC, T.omniscient(), 1),
    "omniscient, AMT": (ATTENTIVE, T.omniscient(), 1),
    "surrogate": (LOGISTIC, T.surrogate(), 1),
    "imitation": (LOGISTIC, T.imitation(), 1),
    "black-box JEDI": (mt.MomentumLearner(0.1, 0.9), T.black_box_jedi(), 1),
    "black-box AMT": (ATTENTIVE, T.black_box_amt(), 1),
    "SMTL": (PLAIN, T.smtl(), 2),
    "SMTL-F": (PLAIN, T.smtl_f(), 2),
    "LfO": (PLAIN, T.lfo(1e-3), 3),
    "planner": (PLAIN, PLANNER, 2),
}
# The space, the teacher, and the same exponent.
OFF_POOLS = {
    "omniscient, ball": (partial(mt.Ball, 3), T.omniscient(), 3),
    "SMTL-F, ball": (partial(mt.Ball, 3), T.smtl_f(), 3),
    "SMTL-F, box": (partial(mt.Box, -0.5, 0.5), T.smtl_f(), 3),
}


def on_pool(learner, teacher, d, rows, runs):
    X = np.random.default_rng(0).normal(size=(rows + 1, d)) / d**0.5
    y = np.sign(X[1:] @ X[0])
    return lambda: teach(mt.Pool(X[1:], y), learner, X[0], teacher, runs)


def off_pool(space, teacher, d, runs):
    target = np.random.default_rng(0).normal(size=d) / d**0.5
    return lambda: teach(space(d), PLAIN, target, teacher, runs)


def teach(space, learner, target, teacher, runs):
    problem = mt.Problem(learner, target, space, channel=mt.Channel(0.01))
    mt.simulate(problem, teacher, STEPS, runs=runs, rng=0, keep_covariances=False, progress=False)


def row(name, task, sizes, formula):
    grown = {size: task(**sizes | {size: FACTOR * sizes[size]}) for size in sizes}
    seconds = best_times({"base": task(**sizes), **grown}, repeats=2)
    exponents = (
        f"{size} {math.log(seconds[size] / seconds['base'], FACTOR):.1f}" for size in sizes
    )
    print(
        f"{name:22} {seconds['base']:6.3f} s; {', '.join(exponents)}; formula d {formula}",
        flush=True,
    )


if __name__ == "__main__":
    for name, (learner, teacher, formula) in ON_POOLS.items():
        row(name, partial(on_pool, learner, teacher), SIZES, formula)
    for name, (space, teacher, formula) in OFF_POOLS.items():
        row(name, partial(off_pool, space, teacher), {"d": 40, "runs": 2}, formula)
    amt = {d: on_pool(ATTENTIVE, T.omniscient(), d, 500, 1) for d in (300, 3000, 30_000)}
    for d, seconds in best_times(amt).items():
        print(f"omniscient AMT on 500 rows, d = {d}: {seconds:.3f} s")
