"""What a result and a comparison can both do: show, plot, export and save themselves."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.files import PathLike
from mtcontrol._plumbing.statistics import plus_minus
from mtcontrol.drawing import style
from mtcontrol.drawing.curves import curves
from mtcontrol.results.arrays import ResultArrays
from mtcontrol.results.columns import result_columns, write_columns
from mtcontrol.results.storage import save
from mtcontrol.results.table import TextTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class Record(ABC):
    """One or more named results."""

    @abstractmethod
    def _named(self) -> Mapping[str, ResultArrays]: ...

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the mean error with its standard-error band; see also :mod:`mtcontrol.plots`."""
        errors = {name: result.with_states().error for name, result in self._named().items()}
        label = style.error_label(self._named().values())
        return curves(errors, label, log=True, ax=ax)

    def to_frame(self, *, vectors: bool = False) -> DataFrame:
        """A pandas table with a row for each teacher, run and step that was taken.

        A row holds the state after ``step`` examples, and the example that led to it. With
        ``vectors`` it has a column for each coordinate of the state, the mean and the example.
        """
        import pandas

        return pandas.DataFrame(result_columns(self._named(), vectors))

    def to_csv(self, path: PathLike, *, vectors: bool = False) -> None:
        """Write the table of :meth:`to_frame` as CSV."""
        write_columns(path, result_columns(self._named(), vectors))

    def save(self, path: PathLike) -> None:
        """Write one ``.npz`` file, which :func:`mtcontrol.load` reads back.

        The file is written completely or not at all.
        """
        kind = "comparison" if isinstance(self, Mapping) else "result"
        save(kind, list(self._named().values()), path)

    def __repr__(self) -> str:
        return str(self._table())

    def _repr_html_(self) -> str:
        return self._table()._repr_html_()

    def _table(self) -> TextTable:
        results = self._named()
        if not any(result.has_states for result in results.values()):
            rows = [
                [name, str(each.runs), str(each.lengths.sum())] for name, each in results.items()
            ]
            return TextTable("Replay of a log", ["observer", "subjects", "trials"], rows)
        steps = max(result.steps for result in results.values())
        marks = sorted({0, steps // 10, steps // 2, steps})
        rows = [
            [name + whose, str(result.runs)]
            + [plus_minus(error[:, min(mark, result.steps)]) for mark in marks]
            + ["" if whose else _ending(result)]
            for name, result in results.items()
            for whose, error in _errors(result).items()
        ]
        header = ["teacher", "runs", *(f"after {mark}" for mark in marks), "ended early"]
        width = len(header) - (not any(row[-1] for row in rows))
        title = "Error by the number of examples (mean ± standard error)"
        return TextTable(title, header[:width], [row[:width] for row in rows])


def _errors(result: ResultArrays) -> dict[str, Array]:
    if result.members is None:
        return {"": result.error}
    each = result.member_errors
    return {"": result.error, ", mean member": each.mean(-1), ", worst member": each.max(-1)}


def _ending(result: ResultArrays) -> str:
    arrived = (result.lengths < result.steps) & ~result.diverged
    notes = []
    if arrived.any():
        notes.append(
            f"{arrived.sum()} at the tolerance (median {np.median(result.lengths[arrived]):g})"
        )
    if result.diverged.any():
        notes.append(f"{result.diverged.sum()} diverged")
    return ", ".join(notes)
