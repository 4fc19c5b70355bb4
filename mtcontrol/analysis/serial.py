"""Whether a filter's innovations are white: Ljung and Box's test of serial correlation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis import reading
from mtcontrol.analysis.innovations import normalised, whitened
from mtcontrol.drawing import filtering
from mtcontrol.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LAGS = 10
_STEPS_FOR_A_LAG = 5


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Whiteness:
    """The autocorrelation of normalised innovations, which is 0 at every lag for a right filter.

    Attributes
    ----------
    autocorrelation : (lags,) array, or (lags, p, p) for vectors
        Entry k − 1 is the mean of eₜ₊ₖeₜᵀ, with e scaled to a mean square of 1. It is NaN where
        no two innovations lie k steps apart.
    standard_errors : array of the same shape
        The standard deviation of each entry under a right model.
    confidence : float
        The probability that a right model passes.
    """

    autocorrelation: Array
    standard_errors: Array
    confidence: float

    @property
    def lags(self) -> Array:
        """The lags 1, 2, … of the entries."""
        return 1 + np.arange(len(self.autocorrelation))

    @property
    def band(self) -> Array:
        """The size below which a right model keeps an entry, with probability ``confidence``."""
        from scipy.stats import norm

        return norm.ppf((1 + self.confidence) / 2) * self.standard_errors

    @property
    def statistic(self) -> float:
        """Q, the sum of the squares of all entries, each in units of its standard error."""
        return float(np.nansum(np.square(self.autocorrelation / self.standard_errors)))

    @property
    def degrees(self) -> int:
        """The number of entries in Q, which are the degrees of freedom of its distribution.

        Under a right model that distribution is nearly χ².
        """
        return int(np.isfinite(self.autocorrelation).sum())

    @property
    def p_value(self) -> float:
        """The probability of so large a Q under a right model."""
        from scipy.stats import chi2

        return float(chi2.sf(self.statistic, self.degrees))

    @property
    def white(self) -> bool:
        """Whether the test passes, as it does if :attr:`p_value` ≥ 1 − :attr:`confidence`."""
        return self.p_value >= 1 - self.confidence

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the autocorrelation in its band."""
        return filtering.whiteness(self.lags, self.autocorrelation, self.band, self.confidence, ax)

    def __repr__(self) -> str:
        verdict = "white, as far as it can tell" if self.white else "not white"
        return (
            f"Ljung–Box Q = {self.statistic:.3g} up to lag {self.lags[-1]}, p = {self.p_value:.2g} "
            f"against {1 - self.confidence:.2g}: {verdict}"
        )


def whiteness(
    result: Result | ArrayLike | None = None,
    variances: ArrayLike | None = None,
    *,
    innovations: ArrayLike | None = None,
    lags: int | None = None,
    confidence: float = 0.95,
) -> Whiteness:
    """Test whether the innovations are white, so that none predicts a later one. ::

        Q = n(n + 2) Σₖ rₖ²/mₖ,    rₖ = Σₜ eₜeₜ₊ₖ / Σₜ eₜ²,    eₜ = νₜ/√Sₜ

    Call it as ``whiteness(result)`` or ``whiteness(innovations, variances)``. There are n
    innovations in all, and mₖ pairs that lie k steps apart in one run. For a single run with no
    lost scores, mₖ = n − k, and this is Ljung and Box's test. Vectors have p² correlations at each
    lag, as in Hosking's test. No mean is removed, so biased innovations fail too. If every S is
    wrong by the same factor, this test does not notice, but :func:`nis` does.

    Parameters
    ----------
    result, variances, innovations, confidence
        As for :func:`nis`.
    lags : int, optional
        The greatest lag. The default is a fifth of the steps, from 1 to 10.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=201)
    >>> mt.analysis.whiteness(noise[1:] + noise[:-1], 2.0).white
    False
    """
    confidence = checks.number("confidence", confidence, above=0, below=1)
    e = normalised(result, innovations, variances)
    lags = _greatest_lag(lags, e)
    e = _of_unit_size(e)
    there, e = (~np.isnan(e)).astype(float), np.nan_to_num(e)
    pairs = _lagged_sums(there, lags)
    if not pairs.any():
        raise ValueError(f"no two innovations lie within lags={lags} steps of each other")
    pairs[pairs == 0] = np.nan
    # Ljung and Box's (n + 2)/n: an entry's own products also enter the size that divides them.
    correction = 1 + np.diag(2 / there.sum(axis=(0, 1)))
    shape = (lags,) if e.shape[-1] == 1 else pairs.shape
    return Whiteness(
        autocorrelation=(_lagged_sums(e, lags) / pairs).reshape(shape),
        standard_errors=(1 / np.sqrt(pairs * correction)).reshape(shape),
        confidence=confidence,
    )


def _greatest_lag(lags: int | None, e: Array) -> int:
    first, last = np.flatnonzero(~np.isnan(e).all(axis=(0, 2)))[[0, -1]]
    steps = int(last - first) + 1
    if steps < 2:
        raise ValueError("whiteness needs innovations at two steps or more")
    if lags is None:
        return min(max(steps // _STEPS_FOR_A_LAG, 1), _MOST_LAGS)
    if checks.integer("lags", lags) >= steps:
        raise ValueError(f"lags must be below the {steps} steps that have innovations, got {lags}")
    return int(lags)


def _of_unit_size(e: Array) -> Array:
    """e with a mean eeᵀ of I, so that an S of the wrong size is not taken for a correlation."""
    e = e[..., ~np.isnan(e).all(axis=(0, 1))]
    rows = np.nan_to_num(e / np.sqrt((~np.isnan(e)).sum(axis=(0, 1)))).reshape(-1, e.shape[-1])
    if not reading.spectrum(rows.T @ rows).all():
        raise ValueError("the innovations are all 0 in some direction, so they have no correlation")
    return whitened(e, rows.T @ rows, "the innovations' mean square")


def _lagged_sums(e: Array, lags: int) -> Array:
    """Σ eₜ₊ₖeₜᵀ over the runs and steps, for k = 1 … lags; shape (lags, p, p)."""
    return np.array([np.einsum("rti,rtj->ij", e[:, k:], e[:, :-k]) for k in range(1, lags + 1)])
