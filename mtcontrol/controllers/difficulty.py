"""The usual baselines of data selection, which go by how hard each row is for the learner."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers.base import BuiltInController, require_one_learner, require_weights
from mtcontrol.controllers.candidates import Candidates
from mtcontrol.controllers.random import require_labels
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.states import for_each_run

_ORDERS = ("easiest", "hardest", "drawn by loss", "uncertain")


@dataclass(frozen=True)
class ByDifficulty(BuiltInController):
    """Chooses a row of a pool by the learner's output on it, with no regard to the goal.

    A row has its pool's label, or else the one that the target gives it.

    Parameters
    ----------
    order : {"easiest", "hardest", "drawn by loss", "uncertain"}
        ``"easiest"`` takes the row with the lowest loss, and ``"hardest"`` the row with the
        highest. ``"drawn by loss"`` draws a row with a chance in proportion to its loss.
        ``"uncertain"`` takes the row with the least gap between its two likeliest labels. The
        easiest row would stay the easiest, so ``"easiest"`` shows all rows before it repeats any.
    """

    order: Literal["easiest", "hardest", "drawn by loss", "uncertain"]

    def __post_init__(self) -> None:
        checks.one_of("order", self.order, _ORDERS)

    def init(self, belief: Belief, context: Context) -> Array | None:
        """Refuse an unsuitable problem. For ``"easiest"``, the memory lists the rows shown."""
        who, pool, loss = "controller ByDifficulty", context.space, context.model.loss
        require_one_learner(who, context)
        require_weights(who, belief)
        if not pool.fixed_rows:
            raise ValueError(f"{who} needs a Pool of fixed rows, got {pool}")
        require_labels(who, pool, context)
        if self.order == "uncertain" and pool.labels.kind == "real":
            raise ValueError(f"{who} has no uncertainty for {pool.labels}; order by the loss")
        if self.order != "uncertain" and (loss is None or loss.value is None):
            raise ValueError(
                f"{who} needs a loss with a value, which {context.learner} lacks; let the teacher "
                "assume a learner that has one, as by learner=LogisticLearner(rate)"
            )
        return np.zeros((len(context.run), len(pool)), bool) if self.order == "easiest" else None

    def step(self, belief: Belief, memory: Any, context: Context) -> tuple[Examples, Any]:
        """The first row in this order for each run."""
        pool, y = context.space, context.once(_labels)
        scores = self._scores(context.model.outputs_on(belief.mean, pool.X), y, context)
        if memory is None:
            return Candidates.of(scores, y, context).best(pool), None
        left = ~memory if context.available is None else ~memory & context.available
        shown = memory & left.any(axis=1, keepdims=True)
        examples = Candidates.of(np.where(shown, -np.inf, scores), y, context).best(pool)
        shown[np.arange(len(shown)), examples.index] = True
        return examples, shown

    def _scores(self, outputs: Array, y: Array, context: Context) -> Array:
        if self.order == "uncertain":
            return -np.abs(outputs if outputs.ndim == 2 else np.diff(np.sort(outputs))[..., -1])
        losses = context.model.loss.value(outputs, for_each_run(y, len(outputs)))
        if self.order != "drawn by loss":
            return losses if self.order == "hardest" else -losses
        # The greatest of log(loss) + Gumbel noise is a draw in proportion to the loss.
        noise = [context.select(run).rng.gumbel(size=len(y)) for run in range(len(losses))]
        return np.log(np.maximum(losses, np.finfo(float).tiny)) + noise


def _labels(context: Context) -> Array:
    pool = context.space
    if pool.y is not None:
        return pool.y
    return pool.labels.predict(context.model.outputs_on(context.target[None], pool.X)[0])
