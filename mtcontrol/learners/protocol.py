"""What the loop needs of a learner."""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol, runtime_checkable

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.signals import Examples, LearnerState


@runtime_checkable
class Learner(Protocol):
    """A rule that updates a linear classifier on one example. Arrays may have leading axes."""

    def init(self, weights: Array) -> LearnerState:
        """The state of a learner that starts from ``weights``, shape (..., d)."""

    def step(self, state: LearnerState, x: Array, y: Array) -> LearnerState:
        """The state after the example ``x``, shape (..., d), with the label ``y``, shape (...)."""


def learn(learner: Learner, state: LearnerState, examples: Examples) -> LearnerState:
    """Step a batch of learners. Those that were only probed stay as they were."""
    probe = examples.probe
    stepped = learner.step(state, examples.x, np.where(probe, 1.0, examples.y))
    if not isinstance(stepped, LearnerState) or np.shape(stepped.weights) != state.weights.shape:
        raise ValueError(
            f"{type(learner).__name__}.step must return a LearnerState with weights of shape "
            f"{state.weights.shape}, a row for each run"
        )
    if not probe.any():
        return stepped
    kept = {
        name: np.where(probe[:, None], before, getattr(stepped, name))
        for name, before in vars(state).items()
        if before is not None
    }
    return replace(state, **kept)
