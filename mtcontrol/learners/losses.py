"""Losses, as functions of the learner's output o = wᵀx and the label y."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Protocol, runtime_checkable

import numpy as np

from mtcontrol._plumbing.arrays import Array

#: A label may be this far off, so that python-control can differentiate in it.
LABEL_SLACK = 1e-3


@runtime_checkable
class Loss(Protocol):
    """The interface of a loss ℓ(o, y), which says how wrong the output o is for the label y.

    Any object with a method ``slope`` will do. The gradient with respect to the weights is that
    slope times x. A loss may also have ``value(outputs, y)``, which the surrogate teacher needs.
    Its ``labels`` may list the kinds of label that it accepts: by default ``("binary", "real")``.
    With ``("classes",)`` the outputs have a last axis of classes. ``quadratic = True`` declares
    that the slope is o − y.
    """

    def slope(self, outputs: Array, y: Array) -> Array:
        """The derivative ∂ℓ/∂o, in the shape of the outputs."""


@dataclass(frozen=True)
class Quadratic:
    """The quadratic loss ℓ = ½(o − y)², for binary or real labels.

    With stochastic gradient descent it makes the learner a linear system.
    """

    labels: ClassVar[tuple[str, ...]] = ("binary", "real")
    quadratic: ClassVar[bool] = True

    def value(self, outputs: Array, y: Array) -> Array:
        """The loss ℓ of each output."""
        return (outputs - y) ** 2 / 2

    def slope(self, outputs: Array, y: Array) -> Array:
        """The derivative ∂ℓ/∂o = o − y."""
        return outputs - y


@dataclass(frozen=True)
class Logistic:
    """The logistic loss ℓ = log(1 + exp(−y·o)), for binary labels."""

    labels: ClassVar[tuple[str, ...]] = ("binary",)

    def value(self, outputs: Array, y: Array) -> Array:
        """The loss ℓ of each output, computed without overflow."""
        return np.logaddexp(0.0, -y * outputs)

    def slope(self, outputs: Array, y: Array) -> Array:
        """∂ℓ/∂o = −y·p, where p = 1/(1 + exp(y·o)) is the chance of a wrong answer."""
        # Beyond y·o = 709 the exponential is infinite, and p is then 0, as it should be.
        with np.errstate(over="ignore"):
            return y / (-1 - np.exp(y * outputs))


@dataclass(frozen=True)
class Hinge:
    """The hinge loss ℓ = max(0, 1 − y·o), for binary labels."""

    labels: ClassVar[tuple[str, ...]] = ("binary",)

    def value(self, outputs: Array, y: Array) -> Array:
        """The loss ℓ of each output."""
        return np.maximum(0.0, 1 - y * outputs)

    def slope(self, outputs: Array, y: Array) -> Array:
        """∂ℓ/∂o, which is −y where y·o < 1, and 0 elsewhere."""
        return np.where(y * outputs < 1, -y, 0.0)


@dataclass(frozen=True)
class Softmax:
    """ℓ = log Σₖ exp(oₖ) − o_y, the cross-entropy of several classes.

    See Also
    --------
    mtcontrol.labels.Classes : The labels that it takes.
    """

    labels: ClassVar[tuple[str, ...]] = ("classes",)

    def value(self, outputs: Array, y: Array) -> Array:
        """The loss ℓ, shape (...), for outputs of shape (..., classes)."""
        below = outputs - outputs.max(axis=-1, keepdims=True)
        return np.log(np.exp(below).sum(axis=-1)) - np.vecdot(below, one_hot(y, below.shape[-1]))

    def slope(self, outputs: Array, y: Array) -> Array:
        """∂ℓ/∂o, which is the probability of each class, minus 1 at the class y."""
        odds = np.exp(outputs - outputs.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True) - one_hot(y, outputs.shape[-1])


def one_hot(y: Array, count: int) -> Array:
    """For each label, which of so many classes it is; shape (..., count)."""
    return np.rint(y)[..., None] == np.arange(count)
