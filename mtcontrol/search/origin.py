"""The peak of T near x = 0, which exists where no coordinate is pinned."""

from __future__ import annotations

import numpy as np

from mtcontrol.search.arrays import Array
from mtcontrol.search.domains import Region
from mtcontrol.search.improvement import Improvement

_ITERATIONS = 8


def near_origin(T: Improvement, region: Region) -> Array:
    """Newton's method from 0, with the Hessian there; shape (B, 1, d).

    The short example x ≈ −y·e/τ cancels the mean's whole error in one step. As e vanishes it lies
    closer to 0 than a search at the scale of the space can resolve.
    """
    outer = T.error[:, :, None] * (T.error + T.target)[:, None, :]
    hessian = 4 * T.covariance + 2 * (outer + outer.mT) - 2 * T.rate * np.eye(region.dim)
    if T.cross is not None:
        hessian = hessian + 4 * T.cross
    inverse = np.linalg.pinv(hessian, hermitian=True)
    x = np.zeros((len(T), 1, region.dim))
    for _ in range(_ITERATIONS):
        x = region.project(x - T.gradient(x) @ inverse)
    return x
