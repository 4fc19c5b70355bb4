"""How much of a test set some weights classify correctly."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, once_for_repeats
from mtcontrol.labels import BINARY, Classes, Labels

# Accuracy is computed on blocks of about this many outputs, to bound its memory.
_BLOCK_ENTRIES = 2**19


def accuracy(states: Array, X: Any, y: ArrayLike, balanced: bool) -> Array:
    """The share, (runs, steps + 1), for weights with those axes and then (d,) or (classes, d)."""
    X = checks.rows("X", X, states.shape[-1])
    labels: Labels = BINARY if states.ndim == 3 else Classes(states.shape[2])
    return _shares(_hits, labels, states, X, y, balanced)


def accuracy_by(
    outputs_on: Any, labels: Labels, states: Array, X: Any, y: ArrayLike, balanced: bool
) -> Array:
    """The same for a learner whose outputs on some rows are ``outputs_on(weights, rows)``."""

    def hits(states: Array, X: Any, label: float) -> Array:
        def count(distinct: Array) -> Array:
            return np.array(
                [np.sum(labels.predict(outputs_on(w[None], X)) == label) for w in distinct]
            )

        # Within a mini-batch the weights stand still.
        return once_for_repeats(count, states)

    return _shares(hits, labels, states, X, y, balanced)


def _shares(
    hits: Any, labels: Labels, states: Array, X: Any, y: ArrayLike, balanced: bool
) -> Array:
    y = labels.checked("y", y, X.shape[0])
    classes, sizes = np.unique(y, return_counts=True)
    if balanced and len(classes) < len(labels.options):
        every = "both classes" if len(labels.options) == 2 else "every class"
        raise ValueError(f"y must hold {every} for a balanced accuracy")
    flat = states.reshape(-1, *states.shape[2:])
    right = np.array([hits(flat, X[np.flatnonzero(y == label)], label) for label in classes])
    shares = (right / sizes[:, None]).mean(axis=0) if balanced else right.sum(axis=0) / len(y)
    return shares.reshape(states.shape[:2])


def _hits(states: Array, X: Any, label: float) -> Array:
    """For each state, how many of these rows it gives this label.

    This is ``Labels.predict`` without an array of floating-point labels, which is slow to make.
    """
    size, counts = max(1, _BLOCK_ENTRIES // (X.shape[0] * math.prod(states.shape[1:-1]))), []
    for block in np.split(states, range(size, len(states), size)):
        outputs = (X @ block.reshape(-1, X.shape[1]).T).reshape(X.shape[0], *block.shape[:-1])
        right = (outputs >= 0) == (label > 0) if states.ndim == 2 else outputs.argmax(-1) == label
        counts.append(right.sum(axis=0, dtype=np.int32))
    return np.concatenate(counts)
