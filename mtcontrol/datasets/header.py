"""Where a table begins, what parts its cells, and whether its first row is a header."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from mtcontrol.datasets.numerals import is_word
from mtcontrol.datasets.rows import text_rows
from mtcontrol.datasets.text import folded

# Of two that fit equally well the first is taken, as its cells may hold the later ones.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
HEADER_WITHIN = 100


def key(name: Any) -> str:
    """What is left of a column's name when case, spaces and underscores do not count."""
    return folded(str(name).replace("_", " ")).replace(" ", "")


def filled(cells: list[Any]) -> int:
    """How many cells are not blank."""
    return sum(bool(str(cell).strip()) for cell in cells)


def find_separator(text: str, column: str | int) -> str:
    """Of those that give the name ``column``, or else of all, the best for rows of one width."""
    start = "\n".join(text.split("\n", 2 * HEADER_WITHIN)[: 2 * HEADER_WITHIN])
    fits, named = {}, {}
    for separator in SEPARATORS:
        rows = text_rows(start, separator)[0].values() if separator in start else ()
        wide = [row for row in rows if len(row) > 1]
        # Spaces are in many cells, so they must fit much better.
        fits[separator] = _commonest_width(wide)[1] / (2 if separator == " " else 1)
        named[separator] = is_word(str(column)) and any(key(column) in map(key, r) for r in wide)
    named[" "] &= 3 * fits[" "] >= max(fits.values())
    return max(SEPARATORS, key=lambda separator: (named[separator], fits[separator]))


def find_start(rows: list[list[Any]], column: str | int, header: bool | None) -> tuple[int, bool]:
    """The table's first row, below any titles, and whether it is a header."""
    top = rows[:HEADER_WITHIN]
    if header is not False and is_word(str(column)):
        named = [i for i, row in enumerate(top) if len(row) > 1 and key(column) in map(key, row)]
        if headers := [i for i in named if _is_header(rows, i, column)]:
            return max(headers, key=lambda i: sum(map(is_word, rows[i]))), True
    width, usual = _commonest_width(top)[0], sorted(map(filled, top))[len(top) // 2]
    # A spreadsheet pads a title to the table's width, with empty cells.
    least = min(usual, max(2, usual / 2))
    first = next((i for i, r in enumerate(top) if len(r) >= width - 1 and filled(r) >= least), 0)
    return first, _is_header(rows, first, column) if header is None else header


def position(column: str | int, width: int) -> int | None:
    """A position as text counts from 1, and as an integer from 0. The last is −1 in both."""
    if isinstance(column, str) and (text := re.fullmatch(r"(column)?(-?[1-9]\d*)", key(column))):
        column = int(text[2]) - (int(text[2]) > 0)
    return column % width if isinstance(column, int) and -width <= column < width else None


def _is_header(rows: list[list[Any]], start: int, column: str | int) -> bool:
    """Whether a row has a word above numbers, counts its cells, or has a class of its own."""
    first = rows[start]
    below = [row for row in rows[start + 1 : start + 21] if len(row) >= len(first)]
    for index in (index for index, cell in enumerate(first) if is_word(cell)):
        cells = [row[index] for row in below if filled([row[index]])]
        if 2 * sum(map(is_word, cells)) < len(cells):
            return True
    keys = [*map(key, first)]
    if [*filter(None, keys)] == [*map(str, range(filled(first)))]:
        return True
    named = is_word(str(column)) and key(column) in keys
    if (at := keys.index(key(column)) if named else position(column, len(first))) is None:
        return all(map(is_word, first))
    others = (key(row[at]) for row in rows if len(row) >= len(first) and row != first)
    return is_word(first[at]) and key(first[at]) not in others


def _commonest_width(rows: list[list[Any]]) -> tuple[int, int]:
    return max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1], default=(0, 0))
