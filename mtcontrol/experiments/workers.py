"""Spreading the independent parts of an experiment over processes."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.compiling import stop_deferring
from mtcontrol._plumbing.processes import (
    Call,
    Ended,
    Here,
    Processes,
    WorkerDied,
    one_thread,
    workers_for,
)
from mtcontrol._plumbing.progress import Progress

_at_work: ContextVar[tuple[Here | Processes, Progress] | None] = ContextVar("workers", default=None)


@contextmanager
def working(jobs: int, name: str) -> Iterator[None]:
    """Let :func:`spread` use so many processes, or all cores for −1. None outlives the block."""
    with closing(workers_for(checks.jobs(jobs))) as workers, closing(Progress(name, "part")) as bar:
        token = _at_work.set((workers, bar))
        try:
            yield
        finally:
            _at_work.reset(token)


def spread(calls: Any) -> Any:
    """Nested dictionaries and lists of ``partial`` calls, with each replaced by its value."""
    if (at_work := _at_work.get()) is None:
        with working(1, "mtcontrol"):
            return spread(calls)
    workers, bar = at_work
    values: dict[Call, Any] = {}
    _mapped(values.setdefault, calls)
    bar.expect(len(values))
    for call, future in _as_they_end(workers, list(values)):
        values[call] = _value_of(future)
        bar.advance()
    bar.clear()
    return _mapped(values.get, calls)


def _mapped(function: Callable[[Any], Any], calls: Any) -> Any:
    if isinstance(calls, partial):
        return function(calls)
    if isinstance(calls, dict):
        return {name: _mapped(function, each) for name, each in calls.items()}
    return [_mapped(function, each) for each in calls]


def _as_they_end(workers: Here | Processes, calls: list[Call]) -> Ended:
    for call in calls:
        yield from workers.submit(call, partial(_with_warnings, call))
    yield from workers.finish()


def _with_warnings(call: Call) -> tuple[Any, list[Any]]:
    """A call runs on one thread, so that its numbers are the same in any process."""
    stop_deferring()  # An experiment is always enough work to repay compiling.
    with one_thread(), warnings.catch_warnings(record=True) as warned:
        return call(), [each.message for each in warned]


def _value_of(future: Future[Any]) -> Any:
    """What a call returned. What it warned of or raised happens again here."""
    if isinstance(death := future.exception(), WorkerDied):
        raise WorkerDied(f"{death}, perhaps for want of memory; use fewer jobs")
    value, warned = future.result()
    for warning in warned:
        warnings.warn(warning, stacklevel=1)
    return value
