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
    """Any object with a ``slope``. The gradient in the weights is that slope times x.

    It may also have ``value(outputs, y)``, which the surrogate teacher needs, and ``labels``, the
    kinds that it takes: by default ``("binary", "real")``. With ``("classes",)`` the outputs have a
    last axis of classes. ``quadratic = True`` declares that the slope is o − y.
    """

    def slope(self, outputs: Array, y: Array) -> Array:
        """∂ℓ/∂o, of the outputs' shape."""


@dataclass(frozen=True)
class Quadratic:
    """ℓ = ½(o − y)², for binary or real labels. With SGD it makes the learner a linear system."""

    labels: ClassVar[tuple[str, ...]] = ("binary", "real")
    quadratic: ClassVar[bool] = True

    def value(self, outputs: Array, y: Array) -> Array:
        """ℓ."""
        return (outputs - y) ** 2 / 2

    def slope(self, outputs: Array, y: Array) -> Array:
        """o − y."""
        return outputs - y


@dataclass(frozen=True)
class Logistic:
    """ℓ = log(1 + exp(−y·o)), for binary labels."""

    labels: ClassVar[tuple[str, ...]] = ("binary",)

    def value(self, outputs: Array, y: Array) -> Array:
        """ℓ, without overflow."""
        return np.logaddexp(0.0, -y * outputs)

    def slope(self, outputs: Array, y: Array) -> Array:
        """−y·p, where p = 1/(1 + exp(y·o)) is the chance of a wrong answer."""
        # Beyond y·o = 709 the exponential is infinite, and p is then 0, as it should be.
        with np.errstate(over="ignore"):
            return y / (-1 - np.exp(y * outputs))


@dataclass(frozen=True)
class Hinge:
    """ℓ = max(0, 1 − y·o), for binary labels."""

    labels: ClassVar[tuple[str, ...]] = ("binary",)

    def value(self, outputs: Array, y: Array) -> Array:
        """ℓ."""
        return np.maximum(0.0, 1 - y * outputs)

    def slope(self, outputs: Array, y: Array) -> Array:
        """−y where y·o < 1, and 0 from the kink on."""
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
        """ℓ, shape (...), for outputs of shape (..., classes)."""
        below = outputs - outputs.max(axis=-1, keepdims=True)
        return np.log(np.exp(below).sum(axis=-1)) - np.vecdot(below, one_hot(y, below.shape[-1]))

    def slope(self, outputs: Array, y: Array) -> Array:
        """The probability of each class, less 1 at the class y."""
        odds = np.exp(outputs - outputs.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True) - one_hot(y, outputs.shape[-1])


def one_hot(y: Array, count: int) -> Array:
    """For each label, which of so many classes it is; shape (..., count)."""
    return np.rint(y)[..., None] == np.arange(count)
