"""Small random problems for the logistic learners."""

import numpy as np
from scipy.sparse import csr_array

import mtcontrol as mt
from mtcontrol.learners import AttentiveLearner, LogisticLearner, MomentumLearner

PLAIN, MOMENTUM = LogisticLearner(0.3), MomentumLearner(0.3, 0.7)
ATTENTIVE = AttentiveLearner(0.3, 0.7, 0.8)
NORMALISATIONS = ("length", "mean", "min", "information", 0.7)
LEARNERS = [
    PLAIN,
    MOMENTUM,
    AttentiveLearner(0.3, 0.0, 1.0),
    AttentiveLearner(0.3, 0.9, 0.0),
    *(AttentiveLearner(0.3, 0.7, 0.8, normalisation=Z) for Z in NORMALISATIONS),
]


def pool_problem(learner, seed=0, *, sparse=False, labelled=True, repeats=True, rows=24, dim=6):
    """Rows with many zeros, one of them all zeros, and a feature that no row has."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, dim)) * (rng.random((rows, dim)) < 0.6)
    X[1], X[:, 2] = 0, 0
    target = rng.normal(size=dim)
    y = np.where(X @ target + 0.3 * rng.normal(size=rows) > 0, 1.0, -1.0)
    pool = mt.Pool(csr_array(X) if sparse else X, y if labelled else None, repeats=repeats)
    return mt.Problem(learner, target, pool)


def every_example(pool):
    """(x, y) for each label that a row may have: shapes (labels, N, d) and (labels, N)."""
    labels = np.outer([1, -1], np.ones(len(pool))) if pool.y is None else pool.y[None]
    return np.array([pool.rows(np.arange(len(pool)))] * len(labels)), labels
