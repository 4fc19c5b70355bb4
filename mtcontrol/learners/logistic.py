"""Gradient descent on the logistic loss, plain and with momentum."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.signals import LearnerState


@dataclass(frozen=True)
class LogisticLearner:
    """The learner of IMT (Liu et al. 2017): one gradient step on log(1 + exp(−y·wᵀx)). ::

        g = −y·x / (1 + exp(y·wᵀx)),    w₊ = w − ηg

    Parameters
    ----------
    rate : float
        The learning rate η > 0.
    """

    rate: float

    def __post_init__(self) -> None:
        _checks.settle(self, rate=_checks.number("rate", self.rate, above=0))

    def init(self, weights: ArrayLike) -> LearnerState:
        """The state at ``weights``, shape (..., d). This learner has no other memory."""
        return LearnerState(_checks.vectors("weights", weights))

    def step(self, state: LearnerState, x: ArrayLike, y: ArrayLike) -> LearnerState:
        """The state after the example ``x``, shape (..., d), with the label ``y``, shape (...)."""
        return self._descend(state, gradient(state.weights, x, y))

    def _descend(self, state: LearnerState, g: Array) -> LearnerState:
        return LearnerState(state.weights - self.rate * g)


@dataclass(frozen=True)
class MomentumLearner(LogisticLearner):
    """The learner of JEDI (Zhou, Nelakurthi and He 2018), who remembers earlier examples. ::

        v₊ = γv + g,    w₊ = w − ηv₊

    g is the gradient of the logistic loss, and v starts at 0.

    Parameters
    ----------
    rate : float
        The learning rate η > 0.
    momentum : float
        The share γ of the velocity that lasts a step, in [0, 1). At 0 this is
        :class:`LogisticLearner`.
    """

    momentum: float

    def __post_init__(self) -> None:
        super().__post_init__()
        momentum = _checks.number("momentum", self.momentum, at_least=0, below=1)
        _checks.settle(self, momentum=momentum)

    def init(self, weights: ArrayLike) -> LearnerState:
        """The state at ``weights``, shape (..., d), at rest."""
        weights = _checks.vectors("weights", weights)
        return LearnerState(weights, np.zeros_like(weights))

    def _descend(self, state: LearnerState, g: Array) -> LearnerState:
        velocity = self._velocity(state.velocity, g)
        return LearnerState(state.weights - self.rate * velocity, velocity)

    def _velocity(self, velocity: Array | None, g: Array | float) -> Array:
        if velocity is None:
            raise ValueError(f"state has no velocity: make it with {type(self).__name__}.init")
        return self.momentum * velocity + g


def loss(margins: Array) -> Array:
    """log(1 + exp(−m)) at the margins m = y·wᵀx, without overflow."""
    return np.logaddexp(0.0, -margins)


def mistake_probability(margins: Array) -> Array:
    """p = 1/(1 + exp(m)) at the margins m = y·wᵀx: the chance of a wrong answer."""
    # Beyond m = 709 the exponential is infinite, and p is then 0, as it should be.
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(margins))


def slope(outputs: Array, y: Array) -> Array:
    """The loss's derivative −y·p in the output wᵀx. Its gradient in w is this times x."""
    return -y * mistake_probability(y * outputs)


def gradient(weights: Array, x: ArrayLike, y: ArrayLike) -> Array:
    """The loss's gradient g in the weights, shape (..., d)."""
    x, y = _checks.labelled(x, y, weights.shape[-1])
    return slope((weights * x).sum(axis=-1), y)[..., None] * x
