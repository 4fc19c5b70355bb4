"""The learner that is fitted to a log of answers."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol.descent import Descent
from mtcontrol.labels import BINARY, Binary, Classes, Labels
from mtcontrol.learners.gradient import GradientLearner, GradientState
from mtcontrol.learners.losses import Logistic, Softmax
from mtcontrol.learners.optimisers import SGD
from mtcontrol.model import linear_output
from mtcontrol.rules import RULES, Rule


@dataclass(frozen=True)
class TrialLearner:
    """A subject who gives an answer a, is told the label y, and then learns and forgets. ::

        w₊ = (1 − forgetting)·w + rate·g·x

        rule          g for the labels ±1          g for classes
        gradient      y·σ(−y·wᵀx)                  e_y − softmax(Wx)
        reinforce     the same if a = y, else 0    the same if a = y, else 0
        mistakes      y if a ≠ y, else 0           e_y − e_a

    Here σ is the logistic function, and e_y is 1 at the class y and 0 elsewhere. In a simulation
    the :class:`Channel` draws the answer. If the channel loses an answer, the trial counts as
    missed, and the last two rules learn nothing from it.

    Parameters
    ----------
    rate : float
        The learning rate, which is at least 0.
    forgetting : float
        The share of the weights that is lost on each trial, from 0 to 1.
    rule : {"gradient", "reinforce", "mistakes"}
    labels : Binary or Classes

    See Also
    --------
    mtcontrol.fit : Estimates these parameters from a log.

    Examples
    --------
    >>> learner = mt.learners.TrialLearner(0.5, forgetting=0.1, rule="mistakes")
    >>> learner.step(learner.init([1, 0]), x=[1, 2], y=-1).weights
    array([ 0.4, -1. ])
    """

    rate: float
    _: KW_ONLY
    forgetting: float = 0.0
    rule: str = "gradient"
    labels: Labels = BINARY

    def __post_init__(self) -> None:
        checks.one_of("rule", self.rule, RULES)
        checks.instance("labels", self.labels, Binary | Classes, "Binary() or Classes(count)")
        checks.set_fields(
            self,
            rate=checks.number("rate", self.rate, at_least=0),
            forgetting=checks.number("forgetting", self.forgetting, at_least=0, at_most=1),
        )

    @property
    def label_kinds(self) -> tuple[str, ...]:
        """The kind of labels that it takes.

        :meta private:
        """
        return (self.labels.kind,)

    def init(self, weights: ArrayLike) -> GradientState:
        """The state that starts from ``weights``, shape (..., d), or (..., classes, d)."""
        return GradientState(checks.vectors("weights", weights))

    def step(self, state: GradientState, x: ArrayLike, y: ArrayLike) -> GradientState:
        """The state after the example ``x`` with the label ``y``, if its answer has no noise."""
        w, y = state.weights, checks.numeric("y", y)
        x, runs = checks.vectors("x", x, w.shape[-1]), w.shape[: -1 - len(self.labels.shape)]
        self.labels.checked("y", y.ravel(), y.size)
        x, y = np.broadcast_to(x, (*runs, w.shape[-1])), np.broadcast_to(y, runs)
        outputs = np.vecdot(w, x[..., None, :]) if self.labels.shape else linear_output(w, x)
        return self._rule.step(state, x, y, self.labels.predict(outputs))

    @property
    def _rule(self) -> Rule:
        return Rule(self.rule, self.rate, self.forgetting)

    @property
    def _descent(self) -> Descent | None:
        """The gradient rule is SGD with weight decay, which gives the teachers their shortcuts."""
        if self._rule.needs_answer or not self.rate:
            return None
        optimiser = SGD(self.rate, weight_decay=self.forgetting / self.rate)
        return GradientLearner(Softmax() if self.labels.shape else Logistic(), optimiser)._descent
