"""Choosing among equals by a rule, and not by round-off, which differs between processors."""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import compilable

#: Values that agree to this share are equal.
TIE = 1e-13
#: The same for the results of two numerical searches, which are less exact than a formula.
SEARCHED_TIE = 1e-9
_SAME_EIGENVALUE = 1e-11


def first_best(values: Array, axis: int = -1, tie: float = TIE) -> Array:
    """The position of the first value that ties with the greatest."""
    top = np.maximum.reduce(values, axis, keepdims=True)
    return (values >= top * (1 - np.copysign(tie, top))).argmax(axis=axis)


def exceeds(values: Array, others: Array, tie: float = TIE) -> Array:
    """Where the values are above the others, and do not just tie with them."""
    return values > others * (1 + np.copysign(tie, others))


@compilable
def beats(value: float, other: float) -> bool:
    """:func:`exceeds` for two numbers."""
    return value > other + TIE * abs(other)


def principal_axes(matrices: Array) -> tuple[Array, Array]:
    """``numpy.linalg.eigh`` for shape (B, d, d), with a rule for a repeated eigenvalue.

    Its eigenvectors could be any basis of their space. Here they are the coordinate axes, projected
    onto that space and made orthonormal in turn, and the eigenvalues are made exactly equal.
    """
    values, axes = np.linalg.eigh(matrices)
    distinct = np.diff(values) > _SAME_EIGENVALUE * np.abs(values[:, 1:])
    for k in np.flatnonzero(~distinct.all(axis=1)):
        for group in np.split(np.arange(values.shape[1]), 1 + np.flatnonzero(distinct[k])):
            if len(group) > 1:
                values[k, group] = values[k, group[-1]]
                axes[k][:, group] = _nearest_coordinate_axes(axes[k][:, group])
    return values, axes


def signed(vectors: Array) -> Array:
    """Of v and −v, the one whose largest coordinate is positive; shape (..., d)."""
    largest = first_best(np.abs(vectors), tie=SEARCHED_TIE)[..., None]
    return vectors * np.sign(np.take_along_axis(vectors, largest, -1))


def _nearest_coordinate_axes(basis: Array) -> Array:
    """Gram–Schmidt on the projected axes, each time on the one of which most is left."""
    projector, turned = basis @ basis.T, np.empty(basis.shape[::-1])
    left = projector.diagonal().copy()
    for k in range(len(turned)):
        axis = first_best(left, tie=SEARCHED_TIE)
        turned[k] = projector[axis] - turned[:k, axis] @ turned[:k]
        turned[k] /= np.linalg.norm(turned[k])
        left -= turned[k] ** 2
    return turned.T
