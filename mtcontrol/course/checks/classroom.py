"""Lab 12: one controller for many plants."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.course.marking import array, check, close, function, number, require

_CLASSES = [([0.2, 0.6], [1.0, -2.0], 0.5), ([0.1, 0.5, 0.9], [0.3, 2.0, -1.0], -1.0)]


def _taught(rates: Array, weights: Array, labels: Iterable[float]) -> Array:
    for y in labels:
        weights = weights - rates * (weights - y)
    return weights


@check
def is_best_for_the_class(best_label: Any) -> None:
    """Labels on either side of the answer are tried."""
    answer = function("best_label", best_label)
    for *lists, goal in _CLASSES:
        rates, weights = np.array(lists)
        y = number("the label", answer(rates, weights, goal))
        own, *beside = (
            np.sum((_taught(rates, weights, [y + h]) - goal) ** 2) for h in (0, 1e-3, -1e-3)
        )
        require(own <= min(beside), f"for the rates {rates}, another label leaves less error")


@check
def brings_everyone_to_the_goal(exact_labels: Any) -> None:
    """The class takes the labels."""
    answer = function("exact_labels", exact_labels)
    for *lists, goal in _CLASSES:
        rates, weights = np.array(lists)
        ends = _taught(
            rates, weights, array("the labels", answer(rates, weights, goal), rates.shape)
        )
        require(close(ends, np.full(len(ends), goal)), f"the class ends at {ends}, not at {goal}")


@check
def cannot_be_steered(stuck_rates: Any, stuck_weights: Any) -> None:
    """Two labels reach whatever any number of them can."""
    rates, weights = (
        array("stuck_rates", stuck_rates, (2,)),
        array("stuck_weights", stuck_weights, (2,)),
    )
    require(((rates >= 0.1) & (rates <= 0.9)).all(), "both rates must be from 0.1 to 0.9")
    effects = np.transpose([_taught(rates, np.zeros(2), labels) for labels in np.eye(2)])
    labels = np.linalg.lstsq(effects, -_taught(rates, weights, [0, 0]))[0]
    left = np.linalg.norm(_taught(rates, weights, labels))
    require(left > 1e-7 * np.linalg.norm(weights), "two labels bring both of these learners to 0")
