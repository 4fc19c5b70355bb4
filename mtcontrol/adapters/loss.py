"""Any loss, with all of its optional parts filled in."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol.adapters import is_built_in


class AdaptedLoss(NamedTuple):
    """The parts of a :class:`~mtcontrol.losses.Loss`. ``value`` is None where it has none."""

    slope: Callable[[Array, Array], Array]
    value: Callable[[Array, Array], Array] | None
    label_kinds: tuple[str, ...]
    is_quadratic: bool


def adapt_loss(loss: Any) -> AdaptedLoss:
    """Read what a loss declares. What a user's returns is checked."""
    slope, value = getattr(loss, "slope", None), getattr(loss, "value", None)
    if slope is None or isinstance(loss, type):
        raise TypeError(f"loss must be an object with slope(), such as losses.Hinge(); got {loss}")
    if not is_built_in(type(loss)):
        slope, value = partial(_checked_slope, loss), value and partial(_checked_value, loss)
    kinds = getattr(loss, "labels", ("binary", "real"))
    return AdaptedLoss(slope, value, kinds, getattr(loss, "quadratic", False))


def _checked_slope(loss: Any, outputs: Array, y: Array) -> Array:
    slopes = np.asarray(loss.slope(outputs, np.asarray(y)))
    if slopes.shape != outputs.shape:
        raise ShapeError(
            f"{type(loss).__name__}.slope must return the outputs' shape {outputs.shape}, "
            f"got {slopes.shape}"
        )
    return slopes


def _checked_value(loss: Any, outputs: Array, y: Array) -> Array:
    values = np.asarray(loss.value(outputs, y))
    if values.shape != np.shape(y):
        raise ShapeError(
            f"{type(loss).__name__}.value must return the labels' shape {np.shape(y)}, "
            f"got {values.shape}"
        )
    return values
