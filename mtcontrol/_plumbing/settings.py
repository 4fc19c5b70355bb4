"""A block's settings as plain data: for a result's record, and to recognise a saved lesson."""

from __future__ import annotations

import dataclasses
import inspect
import math
import numbers
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks

_LARGEST_ARRAY = 100
_DEEPEST = 6
# A matrix with more entries than this is recognised by a checksum of each row.
_LARGEST_MATRIX = 1000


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
    elif inspect.isroutine(value) or inspect.ismodule(value) or depth > _DEEPEST:
        yield name, "a function" if callable(value) else f"a {type(value).__name__}"
    elif isinstance(value, Mapping | list | tuple):
        yield f"the length of {name}", np.array(len(value))
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from flatten(f"{name}[{key!r}]", item, depth + 1)
    else:
        yield name, f"a {stored_name(type(value)).rpartition('.')[2]}"
        for key, item in fields_of(value).items():
            yield from flatten(f"{name}.{key}", item, depth + 1)


def first_difference(saved: Mapping[str, Any], now: Mapping[str, Any]) -> str | None:
    """In words, the first of the flattened settings that differs by more than round-off."""
    differences = (_difference(name, saved[name], now[name]) for name in now if name in saved)
    return next(filter(None, differences), None)


def _difference(name: str, old: Any, new: Any) -> str | None:
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray) and old.shape == new.shape:
        slack = checks.ROUND_OFF * np.abs(old[np.isfinite(old)]).max(initial=0)
        places = np.argwhere(~np.isclose(old, new, rtol=0, atol=slack, equal_nan=True)).tolist()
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
