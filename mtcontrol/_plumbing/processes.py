"""Running calls on other processes, for sweeps and for experiments.

A worker process starts afresh, leaves Ctrl-C to its parent, and never outlives it. It has one call
at a time and a pipe of its own, so its death tells which call caused it, and harms no other.
"""

from __future__ import annotations

import contextlib
import logging
import os
import pickle
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

import cloudpickle

Call = Callable[[], Any]
# The calls that have ended, each as its key and a future that holds its value or its error.
Ended = Iterator[tuple[Any, Future[Any]]]
_STARTING = threading.Lock()


class WorkerDied(ChildProcessError):
    """A worker process ended in the middle of a call."""


def workers_for(jobs: int) -> Here | Processes:
    """So many processes, or one for each core if ``jobs`` is −1. One job needs no new process."""
    from joblib import effective_n_jobs

    count = effective_n_jobs(jobs)
    return Here() if count == 1 else Processes(count)


class Here:
    """The calling process, with the methods of :class:`Processes`."""

    def submit(self, key: Any, call: Call) -> Ended:
        """Make the call now."""
        yield key, finished(call())

    def finish(self) -> Ended:
        """No call is left to wait for."""
        yield from ()

    def close(self) -> None:
        """There is no process to end."""


class Processes:
    """Up to ``count`` workers, which start as they are needed. A thread waits on each call.

    With ``daemon`` they cannot hold up the end of a parent that never closes them.
    """

    def __init__(self, count: int, *, daemon: bool = False) -> None:
        from multiprocessing import resource_tracker

        from joblib.externals import loky

        # Unlike the standard library's processes, loky's do not run the user's script again.
        self._context = loky.backend.get_context()
        self._lifeline_end, self._lifeline = self._context.Pipe(duplex=False)
        self._first_to_log = self._context.Semaphore()
        if os.name == "posix":
            resource_tracker.ensure_running()  # Started later, it would unblock Ctrl-C.
        self._count, self._threads = count, ThreadPoolExecutor(count, initializer=_block_ctrl_c)
        self._lock, self._daemon = threading.Lock(), daemon
        self._processes: dict[Any, Any] = {}
        self._idle_pipes: list[Any] = []
        self._running: dict[Future[Any], Any] = {}

    def submit(self, key: Any, call: Call) -> Ended:
        """Queue a call. If one is queued already, first wait for others to end, and yield them."""
        if len(self._running) > self._count:
            yield from self._next_to_end()
        self._running[self._threads.submit(self._call_in_worker, call)] = key

    def call(self, call: Call) -> Any:
        """Make one call and wait for its value. Several threads may do so at once."""
        return self._threads.submit(self._call_in_worker, call).result()

    def finish(self) -> Ended:
        """Yield the remaining calls as they end."""
        while self._running:
            yield from self._next_to_end()

    def close(self) -> None:
        """End the workers at once, whatever they are doing."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._lifeline.close()
        with self._lock:
            for process in self._processes.values():
                process.terminate()
        self._threads.shutdown()
        for pipe in list(self._processes):
            self._remove_worker(pipe)
        self._lifeline_end.close()

    def _next_to_end(self) -> Ended:
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            yield self._running.pop(future), future

    def _call_in_worker(self, call: Call) -> Any:
        request = cloudpickle.dumps(call)
        with self._lock:
            pipe = self._idle_pipes.pop() if self._idle_pipes else self._start_worker()
        try:
            pipe.send_bytes(request)
            reply = pipe.recv_bytes()
        except (EOFError, OSError):
            raise WorkerDied(f"a worker ended with exit code {self._remove_worker(pipe)}") from None
        self._idle_pipes.append(pipe)
        value, error = pickle.loads(reply)
        if error is not None:
            raise error
        return value

    def _start_worker(self) -> Any:
        ours, theirs = self._context.Pipe()
        arguments = theirs, self._lifeline_end, self._first_to_log
        process = self._context.Process(target=_serve, args=arguments, daemon=self._daemon)
        # While this process holds the worker's end too, a death goes unnoticed.
        with theirs, _allowed_children():
            process.start()
        self._processes[ours] = process
        return ours

    def _remove_worker(self, pipe: Any) -> int:
        """Wait until a worker has ended, and return its exit code."""
        with self._lock:
            process = self._processes.pop(pipe)
            pipe.close()
            process.join()
        return process.exitcode


def finished(value: Any) -> Future[Any]:
    """A future that already holds its value."""
    future: Future[Any] = Future()
    future.set_result(value)
    return future


def one_thread() -> Any:
    """A context without BLAS threads, which change the last bit of a matrix product."""
    # The limit reaches only libraries that are loaded, and scipy brings a BLAS of its own.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


@contextlib.contextmanager
def _allowed_children() -> Iterator[None]:
    """A daemon, such as a Dask worker, may start no process, for fear of orphans. Ours are none."""
    from multiprocessing import current_process

    with _STARTING:
        this = current_process()
        was_daemon, this.daemon = this.daemon, False
        try:
            yield
        finally:
            this.daemon = was_daemon


def _block_ctrl_c() -> None:
    """A worker inherits this from its thread, and so ignores Ctrl-C even while it starts."""
    if os.name == "posix":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _serve(pipe: Any, lifeline: Any, first_to_log: Any) -> None:
    """Answer calls, in a worker, until the parent has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.getLogger("mtcontrol").addFilter(lambda _: first_to_log.acquire(False))
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()
    try:
        while True:
            pipe.send_bytes(_answer(pipe.recv_bytes()))
    except (EOFError, OSError):
        return


def _answer(request: bytes) -> bytes:
    try:
        return cloudpickle.dumps((pickle.loads(request)(), None))
    except BaseException as error:
        error.add_note(f"It was raised in a worker:\n{traceback.format_exc()}")
        return cloudpickle.dumps((None, error))


def _end_with(lifeline: Any) -> None:
    """Nothing is sent on this pipe. It wakes a busy worker whose parent has been killed."""
    try:
        lifeline.poll(None)
    finally:
        os._exit(0)
