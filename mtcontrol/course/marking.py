"""What every check of an exercise shares: reading an answer, and saying what is wrong with it."""

from __future__ import annotations

import contextlib
import functools
import io
import traceback
from collections.abc import Callable
from typing import Any, ParamSpec

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array

P = ParamSpec("P")


class WrongAnswer(AssertionError):
    """An exercise's answer is not right yet."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of the traceback, which would quote the check's source.
        return [f"Not right yet: {self}"]


def check(test: Callable[P, None]) -> Callable[P, None]:
    """Make a check that prints "Right.", or raises `WrongAnswer` with the reason."""

    @functools.wraps(test)
    def marked(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            # nbgrader gives no marks to a cell that writes to stderr, be it only a progress bar.
            with contextlib.redirect_stderr(io.StringIO()):
                test(*args, **kwargs)
        except Exception as error:
            reason = _reason(error)
        else:
            print("Right.")
            return
        raise WrongAnswer(reason)

    return marked


def _reason(error: Exception) -> str:
    if isinstance(error, WrongAnswer):
        return str(error)
    if isinstance(error, NotImplementedError) and not error.args:
        return "the answer still raises NotImplementedError"
    own = [
        f" in {frame.f_code.co_qualname}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == "__main__"
    ]
    return f"trying your answer raised {type(error).__name__}{''.join(own[-1:])}: {error}"


def require(holds: Any, fault: str) -> None:
    """Fail with these words, unless the condition holds. A comparison with NaN does not."""
    if not holds:
        raise WrongAnswer(fault)


def array(name: str, answer: Any, shape: tuple[int | str, ...]) -> Array:
    """An answer as finite numbers. A word in ``shape`` stands for any length.

    Axes of length 1 are forgiven: a column serves for a vector, and a 1 × 1 matrix for a number.
    """
    try:
        values = checks.numeric(name, answer)
        lengths = [length for length in shape if isinstance(length, int)]
        if (
            len(lengths) == len(shape)
            and values.squeeze().shape == np.empty(lengths).squeeze().shape
        ):
            values = values.reshape(lengths)
        return checks.array(name, values, shape)
    except (TypeError, ValueError) as error:
        raise WrongAnswer(str(error)) from None


def number(name: str, answer: Any) -> float:
    """An answer as one finite number."""
    return float(array(name, answer, ()))


def function(name: str, answer: Any) -> Callable[..., Any]:
    """An answer that can be called. It is handed copies of arrays, which it may change."""
    require(callable(answer), f"{name} must be a function, got {type(answer).__name__}")
    return lambda *args: answer(*[a.copy() if isinstance(a, np.ndarray) else a for a in args])


def several(name: str, answer: Any, *parts: str) -> list[Any]:
    """What a function returned, which must be these parts in their order."""
    fits = isinstance(answer, tuple | list | np.ndarray) and np.iterable(answer)
    require(fits and len(answer) == len(parts), f"{name} must return {' and '.join(parts)}")
    return list(answer)


def block(name: str, answer: Any, *methods: str) -> Any:
    """An answer that is an object with one of these methods."""
    require(not isinstance(answer, type), f"{name} must be an object, not a class: add ()")
    fits = any(hasattr(answer, method) for method in methods)
    require(fits, f"{name} must have a method {' or '.join(methods)}")
    return answer


def close(actual: Any, expected: Any, tolerance: float = 1e-6) -> bool:
    """Whether they differ by at most this share of the expected value's norm."""
    difference = np.linalg.norm(np.subtract(actual, expected))
    return bool(difference <= tolerance * np.linalg.norm(expected) + 1e-14)
