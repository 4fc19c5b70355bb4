"""Which rows and columns of a table can be taught, and why the others cannot."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.curriculum.classes import Classes, class_names, classes_of
from mtcontrol.curriculum.columns import CATEGORIES, IDENTIFIER, NUMBERS, kind_of, respelt
from mtcontrol.curriculum.decimals import column_values
from mtcontrol.datasets.numerals import Numerals
from mtcontrol.datasets.tables import Table
from mtcontrol.datasets.text import folded

MOST_CATEGORIES = 50_000
_TOTAL = re.compile(r"((grand )?totals?|sum|average|mean):?")


@dataclass(frozen=True)
class Selection:
    """The usable part of a table. Rows and columns count from 0 in the table.

    Each column of ``numbers`` has a value for each of ``rows``, which is NaN where it is missing,
    and each of ``categories`` has a code. The last two dictionaries give the reason for the others.
    """

    rows: Array
    classes: Classes
    numbers: dict[int, Array]
    categories: dict[int, Array]
    rows_left_out: dict[int, str]
    columns_left_out: dict[int, str]
    notes: list[str]


def select(
    table: Table,
    label: int,
    *,
    ignore: Collection[int] = (),
    keep: Collection[int] = (),
    positive: Any = None,
    decimal: str | None = None,
) -> Selection:
    """Keep the rows that have a class, and the columns of numbers and of categories."""
    declared, keep = label in keep, {*keep} - {label}
    names, left_out = class_names(table, label, positive, declared)
    left_out |= headers_and_totals(table, label) | table.broken
    rows = remaining_rows(table, left_out)
    offered = [index for index in range(len(table.names)) if index not in {label, *ignore}]
    read = {index: Numerals.of(table.columns[index]) for index in offered}
    kinds, notes = _with_a_feature(table, column_kinds(table, rows, read, keep), read, rows)

    left_out |= _rows_of_units([read[i] for i in offered if kinds[i] == NUMBERS]) | table.broken
    rows = remaining_rows(table, left_out)
    kinds |= {index: CATEGORIES for index in keep if read[index][rows].is_text.any()}
    numbers = {index: read[index] for index in offered if kinds[index] == NUMBERS}
    unused = {index: kind for index, kind in kinds.items() if kind not in (NUMBERS, CATEGORIES)}
    return Selection(
        rows=rows,
        classes=classes_of(table, label, {row: names[row] for row in rows}, positive),
        numbers=column_values(table, rows, {i: c[rows] for i, c in numbers.items()}, decimal),
        categories=category_codes(
            table, rows, {i: read[i] for i in read if kinds[i] == CATEGORIES}
        ),
        rows_left_out=dict(sorted(left_out.items())),
        columns_left_out=dict.fromkeys(ignore, "ignored on request") | unused,
        notes=notes,
    )


def column_kinds(
    table: Table, rows: Array, read: dict[int, Numerals], keep: Collection[int]
) -> dict[int, str]:
    """For each column NUMBERS, CATEGORIES, or the reason why it is no feature."""
    kinds = {
        i: kind_of(table.names[i], _at(table.columns[i], rows), each[rows], i in table.categorical)
        for i, each in read.items()
    }
    for index in (index for index in keep if kinds[index] not in (NUMBERS, CATEGORIES)):
        coded = index in table.categorical or read[index][rows].is_text.any()
        kinds[index] = CATEGORIES if coded else NUMBERS
    return kinds


def _with_a_feature(
    table: Table, kinds: dict[int, str], read: dict[int, Numerals], rows: Array
) -> tuple[dict[int, str], list[str]]:
    """The kinds, with identifiers as numbers and a warning if there is no other feature."""
    if {NUMBERS, CATEGORIES} & set(kinds.values()):
        return kinds, []
    usable = [i for i in kinds if kinds[i] == IDENTIFIER and not read[i].is_text[rows].any()]
    if not usable:
        reasons = "; ".join([f"{table.title(i)!r}: {why}" for i, why in kinds.items()][:6])
        raise ValueError(f"{table.source} has no numbers or categories to teach from ({reasons})")
    warning = "Warning: every feature looks like an identifier, so the accuracy may mean nothing."
    return kinds | dict.fromkeys(usable, NUMBERS), [warning]


def category_codes(table: Table, rows: Array, read: dict[int, Numerals]) -> dict[int, Array]:
    """Codes in the order of first appearance. All marks of a missing value share one."""
    import pandas as pd

    codes, count = {}, 0
    for index, column in read.items():
        names, is_text = column.values[rows].astype(str).astype(object), column.is_text[rows]
        names[is_text] = respelt(_at(table.columns[index], rows)[is_text])
        codes[index], distinct = pd.factorize(names)
        if (count := count + len(distinct)) > MOST_CATEGORIES:
            raise ValueError(
                f"{table.source} has more than {MOST_CATEGORIES:,} categories, the limit; leave "
                f"out a column such as {table.title(index)!r} with --ignore (ignore= in Python)"
            )
    return codes


def _at(cells: Sequence[Any], rows: Array) -> Array:
    return (cells if isinstance(cells, np.ndarray) else np.array(cells, dtype=object))[rows]


def remaining_rows(table: Table, left_out: dict[int, str]) -> Array:
    """The rows that are not left out, of which there must be some."""
    if len(left_out) == len(table):
        raise ValueError(f"{table.source} has no usable row; at {table.place(0)}, {left_out[0]}")
    return np.setdiff1d(np.arange(len(table)), list(left_out))


def headers_and_totals(table: Table, label: int) -> dict[int, str]:
    """The rows that repeat the header or sum up the others, with the reason for each."""
    reasons = {
        row: "it repeats the header"
        for row, cell in enumerate(table.columns[label])
        if str(cell).strip() == table.names[label]
        and all(table.text(row, i).strip() == name for i, name in enumerate(table.names))
    }
    for cells in table.columns:
        last = cells[-1]
        if isinstance(last, str) and _TOTAL.fullmatch(folded(last)) and last not in cells[:-1]:
            return reasons | {len(table) - 1: f"it is a summary row ({last.strip()!r})"}
    return reasons


def _rows_of_units(columns: list[Numerals]) -> dict[int, str]:
    """The rows with words and no numbers, in two or more columns of numbers."""
    if len(columns) < 2:
        return {}
    has_number = np.any([column.is_number for column in columns], axis=0)
    has_text = np.any([column.is_text for column in columns], axis=0)
    return dict.fromkeys(np.flatnonzero(has_text & ~has_number).tolist(), "it holds no numbers")
