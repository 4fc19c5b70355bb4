"""The Kalman step on filterpy: the reference form."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.observers.gaussian_belief import GaussianBelief, round_off_variance
from mtcontrol.signals import Belief, Context, Examples

if TYPE_CHECKING:
    from filterpy.kalman import KalmanFilter


def step(
    belief: GaussianBelief,
    examples: Examples,
    scores: Array,
    process_noise: float | Array,
    context: Context,
) -> GaussianBelief:
    """Predict and correct each run in turn."""
    mean, covariance = np.empty(belief.mean.shape), np.empty(belief.covariance.shape)
    innovation, variance = np.full((2, len(scores)), np.nan)
    floor = round_off_variance(belief, examples.x)
    inputs = np.where(examples.probe, 0.0, examples.y)
    for run, kf in enumerate(loaded_filters(belief, examples, process_noise, context)):
        x = examples.x[run]
        kf.predict(u=inputs[run])
        if not np.isnan(scores[run]) and x @ kf.P @ x + context.noise_variance > floor[run]:
            kf.update(scores[run])
            innovation[run], variance[run] = kf.y.item(), kf.S.item()
        mean[run], covariance[run] = kf.x, kf.P
    return belief.replaced(
        mean=mean,
        covariance=(covariance + covariance.mT) / 2,
        innovation=innovation,
        innovation_variance=variance,
    )


def loaded_filters(
    belief: Belief, examples: Examples, process_noise: float | Array, context: Context
) -> Iterator[KalmanFilter]:
    """One filter, set up for each run in turn, so that ``predict(u=y)``, ``update(s)`` is a step.

    Every matrix is set in full: filterpy's defaults for Q and R are identities, and it would add
    a scalar Q to all entries of P. The state and B are flat, as a column would broadcast.
    """
    from filterpy.kalman import KalmanFilter

    dim, teaching = context.space.dim, ~examples.probe
    taught = examples.x * teaching[:, None]
    F, B = context.learner.transition(taught), context.learner.input_gain(taught)
    Q = process_noise if np.ndim(process_noise) else process_noise * np.eye(dim)
    kf = KalmanFilter(dim_x=dim, dim_z=1, dim_u=1)
    kf.inv = np.reciprocal  # S is 1 × 1
    kf.R = np.array([[context.noise_variance]])
    for run in range(len(taught)):
        kf.x, kf.P = belief.mean[run].copy(), belief.covariance[run].copy()
        kf.F, kf.B, kf.Q, kf.H = F[run], B[run], Q * teaching[run], examples.x[[run]]
        yield kf
