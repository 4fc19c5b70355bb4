"""What happens to each cell: it is reused, sent to a worker, or run here."""

from __future__ import annotations

import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from mtcontrol._plumbing.processes import Ended, Here, Processes
from mtcontrol._plumbing.snapshot import digest
from mtcontrol.results import Result
from mtcontrol.sweeps.cell import Cell
from mtcontrol.sweeps.cluster import Cluster
from mtcontrol.sweeps.plan import Work
from mtcontrol.sweeps.store import Store
from mtcontrol.sweeps.task import Attempt, attempt, attempt_here


@dataclass(frozen=True)
class _Ticket:
    """A cell under way: where it belongs, its file, and the libraries that the name stands for."""

    position: int
    cell: Cell
    file: str
    libraries: str | None


class Schedule:
    """Sees cells through to their results, and gathers what is to be warned of."""

    def __init__(self, store: Store, workers: Here | Processes | Cluster) -> None:
        self._store, self._workers = store, workers
        self.diverged: list[Cell] = []
        self.warned: dict[Any, tuple[type[Warning], str]] = {}

    def cells(self, plan: Iterable[tuple[int, Cell, Work | None]]) -> Iterator[tuple[int, Cell]]:
        """Each finished cell with its position, as it ends."""
        for position, cell, work in plan:
            if work is None:
                yield position, cell
            else:
                yield from self._begin(position, cell, work)
        yield from self._end_each(self._workers.finish())

    def _begin(self, position: int, cell: Cell, work: Work) -> Iterator[tuple[int, Cell]]:
        if work.sent is None:
            note = f"it cannot be sent whole, so it runs here and is never reused: {work.objection}"
            if self._store.saves or not isinstance(self._workers, Here):
                self.warned.setdefault(note, (UserWarning, f"{cell}: {note}"))
            ticket = _Ticket(position, replace(cell, note=note), _unique(cell), None)
            yield self._end(ticket, attempt_here(work.arguments, cell.seed))
            return
        file = uuid.uuid4().hex
        if self._store.saves:
            file = f"{_place(cell)}-{work.digest}-{cell.seed}"
            earlier = [f"{work.first_digest}-{cell.seed}"] if self._store.has_format_1 else []
            for name in [file, *earlier]:
                if (result := self._store.saved(name)) is not None:
                    yield position, self._filled(replace(cell, reused=True), name, result)
                    return
            cell = replace(cell, note=self._store.why_not_saved(file))
        ticket = _Ticket(position, cell, file, work.libraries)
        call = partial(attempt, work.sent, cell.seed)
        yield from self._end_each(self._workers.submit(ticket, call))

    def _end_each(self, ended: Ended) -> Iterator[tuple[int, Cell]]:
        return (self._end(ticket, _outcome(future)) for ticket, future in ended)

    def _end(self, ticket: _Ticket, attempt: Attempt) -> tuple[int, Cell]:
        cell, file = ticket.cell, ticket.file
        if attempt.result is None:
            return ticket.position, replace(cell, error=attempt.error)
        if ticket.libraries not in (None, attempt.libraries):
            note = "its worker has other libraries than this process, so it is never reused"
            cell, file = replace(cell, note=note), _unique(cell)
            self.warned.setdefault(note, (UserWarning, f"{cell}: {note}"))
        for category, message in attempt.warned:
            self.warned.setdefault((category, cell.teacher), (category, f"{cell}: {message}"))
        return ticket.position, self._filled(cell, file, attempt.result)

    def _filled(self, cell: Cell, file: str, result: Result) -> Cell:
        if result.diverged.any():
            self.diverged.append(cell)
        held: Any = self._store.keep(file, result, cell.teacher, new=not cell.reused)
        return replace(cell, result=held)


def _outcome(future: Future[Attempt]) -> Attempt:
    if future.cancelled():
        return Attempt(error="the cell was cancelled")
    if (error := future.exception()) is not None:
        return Attempt(error=f"{error}\nits worker died or failed ({type(error).__name__})")
    return future.result()


def _place(cell: Cell) -> str:
    """A digest of the settings and the teacher's name, which no other cell of a seed has."""
    try:
        return digest((sorted(cell.settings.items()), cell.teacher))[:16]
    except Exception:  # A setting may be anything, and one that cannot be read is like no other.
        return uuid.uuid4().hex[:16]


def _unique(cell: Cell) -> str:
    """A file name that no later call looks for."""
    return f"{_place(cell)}-{uuid.uuid4().hex}-{cell.seed}"
