"""Where a table begins, what parts its cells, and whether its first row is a header."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from typing import Any

import numpy as np

from mtcontrol.datasets.numerals import Numerals, is_word
from mtcontrol.datasets.rows import text_rows
from mtcontrol.datasets.text import folded

# Of two that fit equally well the first is taken, as its cells may hold the later ones.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
HEADER_WITHIN, _ROWS_BELOW, _COLUMNS_AT_EACH_END = 100, 500, 30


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
    top = range(min(len(rows), HEADER_WITHIN))
    width = _commonest_width(rows[:HEADER_WITHIN])[0]
    wide = [i for i in top if len(rows[i]) >= width - 1]
    usual = sorted(filled(rows[i]) for i in top)[len(top) // 2]
    # A spreadsheet pads a title to the table's width, with empty cells.
    full = [i for i in wide if filled(rows[i]) >= min(usual, max(2, usual / 2))]
    data = next((i for i in wide if _is_data(rows, i, column, i in full)), max(full, default=0))
    # One cell short is a title too, unless R has left out the name of the rows' names.
    least = usual if header is False or not _has_row_names(rows[data:]) else width - 1
    above = [i for i in full if i < data and len(rows[i]) >= least]
    if header is False:
        return min([*above, data]), False
    if headers := [i for i in top if _names(rows, i, column)] or above:
        return min(headers, key=lambda i: _like_a_title(rows[i], width)), True
    return data, bool(header)


def position(column: str | int, width: int) -> int | None:
    """A position as text counts from 1, and as an integer from 0. The last is −1 in both."""
    if isinstance(column, str) and (text := re.fullmatch(r"(column)?(-?[1-9]\d*)", key(column))):
        column = int(text[2]) - (int(text[2]) > 0)
    return column % width if isinstance(column, int) and -width <= column < width else None


def _names(rows: list[list[Any]], start: int, column: str | int) -> bool:
    """Whether a row holds the word ``column``, in a place where no other row has it."""
    first = rows[start]
    if not is_word(str(column)) or len(first) < 2 or key(column) not in map(key, first):
        return False
    at = [*map(key, first)].index(key(column))
    return all(key(row[at]) != key(column) for row in rows if len(row) > at and row != first)


def _is_data(rows: list[list[Any]], start: int, column: str | int, full: bool) -> bool:
    """Whether a row's cells, taken together, are like those below them."""
    first = rows[start]
    following = rows[start + 1 : start + _ROWS_BELOW]
    below = [row for row in following if len(row) >= len(first) and row != first]
    places, votes = range(len(first)), []
    for at in {*places[:_COLUMNS_AT_EACH_END], *places[-_COLUMNS_AT_EACH_END:]} if below else ():
        # A column may share its name with one of its classes.
        if not is_word(first[at]) or key(first[at]) != key(column):
            votes.append(_likeness(first[at], [row[at] for row in below]))
    numbers = [key(cell) for cell in first if filled([cell]) and not is_word(cell)]
    from_0, from_1 = (numbers == [*map(str, range(n, n + max(2, len(numbers))))] for n in (0, 1))
    # Columns are often numbered, and pandas writes nothing but 0, 1, …
    if ((from_0 or from_1) and -1 in votes) or (from_0 and len(numbers) == filled(first)):
        return False
    # Where nothing shows, a sparse row is a title, and one of words alone is a header.
    return sum(votes) > 0 or (sum(votes) == 0 and full and (any(votes) or bool(numbers)))


def _likeness(cell: Any, column: list[Any]) -> int:
    """1 if a cell is like the column below it, −1 if it is out of place, and 0 if nothing shows."""
    own, read = Numerals.of([cell]), Numerals.of(column)
    if not (own.is_text[0] or own.is_number[0]):
        return 0
    if key(cell) in map(key, column):
        return 1
    values, words = read.values[read.is_number], [*itertools.compress(column, read.is_text)]
    if own.is_text[0]:
        categories = bool(words) and 2 * len(set(words)) <= len(words)
        return -1 if categories or len(values) > len(words) else 0
    if len(values) >= 5 and abs(own.values[0] - np.median(values)) > 4 * np.ptp(values):
        return -1
    return int(len(values) > 0 and own.values[0] % 1 > 0)


def _like_a_title(row: list[Any], width: int) -> tuple[bool, bool, int]:
    """Of several rows above the data, the least by this is the header. Its corner may be blank."""
    return str(row[0]).startswith("# "), len(row) > width, -filled(row[1:])


def _has_row_names(rows: list[list[Any]]) -> bool:
    names = [row[0] for row in rows[:_ROWS_BELOW]]
    return len(set(names)) == len(names) and not (Numerals.of(names).values % 1 > 0).any()


def _commonest_width(rows: list[list[Any]]) -> tuple[int, int]:
    return max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1], default=(0, 0))
