"""Several measures over a sweep, as a table with a row for each teacher."""

from __future__ import annotations

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol.results.table import escape_latex, escape_markdown
from mtcontrol.sweeps.cell import Cell
from mtcontrol.sweeps.samples import Row, as_text, varied
from mtcontrol.sweeps.summary import Summary

# A cell's text, and whether it is the best of its column.
_Entry = tuple[str, bool]


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """What :meth:`Sweep.table` gives: teachers as rows, and measures as columns. It prints as text.

    Attributes
    ----------
    caption : str
        What the figures in the table are.
    """

    caption: str
    _labels: tuple[tuple[str, ...], ...]
    _columns: tuple[tuple[_Entry, ...], ...]

    def to_markdown(self) -> str:
        """The table in Markdown, with the best of each column in bold."""
        return self._laid_out("pipe", escape_markdown, "**{}**")

    def to_latex(self) -> str:
        """The table as a LaTeX ``tabular``, with the best in bold. It needs no package."""
        return self._laid_out("latex_raw", escape_latex, r"\textbf{{{}}}")

    def __repr__(self) -> str:
        return f"{self.caption} A star marks the best.\n{self._laid_out('simple', str, '* {}')}"

    def _repr_html_(self) -> str:
        return f"<p>{self.caption}</p>{self._laid_out('unsafehtml', html.escape, '<b>{}</b>')}"

    def _laid_out(self, style: str, escape: Callable[[str], str], bold: str) -> str:
        from tabulate import tabulate

        def written(text: str, best: bool = False) -> str:
            return (bold if best else "{}").format(escape(" ".join(text.split())))

        header, *rows = (
            [*map(written, labels), *(written(*entry) for entry in entries)]
            for labels, *entries in zip(self._labels, *self._columns, strict=True)
        )
        align = ["left"] * len(self._labels[0]) + ["right"] * len(self._columns)
        return tabulate(rows, header, style, disable_numparse=True, colalign=align)


def table_of(
    cells: Sequence[Cell], measures: Any, best: Any, decimals: Any, confidence: float
) -> Table:
    """Check the arguments of :meth:`Sweep.table`, and measure the cells."""
    checks.instance("measures", measures, Mapping | list | tuple, "a list or a dictionary")
    named = [*measures.items()] if isinstance(measures, Mapping) else [(None, m) for m in measures]
    if not named:
        raise ValueError("measures is empty; expected at least one measure")
    bests = [
        checks.one_of("best", b, ["lowest", "highest", None]) for b in _each("best", best, named)
    ]
    places = [
        None if count is None else checks.integer("decimals", count, at_least=0)
        for count in _each("decimals", decimals, named)
    ]
    summaries = [Summary.of(cells, measure, None, confidence, name) for name, measure in named]
    names, rows = varied(cells), summaries[0]._rows
    labels = [(*(as_text(row.settings[name]) for name in names), row.teacher) for row in rows]
    columns = [
        ((summary.name, False), *_column(summary._rows, direction, count))
        for summary, direction, count in zip(summaries, bests, places, strict=True)
    ]
    caption = f"Each entry is the mean ± half the width of its {100 * confidence:g}% interval."
    return Table(caption, ((*names, "teacher"), *labels), tuple(columns))


def _each(name: str, value: Any, measures: Sequence[Any]) -> Sequence[Any]:
    """An option's value for each measure, from one value or from a list."""
    if not isinstance(value, list | tuple):
        return [value] * len(measures)
    if len(value) != len(measures):
        raise ValueError(
            f"{name} must be one value, or one for each of the {len(measures)} measures; "
            f"got {len(value)}"
        )
    return value


def _column(rows: Sequence[Row], best: str | None, decimals: int | None) -> list[_Entry]:
    """The teachers compete at each point of the grid, and means that print alike share the mark."""
    means = [row.figures["mean"] for row in rows]
    decimals = _decimals(np.array(means)) if decimals is None else decimals
    scores = [round(mean, decimals) * (-1 if best == "lowest" else 1) for mean in means]
    tops: dict[int, float] = {}
    for row, score in zip(rows, scores, strict=True):
        if best and np.isfinite(score):
            tops[id(row.settings)] = max(score, tops.get(id(row.settings), score))
    return [
        (_entry(row.figures, decimals), score == tops.get(id(row.settings)))
        for row, score in zip(rows, scores, strict=True)
    ]


def _decimals(means: Any) -> int:
    """Enough for two digits of the smallest mean, but for three to five of the largest."""
    powers = np.floor(np.log10(np.abs(means[np.isfinite(means) & (means != 0)])))
    if not len(powers):
        return 0
    return max(0, int(np.clip(1 - powers.min(), 2 - powers.max(), 4 - powers.max())))


def _entry(figures: dict[str, Any], decimals: int) -> str:
    mean, half = figures["mean"], figures["high"] - figures["mean"]
    if not figures["runs"]:
        return "failed"
    if figures["never"]:
        text = f"{figures['never']} of {figures['runs']} never"
    else:
        text = f"{mean:z.{decimals}f}".replace("-", "−")
        text += "" if np.isnan(half) else f" ± {half:.{decimals}f}"
    return text + (f" ({figures['failed']} failed)" if figures["failed"] else "")
