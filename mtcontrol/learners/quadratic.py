"""Gradient descent on a quadratic loss, which is a time-varying linear system."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.signals import LearnerState


@dataclass(frozen=True)
class QuadraticLearner:
    """The learner of the SMTL paper, (2.1): one gradient step on ½(θ̂ᵀx − y)² an example. ::

        θ̂₊ = θ̂ − τ(θ̂ᵀx − y)x = Fθ̂ + By,    F = I − τxxᵀ,    B = τx

    The example sets the dynamics, and the label is the input.

    Parameters
    ----------
    rate : float
        The learning rate τ > 0. A step is stable while τ‖x‖² ≤ 2.
    """

    rate: float

    def __post_init__(self) -> None:
        _checks.settle(self, rate=_checks.number("rate", self.rate, above=0))

    def transition(self, x: ArrayLike) -> Array:
        """F = I − τxxᵀ, shape (..., d, d), for examples of shape (..., d)."""
        x = _checks.vectors("x", x)
        return np.eye(x.shape[-1]) - self.rate * (x[..., :, None] * x[..., None, :])

    def input_gain(self, x: ArrayLike) -> Array:
        """B = τx, shape (..., d), for examples of shape (..., d)."""
        return self.rate * _checks.vectors("x", x)

    def init(self, weights: ArrayLike) -> LearnerState:
        """The state at ``weights``, shape (..., d). This learner has no other memory."""
        return LearnerState(_checks.vectors("weights", weights))

    def step(self, state: LearnerState, x: ArrayLike, y: ArrayLike) -> LearnerState:
        """The state after the example ``x``, shape (..., d), with the label ``y``, shape (...)."""
        x, y = _checks.labelled(x, y, state.weights.shape[-1])
        residual = (state.weights * x).sum(axis=-1) - y
        return LearnerState(state.weights - self.rate * residual[..., None] * x)
