"""How much of a test set some weights classify correctly."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.signals.labels import BINARY, Classes, Labels

# Accuracy is computed on blocks of about this many outputs, to bound its memory.
_BLOCK_ENTRIES = 2**20


def accuracy(states: Array, X: Any, y: ArrayLike, balanced: bool) -> Array:
    """The share, (runs, steps + 1), for weights with those axes and then (d,) or (classes, d)."""
    X = _checks.rows("X", X, states.shape[-1])
    labels: Labels = BINARY if states.ndim == 3 else Classes(states.shape[2])
    y = labels.checked("y", y, X.shape[0])
    weights = _class_balance(y, labels) if balanced else np.ones(len(y))
    flat = states.reshape(-1, *states.shape[2:])
    size, correct = max(1, _BLOCK_ENTRIES // (len(y) * math.prod(labels.shape))), []
    for block in np.split(flat, range(size, len(flat), size)):
        outputs = (X @ block.reshape(-1, X.shape[1]).T).reshape(len(y), *block.shape[:-1])
        correct.append(weights @ (labels.predict(outputs) == y[:, None]))
    return np.concatenate(correct).reshape(states.shape[:2]) / weights.sum()


def _class_balance(y: Array, labels: Labels) -> Array:
    """Weights under which all classes count the same: the largest one's size over its own."""
    _, place, sizes = np.unique(y, return_inverse=True, return_counts=True)
    if len(sizes) < len(labels.options):
        every = "both classes" if len(labels.options) == 2 else "every class"
        raise ValueError(f"y must hold {every} for a balanced accuracy")
    return sizes.max() / sizes[place]
