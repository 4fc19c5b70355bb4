"""The classifier to teach, fitted to labelled data."""

from __future__ import annotations

import numpy as np

from mtcontrol._checks import Array


def ridge_target(X: Array, y: Array, ridge: float) -> Array:
    """θ = (XᵀX/n + ridge·I)⁻¹Xᵀy/n, for X of shape (n, d) and y of shape (n,).

    A ridge of 0 gives least squares, and the shortest solution where there are several.
    """
    n, d = X.shape
    penalty = np.sqrt(n * ridge) * np.eye(d)
    return np.linalg.lstsq(np.vstack([X, penalty]), np.concatenate([y, np.zeros(d)]))[0]
