"""The belief of a Kalman filter, and what each of its forms is given and gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.linear_systems import state_vector
from mtcontrol.model import Model
from mtcontrol.signals import Belief, Gaussian


@dataclass(frozen=True, eq=False, kw_only=True)
class GaussianBelief(Belief):
    """A belief N(μ, C), with the ``scale`` of the round-off in C.

    The other two fields let the rank-one form keep a pool's scores up to date.
    """

    scale: Any = field(repr=False)
    output_process_noise: Any = field(default=None, repr=False)
    last: Any = field(default=None, repr=False)

    _stored_as = "Kalman filter's belief"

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
    if model.size == prior.dim:
        return prior.mean, prior.covariance
    points = np.vstack([prior.mean, np.zeros(prior.dim), np.eye(prior.dim)])
    mean, origin, *axes = state_vector(model.init(points.reshape(-1, *model.shape)))
    J = np.transpose(axes - origin)
    if not np.allclose(origin + J @ prior.mean, mean):
        raise ValueError(
            f"the init of {model.learner} must be affine in the weights, to be filtered"
        )
    return mean, J @ prior.covariance @ J.T
