"""Gaussian observers of the quadratic learner, with feedback and without."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Literal

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.learners import QuadraticLearner
from mtcontrol.observers import filterpy_form, rank_one_form
from mtcontrol.observers.gaussian_belief import (
    GaussianBelief,
    from_prior,
    tidy,
    with_magnified_round_off,
)
from mtcontrol.observers.protocol import Measure
from mtcontrol.signals import Belief, Context, Examples

Method = Literal["auto", "filterpy", "rank-one"]

# Up to this dimension filterpy's O(d³) step is small beside the choice of the example.
_FILTERPY_UP_TO = 8


@dataclass(frozen=True, eq=False)
class GaussianObserver:
    """The recursion that :class:`OpenLoop` and :class:`Kalman` share."""

    process_noise: float | Array = 0.0
    _: KW_ONLY
    method: Method = "auto"

    def __post_init__(self) -> None:
        _checks.one_of("method", self.method, ("auto", "filterpy", "rank-one"))
        noise = _checks.variance_or_covariance("process_noise", self.process_noise)
        _checks.settle(self, process_noise=noise)

    def init(self, measurement: None, context: Context) -> Belief:
        """The prior, for each run."""
        if not isinstance(context.learner, QuadraticLearner):
            raise ValueError(
                f"observer {type(self).__name__} needs a learner with linear dynamics, a "
                f"QuadraticLearner, but the teacher assumes {context.learner}"
            )
        if np.ndim(self.process_noise):
            _checks.square("process_noise", self.process_noise, context.space.dim)
        if self._uses_filterpy(context):
            return from_prior(context)
        return rank_one_form.with_pool(from_prior(context), self.process_noise, context)

    def step(
        self, belief: Belief, examples: Examples, measurement: Array | None, context: Context
    ) -> Belief:
        """Predict the learner's update, then correct by the score, shape (runs,), if any came."""
        assert isinstance(belief, GaussianBelief)
        scores = np.full(len(examples.y), np.nan) if measurement is None else measurement
        form = filterpy_form if self._uses_filterpy(context) else rank_one_form
        stepped = form.step(belief, examples, scores, self.process_noise, context)
        if context.noise_variance == 0:
            stepped = with_magnified_round_off(belief, stepped, examples.x)
        return tidy(stepped, context)

    def _uses_filterpy(self, context: Context) -> bool:
        if self.method == "auto":
            return bool(context.space.dim <= _FILTERPY_UP_TO)
        return self.method == "filterpy"


@dataclass(frozen=True, eq=False)
class OpenLoop(GaussianObserver):
    """SMTL's observer: it predicts from the learner's dynamics, and measures nothing. ::

        μ₊ = Fμ + By,    C₊ = FCF + Σ_v

    Parameters
    ----------
    process_noise, method
        As for :class:`Kalman`.
    """

    measures: ClassVar[Measure] = "nothing"


@dataclass(frozen=True, eq=False)
class Kalman(GaussianObserver):
    """SMTL-F's observer: a Kalman filter on the score s = θ̂₊ᵀx + w. ::

        predict   μ⁻ = Fμ + By              C⁻ = FCF + Σ_v
        correct   S  = xᵀC⁻x + σ²           K  = C⁻x / S
                  μ₊ = μ⁻ + K(s − xᵀμ⁻)     C₊ = C⁻ − KSKᵀ

    Where the score is lost, or S is mere round-off, the correction is skipped. A probe skips the
    prediction. The prior and σ², which may be 0, are the teacher's assumptions.

    Parameters
    ----------
    process_noise : float or (d, d) array_like
        The assumed Σ_v. A number stands for that multiple of the identity.
    method : {"auto", "filterpy", "rank-one"}
        ``"filterpy"`` runs filterpy's ``KalmanFilter``, at O(d³) a step, and a pool is scored
        afresh at O(Nd²). ``"rank-one"`` is the same filter at O(d²), and keeps a pool's scores
        up to date at O(Nd). ``"auto"`` takes filterpy up to d = 8.
    """

    measures: ClassVar[Measure] = "score"
