"""The baseline without teaching."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol.controllers.base import BuiltInController
from mtcontrol.labels import BINARY, Real
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.spaces import Pool, Space
from mtcontrol.states import for_each_run


@dataclass(frozen=True, eq=False)
class Random(BuiltInController):
    """Draws examples uniformly, as ordinary stochastic gradient descent does.

    An example has its pool's label where there is one, and otherwise the one that the target gives
    it: sign θᵀx for binary labels.

    Parameters
    ----------
    data : Pool or (X, y), optional
        A data set to draw from in place of the problem's space. An example's index is then its
        row in this data set.
    """

    data: Any = None

    def __post_init__(self) -> None:
        if isinstance(self.data, tuple | list) and len(self.data) == 2:
            checks.set_fields(self, data=_pool(*self.data))
        elif self.data is not None:
            checks.instance("data", self.data, Pool, "a Pool or a pair (X, y)")

    def source(self, space: Space) -> Space:
        """Where examples come from: ``data`` with the space's set of labels, or else ``space``."""
        if self.data is None:
            return space
        if self.data.dim != space.dim:
            raise ValueError(
                f"data must have the examples' {space.dim} columns, got {self.data.dim}"
            )
        if space.translates != self.data.translates:
            raise ValueError(
                "data must be a PairedPool if, and only if, the problem's examples are"
            )
        if self.data.labels == space.labels:
            return self.data
        return replace(self.data, labels=space.labels)

    def init(self, belief: Belief, context: Context) -> None:
        """Refuse unlabelled examples if there is no target. This controller has no memory."""
        require_labels("controller Random", self.data or context.space, context)

    def step(self, belief: Belief, memory: None, context: Context) -> tuple[Examples, None]:
        """A draw for each run."""
        return draw_examples(self.data or context.space, context), memory


def require_labels(who: str, space: Any, context: Context) -> None:
    """Refuse a space without labels of its own, if there is no target to give it any."""
    if context.target is None and not (space.has_rows and space.y is not None):
        raise ValueError(f"{who} needs a pool with labels, as the problem has no target")


def draw_examples(space: Any, context: Context) -> Examples:
    """A uniform draw from the space for each run, from the rows that it may still show."""
    runs = [context.select(run) for run in range(len(context.run))]
    x, index = map(
        np.array, zip(*(space.draw(run.rng, run.available) for run in runs), strict=True)
    )
    if space.has_rows and space.y is not None:
        return Examples(x, space.y[index], index)
    outputs = context.model.output(for_each_run(context.target, len(x)), x)
    return Examples(x, context.space.labels.predict(outputs), index)


def _pool(X: Any, y: Any) -> Pool:
    """Which labels are allowed is not known until the data meet a problem."""
    if y is None or BINARY.contains(checks.numeric("y", y)).all():
        return Pool(X, y)
    most = np.finfo(float).max
    return Pool(X, y, labels=Real(-most, most))
