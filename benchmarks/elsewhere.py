"""Tasks and baselines for ``mt.batches``; and, as a script, what choosing a batch costs."""

import functools
import time
import tracemalloc

import numpy as np
from sklearn import datasets
from sklearn.linear_model import SGDClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale

import mtcontrol as mt

SIZE = 8
#: Each kind of model, with its usual rate.
MODELS = {
    "SGD": (0.3, functools.partial(MLPClassifier, (32,), solver="sgd", momentum=0)),
    "momentum": (0.05, functools.partial(MLPClassifier, (32,), solver="sgd")),
    "Adam": (0.01, functools.partial(MLPClassifier, (32,))),
    "linear": (0.05, functools.partial(SGDClassifier, "log_loss", learning_rate="constant")),
}


def model(kind, factor, seed):
    rate, make = MODELS[kind]
    return make(
        random_state=seed, **{"eta0" if kind == "linear" else "learning_rate_init": rate * factor}
    )


def _clouds(seed, features, **options):
    return datasets.make_classification(2000, features, random_state=seed, **options)


def _thirds(X, values):
    return X, np.digitize(values, np.quantile(values, [1 / 3, 2 / 3]))


def _one_digit(seed):
    X, y = datasets.load_digits(return_X_y=True)
    return X, 1 * (y == 8)


TABLES = {
    "digits": lambda seed: datasets.load_digits(return_X_y=True),
    "breast cancer": lambda seed: datasets.load_breast_cancer(return_X_y=True),
    "four clouds": lambda seed: _clouds(seed, 20, n_informative=8, n_classes=4, flip_y=0.02),
    "overlapping clouds": lambda seed: _clouds(
        seed, 10, n_informative=4, class_sep=0.6, flip_y=0.1
    ),
    "clouds with a rare class": lambda seed: _clouds(
        seed, 15, n_informative=6, weights=[0.95], flip_y=0
    ),
    "wine": lambda seed: datasets.load_wine(return_X_y=True),
    "iris": lambda seed: datasets.load_iris(return_X_y=True),
    "diabetes in thirds": lambda seed: _thirds(*datasets.load_diabetes(return_X_y=True)),
    "Friedman in thirds": lambda seed: _thirds(
        *datasets.make_friedman1(2000, noise=1, random_state=seed)
    ),
    "moons": lambda seed: datasets.make_moons(2000, noise=0.25, random_state=seed),
    "the digit 8 as a rare class": _one_digit,
}


@functools.cache
def split(task, seed):
    """Up to 1,000 rows to train on and the rest to test on, for a table's name with any changes."""
    (table, *changes), rng = task.split(", "), np.random.default_rng(seed)
    X, y = TABLES[table](seed)
    X = X / 16 if "digit" in table else scale(X)
    X = scale(np.exp(1.3 * X)) if "skewed" in changes else X
    train, test = np.split(rng.permutation(len(y)), [min(1000, 2 * len(y) // 3)])
    told, k = y[train], y.max() + 1
    if "10% wrong labels" in changes:
        told = np.where(
            rng.random(len(told)) < 0.1, (told + rng.integers(1, k, len(told))) % k, told
        )
    return X[train], told, X[test], y[test]


def baseline(order, X, y, predict, *, size, count, rng):
    """The orders of ``ByDifficulty``, from a model's probabilities. The first batch is random."""
    rng, shown = np.random.default_rng(rng), np.zeros(len(y))
    for batch in range(count):
        keys = rng.gumbel(size=len(y))
        if batch and order != "random":
            p = predict(X)
            losses = -np.log(p[np.arange(len(y)), y].clip(1e-12, 1 - 1e-12))
            keys = {
                "drawn by loss": keys + np.log(losses),
                "hardest first": losses,
                "easiest first": -losses - 100 * shown,
                "uncertainty": -np.diff(np.sort(p))[:, -1],
            }[order]
        shown[rows := np.argsort(-keys, kind="stable")[:size]] += 1
        yield rows


ORDERS = ("random", "drawn by loss", "hardest first", "easiest first", "uncertainty")
METHODS = {"mt.batches": mt.batches} | {name: functools.partial(baseline, name) for name in ORDERS}


def accuracies(task, kind, factor, method, seed, count, every=1):
    """Yield the test accuracy in % every so many batches. With a rare class it is balanced."""
    (X, y, X_test, y_test), own = split(task, seed), model(kind, factor, seed)
    weights = 1 / np.bincount(y_test)[y_test] if "rare" in task else None
    batches = METHODS[method](X, y, own.predict_proba, size=SIZE, count=count, rng=seed)
    for batch, rows in enumerate(batches, 1):
        own.partial_fit(X[rows], y[rows], classes=np.unique(y))
        if batch % every == 0:
            yield 100 * np.average(own.predict(X_test) == y_test, weights=weights)


def seconds(X, y, kind, count):
    """The time that choosing takes, and the time of the model's own training and predicting."""
    own, spent = model(kind, 1, 0), [0.0]

    def timed(function, *arguments, **options):
        start = time.perf_counter()
        value = function(*arguments, **options)
        spent[0] += time.perf_counter() - start
        return value

    start, predict = time.perf_counter(), functools.partial(timed, own.predict_proba)
    for rows in mt.batches(X, y, predict, size=SIZE, count=count, rng=0):
        timed(own.partial_fit, X[rows], y[rows], classes=np.arange(10))
    return time.perf_counter() - start - spent[0], spent[0]


if __name__ == "__main__":
    from timing import report

    X, y, _, _ = split("digits", 0)
    for kind in ("Adam", "linear"):
        choosing, training = np.min([seconds(X, y, kind, 100) for _ in range(3)], axis=0)
        detail = f"{10 * choosing:.1f} ms against {10 * training:.1f} ms a batch"
        report(
            f"Choosing over the {kind} model's own time",
            choosing / training,
            at_most=10,
            detail=detail,
        )
    X, y = np.tile(X, (100, 1)), np.tile(y, 100)
    choosing = seconds(X, y, "Adam", 200)[0]
    tracemalloc.start()
    seconds(X, y, "Adam", 130)
    peak = tracemalloc.get_traced_memory()[1]
    print(f"With 100,000 rows: {5 * choosing:.1f} ms a batch, and at most {peak / 1e6:.0f} MB")
