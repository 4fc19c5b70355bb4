"""Observing the learner through its outputs wᵀx on a pool."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.learners.protocol import learn
from mtcontrol.observers.protocol import Measure
from mtcontrol.signals import Belief, Context, Examples, LearnerState
from mtcontrol.spaces import Pool, RescalablePool


@dataclass(frozen=True)
class Outputs:
    """Reads the learner's output wᵀx on every row of the pool, and never its weights.

    The outputs give each example's gradient, so the observer also keeps the assumed learner's
    momentum and information. At a step for which a lesson is told nothing, it predicts the outputs.
    """

    measures: ClassVar[Measure] = "outputs"

    def init(self, measurement: Array, context: Context) -> Belief:
        """The belief at the starting outputs, shape (runs, N)."""
        require_fixed_rows(self, context)
        return Belief(outputs=measurement, **fresh_memory(context))

    def step(
        self, belief: Belief, examples: Examples, measurement: Array, context: Context
    ) -> Belief:
        """The belief at the new outputs, shape (runs, N)."""
        moved, lost = follow(belief, examples, context), np.isnan(measurement)
        if lost.any():
            predicted = belief.outputs + context.space.outputs(moved.weights)
            measurement = np.where(lost, predicted, measurement)
        return Belief(outputs=measurement, velocity=moved.velocity, information=moved.information)


def require_fixed_rows(observer: object, context: Context) -> None:
    """Refuse a space whose examples are not just the rows of a pool."""
    if not isinstance(context.space, Pool) or isinstance(context.space, RescalablePool):
        raise ValueError(
            f"observer {type(observer).__name__} needs a Pool of fixed rows, got {context.space}"
        )


def fresh_memory(context: Context) -> dict[str, Any]:
    """The velocity and the information of assumed learners that have seen nothing yet."""
    state = context.learner.init(np.zeros((len(context.run), context.space.dim)))
    return {"velocity": state.velocity, "information": state.information}


def follow(belief: Belief, examples: Examples, context: Context) -> LearnerState:
    """The assumed learner's memory after the examples, and as ``weights`` how far it moved.

    A gradient step depends on w through wᵀx alone. So any weights with the believed output on x
    can stand in for the unknown ones.
    """
    outputs = belief.outputs[np.arange(len(examples.index)), examples.index]
    stand_in = outputs[:, None] * dual(examples.x)
    state = LearnerState(stand_in, belief.velocity, belief.information)
    after = learn(context.learner, state, examples)
    return replace(after, weights=after.weights - stand_in)


def dual(x: Array) -> Array:
    """x/‖x‖², the shortest weights whose output on x is 1, and 0 for x = 0; shape (..., d)."""
    n = np.square(x).sum(axis=-1, keepdims=True)
    return x / np.where(n > 0, n, 1.0)
