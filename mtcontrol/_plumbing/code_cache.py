"""Keeping compiled code on disk, in the user's cache folder or under ``NUMBA_CACHE_DIR``.

Each function has a folder that is named by a digest of its code, so an edit cannot leave stale
machine code in use. A checksum shows, without importing numba, that the folder is whole.
"""

from __future__ import annotations

import hashlib
import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


def folder_for(function: Any, sources: dict[Any, Any], settings: tuple[Any, ...]) -> Path | None:
    """The folder for a function's machine code; None if its source file cannot be read.

    ``sources`` has the source of each function that compiled code can call. The digest is of the
    code in memory, because that is what numba compiles, and the files may have changed since.
    """
    import platformdirs

    code = function.__code__
    try:
        text = Path(code.co_filename).read_bytes()
    except OSError:
        return None
    # numba uses saved code only where all of these are unchanged too.
    origin = code.co_filename, code.co_firstlineno, text, sys.version, np.__version__
    loaded = _describe(settings), *_describe_function(function, sources)
    digest = hashlib.sha256(repr((origin, loaded)).encode()).hexdigest()[:16]
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("mtcontrol")
    return Path(root, f"compiled-{digest}")


def holds_code(folder: Path | None) -> bool:
    """Whether numba can load code from the folder. A damaged folder is deleted."""
    # numba does not read from a folder to which it cannot write.
    if folder is None or not os.access(folder, os.W_OK):
        return False
    with suppress(OSError):
        if (folder / "checksum").read_bytes() == _checksum(folder):
            return True
    shutil.rmtree(folder, ignore_errors=True)
    return False


def load_or_compile(make: Callable[[], Any], signature: Any, folder: Path | None) -> Any:
    """A numba function from ``make``, with its code loaded, or else compiled and saved."""
    if not holds_code(folder):
        _announce()
        # A folder that is still there may be damaged, and cannot be replaced.
        if folder and os.access(folder, os.F_OK):
            folder = None
    dispatcher = _with_cache(make(), signature, folder) if folder else None
    if dispatcher is None:
        dispatcher = make()
        dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher


def _with_cache(dispatcher: Any, signature: Any, folder: Path) -> Any:
    """The numba function with its code in place; None if the folder is of no use."""
    if not _enable_caching(dispatcher, folder):
        return None
    try:
        dispatcher.compile(signature)
        if dispatcher.stats.cache_misses:
            (folder / "checksum").write_bytes(_checksum(folder))
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)
    # After a failed write the code is compiled all the same.
    return dispatcher if dispatcher.signatures else None


def _enable_caching(dispatcher: Any, folder: Path) -> bool:
    """Whether numba took this folder. If it cannot write there, it picks one without a digest."""
    from numba import config

    usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        dispatcher.enable_caching()
    except (OSError, RuntimeError):
        return False
    finally:
        config.CACHE_DIR = usual
    return Path(dispatcher.stats.cache_path).is_relative_to(folder)


def _checksum(folder: Path) -> bytes:
    """A digest of numba's files. It does not check them, and damaged machine code can crash."""
    contents = (path.read_bytes() for path in sorted(folder.glob("*/*.nb[ic]")))
    return hashlib.sha256(b"".join(contents)).hexdigest().encode()


def _describe_function(function: Any, sources: dict[Any, Any]) -> Iterator[Any]:
    """The code of a function and of all that it calls, with the globals that they use."""
    functions = [function]
    for each in functions:
        yield _describe((each.__code__, each.__defaults__))
        for name, value in _used_globals(each):
            yield name, _describe(value)
            if isinstance(value, FunctionType) and sources.get(value) not in (None, *functions):
                functions.append(sources[value])


def _used_globals(function: Any) -> Iterator[tuple[str, Any]]:
    """The globals that a function names, and the members that it names of modules among them."""
    names, scopes = _names(function.__code__), [function.__globals__]
    # numpy's version stands for its members, some of which appear only once they are used.
    modules: set[ModuleType] = {np}
    for scope in scopes:
        for name in sorted(names & scope.keys()):
            value = scope[name]
            yield name, value
            if isinstance(value, ModuleType) and value not in modules:
                modules.add(value)
                scopes.append(vars(value))


def _names(code: CodeType) -> set[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _describe(value: Any) -> Any:
    """What compiled code can depend on in a value, in a form that every process prints alike."""
    match value:
        case CodeType():
            return value.co_code, value.co_names, value.co_varnames, _describe(value.co_consts)
        case FunctionType():
            return value.__module__, value.__qualname__
        case type():
            return value, vars(value).get("_fields"), vars(value).get("_field_defaults")
        case tuple():
            return _describe(type(value)), [_describe(each) for each in value]
        case set() | frozenset():
            return sorted(map(repr, value))
        case np.ndarray():
            return value.dtype, value.shape, value.tobytes()
    return value


@cache
def _announce() -> None:
    logging.getLogger("mtcontrol").warning(
        "mtcontrol is compiling its solvers to make them faster, which takes some seconds"
    )
