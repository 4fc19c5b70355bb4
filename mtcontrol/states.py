"""A block's state, which the loop carries without knowing its fields.

A state is arrays and numbers, nested in dataclasses, named tuples, tuples, lists and dictionaries.
Row k of every array belongs to run k. A plain number, text and None are shared by the runs.
"""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array, repeated
from mtcontrol._plumbing.checks import ShapeError

#: The metadata of a dataclass field that never changes, and so is no part of the state.
CONSTANT = {"constant": True}
_NUMBERS = (int, float, np.generic)
_LEAVES = (np.ndarray, *_NUMBERS)


def parts(node: Any) -> Mapping[Any, Any] | None:
    """What a record or a container holds, by name or position; None for anything else."""
    if (names := _field_names(type(node))) is not None:  # type: ignore[arg-type]
        return {name: getattr(node, name) for name in names[0]}
    if isinstance(node, tuple | list):
        return dict(zip(getattr(node, "_fields", range(len(node))), node, strict=True))
    return node if isinstance(node, dict) else None


def given_parts(node: Any) -> dict[Any, Any]:
    """The parts of a record that are not None."""
    return {name: part for name, part in (parts(node) or {}).items() if part is not None}


def with_parts(node: Any, changes: Mapping[Any, Any]) -> Any:
    """A copy of a record or a container with some parts changed. No constructor checks them."""
    if (names := _field_names(type(node))) is not None:  # type: ignore[arg-type]
        record = object.__new__(type(node))
        for name in names[1]:
            value = changes[name] if name in changes else getattr(node, name)
            object.__setattr__(record, name, value)
        return record
    if isinstance(node, dict):
        own = copy.copy(node)
        for name, value in changes.items():
            own[name] = value
        return own
    merged = {**(parts(node) or {}), **changes}
    return getattr(node, "_make", type(node))(merged.values())


def leaves(state: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each array and number with the names that lead to it, in the order of :func:`map_leaves`."""
    if isinstance(state, _LEAVES):
        yield path, state
    elif state is not None:
        for name, part in (parts(state) or {}).items():
            yield from leaves(part, (*path, str(name)))


def map_leaves(function: Callable[[Any], Any], state: Any) -> Any:
    """The state with ``function`` applied to each array and number."""
    if isinstance(state, _LEAVES):
        return function(state)
    if state is None or (held := parts(state)) is None:
        return state
    changes = {name: map_leaves(function, part) for name, part in held.items() if part is not None}
    return with_parts(state, changes)


def select(state: Any, runs: int | Array) -> Any:
    """Keep the runs at these positions. A single integer drops the axis of runs."""
    return map_leaves(lambda leaf: _rows(leaf, runs) if np.ndim(leaf) else leaf, state)


def copied(state: Any) -> Any:
    """A copy that a block may change in place."""
    return map_leaves(_copy, state)


def protected(state: Any) -> Any:
    """A state that no block can change the original through. Read-only arrays need no copy."""

    def own(leaf: Any) -> Any:
        return leaf.copy() if isinstance(leaf, np.ndarray) and leaf.flags.writeable else leaf

    return map_leaves(own, state)


def stack(whose: str, states: Sequence[Any]) -> Any:
    """The states of single runs as one. A Python number on which they all agree stays shared."""

    def stacked(path: str, values: Sequence[Any]) -> Any:
        first = values[0]
        if not isinstance(first, np.ndarray | np.generic) and _all_equal(values):
            return first
        numeric = all(isinstance(value, _LEAVES) for value in values)
        if not numeric or len({np.shape(value) for value in values}) > 1:
            raise ShapeError(f"{whose}{path} must be a number or an array of one shape in all runs")
        return np.array(values)

    return _combine(whose, stacked, states)


def merge(whose: str, chosen: Array, state: Any, other: Any) -> Any:
    """``state`` in the chosen runs, a bool array, and ``other`` in the rest."""

    def merged(path: str, pair: Sequence[Any]) -> Any:
        if all(np.ndim(value) for value in pair):
            return np.where(chosen.reshape(-1, *[1] * (pair[0].ndim - 1)), *pair)
        if not _all_equal(pair):
            raise ValueError(
                f"{whose}{path} is shared by the runs, but changes in only some of them, as the "
                "others are probed; let init make it an array with a leading axis of runs"
            )
        return pair[0]

    return _combine(whose, merged, (state, other))


def check(whose: str, state: Any, runs: int, path: str = "") -> None:
    """Refuse a state that could not be selected by run or saved."""
    if isinstance(state, np.ndarray) and state.dtype.kind in "biuf":
        if state.ndim and len(state) != runs:
            raise ShapeError(
                f"{whose}{path} must have a leading axis of {runs} runs, got shape {state.shape}"
            )
    elif (held := parts(state)) is not None:
        for name, part in held.items():
            if part is not None:
                check(whose, part, runs, f"{path}[{name!r}]")
    elif not (state is None or isinstance(state, (str, *_NUMBERS))):
        raise TypeError(
            f"{whose}{path} must be real arrays and numbers, nested in dataclasses, tuples, lists "
            f"or dictionaries; got a {type(state).__name__}"
        )


def for_each_run(values: Array, runs: int) -> Array:
    """The same values for every run, shape (runs, ...), without a copy."""
    return repeated(values, runs)


def filled(value: float, shape: tuple[int, ...]) -> Array:
    """One number as a read-only array of this shape, which takes no memory."""
    return np.ndarray(shape, float, np.float64(value).tobytes(), 0, (0,) * len(shape))


@cache
def _field_names(kind: type) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """A dataclass's fields that can change, and all of them."""
    if not dataclasses.is_dataclass(kind):
        return None
    fields = dataclasses.fields(kind)
    changing = tuple(field.name for field in fields if not field.metadata.get("constant"))
    return changing, tuple(field.name for field in fields)


def _combine(
    whose: str, function: Callable[[str, Sequence[Any]], Any], nodes: Sequence[Any], path: str = ""
) -> Any:
    held: list[Any] = [parts(node) for node in nodes]
    if all(each is None for each in held):
        return function(path, nodes)
    if any(each is None or each.keys() != held[0].keys() for each in held):
        raise ValueError(f"{whose}{path} must have the same fields in all runs")
    changes = {
        name: _combine(whose, function, [each[name] for each in held], f"{path}[{name!r}]")
        for name in held[0]
    }
    return with_parts(nodes[0], changes)


def _all_equal(values: Sequence[Any]) -> bool:
    return all(value is values[0] or np.array_equal(value, values[0]) for value in values)


def _copy(leaf: Any) -> Any:
    if isinstance(leaf, np.ndarray) and leaf.ndim:
        return leaf.copy()
    return leaf.item() if isinstance(leaf, np.ndarray | np.generic) else leaf


def _rows(values: Array, runs: int | Array) -> Array:
    if isinstance(runs, np.ndarray) and values.strides[0] == 0 and len(values):
        return for_each_run(values[0], np.arange(len(values))[runs].size)
    return values[runs]
