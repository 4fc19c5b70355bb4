"""Records whose arrays share a leading axis of runs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.signals.state import map_leaves, select


@dataclass(frozen=True, eq=False)
class Batch:
    """A record in which row k of every array belongs to run k. Other fields are shared."""

    def select(self, runs: int | Array) -> Self:
        """Keep the runs at these positions. A single integer drops the axis of runs."""
        return select(self, runs)

    def as_batch(self) -> Self:
        """Turn the record of one run into a batch of one."""
        return self.map(lambda values: values[None])

    def map(self, function: Callable[[Array], Array]) -> Self:
        """Apply ``function`` to every array, in nested records too, in the order of the fields."""

        def on_arrays(leaf: Any) -> Any:
            return function(np.asarray(leaf)) if isinstance(leaf, np.ndarray | np.generic) else leaf

        return map_leaves(on_arrays, self)

    def replaced(self, **changes: object) -> Self:
        """``dataclasses.replace`` without the constructor, as a step calls it a dozen times."""
        record = object.__new__(type(self))
        object.__setattr__(record, "__dict__", self.__dict__ | changes)
        return record
