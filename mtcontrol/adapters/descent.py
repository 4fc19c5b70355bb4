"""A loss and an optimiser as a :class:`Descent`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol.adapters import is_built_in
from mtcontrol.adapters.loss import adapt_loss
from mtcontrol.descent import Descent


def adapt_descent(
    loss: Any,
    optimiser: Any,
    memory_of: Callable[[Any], Any],
    state_of: Callable[[Array, Any], Any],
    layers: Any,
) -> Descent:
    """Read what the two declare. The functions are those of :class:`Descent`."""
    our_loss, our_optimiser = is_built_in(type(loss)), is_built_in(type(optimiser))
    return Descent(
        **adapt_loss(loss)._asdict(),
        update=optimiser.update if our_optimiser else partial(_checked_update, optimiser),
        recursion=getattr(optimiser, "recursion", None),
        rate_at=getattr(optimiser, "rate_at", partial(_constant_rate, optimiser)),
        error_decreases=getattr(optimiser, "_error_decreases", None) if our_optimiser else None,
        memory_of=memory_of,
        state_of=state_of,
        layers=layers,
        batched=getattr(loss, "batched", True) and getattr(optimiser, "batched", True),
        built_in=our_loss and our_optimiser,
    )


def loss_of(learner: Any) -> Any:
    """A learner's ``loss``; or its base's, where a subclass has a method of that name."""
    losses = (getattr(owner, "loss", None) for owner in (learner, *type(learner).__mro__))
    return next(loss for loss in losses if hasattr(loss, "slope"))


def _constant_rate(optimiser: Any, state: Any) -> Any:
    return getattr(optimiser, "rate", None)


def _checked_update(optimiser: Any, gradient: Array, state: Any, weights: Array) -> Any:
    outcome = optimiser.update(gradient, state, weights)
    paired = isinstance(outcome, tuple) and len(outcome) == 2
    if not paired or np.shape(outcome[0]) != gradient.shape:
        raise ShapeError(
            f"{type(optimiser).__name__}.update must return a pair: a change of shape "
            f"{gradient.shape}, and the next state"
        )
    return outcome
