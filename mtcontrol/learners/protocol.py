"""What the loop needs of a learner, and how it steps one without trusting it."""

from __future__ import annotations

from typing import Any, Protocol, runtime_checkable

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.signals import Belief, Examples
from mtcontrol.signals.labels import Labels
from mtcontrol.signals.state import (
    check,
    copied,
    map_leaves,
    merge,
    parts,
    select,
    stack,
    with_parts,
)


@runtime_checkable
class Learner(Protocol):
    """A rule that updates a linear model on one example. Arrays have a leading axis of runs.

    The state is a dataclass or a named tuple with a field ``weights``, and with any others. A
    learner that is written for one run says ``batched = False``. One that is linear may declare so
    by ``dynamics(state, x)``, which returns F and B, or F, B and c, of z₊ = Fz + By + c.

    See Also
    --------
    GradientLearner : A learner from a loss and an optimiser.
    """

    def init(self, weights: Array) -> Any:
        """The state of a learner that starts from ``weights``, shape (..., d)."""

    def step(self, state: Any, x: Array, y: Array) -> Any:
        """The state after the example ``x``, shape (..., d), with the label ``y``, shape (...)."""


def members_of(learner: Learner) -> tuple[Learner, ...]:
    """The members of a classroom, and none for a single learner."""
    return getattr(learner, "taught_together", ())


def weights_shape(learner: Learner, labels: Labels, dim: int) -> tuple[int, ...]:
    """(d,), or with a row for each class or for each member."""
    return (len(members), dim) if (members := members_of(learner)) else (*labels.shape, dim)


def first_state(learner: Learner, weights: Array) -> Any:
    """A batch of learners at these weights."""
    own = np.array(weights, dtype=float)
    if getattr(learner, "batched", True):
        state = learner.init(own)
    else:
        state = _stacked(learner, [learner.init(row) for row in own])
    state = copied(_with_weights_like(weights, state, learner, "init"))
    check(_whose(learner), state, len(weights))
    return state


def next_state(learner: Learner, state: Any, x: Array, y: Array) -> Any:
    """Step a batch of learners. They work on copies, which they may change in place."""
    own, x, y = copied(state), np.array(x), np.array(y)
    if getattr(learner, "batched", True):
        after = learner.step(own, x, y)
    else:
        runs = range(len(x))
        after = _stacked(learner, [learner.step(select(own, k), x[k], y[k]) for k in runs])
    check(_whose(learner), _with_weights_like(state.weights, after, learner, "step"), len(x))
    return after


def learn(learner: Learner, state: Any, examples: Examples) -> Any:
    """The learners after these examples. Those that were only probed stay as they were."""
    probe = examples.probe
    if not np.count_nonzero(probe):
        return next_state(learner, state, examples.x, examples.y)
    if probe.all():
        return state
    y = np.where(probe, examples.y[~probe][0], examples.y)
    return merge(_whose(learner), probe, state, next_state(learner, state, examples.x, y))


def believed_state(learner: Learner, belief: Belief, weights: Array, like: Any) -> Any:
    """A state ``like`` the learner's, at these weights. Memory that the belief lacks is fresh."""
    if belief.memory is not None:
        return with_parts(belief.memory, {"weights": weights})
    own = _given(like)
    held = {name: part for name, part in _given(belief.learner_state).items() if name in own}
    held["weights"] = weights
    return with_parts(like if len(held) == len(own) else first_state(learner, weights), held)


def _given(state: Any) -> dict[str, Any]:
    return {name: part for name, part in (parts(state) or {}).items() if part is not None}


def _stacked(learner: Learner, states: list[Any]) -> Any:
    """Every number becomes an array, as a probe can make it differ between the runs."""
    return stack(_whose(learner), [map_leaves(np.asarray, state) for state in states])


def _whose(learner: Learner) -> str:
    return f"{type(learner).__name__}'s state"


def _with_weights_like(weights: Array, state: Any, learner: Learner, method: str) -> Any:
    found = getattr(state, "weights", None)
    if not isinstance(found, np.ndarray) or found.shape != weights.shape or parts(state) is None:
        raise ValueError(
            f"{type(learner).__name__}.{method} must return a LearnerState, or another dataclass, "
            f"with weights of shape {weights.shape}, a row for each run"
        )
    return state
