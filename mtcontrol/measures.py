"""Measures for a sweep's summary. Each turns a result into a number for each run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.results import Result

__all__ = ["accuracy", "error", "examples_to"]

Measure = Callable[[Result], Array]


def error(step: int | None = None) -> Measure:
    """A measure: the error after ``step`` examples, or by default after the last."""
    return _at_step("error", step, lambda result, at: result.with_states().error[:, at])


def examples_to(tolerance: float) -> Measure:
    """A measure: the number of examples until the error is at most ``tolerance``, or infinity."""
    tolerance = checks.number("tolerance", tolerance, at_least=0)
    return _named(f"examples to {tolerance:g}", lambda result: result.examples_to(tolerance))


def accuracy(X: Any, y: ArrayLike, *, step: int | None = None, **options: Any) -> Measure:
    """A measure: the accuracy on a test set after ``step`` examples, by default after the last.

    The options, ``balanced`` and ``space``, are those of :meth:`mtcontrol.Result.accuracy`.
    """

    def at_step(result: Result, at: int) -> Array:
        return replace(result, states=result.states[:, [at]]).accuracy(X, y, **options)[:, 0]

    return _at_step("balanced accuracy" if options.get("balanced") else "accuracy", step, at_step)


def _at_step(name: str, step: int | None, value: Callable[[Result, int], Array]) -> Measure:
    at = -1 if step is None else checks.integer("step", step, at_least=0)

    def measure(result: Result) -> Array:
        if at > result.steps:
            raise ValueError(f"step must be at most the {result.steps} that were taken, got {at}")
        return value(result, at)

    return _named(f"final {name}" if step is None else f"{name} after {at}", measure)


def _named(name: str, measure: Measure) -> Measure:
    measure.__name__ = name
    return measure
