"""Compiling scalar code with numba, once there is enough work to repay the wait.

A function whose machine code is in the cache is loaded at its first call. Any other runs as Python
until the process has spent a few seconds that way, and is compiled at its next call. Both forms
must therefore give the same bits. Without numba, or with ``NUMBA_DISABLE_JIT=1``, all stay Python.
"""

from __future__ import annotations

import functools
import operator
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])

# The arrays that a compiled function can take: of floats with one, two and three axes, and of ints.
Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Stack = NDArray[np.float64]
Indices = NDArray[np.int64]
# The type of each annotation's entries, and its number of axes. Python's own floats will not do for
# scalars, as they raise an error on a division by zero.
_KINDS: dict[str, tuple[type, int]] = {
    "Vector": (np.float64, 1),
    "Matrix": (np.float64, 2),
    "Stack": (np.float64, 3),
    "Indices": (np.int64, 1),
    "float": (np.float64, 0),
    "int": (np.int64, 0),
    "bool": (np.bool_, 0),
}
_OPTIONS = {"error_model": "numpy"}

# The processor time that is left for running as Python. A short first lesson must fit into it even
# on a slow machine; benchmarks/first_call.py measures one.
_python_seconds_left = 5.0
# A call cannot be compiled halfway, and with more numbers than this it may outlast those seconds.
_MOST_ENTRIES_FOR_PYTHON = 20_000

# Each function that compiled code can call, with the source that is compiled for it.
_sources: dict[Any, Any] = {}
_registered: set[Any] = set()
_inlined: set[Any] = set()
_loading = threading.Lock()


def compilable(function: F) -> F:
    """Let compiled code call this function. Called from Python, it stays Python."""
    _sources[function] = function
    return function


def inlined(function: F) -> F:
    """As :func:`compilable`, for a function that makes no arrays, and takes many.

    Passing those and counting their references would take longer than its arithmetic.
    """
    _inlined.add(function)
    return compilable(function)


def compiled_as(source: Callable[..., Any]) -> Callable[[F], F]:
    """Let compiled code call ``source`` in place of a function that numba cannot compile."""

    def declare(function: F) -> F:
        _sources[function] = source
        return function

    return declare


def compiled(function: F, *, at_once: bool = False, **options: Any) -> F:
    """Compile a function for the one signature that its annotations give, when that is worth it.

    It cannot write to its arguments, and gives infinity or NaN where Python would raise. Indices
    are not checked, so the shapes of arrays that may come from a user's block must be.
    """
    runner = _Runner(function, at_once, _OPTIONS | options)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return runner.run(arguments)

    return cast(F, call)


def compiled_at_once(function: F) -> F:
    """Compile at the first call a function for which one call as Python could take far longer."""
    return compiled(function, at_once=True)


def compiled_in_any_order(function: F) -> F:
    """Compile at once, with sums reordered for vector instructions, which changes the round-off."""
    return compiled(function, at_once=True, fastmath={"reassoc", "contract"})


def stop_deferring() -> None:
    """From now on, let this process compile each function at its next call."""
    global _python_seconds_left
    _python_seconds_left = 0.0


@functools.cache
def compiles() -> bool:
    """Whether numba is installed and switched on. Finding that out imports it."""
    try:
        import numba
    except ImportError:
        return False
    return not numba.config.DISABLE_JIT


class _Runner:
    """The ways to run one function. ``run`` is the one that its next call will take."""

    def __init__(self, function: Any, at_once: bool, options: dict[str, Any]) -> None:
        annotations = function.__annotations__.items()
        self.kinds = [_KINDS[kind] for name, kind in annotations if name != "return"]
        self.converters = [_converter(*kind) for kind in self.kinds]
        self.function, self.options = function, options
        self.implementation = np.errstate(all="ignore")(function)
        self.run: Callable[[Any], Any] = self._load_and_run if at_once else self._run_first

    def _run_first(self, arguments: Any) -> Any:
        from mtcontrol._plumbing import code_cache

        ready = _numba_version() is None or code_cache.holds_code(self._folder())
        self.run = self._load_and_run if ready else self._run_as_python
        return self.run(arguments)

    def _run_as_python(self, arguments: Any) -> Any:
        global _python_seconds_left
        if _python_seconds_left <= 0 or sum(map(np.size, arguments)) > _MOST_ENTRIES_FOR_PYTHON:
            return self._load_and_run(arguments)
        start = time.thread_time()
        result = self._run_converted(arguments)
        _python_seconds_left -= time.thread_time() - start
        return result

    def _load_and_run(self, arguments: Any) -> Any:
        with _loading:
            # Another thread may have done the work while this one waited.
            if self.run not in (self._run_directly, self._run_converted):
                if compiles():
                    self.implementation = self._machine_code()
                self.run = self._run_directly if compiles() else self._run_converted
        return self.run(arguments)

    def _run_directly(self, arguments: Any) -> Any:
        """Save the conversion of the arguments, until numba refuses some for the first time."""
        try:
            return self.implementation(*arguments)
        except Exception:
            # A refusal can have many types. An error of the function's own will be raised again.
            self.run = self._run_converted
        return self.run(arguments)

    def _run_converted(self, arguments: Any) -> Any:
        return self.implementation(*map(operator.call, self.converters, arguments))

    def _folder(self) -> Path | None:
        from mtcontrol._plumbing import code_cache

        settings = (*self.kinds, *self.options.items(), _numba_version())
        return code_cache.folder_for(self.function, _sources, settings)

    def _machine_code(self) -> Any:
        import numba

        from mtcontrol._plumbing import code_cache

        _register_callees()
        signature = tuple(_numba_type(*kind) for kind in self.kinds)
        make = functools.partial(numba.njit, self.function, nogil=True, **self.options)
        return code_cache.load_or_compile(make, signature, self._folder())


@functools.cache
def _numba_version() -> str | None:
    from importlib import metadata

    try:
        return metadata.version("numba")
    except metadata.PackageNotFoundError:
        return None


def _converter(entries: type, axes: int) -> Callable[[Any], Any]:
    return functools.partial(np.ascontiguousarray, dtype=entries) if axes else entries


def _numba_type(entries: type, axes: int) -> Any:
    import numba

    scalar = numba.from_dtype(np.dtype(entries))
    return numba.types.Array(scalar, axes, "C", readonly=True) if axes else scalar


def _register_callees() -> None:
    from numba.extending import overload

    def register(callee: Any) -> None:
        options = _OPTIONS | ({"forceinline": True, "_nrt": False} if callee in _inlined else {})
        overload(callee, jit_options=options, strict=False)(lambda *_, **__: _sources[callee])

    for callee in set(_sources) - _registered:
        register(callee)
        _registered.add(callee)


@compilable
def dot(a: Vector, b: Vector) -> float:
    """aᵀb, over the length of a."""
    total = np.float64(0.0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compilable
def multiply(M: Matrix, x: Vector, product: Vector) -> None:
    """Write Mx into ``product``, for a symmetric M. A sum of rows suits vector instructions."""
    for j in range(len(M)):
        product[j] = 0
    for i in range(len(M)):
        share = x[i]
        if share:
            for j in range(len(M)):
                product[j] += share * M[i, j]


@compilable
def copy_into(destination: Vector, source: Vector) -> None:
    """``destination[:] = source``."""
    for i in range(len(destination)):
        destination[i] = source[i]
