"""Whether the teacher's uncertainty is as large as its errors: the χ² tests NIS and NEES."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis import reading, round_off
from mtcontrol.analysis.innovations import normalised
from mtcontrol.drawing import filtering
from mtcontrol.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# An error of this many standard deviations is no round-off, and no chance.
_UNMISTAKABLE = 10


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Consistency:
    """The outcome of :func:`nis` or :func:`nees`: squared errors over their predicted variances.

    NIS is the normalised innovation squared, and NEES is the normalised estimation error squared.
    Every mean is per degree of freedom, so that a right model gives 1. A mean above its band shows
    that the teacher is overconfident, and one below it that the teacher is too cautious.

    Attributes
    ----------
    statistic : {"NIS", "NEES"}
    values : (runs, count) array
        χ²-distributed under a right model, and NaN where there is nothing to test.
    degrees : (runs, count) int array
        The degrees of freedom of each value, and 0 where it is NaN.
    steps : (count,) int array
        The number of examples shown at each column: from 1 for NIS, from 0 for NEES.
    confidence : float
        The probability that a mean lies in its band under a right model.
    """

    statistic: str
    values: Array
    degrees: Array
    steps: Array
    confidence: float

    @property
    def step_means(self) -> Array:
        """The mean over runs at each step, shape (count,); NaN where no run has a value."""
        return np.nansum(self.values, axis=0) / _or_nan(self.degrees.sum(axis=0))

    @property
    def step_bands(self) -> Array:
        """The lower and the upper limit of each step's mean, shape (2, count)."""
        return _band(self.degrees.sum(axis=0), self.confidence)

    @property
    def mean(self) -> float:
        """The mean over all runs and steps."""
        return float(np.nansum(self.values) / self.degrees.sum())

    @property
    def band(self) -> tuple[float, float]:
        """The limits between which a right model puts :attr:`mean`.

        Innovations are independent, so every NIS counts. A run's estimation errors are not
        independent: without feedback its NEES never changes. So for NEES each run counts once,
        which errs towards a wide band.
        """
        degrees = self.degrees.sum(axis=1)
        if self.statistic == "NEES":
            degrees = degrees / np.maximum(np.count_nonzero(self.degrees, axis=1), 1)
        low, high = _band(degrees.sum(), self.confidence)
        return float(low), float(high)

    @property
    def coverage(self) -> float:
        """How often the truth was in the teacher's region of probability :attr:`confidence`.

        For NEES that region is the belief's ellipsoid, and for NIS the interval for the score.
        """
        from scipy.stats import chi2

        tested = self.degrees > 0
        return float(
            np.mean(self.values[tested] <= chi2.ppf(self.confidence, self.degrees[tested]))
        )

    @property
    def consistent(self) -> bool:
        """Whether :attr:`mean` is in its band."""
        low, high = self.band
        return low <= self.mean <= high

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw each step's mean in its band."""
        return filtering.consistency(
            self.statistic,
            self.steps,
            self.step_means,
            self.step_bands,
            self.confidence,
            self.mean,
            ax,
        )

    def __repr__(self) -> str:
        (low, high), verdict = self.band, "consistent"
        if not self.consistent:
            verdict = "overconfident" if self.mean > high else "too cautious"
        return (
            f"Mean {self.statistic} {self.mean:.3g}, against a {100 * self.confidence:g}% band of "
            f"{low:.3g} to {high:.3g}: {verdict}"
        )


def nis(
    result: Result | ArrayLike | None = None,
    variances: ArrayLike | None = None,
    *,
    innovations: ArrayLike | None = None,
    confidence: float = 0.95,
) -> Consistency:
    """Test a filter by its normalised innovation squared (NIS), νᵀS⁻¹ν.

    The test asks whether the innovations ν are as large as the filter predicted, and needs no
    access to the true state. Call it as ``nis(result)``, or for a filter of your own as
    ``nis(innovations, variances)``.

    Parameters
    ----------
    result : Result
        Its innovations are ν = s − xᵀμ⁻. A step without a correction is left out: its score was
        lost or not used, or σ² = 0 and the filter already knew it. Probes count.
    innovations : array_like
        Each measurement minus its prediction, and NaN where it was lost. Scalars are (steps,) or
        (runs, steps). Vectors are (steps, p) or (runs, steps, p), or filterpy's columns (p, 1).
    variances : array_like
        The variance S that the filter predicted. For scalar innovations, give one each, in the same
        shape; for a single run, one number will do. For vectors, always give matrices: (p, p),
        (steps, p, p) or (runs, steps, p, p). Shapes that fit both kinds are refused.
    confidence : float
        The probability that a mean lies in its band under a right model, between 0 and 1.

    Examples
    --------
    >>> mt.analysis.nis([1.0, np.nan, -3.0], [2.0, 2.0, 6.0])
    Mean NIS 1, against a 95% band of 0.0253 to 3.69: consistent
    """
    e = normalised(result, innovations, variances)
    degrees = (~np.isnan(e)).sum(axis=-1)
    return _consistency("NIS", np.nansum(np.square(e), axis=-1), degrees, 1, confidence)


def nees(result: Result, *, confidence: float = 0.95) -> Consistency:
    """Test a filter by its normalised estimation error squared (NEES), (θ̂ − μ)ᵀC⁻¹(θ̂ − μ).

    The test compares the estimate μ with the true weights θ̂, and so needs those. C can become
    singular, so the sum is only over those of its principal axes whose variance is above round-off.
    That threshold is 1e-12 of the greatest tr C that the run has had, or 1e-8 of it after scores
    with σ² = 0. An axis below the threshold counts only if its error is unmistakably larger, and
    then as if its variance were the threshold. ``result`` and ``confidence`` are as for
    :func:`nis`.
    """
    states = reading.single(result).teacher_states
    variances, axes = np.linalg.eigh(reading.covariances_of(result))
    squared = np.square((states - result.means)[..., None, :] @ axes)[..., 0, :]
    floor = round_off.in_covariance(result)[..., None]
    counted = (variances > floor) | (squared > _UNMISTAKABLE**2 * floor)
    counted &= (np.arange(result.steps + 1) <= result.lengths[:, None])[..., None]
    if not counted.any():
        raise ValueError(f"{result.name} never had any uncertainty or any error, so it has no NEES")
    values = np.where(counted, squared / np.maximum(variances, floor), 0.0).sum(axis=-1)
    return _consistency("NEES", values, counted.sum(axis=-1), 0, confidence)


def _consistency(
    statistic: str, values: Array, degrees: Array, first: int, confidence: float
) -> Consistency:
    return Consistency(
        statistic=statistic,
        values=np.where(degrees > 0, values, np.nan),
        degrees=degrees,
        steps=first + np.arange(values.shape[1]),
        confidence=checks.number("confidence", confidence, above=0, below=1),
    )


def _band(degrees: Any, confidence: float) -> Array:
    """The central interval of χ²/k with k degrees of freedom, shape (2, ...)."""
    from scipy.stats import chi2

    return np.array(chi2.interval(confidence, _or_nan(degrees))) / _or_nan(degrees)


def _or_nan(degrees: Any) -> Array:
    return np.where(degrees > 0, degrees, np.nan)
