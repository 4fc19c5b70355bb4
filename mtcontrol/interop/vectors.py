"""python-control knows flat vectors with a name for each entry; the blocks know records."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Generic, TypeVar

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.signals import Batch

B = TypeVar("B", bound=Batch)


class Layout(Generic[B]):
    """How records like ``template``, a batch of one run, are laid out as a vector."""

    def __init__(self, template: B) -> None:
        self.template = template
        self.names = [
            entry
            for name, values in _arrays(template)
            for entry in signal_names(name, values.shape[1:])
        ]

    def pack(self, record: B) -> Array:
        """The record as a vector."""
        return np.concatenate([np.empty(0), *(values.ravel() for _, values in _arrays(record))])

    def unpack(self, vector: Array) -> B:
        """The vector as a record."""
        taken = 0

        def take(like: Array) -> Array:
            nonlocal taken
            taken += like.size
            return vector[taken - like.size : taken].reshape(like.shape).astype(like.dtype)

        return self.template.map(take)


def signal_names(name: str, shape: tuple[int, ...]) -> list[str]:
    """``name`` for a number, and ``name[0]``, ``name[1]``, … for the entries of an array."""
    return [f"{name}[{k}]" for k in range(int(np.prod(shape)))] if shape else [name]


def _arrays(record: Batch, prefix: str = "") -> Iterator[tuple[str, Array]]:
    for name in record.__dataclass_fields__:
        value = getattr(record, name)
        if isinstance(value, Batch):
            yield from _arrays(value, "" if name == "belief" else f"{prefix}{name}_")
        elif isinstance(value, np.ndarray):
            yield prefix + name, value
