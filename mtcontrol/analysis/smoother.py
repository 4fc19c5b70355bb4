"""Where did the learner start? A fixed-point smoother, from the scores alone.

A Rauch–Tung–Striebel smoother inverts C, which loses rank. So the state is augmented to (zᵢ, θ̂₀)
and filtered forwards, by the teacher's own Kalman equations.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis import reading
from mtcontrol.drawing import filtering
from mtcontrol.linear_systems import LinearSystem, on_weights
from mtcontrol.observers import round_off
from mtcontrol.observers.gaussian_belief import Estimate
from mtcontrol.observers.kalman import textbook_step
from mtcontrol.results import Result
from mtcontrol.results.dynamics import system_at
from mtcontrol.states import for_each_run

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class SmoothedStart:
    """The estimate of the starting weights θ̂₀ after each score, in the teacher's space.

    Attributes
    ----------
    means : (runs, steps + 1, d) array
        Column i is the estimate after i steps. Column 0 is the prior's mean.
    variances : (runs, steps + 1, d) array
        The variance of each of those estimates.
    covariance : (runs, d, d) array
        The covariance of the last estimate.
    truth : (runs, d) array or None
        The true starting weights Gᵀθ̂₀, for comparison only. None for a paired pool, which has no
        map G.
    """

    means: Array
    variances: Array
    covariance: Array
    truth: Array | None

    @property
    def mean(self) -> Array:
        """The estimate from all the scores, shape (runs, d)."""
        return self.means[:, -1]

    def plot(self, *, run: int = 0, ax: Axes | None = None) -> Axes:
        """Draw one run's first few weights, each ± two standard deviations, beside the truth."""
        run = reading.run_among(len(self.means), run)
        truth = None if self.truth is None else self.truth[run]
        return filtering.smoothed_start(self.means[run], self.variances[run], truth, ax)

    def __repr__(self) -> str:
        before, after = np.sqrt(self.variances[:, [0, -1]].sum(axis=-1).mean(axis=0))
        return (
            f"Smoothed start of {len(self.means)} runs: the expected root-mean-square error fell "
            f"from {before:.3g} to {after:.3g}"
        )


def smoothed_start(result: Result) -> SmoothedStart:
    """Estimate each run's starting weights from its scores, under the teacher's assumptions.

    It copes with probes, lost scores, early stops, a singular F or prior, and σ² = 0.
    """
    # The dynamics are checked first, as no change of observer helps a learner that has none.
    dynamics, d = reading.dynamics_of(reading.single(result), assumed=True), result.target_shape[-1]
    _require_kalman(result)
    estimate, R = _augmented_prior(result, dynamics), result.settings["assumed"]["noise_variance"]
    n, prior = estimate.mean.shape[1] - d, estimate.covariance[0]
    Q = on_weights(result.process_noise, d, n + d)
    means, variances = np.empty((2, *result.means.shape))
    for step in range(result.steps + 1):
        means[:, step] = estimate.mean[:, n:]
        variances[:, step] = round_off.variances(estimate.covariance)[:, n:]
        if step < result.steps:
            # After a run has stopped, its steps read as probes whose score was lost.
            x = np.nan_to_num(result.examples[:, step])
            system = _augmented(system_at(dynamics, slice(None), step, x), d)
            h, y, scores = (
                np.pad(x, ((0, 0), (0, n))),
                result.labels[:, step],
                result.feedback[:, step],
            )
            before, (after, used) = estimate, textbook_step(estimate, system, h, y, scores, Q, R)
            estimate, _ = round_off.repair_covariance(
                before.covariance, after, used.gain, h, R, step, prior
            )
    truth = result.teacher_states[:, 0] if result.has_states and not result.translated else None
    return SmoothedStart(means, np.maximum(variances, 0), estimate.covariance[:, n:, n:], truth)


def _require_kalman(result: Result) -> None:
    if result.settings["measures"] != "score":
        raise ValueError(
            f"{result.name} has no scores to smooth; simulate again with the observer Kalman"
        )
    if result.prior_covariance is None:
        raise ValueError(
            f"the smoother needs the model of a single Kalman filter, and {result.name} has "
            "another observer; smooth mt.replay(result, problem, mt.observers.Kalman()) "
            "instead, with the learner that the teacher assumed in that problem"
        )


def _augmented_prior(result: Result, dynamics: dict[str, Array]) -> Estimate:
    """The prior of (z₀, θ̂₀), in which the second part repeats the weights of the first."""
    mean = dynamics.get("mean", result.means[0, 0])
    covariance = dynamics.get("covariance", result.prior_covariance)
    entries = np.r_[: len(mean), : result.target_shape[-1]]
    parts = mean[entries], covariance[np.ix_(entries, entries)], covariance.diagonal()[entries]
    return Estimate(*(for_each_run(part, result.runs) for part in parts))


def _augmented(system: LinearSystem, dim: int) -> LinearSystem:
    F, B, c = system
    return LinearSystem(_WithIdentity(F, dim), *(np.pad(v, ((0, 0), (0, dim))) for v in (B, c)))


@dataclass(frozen=True, eq=False)
class _WithIdentity:
    """The block-diagonal matrix of F and an identity of size ``dim``."""

    F: Any
    dim: int

    def __matmul__(self, matrix: Array) -> Array:
        return np.concatenate([self.F @ matrix[:, : -self.dim], matrix[:, -self.dim :]], axis=1)
