"""The experiments of the AMT paper. Each seed has its own data or split, and its own start."""

import functools
from dataclasses import replace

import numpy as np

import mtcontrol as mt
from benchmarks.authors import data_folder
from benchmarks.claims.tables import SEEDS, percent, show, spread, sweep, table
from mtcontrol.experiments.amt_study import NORMALISATIONS, matched_rate
from mtcontrol.experiments.amt_trials import MEMORY, SHORTFALL, Trial
from mtcontrol.measures import error
from mtcontrol.results.arrays import first_step
from mtcontrol.teachers import (
    bayesian,
    black_box_amt,
    black_box_jedi,
    imitation,
    omniscient,
    random,
    surrogate,
)

# The rate and the number of examples.
SETS = {"mixture": (0.004, 120), "10-d": (0.004, 250), "100-d": (0.004, 250), "tweets": (0.1, 240)}
RATES = [0.03, 0.1, 0.3, 1, 3, 10, 30]


@functools.cache
def tweets():
    return mt.datasets.load_hate_speech(data_folder())


@functools.cache
def trial(data, seed):
    rng = np.random.default_rng([0, seed])
    if "tweets" in data:
        return Trial.of(rng, *tweets().split(balanced="balanced" in data, rng=rng))
    if data == "mixture":
        return Trial.of(rng, *mt.datasets.mixture(rng=rng))
    return Trial.of(rng, *mt.datasets.two_gaussians(int(data.removesuffix("-d")), rng=rng))


def test_set(data, seed):
    return trial(data, seed).X, trial(data, seed).y


def taught(data, learner, flip=0.0):
    channel = mt.Channel(flip_probability=flip)
    return lambda seed: replace(trial(data, seed), channel=channel).problem(learner)


def learners(rate):
    return (
        mt.LogisticLearner(rate),
        mt.MomentumLearner(rate, MEMORY),
        mt.AttentiveLearner(rate, MEMORY, MEMORY),
    )


def methods(data, pairs, steps, **options):
    """A sweep of pairs (learner, teacher)."""
    teachers = {name: (taught(data, learner), own) for name, (learner, own) in pairs.items()}
    return sweep(taught(data, learners(1)[0]), teachers, steps, **options)


def cross_entropy(weights, X, y):
    return mt.losses.Logistic().value(weights @ X.T, y).mean(axis=-1)


def scores(data):
    own = functools.partial(test_set, data)
    return {
        "Accuracy (%)": percent(own),
        "Balanced accuracy (%)": percent(own, balanced=True),
        "Cross-entropy": lambda result, seed: cross_entropy(result.states[:, -1], *own(seed)),
        "Error": error(),
    }


def arrival(data):
    def examples(result, seed):
        X, y = test_set(data, seed)
        best = np.mean((X @ trial(data, seed).target >= 0) == (y > 0))
        return first_step(result.accuracy(X, y) > best - SHORTFALL / 100)

    return examples


def distinct(result):
    return [len(set(rows)) for rows in result.indices]


def omniscient_amt():
    for data, (rate, steps) in SETS.items():
        plain, momentum, attentive = learners(rate)
        pairs = {
            "SGD": (plain, random()),
            "imitation": (plain, imitation()),
            "surrogate": (plain, surrogate()),
            "IMT": (plain, omniscient()),
            "IMT, rate × 10": (mt.LogisticLearner(10 * rate), omniscient()),
            "momentum, random": (momentum, random()),
            "JEDI": (momentum, omniscient()),
            "attentive, random": (attentive, random()),
            "attentive, IMT's": (attentive, omniscient(learner=plain)),
            "attentive, JEDI's": (attentive, omniscient(learner=momentum)),
            "AMT": (attentive, omniscient()),
        }
        columns = {f"Examples, {data}": arrival(data), "Less JEDI's": (arrival(data), "JEDI")}
        table(methods(data, pairs, steps), columns | scores(data) | {"Different rows": distinct})
        drawn = [trial(data, seed) for seed in SEEDS]
        perfect = [each.scores(each.perfect()) for each in drawn]
        print("The target:", {name: spread([p[name][0] for p in perfect]) for name in perfect[0]})


def normalisations():
    for data, (rate, steps) in SETS.items():
        for name, Z in NORMALISATIONS.items():
            learner = mt.AttentiveLearner(rate, MEMORY, MEMORY, normalisation=Z)
            alone = methods(data, {"AMT": (learner, omniscient())}, steps)
            rates = [matched_rate(learner, alone.result("AMT", seed)) for seed in SEEDS]

            def matched(seed, data=data, rates=rates):
                return trial(data, seed).problem(mt.MomentumLearner(rates[seed], MEMORY))

            teachers = {"AMT": omniscient(), "JEDI": (matched, omniscient())}
            title = f"{data}, {name}, rate × {np.median(rates) / rate:.2g}"
            columns = {title: arrival(data), "Less AMT's": (arrival(data), "AMT")}
            table(sweep(taught(data, learner), teachers, steps), columns)


def memory():
    def problem(seed, memory, held):
        rate = (1 - memory) if held else 0.1
        return trial("tweets", seed).problem(mt.AttentiveLearner(rate, memory, memory))

    grid = {"held": [False, True], "memory": [0.5, 0.6, 0.7, 0.8, 0.9]}
    study = sweep(problem, {"AMT": omniscient()}, 40, grid=grid)
    table(study, {"Accuracy after 40": scores("tweets")["Accuracy (%)"]})


def best_rates():
    """Each measure at the rate that is best on the pool; for the error, on the other seeds."""

    def method(learner, teacher):
        return lambda seed, rate: (trial("tweets", seed).problem(learners(rate)[learner]), teacher)

    teachers = {"SGD": method(0, random())}
    teachers |= {name: method(k, omniscient()) for k, name in enumerate(["IMT", "JEDI", "AMT"])}
    study = sweep(taught("tweets", learners(1)[0]), teachers, 240, grid={"rate": RATES})
    rows, kept = [], {}
    for name in teachers:
        results = [[study.result(name, seed, rate=rate) for rate in RATES] for seed in SEEDS]
        rows.append([name])
        for title, measure in scores("tweets").items():
            chosen = [_best_rate(title, results, seed) for seed in SEEDS]
            finals = [results[seed][at] for seed, at in zip(SEEDS, chosen, strict=True)]
            values = [measure(r) if title == "Error" else measure(r, r.seed) for r in finals]
            kept[name, title] = np.ravel(values)
            rows[-1].append(f"{spread(kept[name, title])} at {np.median(np.take(RATES, chosen)):g}")
    for other in ("IMT", "JEDI"):
        rows.append(
            [
                f"AMT less {other}",
                *(spread(kept["AMT", t] - kept[other, t]) for t in scores("tweets")),
            ]
        )
    show(["Method", *scores("tweets")], rows)


def _best_rate(title, results, seed):
    pool = trial("tweets", seed).pool
    if title == "Error":
        others = [[r.error[0, -1] for r in results[other]] for other in SEEDS if other != seed]
        return np.mean(others, axis=0).argmin()
    if title == "Cross-entropy":
        return np.argmin([cross_entropy(r.states[0, -1], pool.X, pool.y) for r in results[seed]])
    measure = mt.measures.accuracy(pool.X, pool.y, balanced="Balanced" in title)
    return np.argmax([measure(result)[0] for result in results[seed]])


def _exploring(observer):
    return mt.Teacher(observer, black_box_amt().controller)


def black_box():
    plain, momentum, attentive = learners(0.1)
    pairs = {
        "plain, random": (plain, random()),
        "plain, JEDI": (plain, black_box_jedi()),
        "momentum, random": (momentum, random()),
        "momentum, JEDI": (momentum, black_box_jedi()),
        "momentum, JEDI that explores": (momentum, _exploring(mt.observers.Harmonic())),
        "momentum, true outputs": (momentum, surrogate()),
        "random": (attentive, random()),
        "harmonic": (attentive, _exploring(mt.observers.Harmonic())),
        "AMT": (attentive, black_box_amt()),
        "Bayesian": (attentive, bayesian()),
    }
    columns = scores("tweets") | {"Hateful shown (%)": lambda r: 100 * (r.labels > 0).mean(axis=1)}
    columns |= {f"Less {n}'s": (columns["Accuracy (%)"], n) for n in ("random", "harmonic")}
    table(methods("tweets", pairs, 200, keep_covariances=False), columns)


def jedi():
    def wrong(result):
        return 100 * (result.feedback != result.labels).mean(axis=1)

    teachers = {"random": random(), "JEDI": black_box_jedi()}
    teachers |= {"300 neighbours": black_box_jedi(neighbours=300), "omniscient": omniscient()}
    teachers["explores"] = _exploring(mt.observers.Harmonic())
    accuracy = scores("10-d")["Accuracy (%)"]
    for learner in (mt.LogisticLearner(0.004), mt.LogisticLearner(0.04), learners(0.004)[1]):
        study = sweep(taught("10-d", learner), teachers, 200)
        columns = {str(learner): accuracy, "Less random's": (accuracy, "random")}
        table(study, columns | {"Different rows": distinct})
        print(
            "JEDI's wrong answers (%):", spread([wrong(study.result("JEDI", s))[0] for s in SEEDS])
        )


PARTS = [omniscient_amt, normalisations, memory, best_rates, black_box, jedi]
