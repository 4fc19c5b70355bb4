"""Which rows and columns of a table can be taught, and why the others cannot."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.curriculum.classes import Classes, class_names, two_classes
from mtcontrol.datasets.numerals import Numerals, column_values
from mtcontrol.datasets.tables import Table
from mtcontrol.datasets.text import folded

_IDENTIFIER = re.compile(r"|#|n[or]\.?|index|row|unnamed: \d+|(.*[ _.-])?id")
_TOTAL = re.compile(r"((grand )?totals?|sum|average|mean):?")


@dataclass(frozen=True)
class Selection:
    """The usable part of a table.

    ``values`` has shape (rows, columns), where ``rows`` and ``columns`` count from 0 in the table.
    The two dictionaries give the reason for each of the others.
    """

    values: Array
    classes: Classes
    rows: Array
    columns: list[int]
    rows_left_out: dict[int, str]
    columns_left_out: dict[int, str]


def select(
    table: Table, label: int, *, ignore: Collection[int], positive: Any, decimal: str | None
) -> Selection:
    """Keep the columns of numbers, and the rows that have a class and all those numbers."""
    names = class_names(table, label)
    no_class = {row: "it has no class" for row, name in enumerate(names) if not name}
    rows_left_out = no_class | _total_row(table) | table.broken
    rows = _remaining(table, rows_left_out)

    columns_left_out = dict.fromkeys(ignore, "ignored on request")
    columns = {}
    for index, cells in enumerate(table.columns):
        if index != label and index not in ignore:
            column = Numerals.of(cells)
            if reason := _why_no_feature(table.names[index], column[rows]):
                columns_left_out[index] = reason
            else:
                columns[index] = column
    if not columns:
        reasons = [f"{table.title(i)!r}: {why}" for i, why in columns_left_out.items()]
        raise ValueError(
            f"{table.source} has no column of numbers to teach from ({'; '.join(reasons[:6])})"
        )

    rows_left_out = _incomplete_rows(table, columns) | rows_left_out
    rows = _remaining(table, rows_left_out)
    return Selection(
        values=column_values(table, rows, {i: c[rows] for i, c in columns.items()}, decimal),
        classes=two_classes(table, label, {row: names[row] for row in rows}, positive),
        rows=rows,
        columns=list(columns),
        rows_left_out=dict(sorted(rows_left_out.items())),
        columns_left_out=columns_left_out,
    )


def _remaining(table: Table, left_out: dict[int, str]) -> Array:
    if len(left_out) == len(table):
        raise ValueError(f"{table.source} has no usable row; at {table.place(0)}, {left_out[0]}")
    return np.setdiff1d(np.arange(len(table)), list(left_out))


def _total_row(table: Table) -> dict[int, str]:
    """A last row that calls itself a total, in a word that no other row of that column has."""
    for cells in table.columns:
        last = cells[-1]
        if isinstance(last, str) and _TOTAL.fullmatch(folded(last)) and last not in cells[:-1]:
            return {len(table) - 1: f"it is a summary row ({last.strip()!r})"}
    return {}


def _why_no_feature(name: str, column: Numerals) -> str | None:
    values = np.fmin(column.point, column.comma)[column.is_number]
    if column.is_text.any() and column.is_text.sum() >= len(values):
        return "text"
    if 2 * len(values) < len(column.is_number):
        return "mostly empty" if len(values) else "empty"
    distinct = np.unique(values)
    if len(distinct) == 1:
        return "constant"
    # In a table sorted by class, a row's number would give its class away.
    counts_rows = len(distinct) == len(values) and (distinct % 1 == 0).all()
    return "an identifier" if counts_rows and _IDENTIFIER.fullmatch(folded(name)) else None


def _incomplete_rows(table: Table, columns: dict[int, Numerals]) -> dict[int, str]:
    reasons: dict[int, str] = {}
    for index, column in columns.items():
        for row in np.flatnonzero(~column.is_number & ~column.is_text).tolist():
            found = table.text(row, index).strip()
            reasons.setdefault(row, f"{table.title(index)!r} is {found or 'empty'}")
    # Units below the header, or the header again where two files were joined.
    if len(columns) > 1:
        has_number = np.any([column.is_number for column in columns.values()], axis=0)
        reasons |= dict.fromkeys(np.flatnonzero(~has_number).tolist(), "it holds no numbers")
    return reasons
