"""Greedy teaching without the learner's weights."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.controllers.protocol import BatchController, as_batch
from mtcontrol.controllers.random import draw_examples
from mtcontrol.controllers.search import logistic
from mtcontrol.controllers.search.pool import Candidates
from mtcontrol.learners.logistic import loss, slope
from mtcontrol.signals import Batch, Belief, Context, Examples, Gaussian
from mtcontrol.signals.batch import for_each_run
from mtcontrol.spaces import Pool, RescalablePool


@dataclass(frozen=True, eq=False)
class _TargetLosses(Batch):
    """ℓ(w*ᵀx, y) for each label and row, shape (runs, labels, N)."""

    values: Array


@dataclass(frozen=True, kw_only=True)
class Surrogate(BatchController):
    """Chooses from the learner's outputs wᵀx on a pool, measured or estimated.

    A step w₊ = w − ηd lowers ‖w − w*‖² by η times 2⟨w − w*, d⟩ − η‖d‖². This controller puts the
    gap between the learner's loss and the target's in place of the inner product::

        (x, y) = argmax 2[ℓ(wᵀx, y) − ℓ(w*ᵀx, y)] − η‖d‖²

    For a :class:`~mtcontrol.LogisticLearner` d is the gradient, and by convexity the score is a
    lower bound on the true one. With momentum or attention it is no bound, only a heuristic.

    Parameters
    ----------
    exploration : float
        The α of the AMT paper's Algorithm 2, in [0, 1]. After t examples, the next is drawn at
        random with probability αᵗ, so the first always is. At 0 none is.
    explore_until : int, optional
        Its T: the last t at which an example may be drawn at random.
    """

    exploration: float = 0.0
    explore_until: int | None = None

    def __post_init__(self) -> None:
        chance = _checks.number("exploration", self.exploration, at_least=0, at_most=1)
        _checks.settle(self, exploration=chance)
        if self.explore_until is not None:
            last = _checks.integer("explore_until", self.explore_until, at_least=0)
            _checks.settle(self, explore_until=last)

    def candidates(self, belief: Belief | Gaussian, context: Context) -> Candidates:
        """The surrogate score of every row of the pool, with the label that earns it."""
        beliefs, contexts = as_batch(belief, context)
        return _score(beliefs, self._init(beliefs, contexts), contexts).select(0)

    def _init(self, belief: Belief, context: Context) -> _TargetLosses:
        pool = context.space
        if belief.outputs is None and belief.mean is None:
            raise ValueError(
                "controller Surrogate needs an observer that estimates the learner's outputs, "
                "such as Outputs, Harmonic or Graph"
            )
        if not logistic.is_logistic(context.learner):
            raise ValueError(
                "controller Surrogate needs a LogisticLearner, MomentumLearner or "
                f"AttentiveLearner, but the teacher assumes {context.learner}"
            )
        if not isinstance(pool, Pool) or isinstance(pool, RescalablePool):
            raise ValueError(f"controller Surrogate needs a Pool of fixed rows, got {pool}")
        if belief.outputs is not None:
            _checks.array("the belief's outputs", belief.outputs[0], (len(pool),))
        margins = logistic.possible_labels(pool)[:, 0] * pool.outputs(context.target)
        return _TargetLosses(for_each_run(loss(margins), len(context.run)))

    def _step(
        self, belief: Belief, memory: _TargetLosses, context: Context
    ) -> tuple[Examples, Batch]:
        examples = _score(belief, memory, context).best(context.space)
        exploring = self._exploring(context)
        if exploring.any():
            drawn = draw_examples(context.space, context.select(exploring))
            examples = examples.overwritten(exploring, drawn)
        return examples, memory

    def _exploring(self, context: Context) -> Array:
        """Which runs draw their example at random now."""
        runs = len(context.run)
        over = self.explore_until is not None and context.step > self.explore_until
        if over or not self.exploration:
            return np.zeros(runs, dtype=bool)
        # The coin has a generator of its own, or its toss would bias the draw that follows.
        coins = [context.select(run).rng.spawn(1)[0].random() for run in range(runs)]
        return np.array(coins) < self.exploration**context.step


def _score(belief: Belief, target_losses: _TargetLosses, context: Context) -> Candidates:
    pool = context.space
    outputs = pool.outputs(belief.mean) if belief.outputs is None else belief.outputs
    labels, origin = logistic.possible_labels(pool), np.zeros((len(outputs), pool.dim))
    state = logistic.believed_state(belief, origin, context)
    gap = loss(labels * outputs) - target_losses.values.swapaxes(0, 1)
    effort = logistic.gains(context.learner, state, slope(outputs, labels), origin, pool)
    return logistic.with_better_label(2 * gap + effort, labels, context)
