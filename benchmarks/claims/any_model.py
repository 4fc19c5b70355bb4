"""Mini-batches, a network, and a model that is trained elsewhere, beside the usual baselines.

Each method is shown at a common rate and at its own best, which is chosen on the same seeds.
"""

import itertools

import numpy as np

import mtcontrol as mt
from benchmarks import elsewhere
from benchmarks.claims.tables import SEEDS, show, spread
from mtcontrol.experiments import network as digits
from mtcontrol.results.arrays import first_step

MOST = 150


def _common_and_best(values, common, best=min):
    """Two cells from {rate: a value for each seed}."""
    own = best(values, key=lambda rate: np.mean(values[rate]))
    return spread(values[common]), f"{spread(values[own])} at {own:g}"


def mini_batches():
    def error(teacher, rate, seed):
        rng = np.random.default_rng(seed)
        X, target = rng.normal(size=(300, 10)), rng.normal(size=10) / 10**0.5
        learner = mt.learners.MiniBatch(mt.QuadraticLearner(rate), 5)
        problem = mt.Problem(learner, target, mt.Pool(X), channel=mt.Channel(1e-3))
        return mt.simulate(problem, teacher, 100, runs=5, rng=seed).error[:, -1].mean()

    errors = {
        name: {
            rate: [error(teacher, rate, seed) for seed in SEEDS] for rate in (0.05, 0.1, 0.2, 0.4)
        }
        for name, teacher in ({"SMTL-F": mt.teachers.smtl_f()} | digits.TEACHERS).items()
    }
    rows = [[name, *_common_and_best(own, 0.1)] for name, own in errors.items()]
    show(["Teacher", "Error after 20 batches at 0.1", "At its best rate"], rows)


def network():
    rates = (0.1, 0.3, 0.5, 0.8)
    trials = {
        r: [digits.trial(r, MOST, np.random.default_rng(seed)) for seed in SEEDS] for r in rates
    }
    rows = []
    for name in digits.TEACHERS:
        curves = {rate: np.array([each[name][1] for each in trials[rate]]) for rate in rates}
        rows.append(
            [name, *(spread(first_step(own >= 90).clip(0, MOST)) for own in curves.values())]
        )
    show([f"Batches to 90%, counted up to {MOST}", *rates], rows)


def elsewhere_digits():
    def needed(kind, factor, method, seed):
        curve = elsewhere.accuracies("digits", kind, factor, method, seed, MOST)
        return min(1 + len(list(itertools.takewhile(lambda right: right < 90, curve))), MOST)

    for kind in ("SGD", "momentum", "Adam"):
        rows = []
        for method in elsewhere.METHODS:
            counts = {f: [needed(kind, f, method, seed) for seed in SEEDS] for f in (0.5, 1, 2)}
            rows.append([method, *_common_and_best(counts, 1)])
        show([kind, "Batches to 90% at the usual rate", "At its best multiple of that"], rows)


def _gains(tasks):
    """The mean accuracy over 60 batches, less random's: at the usual rate / each at its best."""

    def means(task, kind, method):
        runs = ((f, seed) for f in (1, 1 / 3, 3) for seed in SEEDS)
        found = [np.mean([*elsewhere.accuracies(task, kind, f, method, s, 60, 5)]) for f, s in runs]
        by_rate = np.reshape(found, (3, -1))
        return by_rate[[0, by_rate.mean(axis=1).argmax()]]

    for task, kind in tasks:
        found = {method: means(task, kind, method) for method in elsewhere.METHODS}
        random = found.pop("random")
        cells = [" / ".join(map(spread, own - random)) for own in found.values()]
        show(
            ["Task", "Model", "Random", *found],
            [[task, kind, " / ".join(f"{a:.1f}" for a in random.mean(1)), *cells]],
        )


def elsewhere_tuned():
    _gains(
        [
            ("breast cancer, 10% wrong labels", "linear"),
            ("four clouds, skewed", "SGD"),
            ("overlapping clouds", "linear"),
            ("clouds with a rare class", "Adam"),
        ]
    )


def elsewhere_untuned():
    _gains(
        [
            ("wine, skewed", "Adam"),
            ("iris, 10% wrong labels", "momentum"),
            ("diabetes in thirds", "linear"),
            ("Friedman in thirds, 10% wrong labels", "Adam"),
            ("moons", "SGD"),
            ("the digit 8 as a rare class", "linear"),
        ]
    )


PARTS = [mini_batches, network, elsewhere_digits, elsewhere_tuned, elsewhere_untuned]
