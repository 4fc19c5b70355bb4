"""A table's file as rows of cells, each under the line on which it begins."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from contextlib import closing
from typing import Any
from xml.etree.ElementTree import iterparse

from mtcontrol._plumbing.files import PathLike
from mtcontrol.datasets.text import MOST_BYTES, TOO_LARGE

Rows = dict[int, list[Any]]
MOST_CELLS = 50_000_000
#: A formula that has no saved value. Like a spreadsheet's own errors, it reads as a gap.
UNSAVED, _END = "#UNSAVED_FORMULA!", "\x1e"
# Fixed-width exports pad with NUL, and DOS programs end a file with Ctrl-Z.
_CONTROL = re.compile("[\0\x1a\x1e\x1f]")
_SAVE_AS = "save it as CSV or as an ordinary Excel workbook (.xlsx)"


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
        # openpyxl warns of styles and other parts that it skips, none of which holds a cell.
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            shown_first = sorted(book.worksheets, key=lambda each: each.sheet_state != "visible")
            if not (sheets := [each.title for each in shown_first]):
                raise ValueError(f"{path} is Strict Open XML or has no sheet; {_SAVE_AS}")
            if (sheet := sheet or sheets[0]) not in sheets:
                raise ValueError(f"{path} has no sheet {sheet!r}, only {sheets}")
            rows = _saved_values(path, book[sheet])
            unsaved = _complete(rows, book[sheet])
    except (zipfile.BadZipFile, KeyError, SyntaxError):
        raise ValueError(f"{path} is damaged, locked or not a workbook; {_SAVE_AS}") from None
    others = f" of {sheets}; --sheet (sheet=) picks another" if len(sheets) > 1 else ""
    remedy = "to compute them, open the workbook in a spreadsheet program and save it"
    gaps = f" Formulas without saved values, first in {unsaved}, count as missing; {remedy}."
    return rows, f"Read the sheet {sheet!r}{others}.{gaps if unsaved else ''}"


def _saved_values(path: PathLike, sheet: Any) -> Rows:
    rows, width, count = {}, 0, 0
    sheet.reset_dimensions()
    for line, row in enumerate(sheet.values, 1):
        if any(cell is not None for cell in row):
            rows[line], width = ["" if cell is None else cell for cell in row], max(width, len(row))
        check_cells(path, max(count := count + len(row), width * len(rows)))
    return {line: row + [""] * (width - len(row)) for line, row in rows.items()}


def _complete(rows: Rows, sheet: Any) -> str | None:
    """Fill in merged cells, and mark the formulas without a value and name the first of them.

    openpyxl shows neither while it streams a sheet. A merged value goes down and not to the right,
    where it would make a title look like a header.
    """
    from openpyxl.utils import range_boundaries

    first = None
    with sheet._get_source() as source:
        for _, part in iterparse(source):
            if part.tag.endswith("}mergeCell"):
                column, top, _, bottom = range_boundaries(part.get("ref"))
                for line in rows.keys() & range(top, bottom + 1) if top in rows else ():
                    rows[line][column - 1 : column] = rows[top][column - 1 : column]
            elif part.tag.endswith("}row"):
                for cell in part.iterfind("{*}c[@r][{*}f]"):
                    # A formula may also have given the empty text, and then has the type "str".
                    if cell.findtext("{*}v") in (None, None if cell.get("t") == "str" else ""):
                        column, line, *_ = range_boundaries(cell.get("r"))
                        rows.get(line, [])[column - 1 : column] = [UNSAVED]
                        first = first or cell.get("r")
                part.clear()
    return first
