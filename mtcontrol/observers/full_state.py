"""The omniscient teacher's observer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.states import with_parts


@dataclass(frozen=True)
class FullState:
    """Reads the learner's weights exactly: μ = θ̂ and C = 0.

    Any other memory, such as momentum, is kept by stepping the assumed learner along. So are the
    weights, at a step for which a lesson is told none.
    """

    measures: ClassVar[str] = "weights"

    def init(self, measurement: Array, context: Context) -> Belief:
        """The belief at the starting weights, shape (runs, d)."""
        return Belief.exactly(context.model.init(measurement))

    def step(
        self, belief: Belief, examples: Examples, measurement: Array, context: Context
    ) -> Belief:
        """The belief at the new weights, shape (runs, d)."""
        predicted = context.model.learn(context.believed_state(belief), examples.x, examples.y)
        weights = np.where(np.isnan(measurement), predicted.weights, measurement)
        return Belief.exactly(with_parts(predicted, {"weights": weights}))
