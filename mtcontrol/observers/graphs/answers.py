"""What the black-box observers share: they get a label for each example, and nothing more."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.observers.graphs.neighbours import NeighbourGraph, neighbour_graph
from mtcontrol.observers.outputs import follow, fresh_learners
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.states import CONSTANT

# No answer is taken to be surer than 99 to 1, which keeps the estimated loss finite.
_SUREST = np.log(99)


@dataclass(frozen=True, eq=False, kw_only=True)
class AnswerBelief(Belief):
    """A belief whose ``outputs`` are the estimated log-odds that the learner answers +1.

    For a logistic learner those are wᵀx, which is (18) of the AMT paper.

    Attributes
    ----------
    answers : (N,) array
        The learner's latest answer on each row, and 0 where it has given none.
    fit : array
        What the estimator keeps, to start its next fit from.
    """

    answers: Array = field(repr=False)
    fit: Array = field(repr=False)
    graph: NeighbourGraph = field(repr=False, metadata=CONSTANT)

    _stored_as = "belief about answers"


@dataclass(frozen=True, kw_only=True)
class AnswerObserver(ABC):
    """Spreads the learner's answers over the pool's graph, by a rule that a subclass gives."""

    neighbours: int = 10
    bandwidth: float | None = None

    measures: ClassVar[str] = "answer"

    def __post_init__(self) -> None:
        checks.set_fields(self, neighbours=checks.integer("neighbours", self.neighbours))
        if self.bandwidth is not None:
            checks.set_fields(self, bandwidth=checks.number("bandwidth", self.bandwidth, above=0))

    def init(self, measurement: None, context: Context) -> Belief:
        """The belief before any answer: on every row, either is as likely."""
        if context.space.labels.kind != "binary":
            name = type(self).__name__
            raise ValueError(f"observer {name} needs binary labels, got {context.space.labels}")
        learners = fresh_learners(self, context)
        blank = np.zeros((len(context.run), len(context.space)))
        return AnswerBelief(
            outputs=blank,
            answers=blank,
            fit=self._first_fit(context),
            graph=neighbour_graph(context.space, self.neighbours, self.bandwidth),
        ).with_memory(learners)

    def step(
        self, belief: Belief, examples: Examples, measurement: Array, context: Context
    ) -> Belief:
        """The belief after these answers, shape (runs,). A lost one leaves the outputs be."""
        assert isinstance(belief, AnswerBelief)
        _, learners = follow(belief, examples, context)
        answers, outputs, fit = belief.answers.copy(), belief.outputs.copy(), belief.fit.copy()
        for run in np.flatnonzero(~np.isnan(measurement)):
            answers[run, examples.index[run]] = measurement[run]
            fit[run], log_odds = self._refit(fit[run], answers[run], belief.graph)
            outputs[run] = np.clip(log_odds, -_SUREST, _SUREST)
        # On a row of zeros the output is 0 for ever, however often the answer there is wrong.
        outputs[:, context.space.squared_norms == 0] = 0
        return replace(belief, outputs=outputs, answers=answers, fit=fit).with_memory(learners)

    @abstractmethod
    def _first_fit(self, context: Context) -> Array:
        """The estimator's state before any answer, with a leading axis of runs."""

    @abstractmethod
    def _refit(self, fit: Array, answers: Array, graph: NeighbourGraph) -> tuple[Array, Array]:
        """One run's next state, and its log-odds of the answer +1 on each row."""
