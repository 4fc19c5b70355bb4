"""Vector operations as loops. numba takes seconds to compile numpy's own."""

from __future__ import annotations

import numpy as np

from mtcontrol.search.compiled import Matrix, Vector, compilable


@compilable
def dot(a: Vector, b: Vector) -> float:
    """aᵀb, over the length of a."""
    total = np.float64(0.0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compilable
def multiply(M: Matrix, x: Vector, product: Vector) -> None:
    """Write Mx into ``product``, for a symmetric M. A sum of rows suits vector instructions."""
    for j in range(len(M)):
        product[j] = 0
    for i in range(len(M)):
        share = x[i]
        if share:
            for j in range(len(M)):
                product[j] += share * M[i, j]


@compilable
def copy_into(destination: Vector, source: Vector) -> None:
    """``destination[:] = source``."""
    for i in range(len(destination)):
        destination[i] = source[i]
