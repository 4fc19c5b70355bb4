"""The learner for whom a table is put in order, and how well any order serves it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.datasets.targets import ridge_target
from mtcontrol.labels import Classes
from mtcontrol.learners import GradientLearner
from mtcontrol.learners.losses import one_hot
from mtcontrol.learners.optimisers import SGD
from mtcontrol.problem import Problem
from mtcontrol.spaces import Pool

# Outputs are computed for about this many pairs of a weight vector and a row at once.
BLOCK_ENTRIES = 2**20


@dataclass(frozen=True)
class OneAgainstRest:
    """ℓ = ½Σₖ(oₖ − tₖ)², where tₖ is +1 for the example's class and −1 for the others.

    With two classes the second row of weights is minus the first, which is the quadratic learner's.
    """

    labels: ClassVar[tuple[str, ...]] = ("classes",)

    def slope(self, outputs: Array, y: Array) -> Array:
        """o − t."""
        return outputs - _signs(y, outputs.shape[-1])


def problem_of(X: Array, y: Array, ridge: float) -> Problem:
    """Teach, at the rate 1/max‖x‖², the ridge classifier in which every class weighs the same."""
    sizes = np.bincount(y)
    scale = np.sqrt(len(y) / (len(sizes) * sizes[y]))[:, None]
    target = ridge_target(scale * X, scale * _signs(y, len(sizes)), ridge).T
    pool = Pool(X, y, repeats=False, labels=Classes(len(sizes)))
    learner = GradientLearner(OneAgainstRest(), SGD(1 / pool.max_squared_norm))
    return Problem(learner=learner, target=target, examples=pool)


def weights_along(problem: Problem, start: Array, orders: Array) -> Iterator[Array]:
    """The weights, (orders, classes, d), after each row of ``orders``, shape (orders, steps).

    A result would keep them all, which for a large table is more than memory holds.
    """
    learner: Any = problem.learner
    pool: Any = problem.examples
    state = learner.init(np.broadcast_to(start, (len(orders), *start.shape)))
    for rows in orders.T:
        state = learner.step(state, pool.X[rows], pool.y[rows])
        yield state.weights


class Test:
    """Rows with every class among them, on which weights of shape (n, classes, d) are scored."""

    def __init__(
        self, X: Array, y: Array, counts: Array | None = None, groups: Array | None = None
    ) -> None:
        """``counts`` weigh the classes in the plain accuracy, in place of those in ``y``.

        Rows with the same number in ``groups`` are copies. A class of n rows, in groups of sizes m,
        then has the standard error of n²/Σm² independent rows.
        """
        self.by_class = [np.ascontiguousarray(X[y == label].T) for label in np.unique(y)]
        self.sizes = np.bincount(y)
        self.counts = self.sizes if counts is None else counts
        groups = np.arange(len(y)) if groups is None else groups
        copies = [np.unique_counts(groups[y == label]).counts for label in np.unique(y)]
        self.independent = [m.sum() ** 2 / (m @ m) for m in copies]

    def accuracies(self, weights: Array) -> Array:
        """The plain and the balanced accuracy, shape (2, n)."""
        counts = [[np.count_nonzero(row, axis=1) for row in each] for each in self._right(weights)]
        recalls = np.hstack(counts).T / self.sizes
        return np.array([np.average(recalls, axis=1, weights=self.counts), recalls.mean(axis=1)])

    def lead(self, ours: Array, theirs: Array) -> tuple[float, float]:
        """Our lead in mean balanced accuracy, and its standard error over the choice of rows."""
        leads = [a - b for a, b in zip(self._shares(ours), self._shares(theirs), strict=True)]
        variance = sum(map(_variance_of_mean, leads, self.independent)) / len(leads) ** 2
        return float(np.mean([each.mean() for each in leads])), float(np.sqrt(variance))

    def _shares(self, weights: Array) -> list[Array]:
        """For each class, the share of the weights that are right on each of its rows."""
        counts = [[each.sum(axis=0) for each in block] for block in self._right(weights)]
        return [np.sum(blocks, axis=0) / len(weights) for blocks in zip(*counts, strict=True)]

    def _right(self, weights: Array) -> Iterator[list[Array]]:
        """For a block of weights at a time and each class, (weights, rows). Class 0 wins a tie."""
        count = len(self.sizes)
        size = max(1, BLOCK_ENTRIES // (self.sizes.max() * count))
        for block in np.split(weights, range(size, len(weights), size)):
            if count == 2:
                yield [block[:, 0] @ self.by_class[0] >= 0, block[:, 0] @ self.by_class[1] < 0]
            else:
                flat, shape = block.reshape(-1, block.shape[-1]), (len(block), count, -1)
                given = ((flat @ rows).reshape(shape).argmax(axis=1) for rows in self.by_class)
                yield [each == label for label, each in enumerate(given)]


def _variance_of_mean(leads: Array, count: float) -> float:
    """The variance of the mean lead over a class that is worth ``count`` independent rows.

    A few rows may agree by chance, so their variance has a floor. It is set so that noise with a
    rare class passes for a gain at most once in twenty.
    """
    variance = leads.var() * count / (count - 1) if count > 1 else 0.0
    return max(variance, 0.5 / count**2) / count


def _signs(y: Array, count: int) -> Array:
    return np.where(one_hot(y, count), 1.0, -1.0)
