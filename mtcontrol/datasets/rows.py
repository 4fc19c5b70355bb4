"""A table's file as rows of cells, each under the line on which it begins."""

from __future__ import annotations

import io
import re
import zipfile
from contextlib import closing
from typing import Any

from mtcontrol._plumbing.files import PathLike
from mtcontrol.datasets.text import MOST_BYTES, TOO_LARGE

Rows = dict[int, list[Any]]
MOST_CELLS = 50_000_000
_END = "\x1e"
# Fixed-width exports pad with NUL, and DOS programs end a file with Ctrl-Z.
_CONTROL = re.compile("[\0\x1a\x1e\x1f]")


def check_cells(what: object, count: int) -> None:
    """Refuse a table that is too large."""
    if count > MOST_CELLS:
        raise ValueError(f"{what} has more than {MOST_CELLS:,} cells, the limit; use a part of it")


def text_rows(text: str, separator: str) -> tuple[Rows, int | None]:
    """The rows that are not blank, and the line of a quote that is never closed."""
    import pandas as pd

    # pandas would pad short rows and forget their lines. So it reads one long column, in which a
    # mark ends each row, and a last quote stays a quote unless it closes one.
    end, spaced = f"{separator}{_END}{separator}", separator == " "
    text = _CONTROL.sub("", text.replace("\t", " ") if spaced else text)
    cells = pd.read_csv(
        io.StringIO(text.replace("\n", end) + end + '."'),
        sep="\x1f",
        lineterminator=separator,
        names=[0],
        dtype=object,
        na_filter=False,
        skipinitialspace=not spaced,
        skip_blank_lines=spaced,
    )[0].tolist()
    rows, line, start = {}, 1, 0
    for stop in (index for index, cell in enumerate(cells) if cell == _END):
        row = [cell.replace(end, "\n") for cell in cells[start:stop]]
        if any(map(str.strip, row)):
            rows[line] = row
        line, start = line + 1 + "".join(row).count("\n"), stop + 1
    return rows, None if cells[-1] == '."' else line


def sheet_rows(path: PathLike, sheet: str | None) -> tuple[Rows, str]:
    """The rows of a workbook's sheet that are not blank, and a note of which sheet it is."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_BYTES:
                raise ValueError(f"{path} {TOO_LARGE}")
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            shown_first = sorted(book.worksheets, key=lambda each: each.sheet_state != "visible")
            sheets, rows, count = [each.title for each in shown_first], {}, 0
            if (sheet := sheet or sheets[0]) not in sheets:
                raise ValueError(f"{path} has no sheet {sheet!r}, only {sheets}")
            book[sheet].reset_dimensions()
            for line, row in enumerate(book[sheet].values, 1):
                check_cells(path, count := count + len(row))
                if any(cell is not None for cell in row):
                    rows[line] = ["" if cell is None else cell for cell in row]
    except (zipfile.BadZipFile, KeyError, SyntaxError):
        raise ValueError(f"{path} is damaged, locked or not a workbook; save it as CSV") from None
    width = max(map(len, rows.values()), default=0)
    check_cells(path, width * len(rows))
    others = f" of {sheets}; --sheet (sheet=) picks another" if len(sheets) > 1 else ""
    padded = {line: row + [""] * (width - len(row)) for line, row in rows.items()}
    return padded, f"Read the sheet {sheet!r}{others}."
