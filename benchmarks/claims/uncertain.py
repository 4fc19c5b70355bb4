"""The teachers for learners that are not known, and the learners beyond the papers."""

import functools
from dataclasses import replace

import numpy as np

import mtcontrol as mt
from benchmarks import authors
from benchmarks.claims import amt
from benchmarks.claims.tables import SEEDS, percent, ratio, spread, sweep, table
from mtcontrol.experiments import classroom as classes
from mtcontrol.experiments import digits as ten_digits
from mtcontrol.experiments.rotation import noisily_rotated
from mtcontrol.measures import error, examples_to
from mtcontrol.results.arrays import first_step
from mtcontrol.teachers import bayesian, black_box_amt, omniscient, random, smtl_f

RATES = (0.001, 0.07)
NOISES = {"noise_variance": (1e-4, 1), "process_noise": (0, 1e-2)}


def coverage(result):
    """How often the weights are in the belief's 95% region; 0 for a teacher without one."""
    uncertain = result.covariances is not None and result.covariance_trace.any()
    return 100 * mt.analysis.nees(result).coverage if uncertain else 0


def on_synth2(changes, teachers, steps, **options):
    """A sweep of the authors' problem and learners, with ``changes(**settings)`` to the problem."""
    problem, _, _, initial = authors.synth2()
    changed = lambda **settings: replace(problem, **changes(**settings))  # noqa: E731
    return sweep(changed, teachers, steps, initial=initial, **options)


def adaptive():
    def rated(rate):
        return {"learner": mt.QuadraticLearner(rate)}

    ours = mt.teachers.adaptive(rate=RATES)
    teachers = {"adaptive": ours, "knows": smtl_f(), "assumes 0.01": smtl_f(**rated(0.01))}
    rates = [0.003, 0.009, 0.03]
    study = on_synth2(rated, teachers, 250, grid={"rate": rates})
    columns = {"Error": error(), "Over knows": ratio(study, "knows"), "Coverage": coverage}
    table(study, columns)
    for rate in rates:
        last = [study.result("adaptive", s, rate=rate).estimates["rate"][:, -1] for s in SEEDS]
        print(f"The median estimate of {rate}: {spread(np.median(last, axis=1))}")

    teachers = {
        "both unknown": mt.teachers.adaptive(**NOISES),
        "σ² unknown": lambda truth: mt.teachers.adaptive(**NOISES | {"process_noise": truth[1]}),
        "knows": lambda truth: smtl_f(truth[1]),
    }
    grid = {"truth": [(1e-3, 1e-4), (1e-3, 0), (0.1, 1e-4), (0.1, 1e-5), (0.1, 0)]}
    study = on_synth2(
        lambda truth: {"channel": mt.Channel(truth[0], process_noise=truth[1])},
        teachers,
        250,
        grid=grid,
    )
    table(study, {"Error": error(), "Over knows": ratio(study, "knows"), "Coverage": coverage})

    for horizon in (40, 60, 100):
        teachers = {
            "greedy": ours,
            "planned": replace(ours, controller=mt.controllers.Planner(horizon)),
        }
        study = on_synth2(lambda: rated(0.011), teachers, horizon)
        table(study, {f"Error after {horizon}": error(), "Over greedy": ratio(study, "greedy")})


def least_squares(rate, decay=0.0):
    return mt.GradientLearner(mt.losses.Quadratic(), mt.optimisers.SGD(rate, weight_decay=decay))


def rate_deviation(result):
    """The rate's last standard deviation, in % of its estimate; 0 for a teacher who knows it."""
    estimates = result.estimates
    return 100 * estimates["rate_std"][:, -1] / estimates["rate"][:, -1] if estimates else 0


def adaptive_decay():
    def decaying(rate, decay):
        return {"learner": least_squares(rate, decay)}

    teachers = {
        "adaptive": mt.teachers.adaptive(rate=RATES),
        "knows": smtl_f(),
        "assumes 0.01": lambda decay: smtl_f(learner=least_squares(0.01, decay)),
    }
    study = on_synth2(decaying, teachers, 250, grid={"rate": [0.003, 0.03], "decay": [0.1, 1]})
    columns = {"Error": error(), "Over knows": ratio(study, "knows"), "Coverage": coverage}
    columns["Rate"] = lambda result: result.estimates["rate"][:, -1] if result.estimates else 0
    table(study, columns)


def adaptive_elsewhere():
    """Each range is 70-fold, and ends just short of instability."""

    def sphere_pool(seed, dim):
        X = np.random.default_rng(seed).normal(size=(500, dim))
        return mt.Pool(X / np.linalg.norm(X, axis=1, keepdims=True))

    def disc_pool(seed):
        rng = np.random.default_rng(seed)
        return mt.Pool([disc.sample(rng) for _ in range(500)])

    def problem(seed, case):
        space, rate, variance = cases[case]
        space = space(seed) if callable(space) else space
        target = np.random.default_rng([seed, 1]).normal(size=space.dim)
        target /= np.linalg.norm(target)
        return mt.Problem(mt.QuadraticLearner(rate), target, space, channel=mt.Channel(variance))

    def ours(seed, case):
        high = 1.96 / problem(seed, case).examples.max_squared_norm
        return mt.teachers.adaptive(rate=(high / 70, high))

    def narrow(case):
        return mt.teachers.adaptive(rate=(0.7 * cases[case][1], 1.4 * cases[case][1]))

    def uncertainty(result, seed, case):
        """The mean of √tr C after 50 examples, over that of the teacher who knows the rate."""
        both = result, study.result("knows", seed, case=case)
        return np.divide(*(np.sqrt(each.covariance_trace[:, 50]).mean() for each in both))

    disc = mt.Ball(2, dim=2)
    cases = {
        "2-d ball": (disc, 0.1, 0.1),
        "2-d ball, quiet": (disc, 0.1, 1e-3),
        "2-d ball, slow": (disc, 0.01, 0.1),
        "10-d ball": (mt.Ball(2, dim=10), 0.1, 0.1),
        "2-d box": (mt.Box(-1.5, 1.5, dim=2), 0.1, 0.1),
        "pool from the 2-d ball": (disc_pool, 0.1, 0.1),
        "2-d pool": (functools.partial(sphere_pool, dim=2), 0.4, 0.1),
        "10-d pool": (functools.partial(sphere_pool, dim=10), 0.4, 0.1),
    }
    teachers = {"adaptive": ours, "twofold range": narrow, "knows": smtl_f()}
    study = sweep(problem, teachers, 100, grid={"case": [*cases]}, runs=50)
    columns = {"Error after 100": error()}
    columns |= {f"Over knows after {n}": ratio(study, "knows", n) for n in (50, 100)}
    columns |= {"To 0.01": examples_to(0.01), "Rate's deviation (%)": rate_deviation}
    table(study, columns | {"√tr C over knows after 50": uncertainty, "Coverage": coverage})


def robust():
    problem, X, y, _ = authors.synth2()
    channels = {f"V = {level}": noisily_rotated(problem, level).channel for level in (20, 90)}
    channels["example noise"] = mt.Channel(0.1, example_noise=0.1)
    teachers = {"SMTL-F": smtl_f(), "robust": mt.teachers.robust()}
    study = on_synth2(
        lambda kind: {"channel": channels[kind]}, teachers, 400, grid={"kind": [*channels]}
    )
    columns = {"Error": error(), "Ratio": ratio(study, "SMTL-F"), "Coverage": coverage}
    table(study, columns | {"Accuracy after 150": percent(lambda _: (X, y), 150, space="teacher")})


def delay():
    study = on_synth2(
        lambda k: {"channel": mt.Channel(1e-3, delay=k)},
        {"SMTL-F": smtl_f()},
        100,
        grid={"k": [0, 5, 20]},
    )
    table(study, {"Error after 100": error(), "Coverage": coverage})


def classroom():
    problem, X, y, _ = authors.synth2()

    def drawn(seed):
        rates = np.exp(np.random.default_rng(seed).uniform(np.log(0.005), np.log(0.03), 30))
        return replace(problem, learner=mt.Classroom([*map(mt.QuadraticLearner, rates)]))

    study = sweep(drawn, classes.teachers(X, y), 250, runs=20, keep_covariances=False)
    columns = {
        "Root mean square": error(),
        "Over random": ratio(study, "random"),
        "Mean member": lambda result: result.member_errors[:, -1].mean(axis=1),
        "Worst member": lambda result: result.member_errors[:, -1].max(axis=1),
    }
    table(study, columns)


def deafened(problem):
    """The same problem for each seed, but with every answer lost."""
    return lambda seed: replace(problem(seed), channel=mt.Channel(loss_probability=1))


def answers():
    logistic, attentive = mt.LogisticLearner(0.04), mt.AttentiveLearner(0.004, 0.9, 0.9)
    for data, learner, steps, runs in (
        ("10-d", logistic, 50, 20),
        ("100-d", logistic, 50, 20),
        ("10-d", attentive, 100, 20),
        ("100-d", attentive, 100, 20),
        ("balanced tweets", mt.AttentiveLearner(0.1, 0.9, 0.9), 100, 2),
    ):
        teachers = {"random": random(), "black-box AMT": black_box_amt(), "Bayesian": bayesian()}
        teachers |= {
            "hears nothing": (deafened(amt.taught(data, learner)), bayesian()),
            "10% wrong": (amt.taught(data, learner, 0.1), bayesian()),
            "omniscient": omniscient(),
        }
        study = sweep(
            amt.taught(data, learner), teachers, steps, runs=runs, keep_covariances=runs > 2
        )
        accuracy = percent(functools.partial(amt.test_set, data))
        columns = {
            f"{data}, {type(learner).__name__}": accuracy,
            "Less AMT's": (accuracy, "black-box AMT"),
        }
        table(study, columns | {"Coverage": coverage})


def real_labels():
    problem, X, _, _ = authors.synth2()
    kinds = {"±1": mt.labels.Binary(), "[−5, 5]": mt.labels.Real(-5, 5)}
    teachers = {
        n: (replace(problem, examples=mt.Pool(X, labels=k)), omniscient()) for n, k in kinds.items()
    }
    table(sweep(problem, teachers, 200, runs=50, tolerance=0.01), {"Examples": examples_to(0.01)})


def digits():
    @functools.cache
    def drawn(seed):
        learner = mt.GradientLearner(mt.losses.Softmax(), mt.optimisers.SGD(0.1))
        return ten_digits.setting(learner, np.random.default_rng(seed))

    def problem(seed, rate):
        return replace(
            drawn(seed)[0], learner=mt.GradientLearner(mt.losses.Softmax(), mt.optimisers.SGD(rate))
        )

    teachers = {"Random": random(), "Omniscient": omniscient()}
    study = sweep(problem, teachers, 500, grid={"rate": [0.03, 0.1, 0.2]}, runs=2)
    columns = {f"After {n}": percent(lambda seed: drawn(seed)[1:], n) for n in (100, 500)}
    columns["To 90%"] = lambda result, seed: first_step(result.accuracy(*drawn(seed)[1:]) >= 0.9)
    table(study, columns | {"Error after 500": error()})
    right = [(X @ own.target.T).argmax(axis=1) == y for own, X, y in map(drawn, SEEDS)]
    print(f"The target: {spread(100 * np.mean(right, axis=1))}%")


PARTS = [
    adaptive,
    adaptive_decay,
    adaptive_elsewhere,
    robust,
    delay,
    classroom,
    answers,
    real_labels,
    digits,
]
