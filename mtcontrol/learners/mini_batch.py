"""A learner that updates once for each batch of examples."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.adapters import is_built_in
from mtcontrol.descent import Descent
from mtcontrol.learners.gradient import GradientRule
from mtcontrol.linear_systems import Recursion
from mtcontrol.states import copied, merge


@dataclass(frozen=True, eq=False)
class PendingBatch:
    """The sum and the number of the gradients so far, and the optimiser's own state."""

    total: Array
    count: Array
    optimiser: Any

    _stored_as = "pending batch"


@dataclass(frozen=True)
class MiniBatch(GradientRule):
    """A gradient learner that updates once for every ``size`` examples, on their mean gradient.

    A step of the loop is still one example, so the weights stand still until a batch is full. The
    built-in controllers show no row of a pool twice in a batch. ``Greedy`` judges each example by
    the *pending update*: the one that the batch so far and this example would bring.

    Parameters
    ----------
    learner : GradientLearner, Network, or a quadratic, logistic, momentum or attentive learner
        To use a step of your own, give a ``GradientLearner`` or a ``Network`` your own loss or
        optimiser.
    size : int
        The number of examples in a batch. A probe does not count, and a schedule of rates advances
        once for each batch.

    Examples
    --------
    >>> learner = mt.learners.MiniBatch(mt.QuadraticLearner(0.5), 2)
    >>> state = learner.step(learner.init([0, 0]), [1, 0], 1)
    >>> state.weights, learner.step(state, [0, 2], -1).weights
    (array([0., 0.]), array([ 0.25, -0.5 ]))
    """

    learner: Any
    size: int

    def __post_init__(self) -> None:
        expected = "a GradientLearner, a Network or a published learner, such as LogisticLearner"
        checks.instance("learner", self.learner, GradientRule, expected)
        if not is_built_in(type(self.learner)) or self.learner._batch_size > 1:
            raise TypeError(f"learner must be {expected}, got a {type(self.learner).__name__}")
        checks.set_fields(self, size=checks.integer("size", self.size))

    @property
    def loss(self) -> Any:  # type: ignore[override]
        """The wrapped learner's loss."""
        return self.learner.loss

    @property
    def optimiser(self) -> Any:  # type: ignore[override]
        """The wrapped learner's optimiser."""
        return self.learner.optimiser

    @property
    def _batch_size(self) -> int:  # type: ignore[override]
        return self.size

    @property
    def _layers(self) -> Any:
        return self.learner._layers

    @property
    def _descent(self) -> Descent:
        own = super()._descent
        if self.size == 1:
            return own
        return replace(
            own,
            update=partial(_update, own, self.size),
            recursion=own.recursion and partial(_recursion, own, self.size),
            rate_at=partial(_rate, own, self.size),
            error_decreases=None,
        )

    def _first_memory(self, weights: Array) -> Any:
        own, count = self.optimiser.init(weights), np.zeros(weights.shape[:-1], dtype=int)
        return own if self.size == 1 else PendingBatch(np.zeros_like(weights), count, own)


def _update(
    descent: Descent, size: int, gradient: Array, batch: PendingBatch, weights: Array
) -> tuple[Array, PendingBatch]:
    """Add the gradient to the batch. Where that fills it, the optimiser takes the mean."""
    total, full = batch.total + gradient, np.asarray(batch.count == size - 1)
    change, memory = np.zeros_like(total), batch.optimiser
    if full.any():
        change, after = descent.update(total / size, copied(memory), weights)
        memory = after if full.all() else merge("the optimiser's state", full, after, memory)
    full, count = full[..., None], (batch.count + 1) % size
    return np.where(full, change, 0), PendingBatch(np.where(full, 0, total), count, memory)


def _recursion(descent: Descent, size: int, batch: PendingBatch) -> Recursion:
    """The optimiser's A and b, with the total p between the weights w and its memory v. ::

    within a batch    w₊ = w,  v₊ = v,                       p₊ = p + g
    at its end        (w₊, v₊) = A(w, v) + b(p + g)/size,    p₊ = 0
    """
    assert descent.recursion is not None
    full = np.asarray(batch.count == size - 1)[..., None]
    A, b, _ = Recursion(*descent.recursion(batch.optimiser))
    b = np.insert(np.asarray(b, dtype=float) / size, 1, 0, axis=-1)
    A = np.insert(np.insert(np.asarray(A, dtype=float), 1, 0, axis=-1), 1, 0, axis=-2)
    identity = np.eye(b.shape[-1])
    A = A + b[..., None] * identity[1]
    return Recursion(np.where(full[..., None], A, identity), np.where(full, b, identity[1]))


def _rate(descent: Descent, size: int, batch: PendingBatch) -> Any:
    """The rate at which one example's gradient counts."""
    rate = descent.rate_at(batch.optimiser)
    return None if rate is None else rate / size
