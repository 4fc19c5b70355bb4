"""The first rows of a curriculum, chosen for a model that is fitted afresh to them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.curriculum.learner import BLOCK_ENTRIES
from mtcontrol.search.ties import SEARCHED_TIE, exceeds, first_best

_LENGTH, _CANDIDATES = 50, 60
_TYPICAL_SHARE = 0.8
# The steps of each fit, and the factor on the outputs that makes a probability more like accuracy.
_ITERATIONS, _SHARPNESS = 10, 3.0


def opening(X: Array, y: Array, judges: Array, rng: np.random.Generator) -> Iterator[int]:
    """Take the classes in turn, each with the typical row that most improves a logistic regression.

    The regression minimises the log loss of the rows so far plus ½‖W‖². It is fitted by Newton's
    steps, with Böhning's bound P⁻¹ = ½XᵀX + I in place of the Hessian. With the one-hot class t,
    the first step after one more row x is like a Kalman filter's correction::

        K = Px/(1 + ½xᵀPx),    W₊ = W + K(t − softmax(Wᵀx))ᵀ,    P₊ = P − ½KxᵀP

    Of some random candidates, the best is the one whose W₊ gives the rows ``judges`` the highest
    mean probability of their own class.
    """
    from scipy.special import softmax

    T, available, chosen = np.eye(y.max() + 1), typical(X, y), []
    W, P = np.zeros((X.shape[1], len(T))), np.eye(X.shape[1])
    for label in opening_turns(y):
        rows = rng.permutation(np.flatnonzero(available & (y == label)))[:_CANDIDATES]
        Px = X[rows] @ P
        K = Px / (1 + (Px * X[rows]).sum(axis=1, keepdims=True) / 2)
        errors = T[label] - softmax(X[rows] @ W, axis=1)
        best = first_best(_merits(W, K, errors, X[judges], y[judges]))
        available[rows[best]] = False
        chosen.append(rows[best])
        P -= np.outer(K[best], Px[best] / 2)
        for _ in range(_ITERATIONS):
            W = W + P @ (X[chosen].T @ (T[y[chosen]] - softmax(X[chosen] @ W, axis=1)) - W)
        yield int(rows[best])


def typical(X: Array, y: Array) -> Array:
    """Which rows are among the 80% of their class that lie nearest to its median."""
    near = np.empty(len(y), dtype=bool)
    for label in np.unique(y):
        rows = X[y == label]
        distances = np.linalg.norm(rows - np.median(rows, axis=0), axis=1)
        near[y == label] = ~exceeds(distances, np.quantile(distances, _TYPICAL_SHARE), SEARCHED_TIE)
    return near


def opening_turns(y: Array) -> Array:
    """The class of each row of the opening: all in turn, for 50 rows and at least one round.

    A small class must keep rows for later, or the learner would not meet it again. It gives up
    to a quarter of them, or up to half for the first ten rounds.
    """
    # The classes go by their first rows, so that their names have no say in the order.
    classes = y[np.sort(np.unique(y, return_index=True)[1])]
    sizes = np.bincount(y)[classes]
    rounds = (classes[(2 if turn < 10 else 4) * turn < sizes] for turn in range(sizes.max()))
    turns = itertools.chain.from_iterable(rounds)
    return np.fromiter(itertools.islice(turns, max(_LENGTH, len(classes))), int)


def _merits(W: Array, K: Array, errors: Array, X: Array, y: Array) -> Array:
    """For each candidate, the probability that W₊ gives the true class, averaged by class."""
    from scipy.special import softmax

    outputs, shares = W.T @ X.T, 1 / np.bincount(y)[y]
    size = max(1, BLOCK_ENTRIES // outputs.size)
    merits = []
    for block in np.split(np.arange(len(K)), range(size, len(K), size)):
        after = outputs + errors[block, :, None] * (K[block] @ X.T)[:, None]
        merits.append(softmax(_SHARPNESS * after, axis=1)[:, y, np.arange(len(y))] @ shares)
    return np.concatenate(merits) / len(outputs)
