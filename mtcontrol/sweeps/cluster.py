"""Running cells on a Dask cluster, with the methods of the local processes.

A Dask worker does not run a cell itself, but hands it to a process of the sweep's own. Filters of
warnings and limits on BLAS threads hold for a whole process, so the worker's threads would share
them. And Dask answers a worker's death by sending its task to the next worker, which dies too.
"""

from __future__ import annotations

import logging
import threading
import time
import uuid
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from mtcontrol._plumbing.processes import Call, Ended, Processes, finished
from mtcontrol.sweeps.task import Attempt

# How long a cluster that has lost all its workers is given to get new ones.
PATIENCE_SECONDS = 60.0
# On a worker, the processes of each sweep that is under way.
_PROCESSES: dict[str, Processes] = {}
_LOCK = threading.Lock()


class Cluster:
    """Dask's own futures, with a few cells queued for each thread that the cluster has."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._sweep = uuid.uuid4().hex
        self._running: dict[Future[Attempt], Any] = {}
        self._last_seen = float("inf")
        self._told = self._lost = False
        self._count_workers()

    def submit(self, key: Any, call: Call) -> Ended:
        """Queue the cell, also on a cluster whose workers are still to come."""
        while len(self._running) >= 2 * self._threads + 8:
            yield from self._next_to_end()
        if self._lost:
            yield key, _no_workers()
        else:
            self._running[self._executor.submit(_run_cell, self._sweep, call)] = key

    def finish(self) -> Ended:
        """Yield the remaining cells as they end."""
        while self._running:
            yield from self._next_to_end()

    def close(self) -> None:
        """Cancel what is queued, and end the sweep's processes on every worker."""
        for future in self._running:
            future.cancel()
        self._client.run(_end_processes, self._sweep, on_error="ignore")

    def _next_to_end(self) -> Ended:
        ended = wait(self._running, timeout=1, return_when=FIRST_COMPLETED).done
        self._count_workers()
        for future in ended:
            yield self._running.pop(future), future
        for future in list(self._running) if self._lost else ():
            future.cancel()
            yield self._running.pop(future), _no_workers()

    def _count_workers(self) -> None:
        self._threads = sum(self._client.nthreads().values())
        if self._threads:
            self._last_seen = time.monotonic()
        elif not self._told:
            self._told = True
            logging.getLogger("mtcontrol").warning("the sweep is waiting for the cluster's workers")
        self._lost = time.monotonic() - self._last_seen > PATIENCE_SECONDS


def _no_workers() -> Future[Attempt]:
    return finished(Attempt(error="the cluster has lost all its workers"))


def _run_cell(sweep: str, call: Call) -> Attempt:
    """Make the call from a Dask worker, which gets up to one process for each of its threads."""
    from distributed import get_worker

    with _LOCK:
        if sweep not in _PROCESSES:
            _PROCESSES[sweep] = Processes(get_worker().state.nthreads, daemon=True)
        processes = _PROCESSES[sweep]
    return processes.call(call)


def _end_processes(sweep: str) -> None:
    with _LOCK:
        processes = _PROCESSES.pop(sweep, None)
    if processes is not None:
        processes.close()
