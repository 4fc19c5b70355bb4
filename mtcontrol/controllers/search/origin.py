"""The peak of T near x = 0, which exists where no coordinate is pinned."""

from __future__ import annotations

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.controllers.improvement import Improvement
from mtcontrol.spaces.space import Region

_ITERATIONS = 8


def near_origin(T: Improvement, region: Region) -> Array:
    """Newton's method from 0, with the Hessian there; shape (B, 1, d).

    The short example x ≈ −y·e/τ cancels the mean's whole error in one step. As e vanishes it lies
    closer to 0 than a search at the scale of the space can resolve.
    """
    cross = T.error[:, :, None] * (T.error + T.target)[:, None, :]
    hessian = 4 * T.covariance + 2 * (cross + cross.mT) - 2 * T.rate * np.eye(region.dim)
    inverse = np.linalg.pinv(hessian, hermitian=True)
    x = np.zeros((len(T), 1, region.dim))
    for _ in range(_ITERATIONS):
        x = region.project(x - T.gradient(x) @ inverse)
    return x
