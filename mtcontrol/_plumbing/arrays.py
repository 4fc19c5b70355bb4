"""The few array operations that the whole package shares."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# A block of about this many entries stays in the processor's cache.
_BLOCK_ENTRIES = 2**15


def repeated(values: Array, count: int) -> Array:
    """The same values ``count`` times along a new first axis, without a copy."""
    if not values.flags.c_contiguous:
        return np.broadcast_to(values, (count, *values.shape))
    # The same view, at a fifth of the cost. A step makes several.
    view = np.ndarray((count, *values.shape), values.dtype, values, 0, (0, *values.strides))
    view.flags.writeable = False
    return view


def row_blocks(count: int, size: int) -> Iterator[Array]:
    """The numbers below ``count``, a few at a time, where each stands for ``size`` entries."""
    step = max(1, _BLOCK_ENTRIES // size)
    return (np.arange(start, min(start + step, count)) for start in range(0, count, step))


def once_for_repeats(function: Callable[[Array], Array], values: Array) -> Array:
    """``function(values)``, which is spared each entry that equals the one before it."""
    flat = values.reshape(len(values), -1)
    is_new = np.r_[True, (flat[1:] != flat[:-1]).any(axis=1)]
    return function(values[is_new])[is_new.cumsum() - 1]


def every(mask: Array) -> bool:
    """``mask.all()`` at a quarter of the cost, for the tests that are made at each step."""
    return np.count_nonzero(mask) == mask.size


def dot(a: Array, b: Array) -> Array:
    """The inner product along the last axis."""
    return np.einsum("...i,...i->...", a, b)


def square_root(covariance: Array) -> Array:
    """The symmetric L with LLᵀ = C, for C of shape (..., d, d).

    Unlike a Cholesky factor, it exists for a singular C and for one that round-off has left
    slightly indefinite.
    """
    variances, axes = np.linalg.eigh(covariance)
    return (axes * np.sqrt(np.maximum(variances, 0))[..., None, :]) @ axes.mT
