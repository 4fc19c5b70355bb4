"""What a controller asks a space to maximise."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mtcontrol.search.arrays import Array
from mtcontrol.search.quartic import Quartic


@dataclass(frozen=True, eq=False)
class Objective:
    """B functions of an example. Call it on points, (B, K, d) or (K, d), for values, (B, K).

    Attributes
    ----------
    function : callable
        From points of shape (B, K, d) to their values.
    guesses : (B, G, d) array
        Points worth starting from, as are their multiples. They may lie outside the space.
    quartic : Quartic or None
        The same functions as polynomials, where they are those of a least-squares learner. A box
        and a ball then find the global maximum.
    """

    function: Callable[[Array], Array]
    guesses: Array
    quartic: Quartic | None = None

    def __len__(self) -> int:
        return len(self.guesses)

    def __call__(self, points: Array) -> Array:
        points = np.asarray(points, dtype=float)
        return self.function(np.broadcast_to(points, (len(self), *points.shape[-2:])))
