"""A loss and an optimiser make a learner."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, every
from mtcontrol.learners.dynamics import Recursion, state_vector
from mtcontrol.learners.gains import gains_by_update, linear_gains
from mtcontrol.learners.losses import LABEL_SLACK, Loss, label_kinds
from mtcontrol.learners.optimisers import Optimiser
from mtcontrol.signals import Batch
from mtcontrol.signals.state import select


@dataclass(frozen=True, eq=False)
class GradientState(Batch):
    """The weights, and whatever the optimiser remembers."""

    weights: Array
    optimiser: Any = None


class GradientRule:
    """The step of any learner that has a ``loss`` and an ``optimiser``, and what it declares."""

    loss: Any
    optimiser: Any

    def init(self, weights: ArrayLike) -> Any:
        """The state at ``weights``, shape (..., d), or (..., classes, d)."""
        weights = checks.vectors("weights", weights)
        return self._state(weights, self.optimiser.init(self._flat(weights)))

    def step(self, state: Any, x: ArrayLike, y: ArrayLike) -> Any:
        """The state after the example ``x``, shape (..., d), with the label ``y``, shape (...)."""
        w, (x, y) = state.weights, self._checked(state.weights, x, y)
        x = x[..., None, :] if self._has_classes else x
        gradient = self.slopes(np.vecdot(w, x), y)[..., None] * x
        change, memory = self._update(self._flat(gradient), self._memory(state), self._flat(w))
        return self._state(w + change.reshape(gradient.shape), memory)

    @property
    def descended(self) -> Any:
        """The loss whose gradient the step follows."""
        return self.loss

    @property
    def batched(self) -> bool:
        """Whether the loss and the optimiser both work on all runs at once."""
        return getattr(self.descended, "batched", True) and getattr(self.optimiser, "batched", True)

    @property
    def label_kinds(self) -> tuple[str, ...]:
        """The kinds of labels that the loss takes."""
        return label_kinds(self.descended)

    def slopes(self, outputs: Array, y: Any) -> Array:
        """The loss's slope at these outputs."""
        slopes = np.asarray(self.descended.slope(outputs, np.asarray(y)))
        if slopes.shape != outputs.shape:
            raise ValueError(
                f"{type(self.descended).__name__}.slope must return the outputs' shape "
                f"{outputs.shape}, got {slopes.shape}"
            )
        return slopes

    def rate_at(self, state: Any) -> Any:
        """The optimiser's rate for the next step: a number, (runs, 1), or None if it has none."""
        if hasattr(self.optimiser, "rate_at"):
            return self.optimiser.rate_at(self._memory(state))
        return getattr(self.optimiser, "rate", None)

    def optimiser_recursion(self, state: Any) -> Recursion | None:
        """The next step as a linear recursion in the state and the gradient, where it is one."""
        declare = getattr(self.optimiser, "recursion", None)
        return None if declare is None else Recursion(*declare(self._memory(state)))

    def least_squares(self, state: Any) -> Recursion | None:
        """The optimiser's recursion, where it has one and the loss is quadratic."""
        quadratic = getattr(self.descended, "quadratic", False)
        return self.optimiser_recursion(state) if quadratic else None

    def dynamics(self, state: Any, x: Array) -> tuple[Array, ...] | None:
        """F and B of z₊ = Fz + By at the examples ``x``; None unless the learner is linear."""
        recursion = self.least_squares(state)
        return None if recursion is None else recursion.on_example(x).dense()[:2]

    def gains(self, state: Any, error: Array, pool: Any) -> Callable[[Array], Array]:
        """A function from the slopes on a pool's rows to the fall in ‖error‖² that each brings.

        The slopes have shape (runs, N), or (runs, N, classes), and the falls (runs, N).
        """
        if (recursion := self.optimiser_recursion(state)) is not None:
            drift = recursion.drift(state_vector(state)).reshape(error.shape)
            return linear_gains(-np.asarray(recursion.b)[..., :1], drift, error, pool)
        own = None if self._has_classes else getattr(self.optimiser, "gains", None)

        def of_run(run: int, slopes: Array) -> Array:
            if own is not None:
                return own(select(self._memory(state), run), slopes, error[run], pool.X)
            memory, weights = select(
                (self._memory(state), self._flat(state.weights)), np.array([run])
            )
            return gains_by_update(self._update, memory, weights, slopes, error[run], pool)

        return lambda slopes: np.array([of_run(*each) for each in enumerate(slopes)])

    def _memory(self, state: Any) -> Any:
        return getattr(state, "optimiser", None)

    def _state(self, weights: Array, memory: Any) -> Any:
        return GradientState(weights, memory)

    def _update(self, gradient: Array, memory: Any, weights: Array) -> tuple[Array, Any]:
        outcome = self.optimiser.update(gradient, memory, weights)
        paired = isinstance(outcome, tuple) and len(outcome) == 2
        if not paired or np.shape(outcome[0]) != gradient.shape:
            raise ValueError(
                f"{type(self.optimiser).__name__}.update must return a pair: a change of shape "
                f"{gradient.shape}, and the next state"
            )
        return outcome

    @property
    def _has_classes(self) -> bool:
        return "classes" in self.label_kinds

    def _flat(self, weights: Array) -> Array:
        """An optimiser sees the rows of all classes as one vector."""
        if not self._has_classes:
            return weights
        if weights.ndim < 2:
            raise ValueError(f"weights must have shape (..., classes, d), got {weights.shape}")
        return weights.reshape(*weights.shape[:-2], -1)

    def _checked(self, weights: Array, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        x, y = checks.vectors("x", x, weights.shape[-1]), checks.numeric("y", y)
        if y.shape not in ((), x.shape[:-1]):
            raise ValueError(f"y must have shape {x.shape[:-1]}, a label an example; got {y.shape}")
        if self._has_classes:
            last = self._flat(weights).shape[-1] // weights.shape[-1] - 1
            fine = np.abs(y - np.clip(np.rint(y), 0, last)) <= LABEL_SLACK
            expected = f"a class from 0 to {last}"
        elif "real" in self.label_kinds:
            fine, expected = np.isfinite(y), "finite"
        else:
            fine, expected = np.abs(np.abs(y) - 1) <= LABEL_SLACK, "the label -1 or +1"
        if not every(fine):
            raise ValueError(f"y must be {expected}, got {y[~fine].flat[0]:g}")
        return x, y


@dataclass(frozen=True)
class GradientLearner(GradientRule):
    """A linear model that takes one step of an optimiser on the loss of each example. ::

        g = ℓ′(wᵀx, y)·x,    w₊ = w + optimiser.update(g)

    Parameters
    ----------
    loss : Loss
        One of :mod:`mtcontrol.losses`, or your own.
    optimiser : Optimiser
        One of :mod:`mtcontrol.optimisers`, or your own.

    See Also
    --------
    QuadraticLearner, LogisticLearner, MomentumLearner, AttentiveLearner : The published pairs.

    Examples
    --------
    >>> learner = mt.GradientLearner(mt.losses.Hinge(), mt.optimisers.SGD(0.5))
    >>> learner.step(learner.init([0, 0]), x=[1, 2], y=-1).weights
    array([-0.5, -1. ])
    """

    loss: Loss
    optimiser: Optimiser

    def __post_init__(self) -> None:
        checks.instance("loss", self.loss, Loss, "an object with slope(), such as losses.Hinge()")
        expected = "an object with init() and update(), such as optimisers.SGD(rate)"
        checks.instance("optimiser", self.optimiser, Optimiser, expected)
