"""The synthetic data of the AMT paper (Liu, Hou and Tang 2020)."""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Seed, as_seed

_WIDE, _NARROW = ((36, 8), (8, 36)), ((10, 5), (5, 10))
# Each component's label, mean, covariance and number of points.
_COMPONENTS = (
    (+1, (0, 8), _WIDE, 100),
    (+1, (8, 0), _NARROW, 50),
    (-1, (-8, 0), _WIDE, 100),
    (-1, (0, -8), _NARROW, 50),
)


def mixture(*, rng: Seed = None) -> tuple[Array, Array]:
    """Two overlapping classes in the plane, each a mixture of two Gaussians.

    This is equation (19) of the AMT paper.

    Returns
    -------
    X : (300, 2) array
        The points, without a column of ones.
    y : (300,) array
        Their labels, ±1.
    """
    draw = np.random.default_rng(as_seed(rng)).multivariate_normal
    X = [draw(mean, C, size, method="cholesky") for _, mean, C, size in _COMPONENTS]
    y = [np.full(size, float(label)) for label, _, _, size in _COMPONENTS]
    return np.concatenate(X), np.concatenate(y)


def two_gaussians(dim: int, *, per_class: int = 1000, rng: Seed = None) -> tuple[Array, Array]:
    """Two classes with the means ±(0.5, …, 0.5) and the identity for a covariance.

    Parameters
    ----------
    dim : int
        The dimension d. The AMT paper uses 10 and 100.
    per_class : int
        How many points each class has.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    X : (2·per_class, d) array
        The points, without a column of ones.
    y : (2·per_class,) array
        Their labels, ±1.
    """
    y = np.repeat([1.0, -1.0], checks.integer("per_class", per_class))
    shape = len(y), checks.integer("dim", dim)
    return np.random.default_rng(as_seed(rng)).normal(0.5 * y[:, None], size=shape), y
