"""Tables as people save them, with their cells kept as they are."""

from __future__ import annotations

import difflib
import itertools
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

from mtcontrol._files import PathLike
from mtcontrol.datasets.header import SEPARATORS, filled, find_separator, find_start, key, position
from mtcontrol.datasets.rows import Rows, check_cells, sheet_rows, text_rows
from mtcontrol.datasets.text import read_text


@dataclass(frozen=True)
class Table:
    """Named columns of untouched cells, from a file or from memory.

    Attributes
    ----------
    source : str
        What to call the table in a message.
    names : list of str
        The header. A name may be empty.
    columns : list of sequences
        The cells, column by column.
    path : Path or None
        For a file, its full path.
    lines : list of int, or None
        For a file, the line on which each row begins.
    separator : str or None
        For a file, what parts its cells.
    broken : dict of int to str
        The rows, counted from 0, whose cells cannot be matched to the columns, with the reason.
    notes : list of str
        What was guessed or skipped in reading.
    """

    source: str
    names: list[str]
    columns: list[Any]
    path: Path | None = None
    lines: list[int] | None = None
    separator: str | None = None
    broken: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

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
        raise ValueError(f"{self.source} has no column named {name!r}; {hint}")


def read_table(
    path: PathLike,
    column: str | int,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
) -> tuple[Table, int]:
    """A delimited text file or a workbook, and its column of classes, by name or position.

    That column helps to tell the header from titles above it, and from data. Blank rows are
    skipped and not counted.
    """
    rows, separator, notes = _rows(path, column, encoding, sheet)
    start, has_header = find_start(list(rows.values()), column, header)
    (line, first), *body = itertools.islice(rows.items(), start, None)
    if start:
        notes.append(f"The table begins on line {line}; what is above it was skipped.")
    if has_header:
        table = _table(path, [str(name).strip() for name in first], dict(body), separator, notes)
    else:
        notes.append(f"No header: line {line} is data, unless you give --header (header=True).")
        names = [f"column {index + 1}" for index in range(len(first))]
        table = _table(path, names, {line: first, **dict(body)}, separator, notes)
        column = _without_header(table, column)
    label = table.find(column)
    _check_quotes(table, label, dict(body))
    return table, label


def _rows(
    path: PathLike, column: str | int, encoding: str | None, sheet: str | None
) -> tuple[Rows, str | None, list[str]]:
    if Path(path).suffix.lower() in (".xlsx", ".xlsm"):
        (rows, note), separator = sheet_rows(path, sheet), None
    elif sheet is not None:
        raise ValueError(f"sheet is for a workbook (.xlsx), and {path} is not one")
    else:
        text, encoding = read_text(path, encoding)
        separator = find_separator(text, column)
        check_cells(path, text.count("\n") + (separator != " ") * text.count(separator))
        rows, unclosed = text_rows(text, separator)
        if unclosed:
            raise ValueError(f"{path}, line {unclosed}: a cell opens with a quote that never ends")
        note = f"Read as {encoding.upper()}, with {SEPARATORS[separator]} between the cells."
    if not rows:
        raise ValueError(f"{path} is empty; expected a table. {note}")
    if max(map(len, rows.values())) == 1:
        raise ValueError(f"{path} has one column; expected commas, semicolons, tabs or spaces")
    return rows, separator, [note]


def _table(
    path: PathLike, names: list[str], rows: Rows, separator: str | None, notes: list[str]
) -> Table:
    if not rows:
        raise ValueError(f"{path} has a header but no rows")
    if _has_row_names(names, list(rows.values())):
        names = ["", *names]
        notes.append("The header is one cell short, as R writes it: each row begins with its name.")
    for line, row in rows.items():
        if filled(row[len(names) :]):
            raise ValueError(
                f"{path}, line {line} has {len(row)} cells, but the first row has {len(names)}: "
                "name every column, and put quotes around a cell that holds the separator"
            )
    check_cells(path, len(names) * len(rows))
    padded = (row + [""] * (len(names) - len(row)) for row in rows.values())
    columns = [list(cells) for cells in itertools.islice(zip(*padded, strict=False), len(names))]
    # Spreadsheets leave empty columns on the right.
    while names[-1] in ("", f"column {len(names)}") and not filled(columns[-1]):
        names, columns = names[:-1], columns[:-1]
    broken = {
        index: f"it has {len(row)} of the table's {len(names)} cells"
        for index, row in enumerate(rows.values())
        if len(row) < len(names)
    }
    return Table(str(path), names, columns, Path(path).resolve(), [*rows], separator, broken, notes)


def _has_row_names(names: list[str], rows: list[list[Any]]) -> bool:
    longer = all(len(row) == len(names) + 1 for row in rows) and filled([row[-1] for row in rows])
    return bool(longer) and len({row[0] for row in rows}) == len(rows)


def _without_header(table: Table, column: str | int) -> int:
    """The column at that position, or the one in which the first row has that class."""
    if (found := position(column, len(table.names))) is not None:
        return found
    same = [i for i, cells in enumerate(table.columns) if key(cells[0]) == key(column)]
    if len(same) != 1:
        raise ValueError(
            f"{table.source} has no column named {column!r}, as {table.place(0)} is data and no "
            f"header; give the column's position, from 1 to {len(table.names)}"
        )
    return same[0]


def _check_quotes(table: Table, label: int, rows: Rows) -> None:
    """Refuse a quoted cell whose lines are rows of the table, and note any other with lines."""
    separator, classes = table.separator or "\n", {*map(key, set(table.columns[label]))}
    texts = {line: separator.join(row) for line, row in rows.items()} if table.separator else {}
    spans = {line: text.split("\n") for line, text in texts.items() if "\n" in text}
    for line, parts in spans.items():
        cells = [part.split(None if separator == " " else separator) for part in parts]
        if sum(len(row) == len(table.names) and key(row[label]) in classes for row in cells) > 1:
            raise ValueError(
                f"{table.source}, lines {line} to {line + len(parts) - 1}: two stray quotes make "
                'these rows one cell; remove them, or write a cell that is a quote as """"'
            )
    if spans:
        line = max(spans, key=lambda line: len(spans[line]))
        longest = f"the longest is on lines {line} to {line + len(spans[line]) - 1}"
        table.notes.append(f"Rows with line ends inside quotes: {len(spans):,}; {longest}.")
