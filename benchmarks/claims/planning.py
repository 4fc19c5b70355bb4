"""The planner against the greedy teacher."""

from dataclasses import replace
from itertools import product

import numpy as np

import mtcontrol as mt
from benchmarks import authors
from benchmarks.claims import smtl
from benchmarks.claims.tables import SEEDS, percent, ratio, show, spread, sweep, table
from mtcontrol.controllers import Greedy, Planner
from mtcontrol.measures import error
from mtcontrol.observers import FullState, Kalman, OpenLoop

RIVALS = ("greedy", "planned")


def rivals(observer, horizon, **assumptions):
    controllers = zip(RIVALS, (Greedy(), Planner(horizon)), strict=True)
    return {name: mt.Teacher(observer, each, **assumptions) for name, each in controllers}


def lengths(problem, initial, seed):
    """The mean examples to an error of 0.01, greedy and planned. The latter is no simulation."""
    greedy = mt.simulate(
        problem, mt.teachers.omniscient(), 1000, initial=initial, tolerance=0.01, rng=seed
    )
    planned = [mt.minimum_time(problem, start, 0.01, rng=seed).steps for start in initial]
    return greedy.lengths.mean(), np.mean(planned)


def planning():
    problem, _, _, initial = authors.synth2()
    greedy, planned = zip(*(lengths(problem, initial, seed) for seed in SEEDS), strict=True)
    print(f"Examples to 0.01: greedy {spread(greedy)}, planned {spread(planned)}")
    for observer, steps in ((OpenLoop(), 150), (OpenLoop(), 250), (Kalman(), 60)):
        study = sweep(problem, rivals(observer, steps), steps, initial=initial)
        table(study, {f"{type(observer).__name__}, error after {steps}": error()})


def planning_price():
    def truth(seed, rate):
        return replace(smtl.drawn(seed), learner=mt.QuadraticLearner(rate))

    for observer, steps in ((OpenLoop(), 250), (Kalman(), 62), (FullState(), 50)):
        teachers = rivals(observer, steps, learner=mt.QuadraticLearner(0.01))
        study = sweep(truth, teachers, steps, grid={"rate": [0.01, 0.009, 0.011]}, runs=20)
        columns = {"Halfway": error(steps // 2), f"{type(observer).__name__}, at {steps}": error()}
        table(study, columns | {"Over greedy": ratio(study, "greedy")})


def random_problem(kind, dim, seed):
    """τPₓ = 0.3, a target of length 1, and a prior with a trace near 1. Even seeds pin a bias."""
    rng, bias = np.random.default_rng([dim, seed]), seed % 2 == 0
    space = mt.Ball(2 * dim**0.5, dim, bias) if kind == "ball" else mt.Box(-2, 2, dim, bias)
    target, root = rng.normal(size=dim), rng.normal(size=(dim, 2 * dim))
    prior = mt.Gaussian(np.zeros(dim), root @ root.T / (2 * dim**2))
    learner = mt.QuadraticLearner(0.3 / space.max_squared_norm)
    return mt.Problem(learner, target / np.linalg.norm(target), space, prior, mt.Channel(1e-3))


def planning_random():
    rows = []
    for kind, dim in product(("ball", "box"), (2, 5, 10, 20)):
        problems = [random_problem(kind, dim, seed) for seed in SEEDS]
        blind = sweep(lambda seed, own=problems: own[seed], rivals(OpenLoop(), 10 * dim), 10 * dim)
        steps = 20 + 2 * dim
        told = sweep(lambda seed, own=problems: own[seed], rivals(Kalman(), steps), steps, runs=2)
        ratios = []
        for seed, problem in zip(SEEDS, problems, strict=True):
            pairs = (
                lengths(problem, told.result("greedy", seed).states[:, 0], seed),
                [blind.result(n, seed).expected_squared_error[0, -1] ** 0.5 for n in RIVALS],
                [told.result(n, seed).error[:, -1].mean() for n in RIVALS],
            )
            ratios.append([planned / greedy for greedy, planned in pairs])
        rows.append([kind, dim, *map(spread, np.transpose(ratios))])
    show(["Space", "d", "Examples to 0.01", "No feedback", "Feedback"], rows)


def planning_words():
    options = {"runs": 5, "keep_covariances": False}
    study = sweep(smtl.across_languages, rivals(OpenLoop(), 200), 200, **options)
    accuracy = percent(lambda seed: smtl.lexicons(seed)[1])
    columns = {"Error after 200": error(), "Less greedy's": (error(), "greedy")}
    table(
        study, columns | {"Accuracy (%)": accuracy, "Less greedy's, points": (accuracy, "greedy")}
    )


PARTS = [planning, planning_price, planning_random, planning_words]
