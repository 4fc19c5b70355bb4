"""A block's settings as plain data: for a result's record, and to recognise a saved lesson."""

from __future__ import annotations

import dataclasses
import enum
import inspect
import math
import numbers
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks

_LARGEST_ARRAY = 100
_DEEPEST = 6
# A matrix with more entries than this is recognised by a checksum of each row.
_LARGEST_MATRIX = 1000
# An entry near 0 has the round-off of its array's largest.
_SHARE_OF_LARGEST = 1e-13


def describe(value: Any, depth: int = 0) -> Any:
    """A JSON description: a block by its type and fields, a large array by its shape alone."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray) and value.size <= _LARGEST_ARRAY:
        return describe(value.tolist(), depth)
    if isinstance(value, np.ndarray) or checks.is_sparse(value):
        return {"type": "array", "shape": list(value.shape)}
    if depth < _DEEPEST:
        if isinstance(value, Mapping) and len(value) <= _LARGEST_ARRAY:
            return {str(key): describe(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list | tuple) and len(value) <= _LARGEST_ARRAY:
            return [describe(item, depth + 1) for item in value]
    kind = {"type": getattr(value, "__qualname__", type(value).__qualname__)}
    return kind | (describe(fields_of(value), depth) if depth < _DEEPEST else {})


def fields_of(block: Any) -> dict[str, Any]:
    """A dataclass's fields; or any other object's public attributes, but for what it has cached."""
    if isinstance(block, type):
        return {}
    if dataclasses.is_dataclass(block):
        return {field.name: getattr(block, field.name) for field in dataclasses.fields(block)}
    return {
        name: value
        for name, value in getattr(block, "__dict__", {}).items()
        if not (name.startswith("_") or is_cached(block, name))
    }


def is_cached(block: Any, name: str) -> bool:
    """Whether this attribute is the value of a ``cached_property``."""
    return isinstance(getattr(type(block), name, None), cached_property)


def stored_name(kind: type) -> str:
    """The name that a file gives a class: the one that it declares for that, or else its own."""
    return str(vars(kind).get("_stored_as", kind.__qualname__))


def flatten(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each setting within a value, under a name such as ``problem.learner.rate``.

    A setting is None, text or an array of numbers. Code is none, so all functions are alike.
    """
    if value is None or isinstance(value, str):
        yield name, value
    elif isinstance(value, numbers.Real | np.bool_) or _is_numeric_array(value):
        yield from _flatten_numbers(name, value)
    elif isinstance(value, enum.Enum | set | frozenset):
        yield name, value.name if isinstance(value, enum.Enum) else str(sorted(map(str, value)))
    elif inspect.isroutine(value) or inspect.ismodule(value) or depth > _DEEPEST:
        yield name, "a function" if callable(value) else f"a {type(value).__name__}"
    else:
        kind, parts = _kind_and_parts(value)
        yield name, kind
        for key, part in parts.items():
            yield from flatten(name + key, part, depth + 1)


def _kind_and_parts(value: Any) -> tuple[str, dict[str, Any]]:
    """What a value is, in words, and what it holds under names such as ``[0]`` and ``.rate``."""
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}", {f"[{k}]": item for k, item in enumerate(value)}
    if isinstance(value, Mapping):
        parts = {f"[{key!r}]": item for key, item in value.items()}
        return f"a dictionary of {', '.join(sorted(parts))}", parts
    if isinstance(value, partial):
        return "a function", {".args": value.args, ".keywords": value.keywords}
    kind = f"a {stored_name(type(value)).rpartition('.')[2]}"
    if hasattr(value, "__array__") and not isinstance(value, np.ndarray | type):
        return kind, {".values": np.asarray(value)}
    return kind, {f".{name}": part for name, part in _attributes(value).items()}


def _attributes(block: Any) -> dict[str, Any]:
    """A block's fields, with the public data, slots and properties that a user's classes add.

    Of a library's object, such as a filter or a logger, only the numbers count.
    """
    from mtcontrol._plumbing.snapshot import is_own

    found, own = fields_of(block), [kind for kind in type(block).__mro__ if is_own(kind.__module__)]
    if not (own or dataclasses.is_dataclass(block)):
        return {k: v for k, v in found.items() if isinstance(v, numbers.Real | np.ndarray)}
    for name in sorted({name for kind in own for name in vars(kind)} - found.keys()):
        if not (name.startswith("_") or is_cached(block, name)):
            value = getattr(block, name, None)
            found |= {} if inspect.isroutine(value) else {name: value}
    return found


def first_difference(saved: Mapping[str, Any], now: Mapping[str, Any]) -> str | None:
    """In words, the first of the flattened settings that differs by more than round-off."""
    differences = (_difference(name, saved[name], now[name]) for name in now if name in saved)
    return next(filter(None, differences), None)


def _difference(name: str, old: Any, new: Any) -> str | None:
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray) and old.shape == new.shape:
        slack = _SHARE_OF_LARGEST * np.abs(old[np.isfinite(old)]).max(initial=0)
        same = np.isclose(new, old, rtol=checks.ROUND_OFF, atol=slack, equal_nan=True)
        places = np.argwhere(~same).tolist()
        if not places:
            return None
        at = tuple(places[0])
        name, old, new = f"{name}{places[0] or ''}", np.array(old[at]), np.array(new[at])
    old, new = _in_words(old), _in_words(new)
    return None if old == new else f"{name} was {old}, and is now {new}"


def _is_numeric_array(value: Any) -> bool:
    return (isinstance(value, np.ndarray) or checks.is_sparse(value)) and value.dtype.kind in "biuf"


def _flatten_numbers(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    shape, sparse = np.shape(value), checks.is_sparse(value)
    if len(shape) < 2 or math.prod(shape) <= _LARGEST_MATRIX:
        yield name, np.array(value.toarray() if sparse else value, dtype=float)
        return
    yield name, f"an array of shape {shape}"
    weights = 2 + np.cos(np.arange(shape[-1]))
    # Unlike a matrix product, einsum makes no copy of the default prior's identity matrix.
    sums = value @ weights if sparse else np.einsum("...j,j", value, weights)
    yield f"the checksum of the row {name}", sums


def _in_words(setting: Any) -> str:
    if np.ndim(setting):
        return f"an array of shape {setting.shape}"
    return f"{setting:.15g}" if isinstance(setting, np.ndarray) else str(setting)
