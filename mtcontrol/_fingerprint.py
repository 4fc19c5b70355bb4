"""A digest of everything that decides a simulation, the same in every process.

A pickle would not do: it names a function without its code, so that a student's edited controller
would pass for the old one.
"""

from __future__ import annotations

import contextlib
import copyreg
import dataclasses
import dis
import functools
import hashlib
import io
import sys
import sysconfig
import types
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from mtcontrol import _checks

_LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes)


# A digest must outlive the release that made it. So a class that has moved keeps its first module,
# and a field that was added later does not count while it has its default.
_FIRST_MODULES = {
    "QuadraticLearner": "mtcontrol.learners.quadratic",
    "LogisticLearner": "mtcontrol.learners.logistic",
    "MomentumLearner": "mtcontrol.learners.logistic",
    "AttentiveLearner": "mtcontrol.learners.attentive",
    "Graph": "mtcontrol.observers.graph",
    "Harmonic": "mtcontrol.observers.harmonic",
    "Planner": "mtcontrol.controllers.planning.planner",
}
_LATER_FIELDS = {"labels", "example_noise", "flip_probability", "delay"}


def fingerprint(value: Any) -> str:
    """A digest of a value's data, and of the user's own code that it can reach."""
    return _Digests()(value)[:32]


class _Digests:
    def __init__(self) -> None:
        self._open: set[int] = set()
        self._code_seen: dict[Any, int] = {}

    def __call__(self, value: Any) -> str:
        if type(value) in _PLAIN:
            return _hash(repr(value).encode())
        if isinstance(value, type | types.FunctionType | types.ModuleType):
            if value in self._code_seen:
                return f"code {self._code_seen[value]}"
            self._code_seen[value] = len(self._code_seen)
        if id(value) in self._open:
            return "cycle"
        self._open.add(id(value))
        parts = [type(value).__name__, *map(self, self._parts(value))]
        self._open.remove(id(value))
        return _hash(" ".join(parts).encode())

    def _parts(self, value: Any) -> list[Any]:
        if type(value) in (list, tuple):
            return list(value)
        if isinstance(value, dict | types.MappingProxyType):
            return list(value.items())
        if isinstance(value, set | frozenset):
            return sorted(map(fingerprint, value))
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return [
                str(value.dtype),
                value.shape,
                _hash(np.ascontiguousarray(value).ravel().view("B")),
            ]
        if _checks.is_sparse(value):
            rows = value.tocsr()
            return [rows.shape, rows.data, rows.indices, rows.indptr]
        if isinstance(value, types.ModuleType):
            own = {} if _is_library(value.__name__) else vars(value)
            return [value.__name__, {n: own[n] for n in sorted(own) if not n.startswith("__")}]
        if isinstance(value, io.TextIOWrapper) and value.writable():
            return []
        if isinstance(value, type | types.FunctionType) and not _is_own_code(value):
            return [_home(value), value.__qualname__]
        return _code_parts(value) or _object_parts(value)


def _code_parts(value: Any) -> list[Any]:
    """What a class or a function of the user's consists of; nothing for any other value."""
    if isinstance(value, type):
        members = {
            name: member
            for name, member in vars(value).items()
            if (isinstance(member, types.FunctionType) or not name.startswith("__"))
            and name not in ("_abc_impl", "__repr__")
        }
        return ["class", value.__qualname__, value.__bases__, members]
    if isinstance(value, types.FunctionType):
        steps = [step for code in _nested(value.__code__) for step in dis.get_instructions(code)]
        names = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
        used = {name: value.__globals__[name] for name in names if name in value.__globals__}
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        return [
            value.__code__,
            value.__defaults__,
            value.__kwdefaults__,
            closure,
            used,
            list(_imports(value)),
        ]
    if isinstance(value, types.CodeType):
        return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, classmethod):
        return [value.__func__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, functools.cached_property):
        return [value.func]
    if isinstance(value, types.MemberDescriptorType):
        return [value.__name__]
    return [value.__wrapped__] if callable(value) and hasattr(value, "__wrapped__") else []


def _object_parts(value: Any) -> list[Any]:
    """An object's class and state. Our own blocks count by their fields, without their caches."""
    if dataclasses.is_dataclass(value) and type(value).__module__.startswith("mtcontrol."):
        counted = (
            getattr(value, field.name)
            for field in dataclasses.fields(value)
            if field.name not in _LATER_FIELDS
            or not np.array_equal(getattr(value, field.name), cast(Any, field.default))
        )
        return [type(value), *counted]
    reduce = copyreg.dispatch_table.get(type(value))
    recipe: Any = reduce(value) if reduce else value.__reduce_ex__(4)
    if isinstance(recipe, str):
        return [recipe]
    return [_without_caches(part, type(value)) for part in recipe]


def _without_caches(part: Any, kind: type) -> Any:
    """A part of a pickling recipe, as it was before the object was used."""
    if isinstance(part, Iterator):
        return list(part)
    if type(part) is not dict:
        return part
    return {
        name: item
        for name, item in part.items()
        if not isinstance(getattr(kind, str(name), None), functools.cached_property)
    }


def _home(value: Any) -> str:
    ours = (value.__module__ or "").startswith("mtcontrol.")
    return _FIRST_MODULES.get(value.__qualname__, value.__module__) if ours else value.__module__


def _nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _nested(constant)


def _imports(function: types.FunctionType) -> Iterator[types.ModuleType]:
    """The modules that a function imports in its body. Each import follows its level and names."""
    for code in _nested(function.__code__):
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                with contextlib.suppress(ImportError):
                    yield __import__(
                        step.argval, function.__globals__, {}, names.argval, level.argval
                    )


def _is_own_code(value: Any) -> bool:
    """Whether a name alone would not tell what it does: a library's closure counts as well."""
    return "<locals>" in value.__qualname__ or not _is_library(value.__module__ or "")


def _is_library(module: str) -> bool:
    if module.partition(".")[0] in ("mtcontrol", *sys.builtin_module_names):
        return True
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return module != "__main__" and (file.startswith(_LIBRARY_FOLDERS) or "-packages" in file)


def _hash(data: Any) -> str:
    return hashlib.sha256(data).hexdigest()
