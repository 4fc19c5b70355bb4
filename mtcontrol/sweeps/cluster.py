"""Running cells on a Dask cluster, with the methods of the local processes."""

from __future__ import annotations

import logging
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from mtcontrol._plumbing.processes import Call, Ended, finished
from mtcontrol.sweeps.task import Attempt

# How long a cluster that has lost all its workers is given to get new ones.
PATIENCE_SECONDS = 60.0


class Cluster:
    """Dask's own futures, with a few cells queued for each thread that the cluster has."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._running: dict[Future[Attempt], tuple[Any, Call]] = {}
        self._suspects: list[tuple[Any, Call]] = []
        self._last_seen = float("inf")
        self._told = self._alone = self._lost = False
        self._count_workers()

    def submit(self, key: Any, call: Call) -> Ended:
        """Queue the cell, also on a cluster whose workers are still to come."""
        while len(self._running) >= 2 * self._threads + 8:
            yield from self._next_to_end()
        if self._lost:
            yield key, finished(Attempt(error="the cluster has lost all its workers"))
        else:
            self._running[self._executor.submit(call)] = key, call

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
                yield cell[0], future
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
