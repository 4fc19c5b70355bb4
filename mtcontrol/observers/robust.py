"""The observer for a learner who sees a disturbed example x̂ in place of x."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import ClassVar, NamedTuple

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, square_root
from mtcontrol.channel import example_covariance, rotate
from mtcontrol.linear_systems import on_weights
from mtcontrol.observers import mixtures, round_off
from mtcontrol.observers.kalman import Kalman
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.states import for_each_run


@dataclass(frozen=True, eq=False, kw_only=True)
class Robust:
    """Estimates the weights of a learner who sees a noisy version of each example.

    Noise on an example does not act like noise that is added to the weights. Its effect is biased,
    depends on the example, and enters the score too. So this is a Gaussian-sum filter. It takes the
    Kalman step for each rotation angle on a grid, averaged over any additive noise. It weighs the
    outcomes by the likelihood of the score, and merges them into one Gaussian with the same mean
    and covariance. It needs the LMS learner. If the examples have no noise, it is :class:`Kalman`.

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
        If a score is given less weight because of round-off. That happens only if the prior's
        variances differ vastly.

    See Also
    --------
    mtcontrol.controllers.Cautious : Allows for the same noise when it chooses examples.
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
        """The context with this observer's noise levels, which the controller then shares."""
        if self.angle_variance is not None:
            context = replace(context, angle_variance=self.angle_variance)
        if self.example_noise is not None:
            context = replace(context, example_noise=self.example_noise)
        if context.disturbed and context.angle_variance is not None:
            context = context.assuming_lms("with noisy examples, observer Robust")
        return context

    def init(self, measurement: None, context: Context) -> Belief:
        """The prior, for each run."""
        if context.angle_variance is None:
            raise ValueError(
                "angle_variance must be given: the channel's map hides from the teacher which "
                "plane its rotation turns. Any that is given is that of the last two coordinates"
            )
        if not context.disturbed:
            context.model.require_linear("observer Robust")
            return self._kalman.init(measurement, context)
        space, runs = context.space, len(context.run)
        context.model.require_lms("with noisy examples, observer Robust")
        for name, noise in (("example", context.example_noise), ("process", self.process_noise)):
            if np.ndim(noise):
                checks.square(f"{name}_noise", noise, space.dim)
        if context.angle_variance and (free := space.free_dim) < 2:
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
        rate = context.model.require_lms("observer Robust") * taught
        Q = on_weights(self.process_noise, d, d) * taught[:, None, None]
        seen, y = sigma_points(examples.x, context), np.nan_to_num(examples.y)
        R = max(context.noise_variance, round_off.least_noise(context))
        floors = round_off.noise_floors(belief.covariance, examples.x)
        belief = _step(belief, seen, y, measurement, rate, Q, np.maximum(R, floors)[:, None])
        for run in np.flatnonzero(floors > R):
            if round_off.floor_dominates(floors[run], R, belief.innovation_variance[run]):
                round_off.warn_of_discounted_score()
        return belief

    @cached_property
    def _kalman(self) -> Kalman:
        return Kalman(self.process_noise)


def _step(
    belief: Belief, seen: SigmaPoints, y: Array, scores: Array, rate: Array, Q: Array, R: Array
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


# A precise score picks out one angle, so they must be many. They reach so many deviations out.
_ANGLES, _REACH = 64, 5
_PAIRS = 96


class SigmaPoints(NamedTuple):
    """What the learner may see of an example, x̂ = R(x + ε), as weighted points.

    The points have shape (runs, angles, points, d), and each angle's cell has a probability.
    A cell's points are equally likely, and have the mean and the covariance of its angle and of ε.
    """

    points: Array
    weights: Array


def sigma_points(x: Array, context: Context) -> SigmaPoints:
    """The points for examples of shape (runs, d)."""
    angles, weights, deviation = _cells(context.angle_variance or 0.0)
    noise, turn = np.zeros((2, x.shape[-1])), np.array([1.0, -1.0])
    if np.any(context.example_noise):
        normal = _normal_points(x.shape[-1] + 1)
        root = square_root(example_covariance(context.example_noise, context.space))
        noise, turn = normal[:, :-1] @ root, normal[:, -1]
    points = np.repeat((x[:, None] + noise)[:, None], len(angles), axis=1)
    return SigmaPoints(
        rotate(points, angles[:, None] + deviation * turn) if deviation else points, weights
    )


@lru_cache(maxsize=4)
def _normal_points(dim: int) -> Array:
    """A fixed sample with exactly the first three moments of N(0, I), and nearly the fourth.

    A step is quadratic in ε. The cubature rule, ±√d on each axis, would miss much of its variance.
    """
    draws = np.random.default_rng(0).standard_normal((_PAIRS + dim, dim))
    left, _, right = np.linalg.svd(draws, full_matrices=False)
    return np.sqrt(len(draws)) * np.vstack([left @ right, -left @ right])


@lru_cache(maxsize=16)
def _cells(variance: float) -> tuple[Array, Array, float]:
    """Angles with the weights of a wrapped normal law, and the deviation within a cell."""
    if not variance:
        return np.zeros(1), np.ones(1), 0.0
    width = 2 * min(np.pi, _REACH * variance**0.5) / _ANGLES
    angles = width * (np.arange(_ANGLES) - (_ANGLES - 1) / 2)
    # Beyond this the law is uniform to round-off.
    between = min(variance - width**2 / 4, 75.0)
    turns = angles + 2 * np.pi * np.arange(-12, 13)[:, None]
    weights = np.exp(-(turns**2) / (2 * between)).sum(axis=0)
    return angles, weights / weights.sum(), width / 2
