"""What a sweep gives back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol import measures
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.files import PathLike, write_csv
from mtcontrol._plumbing.statistics import with_error
from mtcontrol.results import Result
from mtcontrol.results.columns import result_columns, stacked
from mtcontrol.results.table import TextTable
from mtcontrol.sweeps.samples import Sample, grouped, plain
from mtcontrol.sweeps.store import OnDisk
from mtcontrol.sweeps.summary import Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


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
        Why it was run though the folder had seen it, or why it will never be reused.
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
        return [cell for cell in self.cells if vars(cell)["result"] is None]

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
        if (result := found[0].result) is None:
            raise ValueError(f"this cell failed: {found[0]}")
        return result

    def summary(
        self,
        measure: Callable[..., Any] | None = None,
        *,
        baseline: str | None = None,
        confidence: float = 0.95,
        name: str | None = None,
    ) -> Summary:
        """The mean of a measure for each setting and teacher, with Student's t interval.

        The independent units are the seeds, each with the mean of its runs. Where there is one
        seed, or all give the same result, they are its runs.

        Parameters
        ----------
        measure : callable, optional
            One of :mod:`mtcontrol.measures`, or any function from a result to a number for each run
            or one for all. Like a factory, it gets the settings and the seed that it has parameters
            for. The default is the final error.
        baseline : str, optional
            A teacher's name. The others' differences from it are paired by seed and run.
        confidence : float
            The probability that an interval covers the true mean.
        name : str, optional
            What to call the measure in tables and figures.
        """
        measure = measures.error() if measure is None else measure
        return Summary.of(self.cells, measure, baseline, confidence, name)

    def plot(self, measure: Callable[..., Any] | None = None, *axes: str, **options: Any) -> Axes:
        """Draw a measure against one axis of the grid, or two: ``summary(measure).plot(*axes)``."""
        return self.summary(measure).plot(*axes, **options)

    def to_frame(self, *, vectors: bool = False) -> DataFrame:
        """The tidy table of ``Result.to_frame`` for all cells, with their settings and seeds.

        A setting that has the name of another column gets the prefix ``setting_``.
        """
        import pandas

        return pandas.DataFrame(stacked(list(self._parts(vectors)))).infer_objects()

    def to_csv(self, path: PathLike, *, vectors: bool = False) -> None:
        """Write that table as CSV, with one cell in memory at a time."""
        header = list({name: None for part in self._parts(vectors) for name in part})
        rows = (
            row
            for part in self._parts(vectors)
            for row in zip(*(_listed(part, name) for name in header), strict=True)
        )
        write_csv(path, header, rows)

    def __repr__(self) -> str:
        notes = Counter(cell.note for cell in self.cells if cell.note)
        lines = [f"{count} cells were run, as for each {note}" for note, count in notes.items()]
        return "\n".join([str(self._table()), *lines, *(f"failed: {c}" for c in self.failures)])

    def _repr_html_(self) -> str:
        return self._table()._repr_html_()

    def _parts(self, vectors: bool) -> Iterator[dict[str, Array]]:
        for cell in self.cells:
            if (result := cell.result) is not None:
                columns = result_columns({cell.teacher: result}, vectors)
                own = {f"setting_{k}" if k in columns else k: v for k, v in cell.settings.items()}
                own["seed"] = cell.seed
                rows = len(columns["run"])
                yield {k: np.full(rows, plain(v), object) for k, v in own.items()} | columns

    def _table(self) -> TextTable:
        rows = []
        for point in grouped(self.cells):
            for teacher, cells in point.items():
                sample = Sample.of(cells, measures.error())
                final = sample.estimate()
                error = with_error(final.mean, final.standard_error) if sample.values else "failed"
                values = [str(plain(value)) for value in cells[0].settings.values()]
                rows.append([*values, teacher, f"{len(sample.values)} of {len(cells)}", error])
        header = [*self.cells[0].settings, "teacher", "seeds done", "final error"]
        title = "Mean ± standard error over the seeds, or over the runs if all seeds are alike"
        return TextTable(title, header, rows)


def _listed(part: dict[str, Array], name: str) -> list[Any]:
    return part[name].tolist() if name in part else [None] * len(part["run"])
