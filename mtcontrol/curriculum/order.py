"""The order: an opening of well-chosen rows, and then the other rows so that they do no harm.

To go on choosing the best row would use up the helpful ones, and leave the misleading ones together
at the end.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.curriculum.learner import Test, weights_along
from mtcontrol.curriculum.opening import opening
from mtcontrol.curriculum.sampling import evenly, in_turn
from mtcontrol.problem import Problem
from mtcontrol.search.ties import first_best

FIRST = 20
# The rows in a stretch, the shuffles of it that are tried, and the taught rows that judge them.
_STRETCH, _SHUFFLES, _JUDGES = 100, 40, 400


def curriculum_order(problem: Problem, y: Array, steps: int, rng: np.random.Generator) -> Array:
    """The first ``steps`` rows to show. Fewer steps give the beginning of the same order."""
    pool: Any = problem.examples
    judges = in_turn(y, rng)[: max(_JUDGES, y.max() + 1)]
    shown = np.fromiter(itertools.islice(opening(pool.X, y, judges, rng), steps), int)
    others = _other_rows(problem, shown, judges, rng)
    return np.fromiter(itertools.islice(itertools.chain(shown, others), steps), int)


def _other_rows(
    problem: Problem, shown: Array, judges: Array, rng: np.random.Generator
) -> Iterator[int]:
    """Stretches that each hold their share of every kind of row, in the best of many shuffles."""
    pool: Any = problem.examples
    y = pool.y.astype(int)
    misleading = (pool.X @ problem.target.T).argmax(axis=1) != y
    kinds, test = 2 * y + misleading, Test(pool.X[judges], y[judges], counts=np.bincount(y))
    weights = 0 * problem.target
    for reached in weights_along(problem, weights, shown[None]):
        weights = reached[0]
    rest = evenly(np.setdiff1d(np.arange(len(y)), shown), kinds, rng)
    # Stretches end at round numbers of rows, and the last is never a short one.
    ends = np.arange(_STRETCH, len(y) - _STRETCH // 2, _STRETCH) - len(shown)
    stretches = np.split(rest, ends[ends > 0])
    for rows in stretches:
        shuffles = [evenly(rows, kinds, rng) for _ in range(_SHUFFLES // 2)]
        shuffles += [rng.permutation(rows) for _ in range(_SHUFFLES // 2)]
        shuffles.append(_least_regret(problem, weights, rows))
        best, weights = _safest(problem, weights, np.array(shuffles), test, rows is stretches[-1])
        yield from best


def _least_regret(problem: Problem, weights: Array, rows: Array) -> Array:
    """Greedy, but each row is spared the harm that it would do even at the target. ::

        x = argmin ‖w₊(w, x) − θ‖² − ‖w₊(θ, x) − θ‖²

    So a misleading row comes when it pushes the right way, and does not wait for the end.
    """

    def errors(start: Array, rows: Array) -> tuple[Array, Array]:
        (after,) = weights_along(problem, start, rows[:, None])
        return np.square(after - problem.target).sum(axis=(1, 2)), after

    order, harm = [], errors(problem.target, rows)[0]
    while len(rows):
        squares, after = errors(weights, rows)
        best = first_best(harm - squares)
        order.append(rows[best])
        weights, rows, harm = after[best], np.delete(rows, best), np.delete(harm, best)
    return np.array(order)


def _safest(
    problem: Problem, weights: Array, shuffles: Array, test: Test, last: bool
) -> tuple[Array, Array]:
    """The shuffle under which the learner does best, and the weights at its end.

    Plain and balanced accuracy count alike. The last stretch is judged by its ending alone, and
    the others also by their mean and their lowest accuracy.
    """
    path = []
    for reached in weights_along(problem, weights, shuffles):
        path.append(test.accuracies(reached).mean(axis=0))
    ending = 14 * path[-1] + 4 * np.mean(path[-FIRST:], axis=0) + np.min(path[-FIRST:], axis=0)
    merit = ending if last else 6 * np.mean(path, axis=0) + np.min(path, axis=0) + ending
    return shuffles[merit.argmax()], reached[merit.argmax()]
