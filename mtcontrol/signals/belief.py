"""The learner's state, and what the teacher believes it to be."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.signals.batch import Batch


@dataclass(frozen=True, eq=False)
class LearnerState(Batch):
    """Everything that a learner carries from one example to the next.

    Attributes
    ----------
    weights : (..., d) array
        The classifier: θ̂ in the SMTL paper, w in the AMT paper.
    velocity : (..., d) array or None
        The concept momentum v, for learners that have one.
    information : (..., d) array or None
        The accumulated information I, for learners with attention.
    """

    weights: Array
    velocity: Array | None = None
    information: Array | None = None


@dataclass(frozen=True, eq=False)
class Belief(Batch):
    """What an observer knows of the learner, in the teacher's space.

    The shapes are those of one run, as a controller and a lesson see them. Inside an observer
    every array has a leading axis of runs. What an observer does not estimate is None.

    Attributes
    ----------
    mean : (d,) array
        The estimate μ of the learner's weights.
    covariance : (d, d) array
        Its covariance C.
    certain : bool
        Whether the teacher takes μ to be exact, so that C is zero.
    velocity, information : (d,) arrays
        The estimate of the learner's memory; see :class:`LearnerState`.
    outputs, output_variances : (N,) arrays
        The estimate μᵀx of the learner's output on each row of a pool, and its variance xᵀCx.
    innovation, innovation_variance : float
        The last feedback less its prediction, and the variance S that was predicted for it.
        NaN where no feedback was used.
    """

    mean: Any = None
    covariance: Any = None
    _: KW_ONLY
    certain: bool = False
    velocity: Any = field(default=None, repr=False)
    information: Any = field(default=None, repr=False)
    outputs: Any = field(default=None, repr=False)
    output_variances: Any = field(default=None, repr=False)
    innovation: Any = field(default=None, repr=False)
    innovation_variance: Any = field(default=None, repr=False)

    @staticmethod
    def exactly(state: LearnerState) -> Belief:
        """The belief that the learner is in this state, without any doubt."""
        weights = state.weights
        return Belief(
            weights,
            np.broadcast_to(0.0, (*weights.shape, weights.shape[-1])),
            certain=True,
            velocity=state.velocity,
            information=state.information,
        )

    @property
    def learner_state(self) -> LearnerState:
        """The estimate, as a state that a learner can step from."""
        return LearnerState(self.mean, self.velocity, self.information)
