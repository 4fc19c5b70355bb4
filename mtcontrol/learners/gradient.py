"""A loss and an optimiser make a learner."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.adapters.descent import adapt_descent, loss_of
from mtcontrol.descent import Descent
from mtcontrol.learners.losses import LABEL_SLACK, Loss
from mtcontrol.learners.optimisers import Optimiser
from mtcontrol.linear_systems import Recursion
from mtcontrol.signals import PerRun
from mtcontrol.states import given_parts


@dataclass(frozen=True, eq=False)
class GradientState(PerRun):
    """The weights, and whatever the optimiser remembers."""

    weights: Array
    optimiser: Any = None

    _stored_as = "gradient learner state"


class GradientRule:
    """The step of any learner that has a ``loss`` and an ``optimiser``."""

    loss: Any
    optimiser: Any
    _batch_size = 1

    def init(self, weights: ArrayLike) -> Any:
        """The state that starts from ``weights``, shape (..., d), or (..., classes, d)."""
        weights, descent = checks.vectors("weights", weights), self._descent
        if descent.has_class_rows and weights.ndim < 2:
            raise ValueError(f"weights must have shape (..., classes, d), got {weights.shape}")
        return self._state(weights, self._first_memory(descent.flatten(weights)))

    def step(self, state: Any, x: ArrayLike, y: ArrayLike) -> Any:
        """The state after the example ``x``, shape (..., d), with the label ``y``, shape (...)."""
        descent, w = self._descent, state.weights
        x, y = (
            checks.vectors("x", x, "d" if descent.layers else w.shape[-1]),
            checks.numeric("y", y),
        )
        if y.shape not in ((), x.shape[:-1]):
            raise ValueError(f"y must have shape {x.shape[:-1]}, a label an example; got {y.shape}")
        _check_labels(y, descent.label_kinds, descent.output(w, x))
        return descent.step(state, x, y)

    def dynamics(self, state: Any, x: Array) -> tuple[Array, ...] | None:
        """The matrices F and B of z₊ = Fz + By for the examples ``x``, or None if not linear.

        The state vector z holds the weights, and then any memory.
        """
        descent = self._descent
        if not descent.is_least_squares:
            return None
        assert descent.recursion is not None
        return Recursion(*descent.recursion(self._memory(state))).on_example(x).dense()[:2]

    @property
    def _descent(self) -> Descent:
        return adapt_descent(loss_of(self), self.optimiser, self._memory, self._state, self._layers)

    @property
    def _layers(self) -> Any:
        """The layers of a network, and None for a linear model."""
        return None

    def _check_parts(self) -> None:
        checks.instance("loss", self.loss, Loss, "an object with slope(), such as losses.Hinge()")
        expected = "an object with init() and update(), such as optimisers.SGD(rate)"
        checks.instance("optimiser", self.optimiser, Optimiser, expected)

    def _first_memory(self, weights: Array) -> Any:
        return self.optimiser.init(weights)

    def _memory(self, state: Any) -> Any:
        """The optimiser's state. A state that holds the weights alone has none."""
        return given_parts(state).get("optimiser")

    def _state(self, weights: Array, memory: Any) -> Any:
        return GradientState(weights, memory)


def _check_labels(y: Array, kinds: tuple[str, ...], outputs: Array) -> None:
    if "classes" in kinds:
        last = outputs.shape[-1] - 1
        fine = np.abs(y - np.clip(np.rint(y), 0, last)) <= LABEL_SLACK
        expected = f"a class from 0 to {last}"
    elif "real" in kinds:
        fine, expected = np.isfinite(y), "finite"
    else:
        fine, expected = np.abs(np.abs(y) - 1) <= LABEL_SLACK, "the label -1 or +1"
    if not fine.all():
        raise ValueError(f"y must be {expected}, got {y[~fine].flat[0]:g}")


@dataclass(frozen=True)
class GradientLearner(GradientRule):
    """A linear model that takes one step of an optimiser on the loss of each example. ::

        g = ℓ′(wᵀx, y)·x,    w₊ = w + optimiser.update(g)

    Parameters
    ----------
    loss : mtcontrol.losses.Loss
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
        self._check_parts()
