"""Worker processes that start afresh, leave Ctrl-C to their parent, and never outlive it."""

from __future__ import annotations

import logging
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


class Processes:
    """So many new processes, which ``close`` ends at once."""

    def __init__(self, count: int) -> None:
        from multiprocessing import resource_tracker

        from joblib.externals import loky

        context = loky.backend.get_context()
        held, self._lifeline = context.Pipe(duplex=False)
        self._executor = loky.ProcessPoolExecutor(
            count, initializer=_set_up, initargs=(held, context.Semaphore())
        )
        if os.name != "posix":
            return
        # Ctrl-C is the parent's to handle. A worker inherits the mask, and so is deaf to it even
        # while it starts. Starting the tracker would lift the mask, so that comes first.
        resource_tracker.ensure_running()
        usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self._executor.submit(int)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, usual)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Start a call."""
        return self._executor.submit(function, *arguments)

    def close(self) -> None:
        """End the processes, whatever they are doing."""
        # Cut off by the program's end, loky's feeder would leave a warning of a leak.
        feeder = getattr(self._executor._call_queue, "_thread", None)
        self._executor.shutdown(kill_workers=True)
        self._lifeline.close()
        if feeder is not None:
            feeder.join(timeout=1)


def _set_up(lifeline: Any, first_to_speak: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.getLogger("mtcontrol").addFilter(lambda _: first_to_speak.acquire(False))
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()


def _end_with(lifeline: Any) -> None:
    """Nothing is sent on this pipe. It wakes a worker whose parent has been killed."""
    try:
        lifeline.poll(None)
    finally:
        os._exit(0)


def one_thread() -> Any:
    """A context without BLAS threads, which change the last bit of a matrix product."""
    # The limit reaches only libraries that are loaded, and scipy brings a BLAS of its own.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)
