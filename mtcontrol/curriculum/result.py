"""A curriculum, and how it is shown and written."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtcontrol import plots
from mtcontrol._checks import Array
from mtcontrol._files import PathLike
from mtcontrol._statistics import mean_and_standard_error, plus_minus
from mtcontrol.datasets.tables import Table
from mtcontrol.drawing import style
from mtcontrol.experiments.report import Report, new_figure
from mtcontrol.results.table import TextTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_EARLY = 50
_MOST_LISTED = 8


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Curriculum:
    """The order in which to show a table's rows, and what it gains. It prints as a summary.

    Rows are positions that count from 0, as in ``X[order]`` or ``frame.iloc[order]``. The written
    files count from 1.

    Attributes
    ----------
    order : (steps,) int array
        The rows to show, first to last.
    held_out : int array
        The rows that were kept back to measure accuracy.
    accuracy : (steps + 1,) array
        The share of those that the learner classifies correctly after 0, 1, … examples.
    random_accuracy : (random_orders, steps + 1) array
        The same for each random order.
    target_accuracy : float
        The same for the target itself.
    features : tuple of str
        The columns that were used.
    positive : str
        The class that was labelled +1.
    negative : tuple of str
        The classes that were labelled −1.
    rows_left_out : dict from int to str
        Each row that could not be used, with the reason.
    columns_left_out : dict from str to str
        Each column that was not used, with the reason.
    notes : tuple of str
        What was inferred in reading the table.
    """

    order: Array
    held_out: Array
    accuracy: Array
    random_accuracy: Array
    target_accuracy: float
    features: tuple[str, ...]
    positive: str
    negative: tuple[str, ...]
    rows_left_out: dict[int, str]
    columns_left_out: dict[str, str]
    notes: tuple[str, ...]
    _table: Table

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the accuracy against that of the random orders, with their standard error."""
        ax = plots.curves(self._percent(), self._measure, ax=ax)
        ax.axhline(100 * self.target_accuracy, color=style.GREY, linestyle=":", label="target")
        # The gain is in the first few examples, which a linear axis would squeeze together.
        ax.set_xscale("symlog", linthresh=1, linscale=0.3)
        ax.set_xlim(0, len(self.order))
        ax.xaxis.set_major_formatter("{x:,.0f}")
        return style.finish(ax, f"{style.STEPS} (log scale)", self._measure)

    def write(self, folder: PathLike) -> list[Path]:
        """Write the order, the curves, what was left out and the summary; return their paths.

        The files are ``curriculum.csv``, ``held_out.csv``, ``left_out.csv``, ``accuracy.csv``,
        ``accuracy.png`` and ``summary.txt``.
        """
        names, rows = self._table.names, self._numbered_rows
        curves = (self.accuracy, *mean_and_standard_error(self.random_accuracy))
        tables: dict[str, Any] = {
            "curriculum": (
                _header(["step", "row"], names),
                [[step, *row] for step, row in enumerate(rows(self.order), 1)],
            ),
            "held_out": (_header(["row"], names), list(rows(self.held_out))),
            "left_out": (["column", "row", "line", "reason"], self._left_out()),
            "accuracy": (
                ["step", "curriculum", "random_mean", "random_standard_error"],
                [[step, *map(float, row)] for step, row in enumerate(zip(*curves, strict=True))],
            ),
        }
        for path in (Path(folder, f"{name}.csv") for name in tables):
            if self._table.path and path.resolve() == self._table.path:
                raise FileExistsError(f"{path} is the table itself; write to another folder")
        figure, (ax,) = new_figure("The curriculum against random orders")
        self.plot(ax=ax)
        return Report(repr(self), {"accuracy": figure}, tables).write(folder)

    def __repr__(self) -> str:
        return "\n".join([*self._description(), "", str(self._accuracy_table())])

    @property
    def _measure(self) -> str:
        return "held-out accuracy (%)" if len(self.held_out) else "accuracy on the taught rows (%)"

    def _percent(self) -> dict[str, Array]:
        random = f"random order (mean of {len(self.random_accuracy)})"
        return {"curriculum": 100 * self.accuracy[None], random: 100 * self.random_accuracy}

    def _numbered_rows(self, rows: Array) -> Iterator[list[Any]]:
        for row in rows.tolist():
            yield [row + 1, *(self._table.text(row, i) for i in range(len(self._table.names)))]

    def _left_out(self) -> list[list[Any]]:
        lines = self._table.lines
        return [
            *([name, None, None, why] for name, why in self.columns_left_out.items()),
            *([None, i + 1, lines and lines[i], why] for i, why in self.rows_left_out.items()),
        ]

    def _description(self) -> Iterator[str]:
        table, steps = self._table, len(self.order)
        rest = len(table) - len(self.rows_left_out) - len(self.held_out) - steps
        yield from self.notes
        yield (
            f"Rows: {len(table):,}, of which {steps:,} in the curriculum, {len(self.held_out):,} "
            f"held out and {len(self.rows_left_out):,} left out."
        )
        if rest:
            yield f"The curriculum ends before the other {rest:,}; --steps (steps=) lengthens it."
        yield f"Classes: {self.positive!r} against {_listed([*map(repr, self.negative)])}."
        yield f"Features ({len(self.features):,}): {_listed([*map(repr, self.features)])}."
        columns = {repr(name): why for name, why in self.columns_left_out.items()}
        yield from _by_reason("Columns", columns)
        yield from _by_reason(
            "Rows", {table.place(i): why for i, why in self.rows_left_out.items()}
        )

    def _accuracy_table(self) -> TextTable:
        steps = len(self.order)
        early = min(_EARLY, steps)
        spans = {f"after {n:,}": slice(n, n + 1) for n in (min(10, steps), early, steps)}
        spans[f"mean over the first {early}"] = slice(1, early + 1)
        rows = [
            [name, *(plus_minus(curve[:, span].mean(axis=1), ".1f") for span in spans.values())]
            for name, curve in self._percent().items()
        ]
        title = f"{self._measure.capitalize()}; the target's is {100 * self.target_accuracy:.1f}"
        return TextTable(title, ["examples shown", *spans], rows)


def _header(own: list[str], names: list[str]) -> list[str]:
    """Our columns, then the table's. Ours give way where a name is taken."""
    taken = {name.casefold() for name in names}
    while taken.intersection(own):
        own = [f"_{name}" if name in taken else name for name in own]
    return [*own, *names]


def _by_reason(kind: str, reasons: dict[str, str]) -> Iterator[str]:
    groups = defaultdict(list)
    for item, reason in reasons.items():
        groups[reason].append(item)
    for reason, items in list(groups.items())[:_MOST_LISTED]:
        yield f"{kind} left out ({reason}): {_listed(items)}."
    if len(groups) > _MOST_LISTED:
        yield f"{kind} left out for {len(groups) - _MOST_LISTED} more reasons: see left_out.csv."


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more
