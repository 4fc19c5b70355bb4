"""A digest of our own blocks by their fields, which stays the same from release to release."""

from __future__ import annotations

import dataclasses
import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks

# A class that has moved keeps its first module, and a later field counts only off its default.
_MODULES = {
    "QuadraticLearner": "mtcontrol.learners.quadratic",
    "LogisticLearner": "mtcontrol.learners.logistic",
    "MomentumLearner": "mtcontrol.learners.logistic",
    "AttentiveLearner": "mtcontrol.learners.attentive",
    "Graph": "mtcontrol.observers.graph",
    "Harmonic": "mtcontrol.observers.harmonic",
    "Planner": "mtcontrol.controllers.planning.planner",
}
_LATER_FIELDS = {"labels", "example_noise", "flip_probability", "delay"}


def fingerprint(value: Any, foreign: Callable[[Any], str]) -> str:
    """``foreign`` gives the digest of a part that is neither plain data nor one of our blocks."""
    classes: dict[type, int] = {}

    def digest(value: Any) -> str:
        if value is None or type(value) in (bool, int, float, str):
            return _hash(repr(value).encode())
        if isinstance(value, type):
            if value in classes:
                return f"code {classes[value]}"
            classes[value] = len(classes)
        if (parts := _parts(value)) is None:
            return foreign(value)
        return _hash(" ".join([type(value).__name__, *map(digest, parts)]).encode())

    return digest(value)[:32]


def _parts(value: Any) -> list[Any] | None:
    if type(value) in (list, tuple, dict):
        return list(value.items() if isinstance(value, dict) else value)
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return [str(value.dtype), value.shape, _hash(value.tobytes())]
    if checks.is_sparse(value):
        rows = value.tocsr()
        return [rows.shape, rows.data, rows.indices, rows.indptr]
    kind = value if isinstance(value, type) else type(value)
    if not (kind.__module__.startswith("mtcontrol.") and dataclasses.is_dataclass(kind)):
        return None
    if value is kind:
        return [_MODULES.get(kind.__qualname__, kind.__module__), kind.__qualname__]
    fields: Any = [(field, getattr(value, field.name)) for field in dataclasses.fields(value)]
    return [kind] + [
        held
        for field, held in fields
        if field.name not in _LATER_FIELDS or not np.array_equal(held, field.default)
    ]


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
