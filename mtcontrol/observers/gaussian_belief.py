"""The Gaussian belief, and the care that its covariance needs in floating point.

Without process noise C shrinks for ever, while the round-off of each step stays at the size that C
had then. Left alone it comes to dominate, C turns indefinite, and with σ² = 0 the filter divides by
it. A fixed jitter would only put a floor under the error. So every threshold here is relative to
the largest trace since C was last repaired, and C is repaired whenever it has shrunk tenfold.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.signals import Batch, Belief, Context
from mtcontrol.signals.batch import for_each_run

_NEGLIGIBLE = 1e-13
# Round-off may grow this much and still be well below the negligible share.
_SPARE = 10
_REPAIR_BELOW = 0.1
_REPAIR_EVERY = 2500
# Far below anything that can move a weight, and far above the slow subnormal numbers.
_VANISHED = 1e-100


@dataclass(frozen=True, eq=False)
class LastProducts(Batch):
    """The rank-one form's last example, its VXᵀ, and the new Cx in terms of the rows of V."""

    x: Array
    products: Array
    next_Cx: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class GaussianBelief(Belief):
    """A belief N(μ, C), with the scale of the round-off in C, and what speeds up a pool."""

    peak_trace: Any = field(repr=False)
    output_process_noise: Any = field(default=None, repr=False)
    last: Any = field(default=None, repr=False)


def from_prior(context: Context) -> GaussianBelief:
    """The belief before any example, for each run."""
    prior, runs = context.prior, len(context.run)
    return GaussianBelief(
        for_each_run(prior.mean, runs),
        for_each_run(prior.covariance, runs),
        peak_trace=np.full(runs, np.trace(prior.covariance)),
        innovation=np.full(runs, np.nan),
        innovation_variance=np.full(runs, np.nan),
    )


def round_off_variance(belief: GaussianBelief, x: Array) -> Array:
    """The innovation variance S, for each run, up to which a score has nothing to tell."""
    return _NEGLIGIBLE * belief.peak_trace * (x * x).sum(axis=-1)


def with_magnified_round_off(
    before: GaussianBelief, after: GaussianBelief, x: Array
) -> GaussianBelief:
    """Note that an exact score magnifies the round-off in C by up to ‖K‖²‖x‖².

    That is large where x lies almost within what is known already. It is read off the fall in
    trace, which is ‖K‖²S.
    """
    old, new = (belief.covariance.trace(axis1=-2, axis2=-1) for belief in (before, after))
    gain = np.nan_to_num((old - new) * (x * x).sum(axis=-1) / after.innovation_variance)
    return after.replaced(peak_trace=np.maximum(after.peak_trace, old * gain / _SPARE))


def tidy(belief: GaussianBelief, context: Context) -> GaussianBelief:
    """Repair the covariances that are due, and recompute what was derived from them."""
    trace = belief.covariance.trace(axis1=-2, axis2=-1)
    belief = belief.replaced(peak_trace=np.maximum(belief.peak_trace, trace))
    due = (trace < _REPAIR_BELOW * belief.peak_trace) | ((context.step + 1) % _REPAIR_EVERY == 0)
    if not due.any():
        return belief
    belief = belief.map(np.array)
    for run in np.flatnonzero(due & np.isfinite(trace)):
        belief.covariance[run] = _repaired(belief.covariance[run], belief.peak_trace[run], context)
        belief.peak_trace[run] = np.trace(belief.covariance[run])
        if belief.outputs is not None:
            belief.outputs[run] = context.space.outputs(belief.mean[run])
            belief.output_variances[run] = context.space.quadratic_forms(belief.covariance[run])
            belief.last.x[run] = belief.last.products[run] = 0
    return belief


def _repaired(covariance: Array, peak_trace: float, context: Context) -> Array:
    """The nearest positive semidefinite matrix. Exact feedback also makes round-off exactly 0."""
    variances, axes = np.linalg.eigh((covariance + covariance.T) / 2)
    floor = _VANISHED * np.trace(context.prior.covariance)
    if context.noise_variance == 0:
        floor = max(floor, _NEGLIGIBLE * peak_trace)
    repaired = (axes * np.where(variances > floor, variances, 0.0)) @ axes.T
    return (repaired + repaired.T) / 2
