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

    The observer follows any memory, such as momentum, by simulating the assumed learner. It
    predicts the weights in the same way at any step at which a lesson is not told them.
    """

    measures: ClassVar[str] = "weights"

    def init(self, measurement: Array, context: Context) -> Belief:
        """The first belief, from the measured starting weights, of shape (runs, d)."""
        return Belief.exactly(context.model.init(measurement))

    def step(
        self, belief: Belief, examples: Examples, measurement: Array, context: Context
    ) -> Belief:
        """The next belief, from the newly measured weights, of shape (runs, d)."""
        predicted = context.model.learn(context.believed_state(belief), examples.x, examples.y)
        weights = np.where(np.isnan(measurement), predicted.weights, measurement)
        return Belief.exactly(with_parts(predicted, {"weights": weights}))
