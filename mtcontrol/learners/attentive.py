"""The learner who attends most to the features that it has seen least."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.learners.attention import NORMALISATIONS, Coordinates, normaliser
from mtcontrol.learners.logistic import MomentumLearner
from mtcontrol.signals import LearnerState


@dataclass(frozen=True)
class AttentiveLearner(MomentumLearner):
    """The learner of AMT (Liu, Hou and Tang 2020), (10) to (12). ::

        v₊ = γv + g,    I₊ = βI + g⊙g,    α = Z/√I₊,    w₊ = w − η·α⊙v₊

    g is the gradient of the logistic loss, and v and I start at 0. A coordinate with I₊ = 0 does
    not move, and has no part in Z.

    Parameters
    ----------
    rate : float
        The learning rate η > 0.
    momentum : float
        The share γ of the velocity that lasts a step, in [0, 1).
    memory : float
        The share β of the information that lasts a step, in [0, 1]. At 1 nothing is forgotten;
        with γ = 0 too, that is the paper's first learner, (8).
    normalisation : {"length", "mean", "min", "information"} or float
        Z, which the paper leaves undefined:

        - ``"length"``: ‖α⊙v₊‖ = ‖v₊‖. Attention turns the step and does not lengthen it, so η
          means what it does for :class:`MomentumLearner`, and the two can be compared.
        - ``"mean"``: the mean of α is 1.
        - ``"min"``: the least α is 1.
        - ``"information"``: Z is the greatest entry of I₊.
        - a number above 0: Z itself.
    """

    memory: float
    _: KW_ONLY
    normalisation: str | float = "length"

    def __post_init__(self) -> None:
        super().__post_init__()
        _checks.settle(self, memory=_checks.number("memory", self.memory, at_least=0, at_most=1))
        if isinstance(self.normalisation, str):
            _checks.one_of("normalisation", self.normalisation, NORMALISATIONS)
        else:
            constant = _checks.number("normalisation", self.normalisation, above=0)
            _checks.settle(self, normalisation=constant)

    def init(self, weights: ArrayLike) -> LearnerState:
        """The state at ``weights``, shape (..., d), at rest and without information."""
        state = super().init(weights)
        return replace(state, information=np.zeros_like(state.weights))

    def attention(self, state: LearnerState) -> Array:
        """The α of the step that led to ``state``, shape (..., d)."""
        if state.velocity is None or state.information is None:
            raise ValueError("state has no information: make it with AttentiveLearner.init")
        return self._attention(Coordinates(state.velocity, state.information))

    def _descend(self, state: LearnerState, g: Array) -> LearnerState:
        after = self._remember(state.velocity, state.information, g)
        weights = state.weights - self.rate * self._attention(after) * after.velocity
        return LearnerState(weights, after.velocity, after.information)

    def _remember(
        self, velocity: Array | None, information: Array | None, g: Array | float
    ) -> Coordinates:
        if information is None:
            raise ValueError("state has no information: make it with AttentiveLearner.init")
        return Coordinates(self._velocity(velocity, g), self.memory * information + g * g)

    def _attention(self, coordinates: Coordinates) -> Array:
        return normaliser(self.normalisation, coordinates)[..., None] * coordinates.novelty
