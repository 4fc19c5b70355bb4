"""Fitting a learner to a log, and teaching from answers with what is not known of it."""

import functools
from dataclasses import replace

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LogisticRegression

import mtcontrol as mt
from benchmarks.claims.tables import SEEDS, show, spread, sweep
from mtcontrol.rules import RULES
from mtcontrol.teachers import bayesian, omniscient, random
from tests.support.logs import simulated

TRUE = {"rate": 0.15, "forgetting": 0.01, "drift": 0.05}
#: Each kind of log: its subjects, trials and form, and the true values of what is estimated.
LOGS = {
    "20 subjects × 200 trials": ((20, 200), {}, TRUE),
    "1 subject × 300 trials": ((1, 300), {}, {"rate": 0.15, "drift": 0.05}),
    "The rule reinforce": ((10, 200), {"rule": "reinforce"}, TRUE),
    "The rule mistakes": ((10, 200), {"rule": "mistakes"}, TRUE),
    "Lapses and the prior": ((30, 100), {}, {"rate": 0.15, "lapse": 0.1, "prior_std": 2.0}),
    "Drift between sessions": ((10, 200), {}, {"rate": 0.05, "session_drift": 0.4}),
    "Four classes": ((10, 100), {"classes": 4}, {"rate": 0.15, "drift": 0.05}),
    "Scores": ((5, 100), {}, TRUE | {"noise_variance": 0.1}),
}
REPEATS = 100


def intervals():
    rows = []
    for name, (size, form, truth) in LOGS.items():
        covered, in_band, calibrated = {key: [] for key in truth}, [], []
        for seed in range(REPEATS):
            log, weights = simulated(seed, *size, **form, **truth)
            fit = mt.fit(log, list(truth), rule=form.get("rule", "gradient"))
            for key, (low, high) in fit.intervals.items():
                covered[key].append(np.mean((low <= truth[key]) & (truth[key] <= high)))
            in_band.append(np.mean(np.abs(fit.weights - weights) <= 1.96 * fit.weights_std))
            calibrated.append(fit.calibration().consistent)
        cells = ", ".join(f"{key} {100 * np.mean(each):.0f}" for key, each in covered.items())
        rows.append(
            [name, cells, f"{100 * np.mean(in_band):.0f}", f"{100 * np.mean(calibrated):.0f}"]
        )
        show(["Log", "Intervals cover (%)", "Bands cover (%)", "Calibration passes (%)"], rows[-1:])


def rules():
    rows = []
    for rule in (*RULES, None):
        logs = [
            simulated(seed, 40, 100, rule=rule or "gradient", rate=0.15 * bool(rule), drift=0.05)[0]
            for seed in range(20)
        ]
        found = [mt.fit(log).compare().best for log in logs]
        rows.append([rule or "none", *(found.count(each) for each in (*RULES, None))])
    show(["True rule", *RULES, "none"], rows)


def _digits(*digits):
    X, y = datasets.load_digits(return_X_y=True)
    return X[np.isin(y, digits)], y[np.isin(y, digits)]


def _against_rest(load, label):
    X, y = load(return_X_y=True)
    return X, y == label


POOLS = {
    "Wine, one class against the rest": lambda: _against_rest(datasets.load_wine, 1),
    "Iris, one against the rest": lambda: _against_rest(datasets.load_iris, 2),
    "Breast cancer": lambda: datasets.load_breast_cancer(return_X_y=True),
    "Digits, 3 against 8": lambda: _digits(3, 8),
    "Digits, 1 against 7": lambda: _digits(1, 7),
    "Wine, three classes": lambda: datasets.load_wine(return_X_y=True),
    "Iris, three classes": lambda: datasets.load_iris(return_X_y=True),
}


@functools.cache
def pool(name):
    """Standardised rows with a bias, of mean square norm 1; their labels; and the target."""
    X, y = POOLS[name]()
    X, y = X[:, X.std(axis=0) > 0], np.unique(y, return_inverse=True)[1]
    X = np.c_[np.ones(len(X)), (X - X.mean(axis=0)) / X.std(axis=0)] / np.sqrt(X.shape[1] + 1)
    target = LogisticRegression(fit_intercept=False).fit(X, y).coef_
    return (X, 2 * y - 1, target[0]) if len(target) == 1 else (X, y, target)


def _problem(name, rate, channel):
    X, y, target = pool(name)
    labels = mt.labels.Classes(len(target)) if target.ndim == 2 else mt.labels.Binary()
    learner = mt.learners.TrialLearner(rate, labels=labels)
    return mt.Problem(learner, target, mt.Pool(X, y, labels=labels), channel=channel)


def _teach_pools(channel):
    rows = []
    for name in POOLS:
        problem = _problem(name, 0.1, channel)
        deaf = replace(problem, channel=replace(channel, loss_probability=1))
        teachers = {
            "Random": random(),
            "Hears nothing": (deaf, bayesian()),
            "Assumes 1": bayesian(rate=1.0),
            "Range": bayesian(rate=(0.03, 3)),
            "Knows the rate": bayesian(),
            "Omniscient": omniscient(),
        }
        where = {"folder": None, "keep_covariances": False}
        study = sweep(problem, teachers, 50, runs=20, **where)
        results = {each: [study.result(each, seed) for seed in SEEDS] for each in teachers}
        right = {
            each: np.array([100 * r.accuracy(*pool(name)[:2])[:, -1].mean() for r in own])
            for each, own in results.items()
        }
        gains = {each: values - right["Random"] for each, values in right.items()}
        shares = [
            100 * gains[each] / gains["Knows the rate"].mean()
            for each in ("Hears nothing", "Range")
        ]
        passed = [
            sum(mt.analysis.calibration(r).consistent for r in results[each])
            for each in ("Knows the rate", "Assumes 1")
        ]
        rows.append([name, *map(spread, [*right.values(), *shares]), *passed])
    header = ["Deaf share", "Range's share", "Right model passes", "Wrong model passes"]
    show(["Pool", *teachers, *header], rows)


def unknown_rate():
    _teach_pools(mt.Channel(flip_probability=0.1))


def noisy_answers():
    _teach_pools(mt.Channel(temperature=1))


PARTS = [intervals, rules, unknown_rate, noisy_answers]
