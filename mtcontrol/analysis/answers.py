"""Whether a learner is right as often as the teacher predicts: a test of calibration."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis import reading
from mtcontrol.drawing import filtering
from mtcontrol.labels import BINARY, Classes, Labels
from mtcontrol.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A count of right answers is about normal once its variance is this large.
_LEAST_VARIANCE, _MOST_GROUPS = 5, 10


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Calibration:
    """The outcome of :func:`calibration`: the predicted and observed shares of right answers.

    The answers are grouped by their predicted chance of being right. Under a right model, the share
    of right answers in each group differs from the predicted share by chance alone. So this sum,
    which is Hosmer and Lemeshow's test, follows a χ² distribution::

        statistic = Σ ((observed − predicted) / error)²

    Attributes
    ----------
    predicted : (groups,) array
        The mean predicted chance of a right answer in each group.
    observed : (groups,) array
        The share of right answers in each group.
    errors : (groups,) array
        The standard error of that share under a right model.
    counts : (groups,) int array
        The number of answers.
    confidence : float
        The chance that a right model passes.
    """

    predicted: Array
    observed: Array
    errors: Array
    counts: Array
    confidence: float

    @property
    def statistic(self) -> float:
        """The sum of squares, which has a degree of freedom for each group."""
        return float(np.sum(((self.observed - self.predicted) / self.errors) ** 2))

    @property
    def p_value(self) -> float:
        """The chance of so large a :attr:`statistic` under a right model."""
        from scipy.stats import chi2

        return float(chi2.sf(self.statistic, len(self.counts)))

    @property
    def consistent(self) -> bool:
        """Whether the model passes the test."""
        return self.p_value >= 1 - self.confidence

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the observed shares against the predicted ones, with the range of a right model."""
        from scipy.stats import norm

        margins = norm.ppf((1 + self.confidence) / 2) * self.errors
        return filtering.calibration(self.predicted, self.observed, margins, self.confidence, ax)

    def __repr__(self) -> str:
        predicted, observed = (
            np.average(a, weights=self.counts) for a in (self.predicted, self.observed)
        )
        verdict = "consistent" if self.consistent else "the predictions do not fit the answers"
        return (
            f"The share of right answers is {observed:.1%} of {self.counts.sum():,}, and was "
            f"predicted to be {predicted:.1%}. Grouped by their predicted chance, they give χ² = "
            f"{self.statistic:.3g} and p = {self.p_value:.2g}: {verdict}"
        )


def calibration(result: Result, *, confidence: float = 0.95) -> Calibration:
    """Test the answers that a teacher predicted against those that it got.

    It is for answers what :func:`nis` is for scores, and needs no access to the true state either.
    A lost answer is left out. On a probe, the highest label counts as the right one. If the channel
    has no temperature, the filter is a rougher approximation, and a right model fails the test more
    often than it should.

    Parameters
    ----------
    result : Result
        A simulation or a replay whose observer predicts answers, as that of the teacher
        ``bayesian`` does.
    confidence : float
        The chance that a right model passes, between 0 and 1.
    """
    if (predictions := reading.single(result).answer_probabilities) is None:
        raise ValueError(
            f"{result.name} predicted no answers; the observer Probit does, in the teacher "
            "bayesian or in a replay"
        )
    labels = Classes(result.classes) if result.classes else BINARY
    return calibration_of(predictions, result.labels, result.feedback, labels, confidence)


def calibration_of(
    predictions: Array, y: Array, answers: Array, labels: Labels, confidence: float = 0.95
) -> Calibration:
    """The test, for predictions with a last axis from the lowest label to the highest."""
    confidence = checks.number("confidence", confidence, above=0, below=1)
    given, options = ~np.isnan(answers + predictions[..., 0]), sorted(labels.options)
    if not given.any():
        raise ValueError("there is no answer to test, as all of them were lost")
    y = np.nan_to_num(y[given], nan=options[-1])
    chances = predictions[given][np.arange(len(y)), np.searchsorted(options, y)]
    variances = np.maximum(chances * (1 - chances), np.finfo(float).eps)
    groups = _groups(chances, variances)
    counts = np.bincount(groups)
    return Calibration(
        predicted=np.bincount(groups, chances) / counts,
        observed=np.bincount(groups, answers[given] == y) / counts,
        errors=np.sqrt(np.bincount(groups, variances)) / counts,
        counts=counts,
        confidence=confidence,
    )


def _groups(chances: Array, variances: Array) -> Array:
    """The group of each answer, from the lowest chances up. All have about the same variance."""
    order, total = np.argsort(chances, kind="stable"), variances.sum()
    count = np.clip(total // _LEAST_VARIANCE, 1, _MOST_GROUPS)
    groups = np.empty(len(order), dtype=int)
    groups[order] = np.minimum(count * np.cumsum(variances[order]) / total, count - 1)
    return groups
