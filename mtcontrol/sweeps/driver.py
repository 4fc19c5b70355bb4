"""The sweep: build the cells, reuse those that are saved, and run the rest."""

from __future__ import annotations

import traceback
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from mtcontrol import _checks
from mtcontrol._files import PathLike, make_folder
from mtcontrol._fingerprint import fingerprint
from mtcontrol._progress import progress_bar
from mtcontrol._version import __version__
from mtcontrol.problem import Problem, StabilityWarning
from mtcontrol.results import Result
from mtcontrol.results.loading import load
from mtcontrol.simulation.loop import Options, count_runs
from mtcontrol.sweeps.execution import Task, execute
from mtcontrol.sweeps.grid import made, points, values_of
from mtcontrol.sweeps.outcome import Cell, Sweep
from mtcontrol.teachers import Teacher


def sweep(
    problem: Problem | Callable[..., Problem],
    teachers: Mapping[str, Teacher | Callable[..., Teacher]],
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
        A function is called with those settings of the grid that it has parameters for.
    teachers : mapping
        From a name to a teacher, or to a function of the settings that makes one.
    steps, runs, initial, tolerance, keep_covariances, progress
        As for :func:`~mtcontrol.simulate`.
    grid : mapping, optional
        From a setting's name to its values.
    seeds : iterable of int
        Each is passed to ``simulate`` as ``rng``.
    folder : path, optional
        Where each cell is saved as it ends. The same call then resumes. A saved cell is reused only
        if its data, options, seed, user-written code and version of mtcontrol are all unchanged.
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
        "initial": None if initial is None else _checks.vectors("initial", initial),
        "tolerance": checked.tolerance,
        "keep_covariances": keep_covariances,
    }
    _check_makers(problem, teachers)
    _check_workers(jobs, client)
    settings = points({} if grid is None else grid, [problem, *teachers.values()])
    planned = list(
        _plan(problem, teachers, settings, _checked_seeds(seeds), options, folder is not None)
    )
    tasks = {key: task for _, key, task in planned if task is not None}

    place = None if folder is None else make_folder(folder)
    saved = {key: result for key in tasks if (result := _saved(place, key)) is not None}
    missing = {key: task for key, task in tasks.items() if key not in saved}
    outcomes: dict[str, Result | str] = dict(saved)
    ending = execute(missing, jobs, client)
    for key, outcome in progress_bar(ending, "sweep", "cell", progress, total=len(missing)):
        if place is not None and isinstance(outcome, Result):
            outcome.save(place / f"{key}.npz")
        outcomes[key] = outcome
    done = Sweep(tuple(_filled(cell, outcomes.get(key), key in saved) for cell, key, _ in planned))
    _report(done)
    return done


def _check_makers(problem: Any, teachers: Any) -> None:
    if not callable(problem):
        _checks.instance("problem", problem, Problem, "a Problem, or a function that makes one")
    for name, teacher in _checks.named("teachers", teachers).items():
        if not callable(teacher):
            expected = "a Teacher, or a function that makes one"
            _checks.instance(f"teachers[{name!r}]", teacher, Teacher, expected)


def _check_workers(jobs: int, client: Any) -> None:
    _checks.jobs(jobs)
    if client is not None and not (hasattr(client, "submit") and hasattr(client, "scheduler_info")):
        raise TypeError(f"client must be a dask.distributed.Client, got {type(client).__name__}")


def _checked_seeds(seeds: Iterable[int]) -> list[int]:
    checked = [_checks.integer("seeds", seed, at_least=0) for seed in values_of("seeds", seeds)]
    if len(set(checked)) < len(checked):
        raise ValueError(f"seeds must all differ, got {checked}")
    return checked


def _plan(
    problem: Any,
    teachers: Mapping[str, Any],
    grid: list[dict[str, Any]],
    seeds: list[int],
    options: dict[str, Any],
    saving: bool,
) -> Iterator[tuple[Cell, str, Task | None]]:
    """Each cell with its key and its task; one that cannot be built has an error instead."""
    for settings in grid:
        built = None
        for name, teacher in teachers.items():
            try:
                built = built or made(problem, settings)
                blocks = built, made(teacher, settings)
            except Exception:
                error = traceback.format_exc()
                yield from ((Cell(settings, name, seed, error=error), "", None) for seed in seeds)
                continue
            own = options | {"runs": _runs(blocks[0], options)}
            digest = _digest(name, blocks, own) if saving else uuid.uuid4().hex
            for seed in seeds:
                task = Task(*blocks, own | {"rng": seed})
                yield Cell(settings, name, seed), f"{digest}-{seed}", task


def _runs(problem: Any, options: dict[str, Any]) -> int:
    """A cell that is no problem fails later, with its own message."""
    axes = len(getattr(problem, "learner_shape", "d"))
    return count_runs(options["runs"], options["initial"], axes)


def _digest(name: str, blocks: tuple[Problem, Teacher], options: dict[str, Any]) -> str:
    """What cannot be inspected may have changed, so it gets a name that no later call finds."""
    try:
        return fingerprint((*blocks, options, __version__))
    except (TypeError, ValueError, RecursionError) as error:
        message = (
            f"the cells of {name} cannot be inspected for changes, so are never reused: {error}"
        )
        warnings.warn(message, stacklevel=4)
        return uuid.uuid4().hex


def _saved(folder: Path | None, key: str) -> Result | None:
    """A cell from an earlier call. One that does not open is simply run again."""
    try:
        return None if folder is None else load(folder / f"{key}.npz")
    except (ValueError, FileNotFoundError):
        return None


def _filled(cell: Cell, outcome: Result | str | None, reused: bool) -> Cell:
    if isinstance(outcome, Result):
        return replace(cell, result=replace(outcome, name=cell.teacher), reused=reused)
    return replace(cell, error=cell.error or outcome)


def _report(done: Sweep) -> None:
    diverged = [cell for cell in done.cells if cell.result and cell.result.diverged.any()]
    for cells, what, kind in (
        (done.failures, "failed (see Sweep.failures)", UserWarning),
        (diverged, "have runs that diverged", StabilityWarning),
    ):
        if cells:
            message = f"{len(cells)} of {len(done.cells)} cells {what}; the first is {cells[0]}"
            warnings.warn(message, kind, stacklevel=3)
