"""What a sweep gives back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol import measures
from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.files import PathLike, write_csv
from mtcontrol._plumbing.statistics import with_error
from mtcontrol.drawing import style
from mtcontrol.results import Result
from mtcontrol.results.columns import result_columns, stacked
from mtcontrol.results.table import TextTable
from mtcontrol.sweeps.cell import Cell
from mtcontrol.sweeps.curves import draw_curves
from mtcontrol.sweeps.samples import Sample, at_settings, grouped, plain
from mtcontrol.sweeps.summary import Summary
from mtcontrol.sweeps.table import Table, table_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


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
        own = (cell for cell in self.cells if (cell.teacher, cell.seed) == (teacher, seed))
        found = at_settings(own, settings)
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
        seed, or all seeds give the same result, the units are the runs instead.

        Parameters
        ----------
        measure : callable, optional
            One of :mod:`mtcontrol.measures`, or any function from a result to a number for each run
            or one for all. If the function has parameters named after settings of the grid, or
            ``seed``, it gets their values. The default is the final error.
        baseline : str, optional
            A teacher's name. The others' differences from it are paired by seed and run.
        confidence : float
            The probability that an interval covers the true mean.
        name : str, optional
            What to call the measure in tables and figures.
        """
        measure = measures.error() if measure is None else measure
        return Summary.of(self.cells, measure, baseline, confidence, name)

    def table(
        self,
        measures: Sequence[Callable[..., Any]] | Mapping[str, Callable[..., Any]],
        *,
        best: str | Sequence[str | None] | None,
        where: Mapping[str, Any] | None = None,
        decimals: int | Sequence[int | None] | None = None,
        confidence: float = 0.95,
    ) -> Table:
        """A table for a paper, with a row for each teacher and a column for each measure.

        Parameters
        ----------
        measures : list or mapping
            Measures as for :meth:`summary`. The keys of a mapping are the headings.
        best : {"lowest", "highest", None}, or a list with one for each measure
            Which mean is set in bold, among the teachers at each point of the grid.
        where : mapping, optional
            The settings to show, such as ``{"rate": 0.01}``. By default all are shown.
        decimals : int, or a list with one for each measure, optional
            By default a column has enough for two digits of its smallest mean, but for three to
            five digits of its largest.
        confidence : float
            As for :meth:`summary`. Half the width of the interval follows each mean.
        """
        return table_of(self._where(where), measures, best, decimals, confidence)

    def plot_curves(
        self,
        curve: Callable[..., Any] | None = None,
        *,
        where: Mapping[str, Any] | None = None,
        confidence: float = 0.95,
        name: str | None = None,
        log: bool | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw each teacher's mean against the examples shown, in the band of its intervals.

        At each step the mean and the interval are those of :meth:`summary`.

        Parameters
        ----------
        curve : callable, optional
            A function from a result to an array of shape (runs, steps + 1). It gets the settings
            and the seed as a measure does. The default is the error.
        where : mapping, optional
            The settings to draw, such as ``{"rate": 0.01}``. By default each has its own lines.
        confidence : float
            The probability that the band covers the true mean at a given step.
        name : str, optional
            What to call the curve on its axis.
        log : bool, optional
            Whether that axis is logarithmic. By default it is if the means span a factor of 50.
        """
        curve = checks.instance("curve", curve or _error, Callable, "a function of a result")
        label = style.literal(str(name or ("error" if curve is _error else "measure")))
        confidence = checks.number("confidence", confidence, above=0, below=1)
        log = None if log is None else checks.flag("log", log)
        return draw_curves(self._where(where), curve, label, confidence, log, ax)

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

    def _where(self, where: Mapping[str, Any] | None) -> list[Cell]:
        where = checks.instance("where", where or {}, Mapping, "a dictionary of settings")
        for name in where:
            checks.one_of("a name in where", name, [*self.cells[0].settings])
        if not (cells := at_settings(self.cells, where)):
            raise ValueError(f"where must be a point of the grid, but no cell has {where}")
        return cells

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


def _error(result: Result) -> Array:
    return result.with_states().error


def _listed(part: dict[str, Array], name: str) -> list[Any]:
    return part[name].tolist() if name in part else [None] * len(part["run"])
