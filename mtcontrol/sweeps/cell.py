"""One simulation of a sweep, with its place in the grid and its outcome."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mtcontrol.results import Result
from mtcontrol.sweeps.store import OnDisk


class _ReadWhenUsed:
    """A field that holds a result, or the place of one on disk."""

    def __get__(self, cell: Any, owner: type) -> Any:
        held = None if cell is None else vars(cell)["result"]
        return held.read() if isinstance(held, OnDisk) else held

    def __set__(self, cell: Any, value: Any) -> None:
        vars(cell)["result"] = value


@dataclass(frozen=True, eq=False, repr=False)
class Cell:
    """One simulation of a sweep.

    Attributes
    ----------
    settings : mapping
        Its point of the grid.
    teacher : str
    seed : int
    result : Result or None
        None if it failed. In a large sweep it is read from disk each time that it is asked for.
    error : str or None
        The traceback, if it failed.
    reused : bool
        Whether the result was found in the sweep's folder.
    note : str or None
        Why it was run again although the folder held a record of it, or why it will never be
        reused.
    """

    settings: Mapping[str, Any]
    teacher: str
    seed: int
    result: Result | None = _ReadWhenUsed()  # type: ignore[assignment]
    error: str | None = None
    reused: bool = False
    note: str | None = field(default=None, kw_only=True)

    def __repr__(self) -> str:
        return f"<Cell {self}>"

    def __str__(self) -> str:
        place = ", ".join(f"{name}={value}" for name, value in self.settings.items())
        failure = f": {self.error.strip().splitlines()[-1]}" if self.error else ""
        return f"{self.teacher}, {place + ', ' if place else ''}seed {self.seed}{failure}"
