"""Where did the learner start? A fixed-point smoother, from the scores alone.

A Rauch–Tung–Striebel smoother inverts C, which loses rank. So the state is augmented to (θ̂ᵢ, θ̂₀)
and filtered forwards. That is again a quadratic learner, shown the examples (x, 0), so the
teacher's own observer does the work.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.analysis import reading
from mtcontrol.observers import Kalman
from mtcontrol.results import Result
from mtcontrol.signals import Context, Examples, Gaussian
from mtcontrol.spaces import Ball

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class SmoothedStart:
    """The teacher's estimate of θ̂₀, in the teacher's space, as the scores came in.

    Attributes
    ----------
    means, variances : (runs, steps + 1, d) arrays
        The estimate of each weight after i steps, and its variance. Column 0 is the prior.
    covariance : (runs, d, d) array
        The covariance of the last estimate.
    truth : (runs, d) array or None
        Gᵀθ̂₀, for comparison only. A paired pool has no G.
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
        from mtcontrol.plots.filtering import smoothed_start

        return smoothed_start(self, reading.run_among(len(self.means), run), ax)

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
    if reading.single(result).prior_covariance is None or result.settings["measures"] != "score":
        raise ValueError(f"{result.name} has no scores to smooth; use the observer Kalman")
    d, (observer, context) = len(result.target), _augmented(result)
    belief = observer.init(None, context)
    means, variances = np.empty((2, *result.means.shape))
    for step in range(result.steps + 1):
        means[:, step] = belief.mean[:, d:]
        variances[:, step] = belief.covariance.diagonal(axis1=1, axis2=2)[:, d:]
        if step < result.steps:
            # After a run has stopped, its steps read as probes whose score was lost.
            x = np.pad(np.nan_to_num(result.examples[:, step]), ((0, 0), (0, d)))
            examples = Examples.synthesised(x, result.labels[:, step])
            scores = result.feedback[:, step]
            belief = observer.step(belief, examples, scores, replace(context, step=step))
    paired = result.settings["problem"]["examples"]["type"] == "PairedPool"
    truth = None if paired else result.teacher_states[:, 0]
    return SmoothedStart(means, np.maximum(variances, 0), belief.covariance[:, d:, d:], truth)


def _augmented(result: Result) -> tuple[Kalman, Context]:
    """The filter of (θ̂ᵢ, θ̂₀): both halves start as one, and noise reaches only the first."""
    d = len(result.target)
    process_noise = np.pad(np.dot(np.eye(d), result.process_noise), (0, d))
    context = Context(
        learner=reading.learner_of(result, assumed=True),
        space=Ball(1.0, 2 * d),
        target=np.tile(result.target, 2),
        prior=Gaussian(np.tile(result.means[0, 0], 2), np.tile(result.prior_covariance, (2, 2))),
        noise_variance=result.settings["assumed"]["noise_variance"],
        step=0,
        seed=result.seed,
        run=np.arange(result.runs),
        available=None,
    )
    return Kalman(process_noise, method="rank-one"), context
