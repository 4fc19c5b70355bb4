"""The sweep as a user calls it: its arguments, and its warnings."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.files import PathLike
from mtcontrol._plumbing.processes import workers_for
from mtcontrol._plumbing.progress import progress_bar
from mtcontrol.problem import Problem, StabilityWarning
from mtcontrol.simulation.loop import Options
from mtcontrol.sweeps.cell import Cell
from mtcontrol.sweeps.cluster import Cluster
from mtcontrol.sweeps.grid import points, values_of
from mtcontrol.sweeps.outcome import Sweep
from mtcontrol.sweeps.plan import planned
from mtcontrol.sweeps.schedule import Schedule
from mtcontrol.sweeps.store import Store
from mtcontrol.teachers import Teacher


def sweep(
    problem: Problem | Callable[..., Problem],
    teachers: Mapping[str, Teacher | tuple[Any, Any] | Callable[..., Any]],
    steps: int,
    *,
    grid: Mapping[str, Iterable[Any]] | None = None,
    seeds: Iterable[int] = (0,),
    runs: int | None = None,
    initial: ArrayLike | None = None,
    tolerance: float | None = None,
    keep_covariances: bool | None = None,
    folder: PathLike | None = None,
    jobs: int = 1,
    client: Any = None,
    progress: bool | None = None,
) -> Sweep:
    """Simulate every combination of settings, teachers and seeds.

    The results do not depend on the number of workers. A cell that fails is reported, in a warning
    and in ``Sweep.failures``, and the others go on.

    Parameters
    ----------
    problem : Problem or callable
        A function is called with those settings of the grid that it has parameters for, and with
        the seed if it has a parameter ``seed``.
    teachers : mapping
        From a name to a teacher or a pair (problem, teacher), as in :func:`~mtcontrol.compare`.
        Each of these may be such a function too.
    steps, runs, initial, tolerance, keep_covariances, progress
        As for :func:`~mtcontrol.simulate`.
    grid : mapping, optional
        From a setting's name to its values.
    seeds : iterable of int
        Each is passed to ``simulate`` as ``rng``.
    folder : path, optional
        Where each cell is saved as it ends. Repeating the call then resumes the sweep. A saved cell
        is reused only if its place in the grid, its seed, and all that would be sent to a worker
        are unchanged.
    jobs : int
        How many local processes to use; −1 is one for each core.
    client : dask.distributed.Client, optional
        A cluster to run on, in place of local processes. It needs no access to ``folder``.

    Returns
    -------
    Sweep
    """
    checked = Options.checked(steps, runs, 0, initial, tolerance, keep_covariances, progress)
    options = {
        "steps": checked.steps,
        "runs": checked.runs,
        "initial": None if initial is None else checks.vectors("initial", initial),
        "tolerance": checked.tolerance,
        "keep_covariances": keep_covariances,
    }
    _check_makers(problem, teachers)
    _check_workers(jobs, client)
    settings = points({} if grid is None else grid, [problem, *teachers.values()])
    seeds = _checked_seeds(seeds)
    total = len(settings) * len(teachers) * len(seeds)
    cells: dict[int, Cell] = {}
    workers = workers_for(jobs) if client is None else Cluster(client)
    with contextlib.closing(workers):
        schedule = Schedule(Store(folder), workers)
        ending = schedule.cells(planned(problem, teachers, settings, seeds, options))
        cells.update(progress_bar(ending, "sweep", "cell", progress, total))
    done = Sweep(tuple(cells[position] for position in range(total)))
    _report(done, schedule)
    return done


def _check_makers(problem: Any, teachers: Any) -> None:
    if not callable(problem):
        checks.instance("problem", problem, Problem, "a Problem, or a function that makes one")
    for name, teacher in checks.named("teachers", teachers).items():
        pair = teacher if isinstance(teacher, tuple) and len(teacher) == 2 else (problem, teacher)
        for part, kind in zip(pair, (Problem, Teacher), strict=True):
            if not callable(part):
                expected = "a Teacher, a pair (problem, teacher), or a function that makes one"
                checks.instance(f"teachers[{name!r}]", part, kind, expected)


def _check_workers(jobs: int, client: Any) -> None:
    checks.jobs(jobs)
    if client is not None and not (hasattr(client, "submit") and hasattr(client, "scheduler_info")):
        raise TypeError(f"client must be a dask.distributed.Client, got {type(client).__name__}")


def _checked_seeds(seeds: Iterable[int]) -> list[int]:
    checked = [checks.integer("seeds", seed, at_least=0) for seed in values_of("seeds", seeds)]
    if len(set(checked)) < len(checked):
        raise ValueError(f"seeds must all differ, got {checked}")
    return checked


def _report(done: Sweep, schedule: Schedule) -> None:
    for cells, what, kind in (
        (done.failures, "failed (see Sweep.failures)", UserWarning),
        (schedule.diverged, "have runs that diverged", StabilityWarning),
    ):
        if cells:
            message = f"{len(cells)} of {len(done.cells)} cells {what}; the first is {cells[0]}"
            warnings.warn(message, kind, stacklevel=3)
    for category, message in schedule.warned.values():
        warnings.warn(message, category, stacklevel=3)
