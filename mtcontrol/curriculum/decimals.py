"""The values of a column of numbers: its decimal mark, and the cells that are in doubt."""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.datasets.numerals import Numerals
from mtcontrol.datasets.tables import Table


def column_values(
    table: Table, rows: Array, columns: dict[int, Numerals], decimal: str | None
) -> dict[int, Array]:
    """The numbers in each of ``columns``, which hold ``rows`` of the table. A missing one is NaN.

    A cell such as 1,250 is read by ``decimal``, else as the rest of its column shows, else as the
    rest of the table shows. Where nothing settles it, it is refused.
    """
    shown = set().union(*(_marks(column) for column in columns.values()))
    values = {}
    for index, column in columns.items():
        marks = {decimal} if decimal else _marks(column) or shown or _usual_marks(table, index)
        problem = _first_problem(column, marks, decimal, both_marks=len(shown) > 1)
        if problem:
            row = rows[problem[0]]
            raise ValueError(
                f"{table.source}, {table.place(row)}, column {table.title(index)!r}: "
                f"{table.text(row, index)[:40]!r} {problem[1]}"
            )
        first, second = (column.point, column.comma)[:: -1 if marks == {","} else 1]
        values[index] = np.where(column.is_number, np.where(np.isnan(first), second, first), np.nan)
    return values


def _marks(column: Numerals) -> set[str]:
    """The decimal marks that some cell proves: 12,5 does, and 1,250 does not."""
    proofs = {".": np.isnan(column.comma), ",": np.isnan(column.point)}
    return {mark for mark, only in proofs.items() if (only & column.is_number).any()}


def _usual_marks(table: Table, column: int) -> set[str]:
    """Whoever writes 1.250 for a thousand and more does not part cells with commas or spaces."""
    has_commas = any(isinstance(cell, str) and "," in cell for cell in table.columns[column])
    return {"."} if table.separator in (",", " ", None) and not has_commas else set()


def _first_problem(
    column: Numerals, marks: set[str], decimal: str | None, *, both_marks: bool
) -> tuple[int, str] | None:
    """The first cell that cannot be read safely, and why."""
    ignore = "or, if there are other features, leave the column out with --ignore (ignore=)"
    keep = "make categories of the column with --keep (keep=)"
    units, counts = np.unique(column.units[column.is_number], return_counts=True)
    problems = {
        f"is not a number, as most of the column is; correct or empty the cell, {keep}, {ignore}": (
            column.is_text
        ),
        f"is not in the same unit as most of the column; correct it, {ignore}": (
            column.is_number & (column.units != (units[counts.argmax()] if len(units) else ""))
        ),
    }
    if decimal:
        unread = np.isnan(column.point if decimal == "." else column.comma)
        problems[f"is not a number with the decimal mark {decimal!r}"] = column.is_number & unread
    elif len(marks) != 1:
        remedy = "give the decimal mark with --decimal (decimal= in Python)"
        if both_marks:
            remedy = "the table uses both decimal marks, so write all its numbers with one"
        in_doubt = (column.point < column.comma) | (column.point > column.comma)
        problems[f"may hold decimals or thousands; {remedy}"] = in_doubt
    return next(((int(bad.argmax()), why) for why, bad in problems.items() if bad.any()), None)
