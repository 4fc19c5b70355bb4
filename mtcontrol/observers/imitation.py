"""The observer of IMT's imitation teacher."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.observers.outputs import dual
from mtcontrol.signals import Belief, Context, Examples, LearnerState
from mtcontrol.states import for_each_run


@dataclass(frozen=True, kw_only=True)
class Imitation:
    """Keeps a copy v of the learner's weights, and fits it to the score s on each example. ::

        v₊ = v − η_v(vᵀx − s)x

    This is the least-mean-squares filter. The copy starts at the prior's mean, and is taken to be
    exact. If a score is lost, the copy takes the assumed learner's step.

    Parameters
    ----------
    rate : float, optional
        The imitation rate η_v > 0, which is stable while η_v‖x‖² ≤ 2. The default is 1/‖x‖² for
        each example: the least change that gives the copy the learner's score. Without noise, the
        copy then never gets further from the learner.
    """

    rate: float | None = None

    measures: ClassVar[str] = "score"

    def __post_init__(self) -> None:
        if self.rate is not None:
            checks.set_fields(self, rate=checks.number("rate", self.rate, above=0))

    def init(self, measurement: None, context: Context) -> Belief:
        """The prior's mean, for each run."""
        model = context.model
        model.require_linear_output("observer Imitation")
        if model.labels.shape:
            raise ValueError(f"observer Imitation needs one score, and not {model.labels}")
        if model.size != model.dim:
            raise ValueError(
                "observer Imitation follows a learner that moves along each example, which "
                f"{context.learner} does not; let the teacher assume learner=LogisticLearner(rate) "
                "or, with real labels, QuadraticLearner(rate)"
            )
        return Belief.exactly(LearnerState(for_each_run(context.prior.mean, len(context.run))))

    def step(
        self, belief: Belief, examples: Examples, measurement: Array, context: Context
    ) -> Belief:
        """The copy after it is fitted to these scores, which have the shape (runs,)."""
        gain = dual(examples.x) if self.rate is None else self.rate * examples.x
        miss = (belief.mean * examples.x).sum(axis=-1) - measurement
        copy, lost = belief.mean - miss[:, None] * gain, np.isnan(measurement)
        if lost.any():
            stepped = context.model.learn(context.believed_state(belief), examples.x, examples.y)
            copy[lost] = stepped.weights[lost]
        return Belief.exactly(LearnerState(copy))
