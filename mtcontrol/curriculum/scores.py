"""What an order is worth, beside random ones."""

from __future__ import annotations

import itertools
import warnings
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.curriculum.learner import Test, weights_along
from mtcontrol.curriculum.opening import opening_turns
from mtcontrol.curriculum.order import FIRST
from mtcontrol.curriculum.sampling import in_turn
from mtcontrol.problem import Problem

REFITTED_AFTER = (5, 10, 15, 20, 50)
# A lead in balanced accuracy counts from one point, as a mean over ten rows.
LEAD, _WINDOW = 0.01, 10


def compared(
    problem: Problem, y: Array, order: Array, test: Test, rngs: list[np.random.Generator]
) -> dict[str, Any]:
    """The attributes of a curriculum that set it beside a random order from each generator."""
    early = min(len(order), max(len(opening_turns(y)), *REFITTED_AFTER))
    uniform = np.array([order, *(rng.permutation(len(y))[: len(order)].copy() for rng in rngs)])
    balanced = np.array([order[:early], *(in_turn(y, rng)[:early].copy() for rng in rngs)])
    plain, by_class = _curves(problem, uniform, test)
    first = np.stack([*weights_along(problem, 0 * problem.target, balanced[:, :FIRST])], axis=1)
    target = test.accuracies(problem.target[None])[:, 0]
    return {
        "accuracy": plain[0],
        "random_accuracy": plain[1:],
        "target_accuracy": float(target[0]),
        "balanced_accuracy": by_class[0],
        "random_balanced_accuracy": by_class[1:],
        "in_turn_balanced_accuracy": _curves(problem, balanced[1:], test)[1],
        "target_balanced_accuracy": float(target[1]),
        "gain": _gain(first, test),
        **_refitted(problem, balanced, test),
    }


def _curves(problem: Problem, orders: Array, test: Test) -> Array:
    """The plain and the balanced accuracy after 0, 1, … rows, shape (2, orders, steps + 1)."""
    start = 0 * problem.target
    path = itertools.chain([np.stack([start] * len(orders))], weights_along(problem, start, orders))
    return np.stack([test.accuracies(weights) for weights in path], axis=-1)


def _gain(weights: Array, test: Test) -> tuple[float, float]:
    """The lead of the first order over the others, for weights (orders, steps, classes, d)."""
    return test.lead(weights[0], np.concatenate(weights[1:]))


def _refitted(problem: Problem, orders: Array, test: Test) -> dict[str, Any]:
    """The same for a logistic regression that is fitted afresh to the first rows of each order."""
    sizes = np.unique(np.minimum(REFITTED_AFTER, orders.shape[1]))
    weights = np.array([[_logistic(problem, order[:size]) for size in sizes] for order in orders])
    accuracy = np.array([test.accuracies(each)[1] for each in weights])
    return {
        "refitted_after": sizes,
        "refitted": accuracy[0],
        "in_turn_refitted": accuracy[1:],
        "refitted_gain": _gain(weights[:, sizes <= FIRST], test),
        "_refitted_leads": {
            int(n): _gain(weights[:, sizes == n], test) for n in sizes if n >= FIRST
        },
    }


def _logistic(problem: Problem, rows: Array) -> Array:
    """scikit-learn's, with classes of equal weight, as a row of weights for each class."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    pool: Any = problem.examples
    weights = 0 * problem.target
    if len(rows) == 1:
        return weights
    model = LogisticRegression(class_weight="balanced", max_iter=1000)
    with warnings.catch_warnings():
        # scikit-learn warns that a few rows of many classes look like a regression.
        warnings.simplefilter("ignore", UserWarning)
        warnings.simplefilter("default", ConvergenceWarning)
        model.fit(pool.X[rows, 1:], pool.y[rows].astype(int))
    fitted = np.column_stack([model.intercept_, model.coef_])
    weights[:, 0] = -np.finfo(float).max  # A class that was not among the rows is never given.
    weights[model.classes_] = fitted if len(fitted) > 1 else np.vstack([-fitted, fitted])
    return weights


def end_of_gain(ours: Array, *baselines: Array) -> int:
    """The last step of the lead over the best of the baselines, which are mean curves; or 0.

    That is where, after its height in the steps that all baselines have, the lead falls below LEAD.
    """
    padded = [np.pad(curve, (0, len(ours) - len(curve))) for curve in baselines]
    lead = (ours - np.max(padded, axis=0))[1:]
    ahead = np.array([lead[step : step + _WINDOW].mean() for step in range(len(lead))])
    height = ahead[: min(map(len, baselines)) - 1].argmax()
    over = np.flatnonzero(ahead[height:] < LEAD)
    return 0 if ahead[height] < LEAD else int(height + over[0]) if len(over) else len(lead)
