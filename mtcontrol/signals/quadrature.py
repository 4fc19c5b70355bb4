"""Expectations over a standard normal ζ, as weighted sums."""

from __future__ import annotations

from functools import cache

import numpy as np

from mtcontrol._plumbing.arrays import Array


@cache
def normal_nodes(count: int) -> tuple[Array, Array]:
    """Gauss–Hermite nodes and weights, which are exact up to the degree 2·count − 1."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes, weights / weights.sum()
