"""Where cells run: here, on local processes or on a Dask cluster. A death costs only its cell."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from mtcontrol._plumbing.processes import Processes
from mtcontrol._plumbing.snapshot import Snapshot
from mtcontrol.sweeps.task import Attempt, attempt

Ended = Iterator[tuple[Any, Attempt]]
# How long a cluster that has lost all its workers is given to get new ones.
PATIENCE_SECONDS = 60.0


def workers_for(jobs: int, client: Any) -> Here | Local | Cluster:
    """Each kind takes cells by ``submit``, and yields those that have ended, under their keys."""
    from joblib import effective_n_jobs

    if client is not None:
        return Cluster(client)
    return Here() if effective_n_jobs(jobs) == 1 else Local(effective_n_jobs(jobs))


class Here:
    """The calling process."""

    def submit(self, key: Any, sent: Snapshot, seed: int) -> Ended:
        """Run the cell now."""
        yield key, attempt(sent, seed)

    def finish(self) -> Ended:
        """Nothing is left."""
        yield from ()

    def close(self) -> None:
        """Nothing is held."""


class Local:
    """Each process has an executor of its own, so that a death tells which cell caused it."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._idle: list[Processes] = []
        self._running: dict[Future[Attempt], tuple[Any, Processes]] = {}

    def submit(self, key: Any, sent: Snapshot, seed: int) -> Ended:
        """Start the cell as soon as a process is free."""
        if len(self._running) == self._jobs:
            yield from self._next_to_end()
        process = self._idle.pop() if self._idle else Processes(1)
        self._running[process.submit(attempt, sent, seed)] = key, process

    def finish(self) -> Ended:
        """Wait for the others."""
        while self._running:
            yield from self._next_to_end()

    def close(self) -> None:
        """End the processes."""
        for process in [*self._idle, *(process for _, process in self._running.values())]:
            process.close()

    def _next_to_end(self) -> Ended:
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            key, process = self._running.pop(future)
            if future.exception() is None:
                self._idle.append(process)
            else:
                process.close()
            yield key, _outcome(future)


class Cluster:
    """Dask's own futures, with a few cells queued for each thread that the cluster has."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._running: dict[Future[Attempt], tuple[Any, Snapshot, int]] = {}
        self._suspects: list[tuple[Any, Snapshot, int]] = []
        self._last_seen = float("inf")
        self._told = self._alone = self._lost = False
        self._count_workers()

    def submit(self, key: Any, sent: Snapshot, seed: int) -> Ended:
        """Queue the cell, also on a cluster whose workers are still to come."""
        while len(self._running) >= 2 * self._threads + 8:
            yield from self._next_to_end()
        if self._lost:
            yield key, Attempt(error="the cluster has lost all its workers")
        else:
            self._running[self._executor.submit(attempt, sent, seed)] = key, sent, seed

    def finish(self) -> Ended:
        """Wait for the others. Dask blames a death on all of a worker's cells: try each alone."""
        while self._running or self._suspects:
            if not self._running:
                self._alone = True
                yield from self.submit(*self._suspects.pop())
            yield from self._next_to_end()

    def close(self) -> None:
        """Cancel what is queued."""
        for future in self._running:
            future.cancel()

    def _next_to_end(self) -> Ended:
        ended = wait(self._running, timeout=1, return_when=FIRST_COMPLETED).done
        self._count_workers()
        for future in ended:
            cell = self._running.pop(future)
            if future.cancelled() or future.exception() is None or self._alone:
                yield cell[0], _outcome(future)
            else:
                self._suspects.append(cell)
        if self._lost:
            self.close()
            cells, self._running = list(self._running.values()), {}
            yield from (ended for cell in cells for ended in self.submit(*cell))

    def _count_workers(self) -> None:
        self._threads = sum(self._client.nthreads().values())
        if self._threads:
            self._last_seen = time.monotonic()
        elif not self._told:
            self._told = True
            logging.getLogger("mtcontrol").warning("the sweep is waiting for the cluster's workers")
        self._lost = time.monotonic() - self._last_seen > PATIENCE_SECONDS


def _outcome(future: Future[Attempt]) -> Attempt:
    if future.cancelled():
        return Attempt(error="the cell was cancelled")
    if (error := future.exception()) is not None:
        return Attempt(error=f"{error}\nits worker died or failed ({type(error).__name__})")
    return future.result()
