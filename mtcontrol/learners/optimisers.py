"""Optimisers: how a gradient becomes a step. The conventions are PyTorch's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.linear_systems import Recursion
from mtcontrol.states import given_parts

Rate = float | Callable[[int], float]


@runtime_checkable
class Optimiser(Protocol):
    """The interface of an optimiser, which turns the gradient of a loss into a step.

    Its methods ``init`` and ``update`` work on arrays of shape (..., size) that hold all of the
    weights. Its state is None, or arrays with the same leading axes, nested in dataclasses. An
    optimiser that is written for a single vector sets ``batched = False``. A linear one may declare
    its matrices by ``recursion(state)``; see :class:`Recursion`.
    """

    def init(self, weights: Array) -> Any:
        """The state before the first gradient."""

    def update(self, gradient: Array, state: Any, weights: Array) -> tuple[Array, Any]:
        """What to add to the weights, and the next state."""


@dataclass(frozen=True, eq=False)
class Moments:
    """What the built-in optimisers remember: sums of g and of g⊙g, and the number of steps."""

    velocity: Any = None
    information: Any = None
    count: Any = None

    _stored_as = "moments"


@dataclass(frozen=True)
class RatedOptimiser:
    """An optimiser whose rate is a number or a schedule."""

    rate: Rate

    @property
    def _reads_weights(self) -> bool:
        """Whether the update depends on the weights, and not on the gradient alone."""
        return False

    def __post_init__(self) -> None:
        if not callable(self.rate):
            checks.set_fields(self, rate=checks.number("rate", self.rate, above=0))

    def rate_at(self, state: Moments | None) -> Any:
        """η for the next step: a number, or with a schedule an array of shape (..., 1)."""
        if not callable(self.rate):
            return self.rate
        count = remembered(state, "count")
        steps, place = np.unique(count, return_inverse=True)
        rates = [checks.number(f"rate({k})", self.rate(k), at_least=0) for k in steps.tolist()]
        return np.array(rates)[place].reshape(*np.shape(count), 1)

    def _first_count(self, weights: Array) -> Array | None:
        return np.zeros(weights.shape[:-1], dtype=int) if callable(self.rate) else None


@dataclass(frozen=True)
class SGD(RatedOptimiser):
    """Stochastic gradient descent. ::

        g = ∇ℓ + λw,    v₊ = γv + g,    w₊ = w − ηv₊

    Parameters
    ----------
    rate : float or callable
        The learning rate η > 0, or a *schedule*: a function that gives η ≥ 0 from the number of
        examples learned so far, which is 0 at the first example. A probe does not count.
    momentum : float
        The share γ of the velocity v that is kept at each step, in [0, 1). v starts at 0.
    weight_decay : float
        The factor λ ≥ 0, which shrinks the weights at each step.

    Examples
    --------
    >>> decaying = mt.optimisers.SGD(lambda step: 0.5 / (1 + step), momentum=0.9)
    >>> learner = mt.GradientLearner(mt.losses.Quadratic(), decaying)
    >>> learner.step(learner.init([0, 0]), [1, 2], 1).weights
    array([0.5, 1. ])
    """

    _: KW_ONLY
    momentum: float = 0.0
    weight_decay: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.set_fields(
            self,
            momentum=checks.number("momentum", self.momentum, at_least=0, below=1),
            weight_decay=checks.number("weight_decay", self.weight_decay, at_least=0),
        )

    @property
    def _reads_weights(self) -> bool:
        return self.weight_decay > 0

    def init(self, weights: Array) -> Moments | None:
        """The first state: a velocity if there is momentum, and a count if there is a schedule."""
        if not (self.momentum or callable(self.rate)):
            return None
        velocity = np.zeros_like(weights) if self.momentum else None
        return Moments(velocity, count=self._first_count(weights))

    def update(
        self, gradient: Array, state: Moments | None, weights: Array
    ) -> tuple[Array, Moments | None]:
        """The change −ηv₊ in the weights, and the next state."""
        v = gradient + self.weight_decay * weights if self.weight_decay else gradient
        if self.momentum:
            v = self.momentum * remembered(state, "velocity") + v
        after = state and Moments(None if state.velocity is None else v, count=next_count(state))
        return -self.rate_at(state) * v, after

    def recursion(self, state: Moments | None) -> Recursion:
        """The step as a linear recursion in (w, v), or in w alone without momentum."""
        rate, decay = self.rate_at(state), self.weight_decay
        rate, one = (
            (rate[..., 0].T, np.ones(rate.shape[:-1]).T) if callable(self.rate) else (rate, 1)
        )
        if state is None or state.velocity is None:
            columns, b = [[1 - rate * decay]], [-rate]
        else:
            columns = [
                [1 - rate * decay, decay * one],
                [-rate * self.momentum, self.momentum * one],
            ]
            b = [-rate, one]
        return Recursion(np.array(columns).T, np.array(b).T, not callable(self.rate))


@dataclass(frozen=True)
class Adam(RatedOptimiser):
    """Kingma and Ba's optimiser. At step t = 1, 2, … ::

        m₊ = β₁m + (1 − β₁)g,    s₊ = β₂s + (1 − β₂)g⊙g
        w₊ = w − η·[m₊/(1 − β₁ᵗ)] / (√[s₊/(1 − β₂ᵗ)] + ε)

    Parameters
    ----------
    rate : float or callable
        η, as for :class:`SGD`.
    betas : (float, float)
        β₁ and β₂, each in [0, 1).
    epsilon : float
        ε > 0.
    """

    _: KW_ONLY
    betas: tuple[float, float] = (0.9, 0.999)
    epsilon: float = 1e-8

    def __post_init__(self) -> None:
        super().__post_init__()
        betas = checks.array("betas", self.betas, (2,))
        checks.set_fields(
            self,
            betas=tuple(checks.number("betas", beta, at_least=0, below=1) for beta in betas),
            epsilon=checks.number("epsilon", self.epsilon, above=0),
        )

    def init(self, weights: Array) -> Moments:
        """The first state, in which m = s = 0."""
        count = np.zeros(weights.shape[:-1], dtype=int)
        return Moments(np.zeros_like(weights), np.zeros_like(weights), count)

    def update(self, gradient: Array, state: Moments, weights: Array) -> tuple[Array, Moments]:
        """The step, and the next state."""
        (first, second), count = self.betas, remembered(state, "count") + 1
        m = first * state.velocity + (1 - first) * gradient
        s = second * state.information + (1 - second) * gradient * gradient
        t = np.asarray(count)[..., None]
        size = np.sqrt(s / (1 - second**t)) + self.epsilon
        return -self.rate_at(state) / (1 - first**t) * m / size, Moments(m, s, count)


def remembered(state: Any, name: str) -> Any:
    """A part of a state, which one that another learner made may lack."""
    if (value := given_parts(state).get(name)) is None:
        raise ValueError(f"state has no {name}: make it with this learner's init")
    return value


def next_count(state: Moments) -> Any:
    """The count after one more step, where one is kept."""
    return None if state.count is None else state.count + 1
