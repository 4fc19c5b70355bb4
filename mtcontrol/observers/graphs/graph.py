"""The observer of black-box AMT."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Stream, generator
from mtcontrol.observers.graphs.answers import AnswerObserver
from mtcontrol.observers.graphs.neighbours import NeighbourGraph
from mtcontrol.observers.graphs.network import Network, first_weights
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
        streams = (generator(context.seed, int(run), Stream.OBSERVER) for run in context.run)
        return np.array([first_weights(context.space.dim, self.hidden, rng) for rng in streams])

    def _refit(self, fit: Array, answers: Array, graph: NeighbourGraph) -> tuple[Array, Array]:
        answered = np.flatnonzero(answers)
        weights = Network.on(graph, answered).train(fit, answers[answered], self.epochs, self.rate)
        return weights, Network.on(graph).log_odds(weights)
