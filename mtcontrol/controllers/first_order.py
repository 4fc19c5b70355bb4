"""The improvement of a network's loss, to first order in its step."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers.lookahead import Lookahead, for_each_row
from mtcontrol.states import copied


class FirstOrder(Lookahead):
    """On a pool, an example with the gradient ∇ℓ lowers the goal's loss L by about η·∇Lᵀ∇ℓ.

    ∇L is taken where the optimiser would go without that example, so that the examples of a batch
    do not all push the same way. Off a pool the step is tried, as for any other learner.
    """

    def on_rows(self, pool: Any) -> Callable[[Any], Array]:
        """A few passes through the network score all rows."""
        descent, w = self.model.descent, self.state.weights
        assert descent is not None
        change, _ = descent.update(np.zeros_like(w), copied(descent.memory_of(self.state)), w)
        direction, X = self.goal.gradient(w + change), pool.rows(np.arange(len(pool)))
        rate = 1.0 if self.rate is None else self.rate

        def values(y: Any) -> Array:
            labels = for_each_row(y, (len(w), len(pool)))
            return rate * descent.layers.alignments(
                w, X, lambda o: descent.slope(o, labels), direction
            )

        return values
