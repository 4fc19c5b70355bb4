"""The order: a greedy opening, and then the other rows so that they do no harm.

Greedy to the end would use up the helpful rows, and leave the misleading ones together at the end.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers import Greedy
from mtcontrol.curriculum.learner import Test, weights_along
from mtcontrol.observers import FullState
from mtcontrol.problem import Problem
from mtcontrol.search.ties import first_best
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.simulation import simulate
from mtcontrol.teachers import Teacher

FIRST = 20
_LONGEST_OPENING = 500
# The rows in a stretch, the shuffles of it that are tried, and the taught rows that judge them.
_STRETCH, _SHUFFLES, _JUDGES = 100, 40, 400


@dataclass(frozen=True, eq=False)
class GreedyWithinClass:
    """At each step, the greedy choice among the rows of the class whose turn it is."""

    turns: Array
    batched = True

    def step(self, belief: Belief, memory: None, context: Context) -> tuple[Examples, None]:
        """The example, and no memory."""
        available = context.available & (context.space.y == self.turns[context.step])
        examples, _ = Greedy().step(belief, None, context.at(context.step, context.run, available))
        return examples, None


def curriculum_order(problem: Problem, y: Array, steps: int, rng: np.random.Generator) -> Array:
    """The first ``steps`` rows to show. Fewer steps give the beginning of the same order."""
    turns = opening_turns(y)[:steps]
    teacher = Teacher(FullState(), GreedyWithinClass(turns))
    opening = simulate(problem, teacher, len(turns), initial=0 * problem.target, rng=0)
    shown = opening.indices[0]
    others = _other_rows(problem, shown, opening.states[0, -1], rng)
    return np.fromiter(itertools.islice(itertools.chain(shown, others), steps), int)


def _other_rows(
    problem: Problem, shown: Array, weights: Array, rng: np.random.Generator
) -> Iterator[int]:
    """Stretches that each hold their share of every kind of row, in the best of many shuffles."""
    pool: Any = problem.examples
    y = pool.y.astype(int)
    misleading = (pool.X @ problem.target.T).argmax(axis=1) != y
    kinds, judges = 2 * y + misleading, in_turn(y, rng)[: max(_JUDGES, y.max() + 1)]
    test = Test(pool.X[judges], y[judges], counts=np.bincount(y))
    rest = _evenly(np.setdiff1d(np.arange(len(y)), shown), kinds, rng)
    # Stretches end at round numbers of rows, and the last is never a short one.
    ends = np.arange(_STRETCH, len(y) - _STRETCH // 2, _STRETCH) - len(shown)
    stretches = np.split(rest, ends[ends > 0])
    for rows in stretches:
        shuffles = [_evenly(rows, kinds, rng) for _ in range(_SHUFFLES // 2)]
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
    """The shuffle with the best mean, lowest and final accuracy, and the weights at its end.

    Plain and balanced accuracy count alike. In the last stretch the ending counts most.
    """
    path = []
    for reached in weights_along(problem, weights, shuffles):
        path.append(test.accuracies(reached).mean(axis=0))
    ending = 14 * path[-1] + 4 * np.mean(path[-FIRST:], axis=0) + np.min(path[-FIRST:], axis=0)
    merit = 6 * np.mean(path, axis=0) + np.min(path, axis=0) + (1 if last else 0.1) * ending
    return shuffles[merit.argmax()], reached[merit.argmax()]


def opening_turns(y: Array) -> Array:
    """The class of each row of the opening: all in turn, for a quarter of the smallest.

    No class gives more than half of its rows, or the learner would not meet it again.
    """
    # The classes go by their first rows, so that their names have no say in the order.
    classes = y[np.sort(np.unique(y, return_index=True)[1])]
    sizes = np.bincount(y)[classes]
    length = max(min(len(sizes) * (sizes.min() // 4), _LONGEST_OPENING), FIRST, len(sizes))
    rounds = (classes[2 * turn < sizes] for turn in range(sizes.max()))
    return np.fromiter(itertools.islice(itertools.chain.from_iterable(rounds), length), int)


def in_turn(y: Array, rng: np.random.Generator) -> Array:
    """All rows at random, but in rounds of one from each class, for as long as each lasts."""
    rows = rng.permutation(len(y))
    return rows[np.lexsort((rng.random(len(y)), _rank_in_class(y[rows])))]


def _evenly(rows: Array, kinds: Array, rng: np.random.Generator) -> Array:
    """The rows at random, but with each kind spread evenly from the first to the last."""
    rows = rng.permutation(rows)
    _, first, kind, sizes = np.unique_all(kinds[rows])
    places = (_rank_in_class(kind) + rng.random(len(rows))[first][kind]) / sizes[kind]
    return rows[np.argsort(places, kind="stable")]


def _rank_in_class(y: Array) -> Array:
    order, rank = np.argsort(y, kind="stable"), np.empty(len(y), dtype=int)
    rank[order] = np.arange(len(y)) - np.searchsorted(y[order], y[order])
    return rank
