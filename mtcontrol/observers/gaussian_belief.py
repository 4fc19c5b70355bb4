"""The belief of a Kalman filter, and what each of its forms is given and gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.learners.dynamics import state_vector, with_vector
from mtcontrol.learners.model import Model
from mtcontrol.learners.protocol import first_state
from mtcontrol.observers.round_off import variances
from mtcontrol.signals import Belief, Gaussian
from mtcontrol.signals.state import for_each_run


@dataclass(frozen=True, eq=False, kw_only=True)
class GaussianBelief(Belief):
    """A belief N(μ, C), with the scale of the round-off in C, and what speeds up a pool."""

    scale: Any = field(repr=False)
    output_process_noise: Any = field(default=None, repr=False)
    last: Any = field(default=None, repr=False)

    def __post_init__(self) -> None:
        """A user's ``dataclasses.replace`` may change μ or C, which a pool's scores rest on."""
        if self.last is not None:
            stale = ("outputs", "output_variances", "output_process_noise", "last")
            checks.set_fields(self, **dict.fromkeys(stale))


class Estimate(NamedTuple):
    """N(mean, covariance) over the whole state vector z of each run, with the round-off's scale."""

    mean: Array
    covariance: Array
    scale: Array


class Correction(NamedTuple):
    """The innovation, its variance S and the gain K; NaN, NaN and 0 where no score was used."""

    innovation: Array
    variance: Array
    gain: Array


def state_prior(model: Model, prior: Gaussian) -> tuple[Array, Array]:
    """The mean and the covariance of z at the start, which ``init`` makes from the weights."""
    if model.size == model.dim:
        return prior.mean, prior.covariance
    points = np.vstack([prior.mean, np.zeros(model.dim), np.eye(model.dim)])
    mean, origin, *axes = state_vector(first_state(model.learner, points))
    J = np.transpose(axes - origin)
    if not np.allclose(origin + J @ prior.mean, mean):
        raise ValueError(
            f"the init of {model.learner} must be affine in the weights, to be filtered"
        )
    return mean, J @ prior.covariance @ J.T


def first_belief(model: Model, prior: Gaussian, runs: int) -> GaussianBelief:
    """The belief before any example, for each run."""
    mean, covariance = (for_each_run(part, runs) for part in state_prior(model, prior))
    nothing = np.full(runs, np.nan)
    start, uncorrected = (
        Estimate(mean, covariance, variances(covariance)),
        Correction(nothing, nothing, 0 * mean),
    )
    state = first_state(model.learner, mean[:, : model.dim]) if model.has_memory else None
    return holding(GaussianBelief(scale=None), start, uncorrected, state, model.dim)


def estimate_in(belief: Belief, model: Model) -> Estimate:
    """A filter's belief as one over z."""
    assert isinstance(belief, GaussianBelief)
    if model.size == model.dim:
        return Estimate(belief.mean, belief.covariance, belief.scale)
    return Estimate(state_vector(model.state(belief)), belief.state_covariance, belief.scale)


def holding(
    belief: GaussianBelief, estimate: Estimate, correction: Correction, state: Any, dim: int
) -> GaussianBelief:
    """The belief with this estimate, and with the counters of a learner's ``state``, if any."""
    mean, covariance, scale = estimate
    belief = belief.replaced(
        mean=mean[:, :dim],
        covariance=covariance[:, :dim, :dim],
        state_covariance=covariance if mean.shape[1] > dim else None,
        scale=scale,
        innovation=correction.innovation,
        innovation_variance=correction.variance,
    )
    return belief if state is None else belief.with_memory(with_vector(state, mean))
