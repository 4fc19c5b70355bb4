"""The cells of a sweep, each made only when its turn comes."""

from __future__ import annotations

import functools
import traceback
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from mtcontrol._plumbing.fingerprint import fingerprint
from mtcontrol._plumbing.snapshot import Snapshot, digest
from mtcontrol.simulation.options import count_runs
from mtcontrol.sweeps.cell import Cell
from mtcontrol.sweeps.grid import made, takes_seed
from mtcontrol.sweeps.task import FAILURES, check_unchanged, libraries, source_now


@dataclass(frozen=True, eq=False)
class Work:
    """The (problem, teacher, options) of some cells, and their snapshot or why there is none."""

    arguments: tuple[Any, ...]
    sent: Snapshot | None
    objection: str | None = None

    @staticmethod
    def of(problem: Any, teacher: Any, options: dict[str, Any]) -> Work:
        """Take the snapshot now, before a later call of a factory can change anything in it."""
        axes = len(getattr(problem, "learner_shape", "d"))
        runs = count_runs(options["runs"], options["initial"], axes)
        arguments = problem, teacher, options | {"runs": runs}
        try:
            check_unchanged((sent := Snapshot.of(arguments)).packages)
            return Work(arguments, sent)
        except ValueError as error:
            return Work(arguments, None, str(error))

    @functools.cached_property
    def libraries(self) -> str:
        """The digest of the installed code that is to run it."""
        return libraries(self.sent.packages if self.sent else frozenset())

    @functools.cached_property
    def digest(self) -> str:
        """The digest of all that decides the result, but for the seed."""
        try:
            return digest((self.arguments, self.libraries))
        except RecursionError:  # A set that holds its own holder. No later call finds this name.
            return uuid.uuid4().hex

    @functools.cached_property
    def first_digest(self) -> str | None:
        """Its digest in a folder of format 1, which can be trusted for built-in blocks alone."""
        return fingerprint((*self.arguments, "0.1.0"))


class _SharedProblem:
    """One problem for all teachers, even from a factory that draws it at random."""

    def __init__(self, maker: Any, settings: dict[str, Any], seed: int) -> None:
        self._make = functools.partial(made, maker, settings, seed)
        self._problem, self._digest = None, ""

    def __call__(self) -> Any:
        """It is made again if another teacher's factory has changed a global of its own."""
        if self._problem is None or self._digest != self._state():
            self._problem = self._make()
            self._digest = self._state()
        return self._problem

    def _state(self) -> str:
        try:
            return digest(self._problem)
        except Exception:  # Such a problem has no snapshot either, and is reported as that.
            return ""


def planned(
    problem: Any,
    teachers: Mapping[str, Any],
    grid: list[dict[str, Any]],
    seeds: list[int],
    options: dict[str, Any],
) -> Iterator[tuple[int, Cell, Work | None]]:
    """Each cell with its position in the sweep, and its work; or with an error, and none.

    A cell must be dealt with before the next is asked for, which may call a factory.
    """
    source_now.cache_clear()
    positions = {seed: position for position, seed in enumerate(seeds)}
    # Without a factory that takes the seed, one snapshot serves all seeds.
    groups = [[seed] for seed in seeds] if takes_seed((problem, *teachers.values())) else [seeds]
    for point, settings in enumerate(grid):
        for group in groups:
            shared = _SharedProblem(problem, settings, group[0]) if callable(problem) else problem
            for place, (name, teacher) in enumerate(teachers.items()):
                work, error = _work(shared, teacher, settings, group[0], options)
                for seed in group:
                    position = (point * len(teachers) + place) * len(seeds) + positions[seed]
                    yield position, Cell(settings, name, seed, error=error), work


def _work(
    problem: Any, teacher: Any, settings: dict[str, Any], seed: int, options: dict[str, Any]
) -> tuple[Work | None, str | None]:
    try:
        shared = None if isinstance(teacher, tuple) else made(problem, {}, seed)
        entry = made(teacher, settings, seed)
        own, teacher = entry if isinstance(entry, tuple) else (shared, entry)
        return Work.of(own, teacher, options), None
    except FAILURES:
        return None, traceback.format_exc()
