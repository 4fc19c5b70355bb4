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


def heavy_tails(seed):
    """Each row is stretched by its own factor, as in Student's t with two degrees of freedom."""
    X, y = generated()(seed)
    return X / np.sqrt(np.random.default_rng(seed).chisquare(2, size=(len(X), 1)) / 2), y


def outliers(seed):
    """One cell in a hundred has its decimal point one place too far to the right."""
    X, y = generated(n_classes=3)(seed)
    return np.where(np.random.default_rng(seed).random(X.shape) < 0.01, 10 * X, X), y


def fares(seed):
    """Long-tailed amounts, where the class shows in a tip that is small or exactly zero."""
    rng = np.random.default_rng(seed)
    by_card, distance = rng.random(800) < 0.7, rng.lognormal(0.6, 0.9, size=800)
    fare = 3 + 2.7 * distance + rng.gamma(2, size=800)
    tip = by_card * (rng.random(800) < 0.9) * fare * rng.uniform(0.1, 0.3, size=800)
    toll = 6.0 * (rng.random(800) < distance / 50)
    return np.column_stack([distance, fare, tip, toll, fare + tip + toll]), by_card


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
    "heavy tails": heavy_tails,
    "outliers, 3 classes": outliers,
    "fares and tips": fares,
    "25 classes": generated(n_samples=1000, n_informative=10, n_classes=25, class_sep=2),
}
