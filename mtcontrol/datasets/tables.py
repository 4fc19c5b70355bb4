"""Tables as people save them, with their cells kept as they are."""

from __future__ import annotations

import difflib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from numbers import Real
from pathlib import Path
from typing import Any

from mtcontrol._plumbing.files import PathLike
from mtcontrol.datasets.header import SEPARATORS, filled, find_separator, find_start, key, position
from mtcontrol.datasets.numerals import is_word
from mtcontrol.datasets.rows import UNSAVED, Rows, check_cells, sheet_rows, text_rows
from mtcontrol.datasets.text import read_text


class ColumnNotFound(ValueError):
    """A table has no column of the name that was asked for."""


@dataclass(frozen=True)
class Table:
    """Named columns of untouched cells, from a file or from memory.

    ``source`` is its name in a message. A file's has the ``lines`` on which its rows begin, and the
    ``broken`` rows, whose cells cannot be matched to the columns. ``notes`` say what was inferred,
    and first how the file was read. A frame may declare some columns to be ``categorical``.
    """

    source: str
    names: list[str]
    columns: list[Any]
    path: Path | None = None
    lines: list[int] | None = None
    separator: str | None = None
    broken: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    categorical: frozenset[int] = frozenset()

    def __len__(self) -> int:
        return len(self.columns[0])

    def place(self, row: int) -> str:
        """Where a user finds a row: its line in a file, or its position in an array."""
        return f"position {row}" if self.lines is None else f"line {self.lines[row]}"

    def text(self, row: int, column: int) -> str:
        """A cell as text, which is empty for None and NaN."""
        cell = self.columns[column][row]
        return "" if cell is None or (isinstance(cell, Real) and cell != cell) else str(cell)

    def title(self, column: int) -> str:
        """A name for a column that no other column has."""
        name = self.names[column]
        return name if name and self._uses[name] == 1 else f"{name} (column {column + 1})".strip()

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(self.names)

    def find(self, name: str | int) -> int:
        """The column of that name, or else at that position. Case and spacing count in a tie."""
        names = range(len(self.names))
        matches = [i for i in names if self.title(i) == str(name)]
        matches = matches or [i for i in names if key(self.names[i]) == key(name)]
        if len(matches) > 1:
            numbers = " and ".join(str(column + 1) for column in matches)
            raise ValueError(f"{self.source}: columns {numbers} are all named {name!r}; rename one")
        if (found := matches[0] if matches else position(name, len(names))) is not None:
            return found
        close = difflib.get_close_matches(str(name), self.names, n=1)
        shown = self.names if len(names) <= 8 else [*self.names[:5], "...", *self.names[-2:]]
        hint = f"did you mean {close[0]!r}?" if close else f"its header reads {shown}"
        message = f"{self.source} has no column named {name!r}; {hint}"
        raise ColumnNotFound(" ".join([message, *(f"({note})" for note in self.notes[:1])]))


def read_table(
    path: PathLike, column: str | int, *, header: bool | None = None, **form: str | None
) -> tuple[Table, int]:
    """A file's table, and its column of classes, which helps to tell the header from other rows."""
    rows, separator, notes = _rows(path, column, **form)
    start, has_header = find_start(list(rows.values()), column, header)
    line, first = list(rows.items())[start]
    notes += [f"The table begins on line {line}; what is above it was skipped."] * (start > 0)
    names = [str(name).strip() for name in first]
    if not has_header:
        notes.append(f"No header: line {line} is data, unless you give --header (header=True).")
        names = [f"column {i + 1}" for i in range(len(first))]
        column = _place(path, first, column, notes[0])
    rows = dict(list(rows.items())[start + has_header :])
    table = _table(path, names, rows, separator, notes)
    _check_quotes(table, label := table.find(column), rows)
    if UNSAVED in table.columns[label][:-1]:  # The last row may hold totals.
        raise ValueError(f"{path}: column {table.title(label)!r} has no values. {notes[0]}")
    named = is_word(name := table.names[label]) and key(name) == key(column)
    if has_header and not header and (not named or name in table.columns[label]):
        notes.append(f"Line {line} is the header, unless you give --no-header (header=False).")
    return table, label


def _rows(
    path: PathLike,
    column: str | int,
    encoding: str | None = None,
    sheet: str | None = None,
    separator: str | None = None,
) -> tuple[Rows, str | None, list[str]]:
    if Path(path).suffix.lower() in (".xlsx", ".xlsm"):
        (rows, note), separator = sheet_rows(path, sheet), None
    elif sheet is not None:
        raise ValueError(f"sheet is for a workbook (.xlsx), and {path} is not one")
    else:
        text, encoding = read_text(path, encoding)
        separator = separator or find_separator(text, column)
        check_cells(path, text.count("\n") + (separator != " ") * text.count(separator))
        rows, unclosed = text_rows(text, separator)
        if unclosed:
            raise ValueError(f"{path}, line {unclosed}: a cell opens with a quote that never ends")
        between = SEPARATORS.get(separator, repr(separator))
        note = f"Read as {encoding.upper()}, with {between} between the cells."
    if max(map(len, rows.values()), default=0) < 2:
        state = "has one column" if rows else "is empty"
        raise ValueError(f"{path} {state}; expected a table of two columns or more ({note})")
    return rows, separator, [note]


def _table(
    path: PathLike, names: list[str], rows: Rows, separator: str | None, notes: list[str]
) -> Table:
    if not rows:
        raise ValueError(f"{path} has a header but no rows")
    longer = [row for row in rows.values() if len(row) == len(names) + 1]
    if len({row[0] for row in longer}) == len(rows) and filled([row[-1] for row in longer]):
        names = ["", *names]
        notes.append("The header is one cell short, as R writes it: each row begins with its name.")
    for line, row in rows.items():
        if filled(row[len(names) :]):
            raise ValueError(
                f"{path}, line {line} has {len(row)} cells, but the first row has {len(names)}: "
                "name every column, and put quotes around a cell that holds the separator; or "
                "give another with --separator (separator=)"
            )
    check_cells(path, len(names) * len(rows))
    columns = [cells for _, *cells in zip_longest(names, *rows.values(), fillvalue="")]
    columns = columns[: len(names)]
    # Spreadsheets leave empty columns on the right.
    while names[-1] in ("", f"column {len(names)}") and not filled(columns[-1]):
        names, columns = names[:-1], columns[:-1]
    broken = {
        index: f"it has {len(row)} of the table's {len(names)} cells"
        for index, row in enumerate(rows.values())
        if len(row) < len(names)
    }
    return Table(str(path), names, columns, Path(path).resolve(), [*rows], separator, broken, notes)


def _place(path: PathLike, first: list[Any], column: str | int, note: str) -> str | int:
    """Without a header: a position, or that of the class ``column`` in the first row."""
    if position(column, len(first)) is not None:
        return column
    if (keys := [*map(key, first)]).count(key(column)) != 1:
        raise ColumnNotFound(
            f"{path} has no column named {column!r}, as its first row is data and no header; give "
            f"the column's position, from 1 to {len(first)} ({note})"
        )
    return keys.index(key(column))


def _check_quotes(table: Table, label: int, rows: Rows) -> None:
    """Refuse a quoted cell whose lines are rows of the table, and note any other with lines."""
    separator, classes, spans = table.separator, {*map(key, set(table.columns[label]))}, []
    for line, row in rows.items():
        if separator and "\n" in (text := separator.join(row)):
            parts = [part.split(separator.strip(" ") or None) for part in text.split("\n")]
            spans.append(f"lines {line} to {line + len(parts) - 1}")
            if sum(len(p) == len(table.names) and key(p[label]) in classes for p in parts) > 1:
                raise ValueError(
                    f"{table.source}, {spans[-1]}: two stray quotes make these rows one cell; "
                    'remove them, or write a cell that is a quote as """"'
                )
    if spans:
        table.notes.append(f"Rows with line ends in quotes: {len(spans):,}, first on {spans[0]}.")
