"""Records whose arrays share a leading axis of runs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from mtcontrol._checks import Array


@dataclass(frozen=True, eq=False)
class Batch:
    """A record in which row k of every array belongs to run k. Other fields are shared."""

    def select(self, runs: int | Array) -> Self:
        """Keep the runs at these positions. A single integer drops the axis of runs."""
        return self.map(lambda values: _rows(values, runs))

    def as_batch(self) -> Self:
        """Turn the record of one run into a batch of one."""
        return self.map(lambda values: values[None])

    def map(self, function: Callable[[Array], Array]) -> Self:
        """Apply ``function`` to every array, in nested records too, in the order of the fields."""
        changes: dict[str, object] = {}
        for name in self.__dataclass_fields__:
            value = getattr(self, name)
            if isinstance(value, Batch):
                changes[name] = value.map(function)
            elif isinstance(value, np.ndarray | np.generic):
                changes[name] = function(np.asarray(value))
        return self.replaced(**changes)

    def replaced(self, **changes: object) -> Self:
        """``dataclasses.replace`` without the constructor, as a step calls it a dozen times."""
        record = object.__new__(type(self))
        vars(record).update(vars(self), **changes)
        return record


def for_each_run(values: Array, runs: int) -> Array:
    """The same values for every run, shape (runs, ...), without a copy."""
    return np.broadcast_to(values, (runs, *values.shape))


def _rows(values: Array, runs: int | Array) -> Array:
    if isinstance(runs, np.ndarray) and values.strides[0] == 0 and len(values):
        return for_each_run(values[0], np.arange(len(values))[runs].size)
    return values[runs]
