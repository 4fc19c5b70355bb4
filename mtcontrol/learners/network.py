"""A small neural network, with its back-propagation written out.

Layer l turns its inputs H into H·W + b, and tanh of that is the next layer's inputs. The weights
are one vector: for each layer W, row by row, and then b. Arrays may have leading axes of runs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol.adapters.loss import adapt_loss
from mtcontrol.learners.gradient import GradientRule
from mtcontrol.learners.losses import Loss
from mtcontrol.learners.optimisers import Optimiser

#: From the outputs on N examples to the loss's slope ∂ℓ/∂o on each.
Slopes = Callable[[Array], Array]


@dataclass(frozen=True)
class Layers:
    """The widths of the hidden layers, and whether the outputs have an axis of classes."""

    hidden: tuple[int, ...]
    has_classes: bool

    def count(self, dim: int, outputs: int) -> int:
        """The number of weights."""
        return sum((wide + 1) * next_ for wide, next_ in pairwise((dim, *self.hidden, outputs)))

    def outputs(self, weights: Array, X: Array) -> Array:
        """The outputs on the rows of X, shape (..., N) or (..., N, classes)."""
        return self._forward(self._split(weights, X.shape[-1]), X)[1]

    def outputs_on(self, weights: Array, X: Any) -> Array:
        """The same for an X that may be sparse."""
        return self.outputs(weights, checks.dense(X))

    def gradient(self, weights: Array, X: Array, slopes: Slopes) -> Array:
        """The gradient of the sum of the losses on the rows: HᵀD for each W, and ΣD for each b."""
        parts = []
        for H, D in self._backward(weights, X, slopes):
            parts += [(H.mT @ D).reshape(*D.shape[:-2], -1), D.sum(axis=-2)]
        return np.concatenate(parts, axis=-1)

    def alignments(self, weights: Array, X: Array, slopes: Slopes, direction: Array) -> Array:
        """vᵀ∇ℓ for each row, shape (..., N), without forming any row's gradient ∇ℓ.

        In a layer that gradient is (hdᵀ, d), so its product with v = (V, c) is (hᵀV + c)·d.
        """
        pairs = zip(
            self._backward(weights, X, slopes), self._split(direction, X.shape[-1]), strict=True
        )
        return np.sum([np.vecdot(H @ V + c, D) for (H, D), (V, c) in pairs], axis=0)

    def _forward(self, layers: list[tuple[Array, Array]], X: Array) -> tuple[list[Array], Array]:
        """Each layer's inputs H, and the network's outputs."""
        inputs = [X]
        for W, b in layers[:-1]:
            inputs.append(np.tanh(inputs[-1] @ W + b))
        W, b = layers[-1]
        outputs = inputs[-1] @ W + b
        return inputs, outputs if self.has_classes else outputs[..., 0]

    def _backward(self, weights: Array, X: Array, slopes: Slopes) -> list[tuple[Array, Array]]:
        """Each layer's H, and D = ∂ℓ/∂(H·W + b). The layer before it has (D·Wᵀ)⊙(1 − H²)."""
        layers = self._split(weights, X.shape[-1])
        inputs, outputs = self._forward(layers, X)
        errors = [slopes(outputs) if self.has_classes else slopes(outputs)[..., None]]
        for H, (W, _) in zip(inputs[:0:-1], layers[:0:-1], strict=True):
            errors.insert(0, errors[0] @ W.mT * (1 - H * H))
        return list(zip(inputs, errors, strict=True))

    def _split(self, weights: Array, dim: int) -> list[tuple[Array, Array]]:
        """Each layer's W and b. What the hidden layers leave of the weights sets the outputs."""
        widths, size = (dim, *self.hidden), weights.shape[-1]
        outputs, rest = divmod(size - self.count(dim, 0), widths[-1] + 1)
        if rest or outputs < 1 or (outputs > 1) != self.has_classes:
            raise ShapeError(f"{size} weights do not fit this network on examples of length {dim}")
        layers, start = [], 0
        for wide, next_ in pairwise((*widths, outputs)):
            both = weights[..., start : start + (wide + 1) * next_]
            both = both.reshape(*weights.shape[:-1], wide + 1, next_)
            layers.append((both[..., :-1, :], both[..., -1:, :]))
            start += (wide + 1) * next_
        return layers


@dataclass(frozen=True)
class Network(GradientRule):
    """A tanh network that takes one step of an optimiser on the loss of each example.

    Every layer has its own biases, so the examples need no column of ones. Many different weights
    give the same function, so the usual goal is a :class:`~mtcontrol.goals.Loss`. Its default prior
    is N(0, I/n), where n is the mean number of inputs of a layer.

    Parameters
    ----------
    hidden : tuple of int
        The width of each hidden layer.
    loss, optimiser
        As for :class:`GradientLearner`.

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1]
    >>> network = mt.learners.Network((4,), mt.losses.Logistic(), mt.optimisers.Adam(0.1))
    >>> problem = mt.Problem(network, None, mt.Pool(X, y), goal=mt.goals.Loss(X, y))
    >>> problem.learner_shape
    (17,)
    """

    hidden: tuple[int, ...]
    loss: Loss
    optimiser: Optimiser

    def __post_init__(self) -> None:
        widths = checks.instance(
            "hidden", self.hidden, Iterable, "a tuple of widths, such as (32,)"
        )
        checks.set_fields(
            self, hidden=tuple(checks.integer("a width in hidden", w) for w in widths)
        )
        self._check_parts()

    def count_weights(self, dim: int, classes: int = 1) -> int:
        """The number of weights, for examples of this length and a loss of so many classes."""
        return self._layers.count(checks.integer("dim", dim), checks.integer("classes", classes))

    def compute_output(self, weights: Array, x: Array) -> Array:
        """The output on examples (..., d): shape (...), or (..., classes)."""
        return self._descent.output(checks.vectors("weights", weights), checks.vectors("x", x))

    @property
    def _layers(self) -> Any:
        return Layers(self.hidden, "classes" in adapt_loss(self.loss).label_kinds)
