"""Greedy teaching without the learner's weights."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers.base import BuiltInController, require_one_learner, with_run_axis
from mtcontrol.controllers.candidates import Candidates, with_best_label
from mtcontrol.controllers.random import draw_examples
from mtcontrol.goals import require_euclidean
from mtcontrol.model import Model
from mtcontrol.signals import Belief, Context, Examples, Gaussian


@dataclass(frozen=True, kw_only=True)
class Surrogate(BuiltInController):
    """Chooses a row of a pool from the learner's outputs wᵀx, without needing its weights.

    The outputs may be measured or estimated. With w* for the target, a step w₊ = w − ηd lowers
    ‖w − w*‖² by η times 2⟨w − w*, d⟩ − η‖d‖². This controller puts the gap between the learner's
    loss and the target's in place of the inner product::

        (x, y) = argmax 2[ℓ(wᵀx, y) − ℓ(w*ᵀx, y)] − η‖d‖²

    For a :class:`~mtcontrol.LogisticLearner` d is the gradient, and by convexity this objective is
    a lower bound on the true one. With momentum or attention it is no bound, only a heuristic. The
    controller works for any gradient learner whose loss is for binary labels alone and has a
    ``value``.

    Parameters
    ----------
    exploration : float
        The α of the AMT paper's Algorithm 2, in [0, 1]. After t examples, the next is drawn at
        random with probability αᵗ, so the first always is. At 0 none is.
    explore_until : int, optional
        The T of that algorithm: the last t at which an example may be drawn at random.
    """

    exploration: float = 0.0
    explore_until: int | None = None

    def __post_init__(self) -> None:
        chance = checks.number("exploration", self.exploration, at_least=0, at_most=1)
        checks.set_fields(self, exploration=chance)
        if self.explore_until is not None:
            last = checks.integer("explore_until", self.explore_until, at_least=0)
            checks.set_fields(self, explore_until=last)

    def candidates(self, belief: Belief | Gaussian, context: Context) -> Candidates:
        """The value of the objective for every row of the pool, with that row's best label."""
        beliefs, contexts = with_run_axis(belief, context)
        self.init(beliefs, contexts)
        return _score(beliefs, contexts).select(0)

    def init(self, belief: Belief, context: Context) -> None:
        """Refuse an unsuitable problem. This controller has no memory."""
        require_euclidean("controller Surrogate", context.goal)
        require_one_learner("controller Surrogate", context)
        pool, model = context.space, context.model
        if belief.outputs is None and belief.mean is None:
            raise ValueError(
                "controller Surrogate needs an observer that estimates the learner's outputs, "
                "such as Outputs, Harmonic or Graph"
            )
        _require_classifier(model, knows_weights=belief.mean is not None)
        if not pool.fixed_rows:
            raise ValueError(f"controller Surrogate needs a Pool of fixed rows, got {pool}")
        if belief.outputs is not None:
            checks.array("the belief's outputs", belief.outputs[0], (len(pool),))

    def step(self, belief: Belief, memory: Any, context: Context) -> tuple[Examples, Any]:
        """The best row for each run, or a random row when the controller explores."""
        examples = _score(belief, context).best(context.space)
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


def _require_classifier(model: Model, knows_weights: bool) -> None:
    descent = model.descent
    if (
        descent is None
        or descent.layers
        or descent.value is None
        or "real" in descent.label_kinds
        or model.labels.shape
    ):
        raise ValueError(
            "controller Surrogate needs a LogisticLearner, or another GradientLearner whose loss "
            f"is for binary labels alone and has a value, but the teacher assumes {model.learner}"
        )
    model.require_runs_apart()
    if model.next_rate(model.template) is None:
        raise ValueError(f"controller Surrogate needs an optimiser with a rate: {model.learner}")
    if not (knows_weights or model.reads_output_alone):
        raise ValueError(
            f"controller Surrogate cannot tell the step of {model.learner} from the outputs "
            "alone, as with weight decay; let the teacher assume a learner without it"
        )


def _target_losses(context: Context) -> Array:
    """The target's loss on each row, (labels, N): with the row's label, or with +1 and −1."""
    pool, descent = context.space, cast(Any, context.model.descent)
    labels = [np.full(len(pool), y) for y in (1.0, -1.0)] if pool.y is None else [pool.y]
    return np.array([descent.value(pool.outputs(context.target), y) for y in labels])


def _score(belief: Belief, context: Context) -> Candidates:
    pool, descent = context.space, cast(Any, context.model.descent)
    outputs = pool.outputs(belief.mean) if belief.outputs is None else belief.outputs
    origin = np.zeros((len(outputs), pool.dim))
    state = context.believed_state(belief, origin if belief.mean is None else belief.mean)
    # With no error to reduce, the decrease in the squared error is −η²‖d‖².
    decreases, rate = descent.on_rows(state, origin, pool), context.model.next_rate(state)

    def score(y: Array | float) -> Array:
        labels = np.broadcast_to(y, outputs.shape)
        best = context.once(_target_losses)[int(pool.y is None and y < 0)]
        gap = descent.value(outputs, labels) - best
        return 2 * gap + decreases(descent.slope(outputs, labels)) / np.where(rate > 0, rate, 1)

    return Candidates.of(*with_best_label(pool, score), context)
