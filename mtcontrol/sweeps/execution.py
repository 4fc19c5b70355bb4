"""Running simulations through joblib, so that no failure takes another simulation with it."""

from __future__ import annotations

import copy
import traceback
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import joblib

from mtcontrol._threads import one_thread
from mtcontrol.problem import Problem, StabilityWarning
from mtcontrol.results import Result
from mtcontrol.simulation import simulate
from mtcontrol.teachers import Teacher


@dataclass(frozen=True, eq=False)
class Task:
    """The arguments of one call of ``simulate``."""

    problem: Problem
    teacher: Teacher
    options: Mapping[str, Any]


def execute(
    tasks: Mapping[str, Task], jobs: int, client: Any
) -> Iterator[tuple[str, Result | str]]:
    """Yield each task's key with its result, or with its traceback, as soon as it ends.

    A worker that dies ends joblib's whole batch, and does not say on which task. Those that may
    have been running are then tried one by one, and the rest go on together.
    """
    waiting = dict(tasks)
    while waiting:
        try:
            for key, outcome in _together(waiting, jobs, client):
                del waiting[key]
                yield key, outcome
        except Exception:
            for key in list(waiting)[: 2 * joblib.effective_n_jobs(jobs)]:
                yield key, _alone(key, waiting.pop(key), jobs, client)


def _alone(key: str, task: Task, jobs: int, client: Any) -> Result | str:
    try:
        return dict(_together({key: task}, jobs, client))[key]
    except Exception:
        return traceback.format_exc()


def _together(
    tasks: Mapping[str, Task], jobs: int, client: Any
) -> Iterator[tuple[str, Result | str]]:
    calls = [joblib.delayed(_attempt)(key, task) for key, task in tasks.items()]
    backend = {"backend": "loky"} if client is None else {"backend": "dask", "client": client}
    with joblib.parallel_config(**backend), one_thread():
        workers = jobs if client is None else -1
        yield from joblib.Parallel(workers, batch_size=1, return_as="generator_unordered")(calls)


def _attempt(key: str, task: Task) -> tuple[str, Result | str]:
    try:
        with one_thread(), warnings.catch_warnings():
            # A worker's warning would reach no one; the sweep reports divergence from the result.
            warnings.simplefilter("ignore", StabilityWarning)
            # A controller that keeps state must not carry it from one cell into the next.
            problem, teacher = copy.deepcopy((task.problem, task.teacher))
            return key, simulate(problem, teacher, progress=False, **task.options)
    except Exception:
        return key, traceback.format_exc()
