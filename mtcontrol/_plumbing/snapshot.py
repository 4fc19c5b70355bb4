"""A value as bytes that hold all of the user's own code and data in it, and their digest.

cloudpickle does the work. It is told to send the user's modules whole, where it would send their
names, so that what runs is the code and the globals of this moment. The bytes never go to a file.
"""

from __future__ import annotations

import contextlib
import dis
import functools
import hashlib
import io
import pickle
import re
import sys
import sysconfig
import types
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import cloudpickle
import numpy as np

from mtcontrol._plumbing import checks

_LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_INSTALLED = re.compile(r"[/\\](site|dist)-packages[/\\]")
_LOOKUPS = {"globals", "eval", "exec", "__import__"}
_TRACKING_ID = re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True)
class Snapshot:
    """The bytes, and the installed packages that they name."""

    content: bytes
    packages: frozenset[str]

    @staticmethod
    def of(value: Any) -> Snapshot:
        """A ValueError says why the bytes could not hold all that the value's code depends on."""
        file = io.BytesIO()
        sender, receiver = _Sender(file), _Receiver(file)
        try:
            sender.dump(value)
            file.seek(0)
            receiver.load()
        except Exception as error:  # A user's __reduce__ may raise anything.
            raise ValueError(str(error)) from None
        if sender.objections:
            raise ValueError(sender.objections[0])
        packages = {name.partition(".")[0] for name in sender.modules | receiver.modules}
        return Snapshot(file.getvalue(), frozenset(packages))


def digest(value: Any) -> str:
    """The same, in any process, for values whose snapshots differ at most in line numbers."""
    hashed = hashlib.sha256()
    _Hasher(types.SimpleNamespace(write=hashed.update)).dump(value)
    return hashed.hexdigest()[:32]


def is_own(module: str) -> bool:
    """Whether a module is the user's: it is neither installed nor part of Python or mtcontrol."""
    top = module.partition(".")[0]
    if top in ("mtcontrol", "__main__"):
        return top == "__main__"
    found = sys.modules.get(top)
    place = getattr(found, "__file__", None) or next(iter(getattr(found, "__path__", [])), None)
    if place is None:
        return top not in sys.stdlib_module_names
    return not (place.startswith(_LIBRARY_FOLDERS) or _INSTALLED.search(place))


class _Module:
    """A user's module in a snapshot. It shares its globals with its functions, as the real one."""

    def __init__(self, shared: dict[str, Any]) -> None:
        self.__dict__ = shared


class _Sender(cloudpickle.Pickler):
    def __init__(self, file: Any) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.modules: set[str] = set()
        self.objections: list[str] = []

    def dump(self, value: Any) -> None:
        before = cloudpickle.list_registry_pickle_by_value()
        try:
            super().dump(value)
        finally:
            for name in cloudpickle.list_registry_pickle_by_value() - before:
                cloudpickle.unregister_pickle_by_value(sys.modules[name])

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.ModuleType) and is_own(value.__name__):
            held = {k: v for k, v in vars(value).items() if k[:2] != "__" or k == "__file__"}
            return _Module, (self.globals_ref.setdefault(id(vars(value)), {}),), held
        if isinstance(value, functools.cached_property):
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        if hasattr(type(value), "cache_info") and is_own(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, types.ModuleType):
            self._meet(value.__name__)
        elif isinstance(value, type | types.FunctionType):
            self._meet(value.__module__ or "")
        elif isinstance(value, types.CodeType):
            self.objections += _lookups(value)
        elif any(kind.__module__.startswith("mtcontrol.") for kind in type(value).__mro__):
            return _without_caches(value)
        recipe = super().reducer_override(value)
        if isinstance(value, type) and isinstance(recipe, tuple):
            # With its random id, loading a class would overwrite the one that it was made from.
            parts = [None if type(p) is str and _TRACKING_ID.fullmatch(p) else p for p in recipe[1]]
            return recipe[0], tuple(parts), *recipe[2:]
        return recipe

    def _meet(self, name: str) -> None:
        if name in sys.modules and is_own(name):
            cloudpickle.register_pickle_by_value(sys.modules[name])
        elif name in sys.modules:
            self.modules.add(name)


class _Hasher(_Sender):
    def reducer_override(self, value: Any) -> Any:
        """A function's unused globals do not count, nor a class's text, which may be generated."""
        recipe = super().reducer_override(value)
        if isinstance(value, type) and isinstance(recipe, tuple) and len(recipe) > 2:
            for name in ("__doc__", "__firstlineno__"):
                recipe[2][0].pop(name, None)
        if not (isinstance(value, types.FunctionType) and isinstance(recipe, tuple)):
            return recipe
        recipe[2][1].pop("_cloudpickle_submodules", None)
        return recipe[0], tuple(part for part in recipe[1] if type(part) is not dict), *recipe[2:]

    def persistent_id(self, value: Any) -> Any:
        """What a pickle shows of a value's address, order in memory or place in a file, goes."""
        if type(value) is str:
            return bytearray(value.encode(errors="surrogatepass"))
        if type(value) in (set, frozenset):
            return [type(value), *sorted(map(digest, value))]
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()]
        if isinstance(value, TypeVar):
            return [value.__name__]
        if type(value).__module__ == "numba.core.registry":
            return [value.py_func, value.targetoptions]
        if checks.is_sparse(value):
            rows = value.tocsr()
            return [type(value), rows.shape, rows.data, rows.indices, rows.indptr]
        if isinstance(value, types.CodeType):
            names = [value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars]
            counts = [value.co_argcount, value.co_kwonlyargcount, value.co_flags]
            return [value.co_code, value.co_exceptiontable, [*value.co_consts], repr(names), counts]
        return None


class _Receiver(pickle.Unpickler):
    """Loads a snapshot on trial, to see what it leaves to the worker's own imports."""

    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def find_class(self, module: str, name: str) -> Any:
        if is_own(module):
            raise ValueError(f"{module}.{name} can be sent by its name alone, not with its code")
        self.modules.add(module)
        return super().find_class(module, name)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _without_caches(block: Any) -> Any:
    """One of our blocks, or a user's subclass of one, without the caches that we gave it."""
    recipe = list(block.__reduce_ex__(pickle.HIGHEST_PROTOCOL))
    if len(recipe) > 2 and isinstance(recipe[2], dict):
        recipe[2] = {
            name: held
            for name, held in recipe[2].items()
            if not _is_our_cache(getattr(type(block), name, None))
        }
    return tuple(recipe)


def _is_our_cache(member: Any) -> bool:
    cached = isinstance(member, functools.cached_property)
    return cached and member.func.__module__.startswith("mtcontrol.")


def _lookups(code: types.CodeType) -> Iterator[str]:
    """Where a function finds the user's code or globals only as it runs, unlike a snapshot."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    used = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    by_name = "import_module" in code.co_names or {"sys", "modules"} <= set(code.co_names)
    if by_name or used & _LOOKUPS:
        yield f"{code.co_qualname} looks up a module or a global by its name"
    # An import comes two steps after its level, which is 0 unless it is relative.
    for level, step in zip(steps, steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            with contextlib.suppress(ImportError, ValueError):
                __import__(step.argval)
            if level.argval or is_own(step.argval):
                yield f"{code.co_qualname} imports {step.argval}; do that at the top of the file"
