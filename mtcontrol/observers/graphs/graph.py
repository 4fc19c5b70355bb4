"""The observer of black-box AMT: a graph convolutional network (Kipf and Welling 2017).

With the graph's smoother S, the log-odds of class +1 are::

    z = S·ReLU(S·X·W₀)·w₁

This is (16) of the AMT paper: a softmax over two classes depends only on the difference w₁ of the
two columns of its W₁. The weights are one array of shape (d + 1, hidden): W₀, and below it w₁.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Stream, generator
from mtcontrol.learners.losses import Logistic
from mtcontrol.observers.graphs.answers import AnswerObserver
from mtcontrol.observers.graphs.neighbours import NeighbourGraph
from mtcontrol.signals import Context


@dataclass(frozen=True, kw_only=True)
class Graph(AnswerObserver):
    """Estimates the learner's answers by a graph convolutional network, §5.2 of the AMT paper. ::

        P(answer) = softmax(S·ReLU(S·X·W₀)·W₁),    S = D^(−1/2) Â D^(−1/2)

    Â holds the similarities of a nearest-neighbour graph, and D their row sums. After each answer
    the network is trained a little further on the latest answer of every row that has one.

    Parameters
    ----------
    neighbours, bandwidth
        The graph, as for :class:`Harmonic`.
    hidden : int
        The width of the hidden layer.
    epochs : int
        How many steps of Adam follow each answer, starting from the last weights.
    rate : float
        Adam's learning rate.
    """

    hidden: int = 16
    epochs: int = 10
    rate: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.set_fields(
            self,
            hidden=checks.integer("hidden", self.hidden),
            epochs=checks.integer("epochs", self.epochs),
            rate=checks.number("rate", self.rate, above=0),
        )

    def _first_fit(self, context: Context) -> Array:
        streams = (generator(context.seed, int(run), Stream.OBSERVER_INIT) for run in context.run)
        return np.array([first_weights(context.space.dim, self.hidden, rng) for rng in streams])

    def _refit(self, fit: Array, answers: Array, graph: NeighbourGraph) -> tuple[Array, Array]:
        answered = np.flatnonzero(answers)
        weights = Network.on(graph, answered).train(fit, answers[answered], self.epochs, self.rate)
        return weights, Network.on(graph).log_odds(weights)


# Kipf and Welling's weight decay, and the usual constants of Adam (Kingma and Ba 2015).
WEIGHT_DECAY = 5e-4
_MEAN_DECAY, _SQUARE_DECAY, _EPSILON = 0.9, 0.999, 1e-8


@dataclass(frozen=True)
class Network:
    """The network on some rows: their part of S, and the rows of S·X that this part reads."""

    smoother: Any
    inputs: Any

    @staticmethod
    def on(graph: NeighbourGraph, rows: Array | None = None) -> Network:
        """The network on these rows, or on all. Its cost depends on their neighbours alone."""
        if rows is None:
            return Network(graph.smoother, graph.smoothed_rows)
        smoother = graph.smoother[rows]
        neighbours = np.unique(smoother.indices)
        return Network(smoother[:, neighbours], graph.smoothed_rows[neighbours])

    def log_odds(self, weights: Array) -> Array:
        """z on each row."""
        return self._forward(weights)[1]

    def gradient(self, weights: Array, answers: Array) -> Array:
        """The gradient of the mean cross-entropy, (17), plus ½·WEIGHT_DECAY·‖weights‖²."""
        hidden, z = self._forward(weights)
        smoother_T, inputs_T = self._transposes
        back = smoother_T @ (Logistic().slope(z, answers) / len(answers))
        first = inputs_T @ (np.outer(back, weights[-1]) * (hidden > 0))
        return np.vstack([first, back @ hidden]) + WEIGHT_DECAY * weights

    def train(self, weights: Array, answers: Array, epochs: int, rate: float) -> Array:
        """The weights after some full-batch steps of Adam."""
        mean, square = np.zeros_like(weights), np.zeros_like(weights)
        for epoch in range(1, epochs + 1):
            gradient = self.gradient(weights, answers)
            mean += (1 - _MEAN_DECAY) * (gradient - mean)
            square += (1 - _SQUARE_DECAY) * (gradient * gradient - square)
            size = np.sqrt(square / (1 - _SQUARE_DECAY**epoch)) + _EPSILON
            weights = weights - rate / (1 - _MEAN_DECAY**epoch) * mean / size
        return weights

    @cached_property
    def _transposes(self) -> tuple[Any, Any]:
        return self.smoother.T, self.inputs.T

    def _forward(self, weights: Array) -> tuple[Array, Array]:
        hidden = np.maximum(self.inputs @ weights[:-1], 0)
        return hidden, self.smoother @ (hidden @ weights[-1])


def first_weights(dim: int, hidden: int, rng: np.random.Generator) -> Array:
    """Random weights on Glorot and Bengio's scale, shape (dim + 1, hidden)."""
    variances = np.append(np.full(dim, 2 / (dim + hidden)), 2 / (hidden + 1))
    return np.sqrt(variances)[:, None] * rng.standard_normal((dim + 1, hidden))
