"""What a sweep gives back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol._checks import Array
from mtcontrol._files import PathLike
from mtcontrol._statistics import plus_minus
from mtcontrol.results import Result
from mtcontrol.results.columns import result_columns, stacked, write_columns
from mtcontrol.results.table import TextTable

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Cell:
    """One simulation of a sweep.

    Attributes
    ----------
    settings : mapping
        Its point of the grid.
    teacher : str
    seed : int
    result : Result or None
        None if it failed.
    error : str or None
        The traceback, if it failed.
    reused : bool
        Whether the result was read from the sweep's folder.
    """

    settings: Mapping[str, Any]
    teacher: str
    seed: int
    result: Result | None = field(default=None, repr=False)
    error: str | None = field(default=None, repr=False)
    reused: bool = False

    def __str__(self) -> str:
        place = ", ".join(f"{name}={value}" for name, value in self.settings.items())
        failure = f": {self.error.strip().splitlines()[-1]}" if self.error else ""
        return f"{self.teacher}, {place + ', ' if place else ''}seed {self.seed}{failure}"


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """The cells of a sweep, in the order of settings, then teachers, then seeds.

    Attributes
    ----------
    cells : tuple of Cell
    """

    cells: tuple[Cell, ...]

    @property
    def failures(self) -> list[Cell]:
        """The cells that raised an error."""
        return [cell for cell in self.cells if cell.result is None]

    def result(self, teacher: str, seed: int, **settings: Any) -> Result:
        """The result of the one cell with this teacher, this seed and these settings."""
        found = [
            cell
            for cell in self.cells
            if (cell.teacher, cell.seed) == (teacher, seed)
            and all(np.array_equal(cell.settings.get(k, np.nan), v) for k, v in settings.items())
        ]
        if len(found) != 1:
            raise KeyError(
                f"{len(found)} cells match {teacher!r}, seed {seed}, {settings}; expected 1"
            )
        if found[0].result is None:
            raise ValueError(f"this cell failed: {found[0]}")
        return found[0].result

    def to_frame(self, *, vectors: bool = False) -> DataFrame:
        """The tidy table of ``Result.to_frame`` for all cells, with their settings and seeds.

        A setting that has the name of another column gets the prefix ``setting_``.
        """
        import pandas

        return pandas.DataFrame(self._columns(vectors)).infer_objects()

    def to_csv(self, path: PathLike, *, vectors: bool = False) -> None:
        """Write that table as CSV."""
        write_columns(path, self._columns(vectors))

    def __repr__(self) -> str:
        return "\n".join([str(self._table()), *(f"failed: {cell}" for cell in self.failures)])

    def _repr_html_(self) -> str:
        return self._table()._repr_html_()

    def _columns(self, vectors: bool) -> dict[str, Array]:
        parts = []
        for cell in self.cells:
            if cell.result is not None:
                columns = result_columns({cell.teacher: cell.result}, vectors)
                own = {f"setting_{k}" if k in columns else k: v for k, v in cell.settings.items()}
                own["seed"] = cell.seed
                rows = len(columns["run"])
                parts.append(
                    {k: np.full(rows, _plain(v), object) for k, v in own.items()} | columns
                )
        return stacked(parts)

    def _table(self) -> TextTable:
        groups: dict[tuple[int, str], list[Cell]] = {}
        for cell in self.cells:
            groups.setdefault((id(cell.settings), cell.teacher), []).append(cell)
        rows = []
        for cells in groups.values():
            final = [cell.result.error[:, -1] for cell in cells if cell.result is not None]
            error = plus_minus(np.concatenate(final)) if final else "failed"
            values = [str(_plain(value)) for value in cells[0].settings.values()]
            rows.append([*values, cells[0].teacher, f"{len(final)} of {len(cells)}", error])
        header = [*self.cells[0].settings, "teacher", "seeds done", "final error"]
        return TextTable("Mean ± standard error over all runs of all seeds", header, rows)


def _plain(value: Any) -> Any:
    """A setting as one cell of a table."""
    if isinstance(value, np.generic):
        return value.item()
    return value if isinstance(value, int | float | str) else " ".join(str(value).split())
