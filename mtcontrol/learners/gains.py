"""The gain of each row of a pool: by how much its step would lower ‖e‖², for e = w − w*.

A step Δ gains −⟨2e + Δ, Δ⟩. The gradient of a row x is its slope s times x.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array, dot
from mtcontrol.signals.state import copied, select

# Rows are tried in blocks of about this many entries, which stay in the processor's cache.
_BLOCK_ENTRIES = 2**15


def gain(error: Array, change: Array) -> Array:
    """‖e‖² − ‖e + Δ‖² along the last axis, without the cancellation of that difference."""
    return -dot(2 * error + change, change)


def row_blocks(count: int, size: int) -> Iterator[Array]:
    """The numbers below ``count``, a few at a time, where each stands for ``size`` entries."""
    step = max(1, _BLOCK_ENTRIES // size)
    return (np.arange(start, min(start + step, count)) for start in range(0, count, step))


def linear_gains(rate: Array, drift: Array, error: Array, pool: Any) -> Callable[[Array], Array]:
    """For a step Δ = drift − η·s·x, one product with the pool gives all of::

    −⟨2e + drift, drift⟩ + ηs·(2⟨e + drift, x⟩ − ηs‖x‖²)
    """
    runs = len(error)
    idle = gain(error.reshape(runs, -1), drift.reshape(runs, -1))[:, None]
    pull = pool.outputs(2 * (error + drift)).reshape(runs, -1, len(pool))

    def gains(slopes: Array) -> Array:
        step = rate[..., None] * slopes.reshape(runs, len(pool), -1).mT
        each = step * pool.squared_norms
        np.subtract(pull, each, out=each)
        each *= step
        return np.add(idle, each[:, 0] if each.shape[1] == 1 else each.sum(axis=1), out=each[:, 0])

    return gains


def gains_by_update(
    update: Callable[[Array, Any, Array], tuple[Array, Any]],
    memory: Any,
    weights: Array,
    slopes: Array,
    error: Array,
    pool: Any,
) -> Array:
    """For any optimiser: try every row's gradient on copies of one run's memory and weights."""
    gains = np.empty(len(pool))
    for rows in row_blocks(len(pool), error.size):
        gradients = slopes[rows].reshape(len(rows), -1, 1) * pool.rows(rows)[:, None]
        copies = copied(select((memory, weights), np.zeros(len(rows), dtype=int)))
        gains[rows] = gain(error.ravel(), update(gradients.reshape(len(rows), -1), *copies)[0])
    return gains
