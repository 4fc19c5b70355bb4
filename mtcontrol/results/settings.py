"""Blocks as plain data, for the record."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks

_LARGEST_ARRAY = 100
_DEEPEST = 6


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
    return kind | (describe(_fields(value), depth) if depth < _DEEPEST else {})


def _fields(block: Any) -> dict[str, Any]:
    if isinstance(block, type):
        return {}
    if dataclasses.is_dataclass(block):
        return {field.name: getattr(block, field.name) for field in dataclasses.fields(block)}
    attributes = getattr(block, "__dict__", {})
    return {name: value for name, value in attributes.items() if not name.startswith("_")}
