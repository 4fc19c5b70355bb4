"""The observer for a learner who sees a disturbed example x̂ in place of x."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.learners.dynamics import on_weights
from mtcontrol.learners.model import Model
from mtcontrol.observers import mixtures, noise_floor
from mtcontrol.observers.disturbed import Seen, seen_as
from mtcontrol.observers.kalman import Kalman
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.signals.state import for_each_run


@dataclass(frozen=True, eq=False, kw_only=True)
class Robust:
    """A Gaussian-sum filter over what the learner may have seen.

    The disturbance is not noise that is added to the weights: it is biased, depends on the example,
    and enters the score too. So the Kalman step is taken for each angle of a grid, with additive
    noise integrated out. The outcomes are weighted by the likelihood of the score, and merged by
    their moments. It needs the plain learner. Without a disturbance it is :class:`Kalman`.

    Parameters
    ----------
    angle_variance : float, optional
        The variance of a :class:`~mtcontrol.NoisyRotation`. The default is the channel's.
    example_noise : float or (d, d) array_like, optional
        As for :class:`~mtcontrol.Channel`. The default is the channel's.
    process_noise : float or (d, d) array_like
        As for :class:`Kalman`.

    Warns
    -----
    RoundOffWarning
        If a score is discounted as round-off, which takes a prior whose variances differ vastly.

    See Also
    --------
    mtcontrol.controllers.Cautious : Chooses with the same disturbance in mind.
    """

    angle_variance: float | None = None
    example_noise: float | Array | None = None
    process_noise: float | Array = 0.0

    measures: ClassVar[str] = "score"

    def __post_init__(self) -> None:
        checks.set_fields(self, process_noise=self._kalman.process_noise)
        if self.angle_variance is not None:
            variance = checks.number("angle_variance", self.angle_variance, at_least=0)
            checks.set_fields(self, angle_variance=variance)
        if self.example_noise is not None:
            noise = checks.variance_or_covariance("example_noise", self.example_noise)
            checks.set_fields(self, example_noise=noise)

    def revised_context(self, context: Context) -> Context:
        """The context with this observer's levels, which the controller then shares."""
        if self.angle_variance is not None:
            context = replace(context, angle_variance=self.angle_variance)
        if self.example_noise is not None:
            context = replace(context, example_noise=self.example_noise)
        return context

    def init(self, measurement: None, context: Context) -> Belief:
        """The prior, for each run."""
        if context.angle_variance is None:
            raise ValueError(
                "angle_variance must be given: the channel's map hides from the teacher which "
                "plane its rotation turns. Any that is given is that of the last two coordinates"
            )
        if not context.disturbed:
            Model.of(context).require_linear("observer Robust")
            return self._kalman.init(measurement, context)
        space, runs = context.space, len(context.run)
        Model.of(context).require_plain("with disturbed examples, observer Robust")
        for name, noise in (("example", context.example_noise), ("process", self.process_noise)):
            if np.ndim(noise):
                checks.square(f"{name}_noise", noise, space.dim)
        if context.angle_variance and (free := getattr(space, "free_dim", space.dim)) < 2:
            raise ValueError(f"angle_variance needs two free coordinates to turn, got {free}")
        mean, C = (for_each_run(a, runs) for a in (context.prior.mean, context.prior.covariance))
        nothing = np.full(runs, np.nan)
        return Belief(mean, C, innovation=nothing, innovation_variance=nothing)

    def step(
        self, belief: Belief, examples: Examples, measurement: Array, context: Context
    ) -> Belief:
        """The belief after these examples and their scores, shape (runs,)."""
        if not context.disturbed:
            return self._kalman.step(belief, examples, measurement, context)
        taught, d = ~examples.probe, context.space.dim
        rate = Model.of(context).require_plain("observer Robust") * taught
        Q = on_weights(self.process_noise, d, d) * taught[:, None, None]
        seen, y = seen_as(examples.x, context), np.nan_to_num(examples.y)
        R = max(context.noise_variance, noise_floor.lasting(context))
        floors = noise_floor.along_each(belief.covariance, examples.x)
        belief = _step(belief, seen, y, measurement, rate, Q, np.maximum(R, floors)[:, None])
        for run in np.flatnonzero(floors > R):
            if noise_floor.blurs(floors[run], R, belief.innovation_variance[run]):
                noise_floor.warn_of_blurred_score()
        return belief

    @cached_property
    def _kalman(self) -> Kalman:
        return Kalman(self.process_noise)


def _step(
    belief: Belief, seen: Seen, y: Array, scores: Array, rate: Array, Q: Array, R: Array
) -> Belief:
    """Arrays have axes of runs, angles and points. At one point x̂, with n = ‖x̂‖² and q = x̂ᵀCx̂::

        μ⁻ = μ − τ(μᵀx̂ − y)x̂          C⁻ = C − x̂vᵀ − vx̂ᵀ + Q,    v = τ(Cx̂ − ½τq·x̂)
        c = C⁻x̂                       S = x̂ᵀc + R

    An angle's points share one correction, from the moments of (θ̂₊, s) over them.
    """
    x, mean, C = seen.points, belief.mean[:, None, None], belief.covariance
    tau, Cx = rate[:, None, None, None], x @ C[:, None]
    n, q = np.vecdot(x, x)[..., None], np.vecdot(x, Cx)[..., None]
    means = mean - tau * (np.vecdot(mean, x) - y[:, None, None])[..., None] * x
    v, c = tau * (Cx - tau * q / 2 * x), (1 - tau * n) * (Cx - tau * q * x) + x @ Q[:, None]

    predicted, centre = np.vecdot(means, x), means.mean(axis=2)
    offsets, misses = means - centre[:, :, None], predicted - predicted.mean(axis=2, keepdims=True)
    S = np.maximum(np.vecdot(x, c) + misses**2, 0).mean(axis=2) + R
    c = (c + offsets * misses[..., None]).mean(axis=2)

    arrived = ~np.isnan(scores)[:, None]
    innovations = np.where(arrived, scores[:, None] - predicted.mean(axis=2), 0.0)
    weights = mixtures.reweighted(seen.weights, innovations, np.where(arrived, S, 1.0))
    K = c / S[..., None] * arrived[..., None]
    mean, between = mixtures.mean_and_spread(weights, centre + K * innovations[..., None])

    each = np.repeat(weights / x.shape[2], x.shape[2], axis=1)
    x, v, offsets = (a.reshape(*each.shape, -1) for a in (x, v, offsets))
    within = mixtures.outer_sum(each, offsets, offsets) - 2 * mixtures.outer_sum(each, x, v)
    C = C + Q + within - mixtures.outer_sum(weights, K, c) + between
    innovation, variance = mixtures.moments(seen.weights, innovations, S) + 0 * scores
    return Belief(mean, (C + C.mT) / 2, innovation=innovation, innovation_variance=variance)
