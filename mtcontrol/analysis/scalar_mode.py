"""The steady state of the filter when one example is shown for ever."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.adapters.learner import adapt_learner
from mtcontrol.learners import Learner
from mtcontrol.spaces import Pool


@dataclass(frozen=True, kw_only=True)
class SteadyState:
    """The steady state of the Kalman filter for the output z = xᵀθ̂ on one repeated example.

    Attributes
    ----------
    gain : float
        xᵀK, between 0 and 1: the share of an innovation that is added to the estimate of z.
    predicted_variance : float
        The variance xᵀC⁻x before a score.
    variance : float
        The variance xᵀCx after a score.
    learner_pole : float
        The learner's pole a = 1 − τ‖x‖².
    observer_pole : float
        The pole a(1 − gain) of the estimation error.
    """

    gain: float
    predicted_variance: float
    variance: float
    learner_pole: float
    observer_pole: float


def steady_state(
    learner: Learner,
    x: ArrayLike,
    *,
    process_noise: float | Array,
    noise_variance: float,
) -> SteadyState:
    """Find the Kalman filter's steady state if the same example x is shown for ever. ::

        z₊ = az + τ‖x‖²y + xᵀv,    s = z₊ + w

    The example excites only this one mode, the output z = xᵀθ̂, whose Riccati equation is solved.
    Here a = 1 − τ‖x‖², and v is the process noise. The other d − 1 modes lie on the unit circle and
    are not observable, so the whole frozen system has no steady state, even where python-control's
    ``dlqe`` returns one.

    Parameters
    ----------
    learner : QuadraticLearner
    x : (d,) array_like
    process_noise : float or (d, d) array_like
        The covariance Σ_v of the process noise. A number stands for that multiple of the identity.
    noise_variance : float
        The variance σ² of the noise w on the score, which may be 0.
    """
    checks.instance("learner", learner, Learner, "a QuadraticLearner")
    x = checks.array("x", x, ("d",))
    if not x.any():
        raise ValueError("x must not be zero, which excites no mode")
    model = adapt_learner(learner, Pool([x]))
    if model.rate is None:
        raise TypeError(f"learner must be a QuadraticLearner, but {model.why_not_lms}")
    spread = checks.variance_or_covariance("process_noise", process_noise)
    if np.ndim(spread):
        checks.square("process_noise", spread, len(x))
    q = max(float(np.dot(x, spread) @ x), 0.0)
    r = checks.number("noise_variance", noise_variance, at_least=0)
    a = float(1 - model.rate * (x @ x))
    predicted = _predicted_variance(a, q, r)
    # dlqe's own gain is the predictor's, aK, from which K is lost where a = 0.
    gain = predicted / (predicted + r) if predicted else 0.0
    return SteadyState(
        gain=gain,
        predicted_variance=predicted,
        variance=gain * r,
        learner_pole=a,
        observer_pole=a * (1 - gain),
    )


def _predicted_variance(a: float, q: float, r: float) -> float:
    import control

    # Without any noise the equation is singular, and one score leaves no uncertainty.
    scale = max(q, r)
    return scale and scale * float(control.dlqe(a, 1.0, 1.0, q / scale, r / scale)[1].item())
