"""The learner's state, and what the teacher believes it to be."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.signals.batch import Batch
from mtcontrol.signals.state import CONSTANT, filled, with_parts


@dataclass(frozen=True, eq=False)
class LearnerState(Batch):
    """The state of the published learners. Another learner's may have any fields.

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
        The estimate μ of the learner's weights; (classes, d) with several classes.
    covariance : (d, d) array
        Its covariance C; with several classes, one for each row.
    certain : bool
        Whether the teacher takes μ to be exact, so that C is zero.
    velocity, information : (d,) arrays
        The estimate of a published learner's memory; see :class:`LearnerState`.
    memory
        Any other learner's estimated state, without its weights; see :attr:`learner_state`.
    state_covariance : (n, n) array
        The covariance of the weights and the memory together, where the memory is uncertain too.
    outputs, output_variances : (N,) arrays
        The estimate μᵀx of the learner's output on each row of a pool, and its variance xᵀCx.
    innovation, innovation_variance : float
        The last feedback less its prediction, and the variance S that was predicted for it.
        NaN where no feedback was used.
    rate, process_noise : float
        The estimate of the plain learner's τ, and of the q in Σ_v = qI. ``Greedy`` and ``Planner``
        use them in place of the assumed ones.
    members : tuple of Belief
        For a classroom, the belief about each member. The mean, the covariance, the innovation and
        the estimates are then theirs, on an axis of members.
    estimates : dict from str to number or array
        Whatever else the observer estimates. Each is recorded in ``Result.estimates``.
    """

    mean: Any = None
    covariance: Any = None
    _: KW_ONLY
    certain: bool = field(default=False, metadata=CONSTANT)
    velocity: Any = field(default=None, repr=False)
    information: Any = field(default=None, repr=False)
    memory: Any = field(default=None, repr=False)
    state_covariance: Any = field(default=None, repr=False)
    outputs: Any = field(default=None, repr=False)
    output_variances: Any = field(default=None, repr=False)
    innovation: Any = field(default=None, repr=False)
    innovation_variance: Any = field(default=None, repr=False)
    rate: Any = field(default=None, repr=False)
    process_noise: Any = field(default=None, repr=False)
    members: Any = field(default=None, repr=False)
    estimates: Any = field(default=None, repr=False)

    @staticmethod
    def exactly(state: Any) -> Belief:
        """The belief that the learner is in this state, without any uncertainty."""
        shape = np.shape(state.weights)
        nothing = filled(0.0, (*shape, shape[-1]))
        return Belief(state.weights, nothing, certain=True).with_memory(state)

    @property
    def learner_state(self) -> Any:
        """The estimate, as a state that a learner can step from."""
        if self.memory is None:
            return LearnerState(self.mean, self.velocity, self.information)
        return with_parts(self.memory, {"weights": self.mean})

    def with_memory(self, state: Any) -> Self:
        """This belief, with all of a learner's state but its weights."""
        if type(state) is LearnerState:
            return self.replaced(velocity=state.velocity, information=state.information)
        return self.replaced(memory=with_parts(state, {"weights": None}))
