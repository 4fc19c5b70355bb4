"""Observing the learner through its outputs wᵀx on a pool."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.signals import Belief, Context, Examples


@dataclass(frozen=True)
class Outputs:
    """Reads the learner's output wᵀx on every row of the pool, and never its weights.

    The outputs determine each example's gradient, so the observer can also follow the assumed
    learner's memory. At any step at which a lesson is not told the outputs, it predicts them.
    """

    measures: ClassVar[str] = "outputs"

    def init(self, measurement: Array, context: Context) -> Belief:
        """The first belief, from the measured starting outputs, of shape (runs, N)."""
        return Belief(outputs=measurement).with_memory(fresh_learners(self, context))

    def step(
        self, belief: Belief, examples: Examples, measurement: Array, context: Context
    ) -> Belief:
        """The next belief, from the newly measured outputs, of shape (runs, N)."""
        (move, state), lost = follow(belief, examples, context), np.isnan(measurement)
        if lost.any():
            _require_following(self, context)
            predicted = belief.outputs + context.space.outputs(move)
            measurement = np.where(lost, predicted, measurement)
        return Belief(outputs=measurement).with_memory(state)


def fresh_learners(observer: object, context: Context) -> Any:
    """Assumed learners that have seen nothing yet; a ValueError if outputs cannot follow them."""
    space, name = context.space, type(observer).__name__
    context.model.require_linear_output(f"observer {name}")
    if not space.fixed_rows:
        raise ValueError(f"observer {name} needs a Pool of fixed rows, got {space}")
    if space.labels.shape:
        raise ValueError(f"observer {name} needs one output a row, and not {space.labels}")
    if context.model.size > space.dim:
        _require_following(observer, context)
    return context.model.init(np.zeros((len(context.run), space.dim)))


def follow(belief: Belief, examples: Examples, context: Context) -> tuple[Array, Any]:
    """How far the examples move the assumed learners, and a state with their memory afterwards.

    A gradient step depends on w through wᵀx alone. So any weights with the believed output on x
    can stand in for the unknown ones.
    """
    outputs = belief.outputs[np.arange(len(examples.index)), examples.index]
    stand_in = outputs[:, None] * dual(examples.x)
    after = context.model.learn(context.believed_state(belief, stand_in), examples.x, examples.y)
    return after.weights - stand_in, after


def _require_following(observer: object, context: Context) -> None:
    if not context.model.reads_output_alone:
        raise ValueError(
            f"observer {type(observer).__name__} cannot predict {context.learner}: its step "
            "depends on more of the weights than the output wᵀx, as with weight decay"
        )


def dual(x: Array) -> Array:
    """x/‖x‖², the shortest weights whose output on x is 1, and 0 for x = 0; shape (..., d)."""
    n = np.square(x).sum(axis=-1, keepdims=True)
    return x / np.where(n > 0, n, 1.0)
