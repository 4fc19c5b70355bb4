"""The learners of the papers. Each is a loss and an optimiser, with the paper's own parameters.

==================  =========  ==================
Learner             Loss       Optimiser
==================  =========  ==================
QuadraticLearner    Quadratic  SGD
LogisticLearner     Logistic   SGD
MomentumLearner     Logistic   SGD with momentum
AttentiveLearner    Logistic   Attention
==================  =========  ==================
"""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.learners.attention import Attention
from mtcontrol.learners.gradient import GradientRule
from mtcontrol.learners.losses import Logistic, Quadratic
from mtcontrol.learners.optimisers import SGD, Moments, remembered
from mtcontrol.signals import LearnerState


@dataclass(frozen=True)
class _Published(GradientRule):
    """A gradient learner with a constant rate, whose state shows its optimiser's memory."""

    _parameters: ClassVar[tuple[str, ...]] = ("rate",)
    _remembers: ClassVar[tuple[str, ...]] = ()

    rate: float

    def __post_init__(self) -> None:
        checks.number("rate", self.rate)
        checked = vars(self.optimiser)
        checks.set_fields(self, **{name: checked[name] for name in self._parameters})

    def init(self, weights: ArrayLike) -> LearnerState:
        """The state that starts from ``weights``, shape (..., d). Any memory starts at 0."""
        weights = checks.vectors("weights", weights)
        return LearnerState(weights, **{name: np.zeros_like(weights) for name in self._remembers})

    def _memory(self, state: LearnerState) -> Moments:
        return Moments(**{name: remembered(state, name) for name in self._remembers})

    def _state(self, weights: Array, memory: Moments) -> LearnerState:
        return LearnerState(weights, memory.velocity, memory.information)


@dataclass(frozen=True)
class QuadraticLearner(_Published):
    """The LMS (least mean squares) learner: a gradient step on ½(θ̂ᵀx − y)² for each example. ::

        θ̂₊ = θ̂ − τ(θ̂ᵀx − y)x = Fθ̂ + By,    F = I − τxxᵀ,    B = τx

    This is a linear system: the example sets its matrices, and the label is its input. It is the
    learner of the SMTL paper, equation (2.1).

    Parameters
    ----------
    rate : float
        The learning rate τ > 0. While τ‖x‖² ≤ 2, a step is Lyapunov stable: it moves no two
        learners apart.

    Examples
    --------
    >>> mt.QuadraticLearner(0.1).transition([1, 2])
    array([[ 0.9, -0.2],
           [-0.2,  0.6]])
    """

    loss = Quadratic()

    @cached_property
    def optimiser(self) -> Any:
        """The optimiser with this learner's parameters."""
        return SGD(self.rate)

    def transition(self, x: ArrayLike) -> Array:
        """F = I − τxxᵀ, shape (..., d, d), for examples of shape (..., d)."""
        x = checks.vectors("x", x)
        return np.eye(x.shape[-1]) - self.rate * (x[..., :, None] * x[..., None, :])

    def input_gain(self, x: ArrayLike) -> Array:
        """B = τx, shape (..., d), for examples of shape (..., d)."""
        return self.rate * checks.vectors("x", x)

    def dynamics(self, state: LearnerState, x: Array) -> tuple[Array, ...]:
        """The matrices F and B of θ̂₊ = Fθ̂ + By, for the examples ``x``."""
        return self.transition(x), self.input_gain(x)


@dataclass(frozen=True)
class LogisticLearner(_Published):
    """A learner that takes one gradient step on log(1 + exp(−y·wᵀx)) for each example. ::

        g = −y·x / (1 + exp(y·wᵀx)),    w₊ = w − ηg

    This is the learner of iterative machine teaching, or IMT (Liu et al. 2017).

    Parameters
    ----------
    rate : float
        The learning rate η > 0.
    """

    loss = Logistic()

    @cached_property
    def optimiser(self) -> Any:
        """The optimiser with this learner's parameters."""
        return SGD(self.rate)


@dataclass(frozen=True)
class MomentumLearner(LogisticLearner):
    """A logistic learner with momentum, by which it remembers earlier examples. ::

        v₊ = γv + g,    w₊ = w − ηv₊

    g is the gradient of the logistic loss, and the velocity v starts at 0. This is the learner of
    the teaching method JEDI (Zhou, Nelakurthi and He 2018).

    Parameters
    ----------
    rate : float
        The learning rate η > 0.
    momentum : float
        The share γ of the velocity that is kept at each step, in [0, 1). At 0 this is
        :class:`LogisticLearner`.
    """

    momentum: float

    @cached_property
    def optimiser(self) -> Any:
        """The optimiser with this learner's parameters."""
        return SGD(self.rate, momentum=self.momentum)

    _parameters: ClassVar[tuple[str, ...]] = ("rate", "momentum")
    _remembers: ClassVar[tuple[str, ...]] = ("velocity",)


@dataclass(frozen=True)
class AttentiveLearner(MomentumLearner):
    """A logistic learner with momentum, which attends most to the features it has seen least. ::

        v₊ = γv + g,    I₊ = βI + g⊙g,    α = Z/√I₊,    w₊ = w − η·α⊙v₊

    g is the gradient of the logistic loss, α is the attention, and ⊙ multiplies entry by entry. The
    velocity v and the information I start at 0. A coordinate with I₊ = 0 does not move, and has no
    part in Z. This is the learner of attentive machine teaching, or AMT (Liu, Hou and Tang 2020),
    equations (10) to (12).

    Parameters
    ----------
    rate : float
        The learning rate η > 0.
    momentum : float
        The share γ of the velocity that is kept at each step, in [0, 1).
    memory : float
        The share β of the information that is kept at each step, in [0, 1]. At 1 nothing is
        forgotten; with γ = 0 too, that is the paper's first learner, equation (8).
    normalisation : {"length", "mean", "min", "information"} or float
        How to set the factor Z, which the paper leaves undefined:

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

    @cached_property
    def optimiser(self) -> Any:
        """The optimiser with this learner's parameters."""
        return Attention(
            self.rate, momentum=self.momentum, memory=self.memory, normalisation=self.normalisation
        )

    _parameters = ("rate", "momentum", "memory", "normalisation")
    _remembers = ("velocity", "information")

    def attention(self, state: LearnerState) -> Array:
        """The attention α of the step that led to ``state``, shape (..., d)."""
        return self.optimiser.attention(self._memory(state))
