"""Tables as people save them: find the separator and the header, and keep the cells as they are."""

from __future__ import annotations

import csv
import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any

from mtcontrol._files import PathLike
from mtcontrol.datasets.text import TextFile, folded

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_HEADER_WITHIN_LINES = 100
_NUMERAL = re.compile(r"[-+\d.,\s]*([eE][-+]?\d+)?\s*")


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
        if name and self.names.count(name) == 1:
            return name
        return f"{name} (column {column + 1})".strip()

    def find(self, name: str) -> int:
        """The column of that name. Case and spacing count only to tell two columns apart."""
        matches = [i for i in range(len(self.names)) if self.title(i) == name]
        matches = matches or [i for i, own in enumerate(self.names) if _key(own) == _key(name)]
        if not matches:
            raise _no_such_column(self.source, name, self.names)
        if len(matches) > 1:
            numbers = " and ".join(str(column + 1) for column in matches)
            raise ValueError(f"{self.source}: columns {numbers} are all named {name!r}; rename one")
        return matches[0]


def read_table(path: PathLike, column: str, *, encoding: str | None = None) -> Table:
    """Read a delimited text file whose header names ``column``.

    That name picks out the header from any titles above it, and with it the separator. Blank rows
    are skipped and not counted.
    """
    file = TextFile(path, encoding)
    # Fixed-width exports pad with NUL, and DOS programs end a file with Ctrl-Z.
    lines = [line.replace("\0", "").rstrip("\x1a") for line in file]
    start, separator = _find_header(str(path), lines, column)
    (_, header), *records = _records(str(path), lines, start, separator)
    if not records:
        raise ValueError(f"{path} has a header but no rows")
    width = _width(str(path), header, records)
    notes = [f"Read as {file.encoding}, with {_SEPARATORS[separator]} between the cells."]
    if any(line.strip() for line in lines[:start]):
        notes.append(f"The header is on line {start + 1}; what is above it was skipped.")
    return Table(
        source=str(path),
        names=[name.strip() for name in header[:width]],
        columns=[[row[i] if i < len(row) else "" for _, row in records] for i in range(width)],
        path=file.path.resolve(),
        lines=[line for line, _ in records],
        separator=separator,
        broken={
            index: f"it has {len(row)} of the header's {width} cells"
            for index, (_, row) in enumerate(records)
            if len(row) < width
        },
        notes=notes,
    )


def _find_header(source: str, lines: list[str], column: str) -> tuple[int, str]:
    """The line and separator that give the most names, among those that give ``column``."""
    readings = {
        (start, separator): cells
        for start in range(min(len(lines), _HEADER_WITHIN_LINES))
        for separator in _SEPARATORS
        if _filled(cells := _first_record(lines[start : start + _HEADER_WITHIN_LINES], separator))
    }
    if not readings:
        raise ValueError(f"{source} is empty; expected a header and rows")
    tabular = {where: cells for where, cells in readings.items() if len(cells) > 1}
    if not tabular:
        raise ValueError(f"{source} has one column; expected commas, semicolons or tabs")
    named = [where for where, cells in tabular.items() if _key(column) in map(_key, cells)]
    if not named:
        likeliest = max(tabular.values(), key=lambda cells: _filled(cells, words_only=True))
        raise _no_such_column(source, column, [cell.strip() for cell in likeliest])
    return max(named, key=lambda where: _filled(tabular[where], words_only=True))


def _first_record(lines: list[str], separator: str) -> list[str]:
    try:
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []


def _records(
    source: str, lines: list[str], start: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its first line."""
    # Only a strict reader notices a stray quote, which would swallow the rows after it.
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            if _filled(cells):
                yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{source}, line {line}: a cell that opens with a quote must end with one, "
            f"right before the separator ({error})"
        ) from None


def _width(source: str, header: list[str], records: list[tuple[int, list[str]]]) -> int:
    """The number of columns, without the empty ones that spreadsheets leave on the right."""
    for line, row in records:
        if _filled(row[len(header) :]):
            raise ValueError(
                f"{source}, line {line} has {len(row)} cells, but the header has {len(header)}: "
                "name every column, and put quotes around a cell that holds the separator"
            )
    width = len(header)
    rows = [header, *(row for _, row in records)]
    while not any(_filled(row[width - 1 : width]) for row in rows):
        width -= 1
    return width


def _filled(cells: Sequence[str], *, words_only: bool = False) -> int:
    return sum(bool(c.strip()) and not (words_only and _NUMERAL.fullmatch(c)) for c in cells)


def _key(name: str) -> str:
    return folded(name.replace("_", " ")).replace(" ", "")


def _no_such_column(source: str, name: str, names: list[str]) -> ValueError:
    close = difflib.get_close_matches(name, names, n=1)
    shown = names if len(names) <= 8 else [*names[:5], "...", *names[-2:]]
    hint = f"did you mean {close[0]!r}?" if close else f"its header reads {shown}"
    return ValueError(f"{source} has no column named {name!r}; {hint}")
