"""The optimiser that attends most to the features that it has seen least."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.learners.attention import NORMALISATIONS, Coordinates, normaliser
from mtcontrol.learners.attention_gains import AttentiveStep
from mtcontrol.learners.optimisers import Moments, RatedOptimiser, next_count


@dataclass(frozen=True)
class Attention(RatedOptimiser):
    """The update of AMT (Liu, Hou and Tang 2020), (10) to (12), for any loss. ::

        v₊ = γv + g,    I₊ = βI + g⊙g,    α = Z/√I₊,    w₊ = w − η·α⊙v₊

    Parameters
    ----------
    rate : float or callable
        η, as for :class:`SGD`.
    momentum, memory, normalisation
        γ, β and Z, as for :class:`~mtcontrol.learners.AttentiveLearner`.
    """

    _: KW_ONLY
    momentum: float = 0.0
    memory: float = 1.0
    normalisation: str | float = "length"

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.set_fields(
            self,
            momentum=checks.number("momentum", self.momentum, at_least=0, below=1),
            memory=checks.number("memory", self.memory, at_least=0, at_most=1),
        )
        if isinstance(self.normalisation, str):
            checks.one_of("normalisation", self.normalisation, NORMALISATIONS)
        else:
            constant = checks.number("normalisation", self.normalisation, above=0)
            checks.set_fields(self, normalisation=constant)

    def init(self, weights: Array) -> Moments:
        """At rest, and without information."""
        return Moments(np.zeros_like(weights), np.zeros_like(weights), self._first_count(weights))

    def update(self, gradient: Array, state: Moments, weights: Array) -> tuple[Array, Moments]:
        """−η·α⊙v₊, and the next state."""
        after = self._decayed(state).plus(gradient)
        change = -self.rate_at(state) * self._attention(after) * after.velocity
        return change, Moments(after.velocity, after.information, next_count(state))

    def attention(self, state: Moments) -> Array:
        """The α of the step that led to ``state``."""
        return self._attention(Coordinates(state.velocity, state.information))

    def gains(self, state: Moments, slopes: Array, error: Array, X: Any) -> Array:
        """One run's fall in ‖w − w*‖² for each row of X, faster than by trying each."""
        rate = np.asarray(self.rate_at(state)).item()
        return AttentiveStep(rate, self.normalisation, self._decayed(state), error).gains(slopes, X)

    def _decayed(self, state: Moments) -> Coordinates:
        return Coordinates(self.momentum * state.velocity, self.memory * state.information)

    def _attention(self, coordinates: Coordinates) -> Array:
        return normaliser(self.normalisation, coordinates)[..., None] * coordinates.novelty
