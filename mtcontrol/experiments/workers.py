"""Spreading the independent parts of an experiment over processes."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import islice
from typing import Any

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.processes import Processes, one_thread
from mtcontrol._plumbing.progress import Progress

Call = Callable[[], Any]


class Workers:
    """Up to ``jobs`` processes and one progress bar. With one job the work is done here."""

    def __init__(self, jobs: int, name: str) -> None:
        self._jobs, self._progress = jobs, Progress(name, "part")
        self._executor: Processes | None = None

    def values(self, calls: list[Call]) -> list[Any]:
        """What each call returns. Each runs on one thread, so its numbers are the same anywhere."""
        self._progress.expect(len(calls))
        values = [None] * len(calls)
        for position, value in self._as_they_end(calls):
            values[position] = value
            self._progress.advance()
        self._progress.clear()
        return values

    def close(self) -> None:
        """End the processes at once, whatever they are doing."""
        self._progress.close()
        if self._executor is not None:
            self._executor.close()

    def _as_they_end(self, calls: list[Call]) -> Iterator[tuple[int, Any]]:
        if self._executor is None and min(self._jobs, len(calls)) > 1:
            self._jobs = min(self._jobs, len(calls))
            self._executor = Processes(self._jobs)
        if self._executor is None:
            with one_thread():
                yield from enumerate(call() for call in calls)
            return
        # loky cannot be shut down cleanly while calls are waiting for room in its queue.
        waiting = enumerate(calls)
        running: dict[Future[Any], int] = {}
        while True:
            for position, call in islice(waiting, self._jobs + 1 - len(running)):
                running[self._executor.submit(_in_worker, call)] = position
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), _value_of(future)


_at_work: ContextVar[Workers | None] = ContextVar("workers", default=None)


@contextmanager
def working(jobs: int, name: str) -> Iterator[None]:
    """Let :func:`spread` use so many processes, or all cores for −1. None outlives the block."""
    from joblib import effective_n_jobs

    workers = Workers(effective_n_jobs(checks.jobs(jobs)), name)
    token = _at_work.set(workers)
    try:
        yield
    finally:
        _at_work.reset(token)
        workers.close()


def spread(calls: Any) -> Any:
    """Nested dictionaries and lists of ``partial`` calls, with each replaced by its value."""
    if (workers := _at_work.get()) is None:
        with working(1, "mtcontrol"):
            return spread(calls)
    found: dict[Call, None] = {}
    _mapped(found.setdefault, calls)
    return _mapped(dict(zip(found, workers.values(list(found)), strict=True)).get, calls)


def _mapped(function: Callable[[Any], Any], calls: Any) -> Any:
    if isinstance(calls, partial):
        return function(calls)
    if isinstance(calls, dict):
        return {name: _mapped(function, each) for name, each in calls.items()}
    return [_mapped(function, each) for each in calls]


def _value_of(future: Future[Any]) -> Any:
    """What a worker's call returned. What it warned of or raised happens again here."""
    if isinstance(future.exception(), BrokenExecutor):
        raise ChildProcessError("a worker was killed, perhaps for want of memory; use fewer jobs")
    value, warned = future.result()
    for warning in warned:
        warnings.warn(warning, stacklevel=1)
    return value


def _in_worker(call: Call) -> tuple[Any, list[Any]]:
    with one_thread(), warnings.catch_warnings(record=True) as warned:
        return call(), [each.message for each in warned]
