"""The Kalman step on filterpy: the reference form."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.linear_systems import LinearSystem
from mtcontrol.observers import round_off
from mtcontrol.observers.gaussian_belief import Correction, Estimate

if TYPE_CHECKING:
    from filterpy.kalman import KalmanFilter


def step(
    estimate: Estimate, system: LinearSystem, h: Array, y: Array, scores: Array, Q: Any, R: float
) -> tuple[Estimate, Correction]:
    """Predict each run in turn, and then correct those whose score can be used."""
    mean, C = np.empty(estimate.mean.shape), np.empty(estimate.covariance.shape)
    inputs, offsets = np.nan_to_num(y), system.dense().c * ~np.isnan(y)[:, None]
    for run, kf in enumerate(_filters(estimate, system, h, y, Q, R)):
        kf.predict(u=inputs[run])
        mean[run], C[run] = kf.x + offsets[run], kf.P
    S, innovations = np.vecdot(h, np.vecdot(C, h[:, None])) + R, scores - np.vecdot(h, mean)
    skipped, scale = round_off.screen(scores, innovations, S, R, h, C, estimate.scale)
    correction = Correction(np.full(len(h), np.nan), np.full(len(h), np.nan), np.zeros(h.shape))
    for run in np.delete(np.arange(len(h)), skipped).tolist():
        kf.x, kf.P, kf.H = mean[run], C[run], h[run, None]
        kf.update(scores[run])
        mean[run], C[run], correction.gain[run] = kf.x, kf.P, kf.K[:, 0]
        correction.innovation[run], correction.variance[run] = kf.y.item(), kf.S.item()
    return Estimate(mean, (C + C.mT) / 2, scale), correction


def first_filter(
    estimate: Estimate, system: LinearSystem, h: Array, y: Array, Q: Any, R: float
) -> KalmanFilter:
    """The first run's filter, for which ``predict(u=y)`` and ``update(s)`` are a step."""
    if system.dense().c.any():
        raise ValueError("the learner's dynamics have an offset c, which a KalmanFilter lacks")
    return next(_filters(estimate, system, h, y, Q, R))


def _filters(
    estimate: Estimate, system: LinearSystem, h: Array, y: Array, Q: Any, R: float
) -> Iterator[KalmanFilter]:
    """One filter, set up for each run in turn.

    Every matrix is set in full: filterpy's defaults for Q and R are identities, and it would add
    a scalar Q to all entries of P. The state and B are flat, as a column would broadcast.
    """
    from filterpy.kalman import KalmanFilter

    F, B, _ = system.dense()
    Q = np.zeros(estimate.covariance.shape[1:]) if Q is None else Q
    kf = KalmanFilter(dim_x=len(Q), dim_z=1, dim_u=1)
    kf.inv = np.reciprocal  # S is 1 × 1
    kf.R = np.array([[R]])
    for run, probe in enumerate(np.isnan(y)):
        kf.x, kf.P = estimate.mean[run].copy(), estimate.covariance[run].copy()
        kf.F, kf.B, kf.Q = (np.eye(len(Q)), 0 * B[run], 0 * Q) if probe else (F[run], B[run], Q)
        kf.H = h[[run]]
        yield kf
