"""The probe that most reduces ‖C‖₂."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import Matrix, Vector, compiled
from mtcontrol.search.ascent import pattern_search
from mtcontrol.search.objective import Region
from mtcontrol.search.ties import principal_axes

_BISECTIONS = 36
_LEADING_AXES = 8
# One probe cannot lower a repeated top eigenvalue, so with an isotropic C all of them tie. This
# weight on the fall in trace breaks such ties, and is too small to matter otherwise.
_TIE_WEIGHT = 1e-7


@dataclass(frozen=True, eq=False)
class Reduction:
    """The fall in ‖C‖₂ as a function of the probe: shape (K,) for probes of shape (K, d)."""

    variances: Array
    axes: Array
    noise_variance: float

    @staticmethod
    def of(covariance: Array, noise_variance: float) -> Reduction:
        """The function for this C and this σ²."""
        (variances,), (axes,) = principal_axes(covariance[None])
        return Reduction(np.maximum(variances, 0), axes, noise_variance)

    def __call__(self, x: Array) -> Array:
        return _reductions(self.variances, x @ self.axes, self.noise_variance)

    def guesses(self, size: float) -> Array:
        """Points along the leading axes of C, shape (G, d), for a space of about this size."""
        lengths = size * np.outer([1, -1], 2.0 ** np.arange(-4, 5)).ravel()
        return np.concatenate([length * self.axes.T[-_LEADING_AXES:] for length in lengths])

    def best_in(self, region: Region) -> Array:
        """The end of a pattern search from the best guess, shape (d,)."""
        starts = region.project(self.guesses(region.max_squared_norm**0.5))
        return pattern_search(lambda points: self(points[0])[None], region, starts[None])[0, 0]


@compiled
def _reductions(variances: Vector, probes: Matrix, noise_variance: float) -> Vector:
    """The fall in ‖C‖₂ for probes given in the eigenbasis of C, shape (K, d).

    C₊ = C − Cxxᵀ·C/S has its top eigenvalue λ between the two largest of C, where
    Σ (cⱼxⱼ)²/(cⱼ − λ) = S. That sum rises with λ.
    """
    falls, top = np.zeros(len(probes)), variances[-1]
    widest = top - variances[-2] if len(variances) > 1 else top
    for k, x in enumerate(probes):
        S, in_trace, step = noise_variance, 0.0, widest
        for j, c in enumerate(variances):
            S, in_trace = S + c * x[j] * x[j], in_trace + (c * x[j]) * (c * x[j])
        for _ in range(_BISECTIONS if widest > 1e-12 * top else 0):
            step, total = step / 2, 0.0
            for j, c in enumerate(variances):
                total += (c * x[j]) * (c * x[j]) / (falls[k] + step - (top - c))
            falls[k] += step if total >= max(S, 1e-300) else 0.0
        falls[k] += _TIE_WEIGHT * in_trace / max(S, 1e-300)
    return falls
