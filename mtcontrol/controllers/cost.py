"""An improvement with the price of the example taken off."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers.improvement import ExpectedImprovement
from mtcontrol.controllers.lookahead import for_each_row
from mtcontrol.signals import Context


class LessCost(ExpectedImprovement):
    """improvement(x, y) − cost(x, y)."""

    def __init__(self, improvement: ExpectedImprovement, cost: Any, context: Context) -> None:
        self._improvement, self._cost, self._context = improvement, cost, context
        self.starts, self.rate = improvement.starts, improvement.rate

    def __call__(self, runs: Array, x: Array, y: Array | float) -> Array:
        return self._improvement(runs, x, y) - _costs(self._cost, x, y)

    def on_rows(self, pool: Any) -> Callable[[Any], Array]:
        """The rows' costs are found once in a lesson."""
        values = self._improvement.on_rows(pool) or partial(self._try_all, pool)
        return lambda y: values(y) - self._row_costs(pool, y)

    def _try_all(self, pool: Any, y: Any) -> Array:
        runs, rows = np.arange(len(self.starts)), np.arange(len(pool))
        return self._improvement(
            runs, pool.rows(rows)[None], for_each_row(y, (len(runs), len(rows)))
        )

    def _row_costs(self, pool: Any, y: Any) -> Array:
        known = self._context.once(_no_costs_yet)
        if (key := (id(self._cost), y if pool.y is None else None)) not in known:
            labels = enumerate(np.broadcast_to(y, len(pool)))
            known[key] = np.array([_costs(self._cost, pool.rows(row), own) for row, own in labels])
        return known[key]


def _no_costs_yet(context: Context) -> dict[Any, Array]:
    return {}


def _costs(cost: Any, x: Array, y: Array | float) -> Array:
    """The cost of each example, for x of shape (..., d)."""
    shape = np.broadcast_shapes(x.shape[:-1], np.shape(y))
    x, y = np.broadcast_to(x, (*shape, x.shape[-1])), np.broadcast_to(y, shape)
    found = [checks.number("the value of cost", cost(x[k], float(y[k]))) for k in np.ndindex(shape)]
    return np.reshape(found, shape)
