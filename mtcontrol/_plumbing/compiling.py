"""Compiling scalar code with numba, on its first call.

Without numba, or with ``NUMBA_DISABLE_JIT=1``, the same source runs as Python.
"""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])

# The arrays that a compiled function can take: of floats with one, two and three axes, and of ints.
Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Stack = NDArray[np.float64]
Indices = NDArray[np.int64]
_ARRAYS = {
    "Vector": (float, 1),
    "Matrix": (float, 2),
    "Stack": (float, 3),
    "Indices": (np.int64, 1),
}
_SCALARS = {"float": float, "int": np.int64, "bool": bool}

# Each function that compiled code can call, with the source that is compiled for it.
_sources: dict[Any, Any] = {}
_registered: set[Any] = set()
_loading = threading.Lock()


def compilable(function: F) -> F:
    """Let compiled code call this function. Called from Python, it stays Python."""
    _sources[function] = function
    return function


def compiled_as(source: Callable[..., Any]) -> Callable[[F], F]:
    """Let compiled code call ``source`` in place of a function that numba cannot compile."""

    def declare(function: F) -> F:
        _sources[function] = source
        return function

    return declare


def compiled(function: F, **options: Any) -> F:
    """Compile a function for the one signature that its annotations give.

    It cannot write to its arguments, and gives infinity or NaN where Python would raise. Indices
    are not checked, so the shapes of arrays that may come from a user's block must be.
    """
    kinds = [kind for name, kind in function.__annotations__.items() if name != "return"]
    converters = [_converter(kind) for kind in kinds]
    implementation = None

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal implementation
        if implementation is None:
            with _loading:
                implementation = _implementation(function, kinds, options)
        return implementation(*[fit(each) for fit, each in zip(converters, arguments, strict=True)])

    return cast(F, call)


def compiled_in_any_order(function: F) -> F:
    """The same, with sums reordered for vector instructions: their round-off is the processor's."""
    return compiled(function, fastmath={"reassoc", "contract"})


@functools.cache
def compiles() -> bool:
    """Whether numba is installed and switched on."""
    try:
        import numba
    except ImportError:
        return False
    return not numba.config.DISABLE_JIT


def _converter(kind: str) -> Callable[[Any], Any]:
    if kind in _SCALARS:
        return _SCALARS[kind]
    return functools.partial(np.ascontiguousarray, dtype=_ARRAYS[kind][0])


def _implementation(function: Any, kinds: list[str], options: dict[str, Any]) -> Callable[..., Any]:
    if not compiles():
        return np.errstate(all="ignore")(function)
    import numba.extending

    from mtcontrol._plumbing.code_cache import cached

    def type_of(kind: str) -> Any:
        if kind in _SCALARS:
            return numba.from_dtype(np.dtype(_SCALARS[kind]))
        entries, axes = _ARRAYS[kind]
        return numba.types.Array(numba.from_dtype(np.dtype(entries)), axes, "C", readonly=True)

    for callee in set(_sources) - _registered:
        register = numba.extending.overload(callee, {"error_model": "numpy"}, strict=False)
        register(_always(_sources[callee]))
        _registered.add(callee)
    dispatcher = numba.njit(function, error_model="numpy", nogil=True, **options)
    return cached(dispatcher, tuple(map(type_of, kinds)))


def _always(source: Any) -> Callable[..., Any]:
    return lambda *_, **__: source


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
