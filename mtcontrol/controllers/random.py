"""The baseline without teaching."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol import _checks
from mtcontrol.controllers.protocol import BatchController
from mtcontrol.signals import Batch, Belief, Context, Examples
from mtcontrol.signals.example import classify
from mtcontrol.spaces import PairedPool, Pool, RescalablePool, Space


@dataclass(frozen=True, eq=False)
class Random(BatchController):
    """Draws examples uniformly, which makes the learner plain stochastic gradient descent.

    An example has its pool's label where there is one, and sign θᵀx otherwise.

    Parameters
    ----------
    data : Pool or (X, y), optional
        A data set to draw from in place of the problem's space. An example's index is then its
        row in this data set.
    """

    data: Any = None

    def __post_init__(self) -> None:
        if isinstance(self.data, tuple | list) and len(self.data) == 2:
            _checks.settle(self, data=Pool(*self.data))
        elif self.data is not None:
            _checks.instance("data", self.data, Pool, "a Pool or a pair (X, y)")

    def _space(self, space: Space) -> Space:
        if self.data is None:
            return space
        if self.data.dim != space.dim:
            raise ValueError(
                f"data must have the examples' {space.dim} columns, got {self.data.dim}"
            )
        if isinstance(space, PairedPool) != isinstance(self.data, PairedPool):
            raise ValueError(
                "data must be a PairedPool if, and only if, the problem's examples are"
            )
        return self.data

    def _step(self, belief: Belief, memory: Batch, context: Context) -> tuple[Examples, Batch]:
        return draw_examples(self._space(context.space), context), memory


def draw_examples(space: Any, context: Context) -> Examples:
    """A uniform draw from the space for each run, from the rows that it may still show."""
    runs = [context.select(run) for run in range(len(context.run))]
    if not isinstance(space, Pool):
        x = np.array([space.sample(run.rng) for run in runs])
        return Examples.synthesised(x, classify((x * context.target).sum(axis=-1)))
    index = np.array([_draw_row(space, run) for run in runs])
    x = space.rows(index)
    if isinstance(space, RescalablePool):
        x = x * np.array([[run.rng.uniform(*space.scales)] for run in runs])
    y = classify((x * context.target).sum(axis=-1)) if space.y is None else space.y[index]
    return Examples(x, y, index)


def _draw_row(pool: Pool, context: Context) -> int:
    if context.available is None:
        return int(context.rng.integers(len(pool)))
    return int(context.rng.choice(np.flatnonzero(context.available)))
