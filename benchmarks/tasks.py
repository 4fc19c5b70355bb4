"""Labelled tables on which a curriculum is measured: scikit-learn's own, and generated ones."""

import numpy as np
from sklearn import datasets


def bundled(load):
    return lambda seed: load(return_X_y=True)


def diabetes(seed):
    X, progress = datasets.load_diabetes(return_X_y=True)
    return X, progress > np.median(progress)


def one_digit(seed):
    X, digit = datasets.load_digits(return_X_y=True)
    return X, digit == 8


def generated(**options):
    usual = {"n_samples": 800, "n_features": 12, "n_informative": 6, "n_clusters_per_class": 1}
    return lambda seed: datasets.make_classification(**usual | options, random_state=seed)


def correlated(seed):
    """Six noisy readings of one quantity, which settles the class only in part."""
    rng = np.random.default_rng(seed)
    ability = rng.normal(size=(500, 1))
    return ability + 0.2 * rng.normal(size=(500, 6)), ability[:, 0] + rng.normal(size=500) > 0


def skewed(seed):
    """Log-normal columns, whose few long rows set the rate."""
    X, y = generated()(seed)
    return np.exp(X / 2), y


TASKS = {
    "breast cancer": bundled(datasets.load_breast_cancer),
    "iris, 3 classes": bundled(datasets.load_iris),
    "wine, 3 classes": bundled(datasets.load_wine),
    "digits, 10 classes": bundled(datasets.load_digits),
    "the digit 8 against the rest": one_digit,
    "diabetes, above the median": diabetes,
    "a class of 5%": generated(weights=[0.95]),
    "classes of 80, 15 and 5%": generated(n_classes=3, weights=[0.8, 0.15]),
    "15% of labels wrong": generated(flip_y=0.3),
    "correlated columns": correlated,
    "skewed columns": skewed,
}
