"""The classifier to teach, fitted to labelled data."""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.arrays import Array


def ridge_target(X: Array, y: Array, ridge: float) -> Array:
    """θ = (XᵀX/n + ridge·I)⁻¹Xᵀy/n, for X of shape (n, d) and y of shape (n,) or (n, k).

    A ridge of 0 gives least squares, and the shortest solution where there are several.
    """
    n, d = X.shape
    penalty, zeros = np.sqrt(n * ridge) * np.eye(d), np.zeros((d, *y.shape[1:]))
    return np.linalg.lstsq(np.vstack([X, penalty]), np.concatenate([y, zeros]))[0]
