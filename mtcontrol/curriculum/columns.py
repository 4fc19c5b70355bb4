"""What a column holds: numbers, categories, or something that is no feature."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.datasets.numerals import Numerals
from mtcontrol.datasets.text import folded

NUMBERS, CATEGORIES, IDENTIFIER = "numbers", "categories", "an identifier"

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(st|nd|rd|th|\.)?"
_DATE = re.compile(
    rf"(\w+,? )?(\d{{1,4}}[-/.] ?\d\d?[-/.] ?\d{{1,4}}|\d{{4}}-\d\d|{_DAY}[- ]{_MONTH}([- ,]+\d+)?"
    rf"|{_MONTH}[- ]({_DAY},? ?)?(\d{{4}})?)([,t ]+\d\d?:\d\d.*)?|\d\d?:\d\d(:\d\d)?( ?[ap]m)?"
)
_DATE_NAME = re.compile(
    r"\b(dates?|day|dob|born|birthday|datetime|timestamp|time|created|updated|fecha)\b"
    r"|(date|datum|\w (at|on))$"
)
# A spreadsheet's days from 1927 to 2064, and dates written as 20240131.
_DATE_RANGES = ((10_000, 60_000), (19_000_101, 21_001_231))
_FEW = 12


def kind_of(name: str, cells: Array, read: Numerals) -> str:
    """NUMBERS, CATEGORIES, or the reason why these cells are no feature."""
    values = np.fmin(read.point, read.comma)[read.is_number]
    if read.is_text.any():
        texts = Counter(map(spelling, cells[read.is_text]))
        if kind := _kind_of_text(texts, values, len(cells)):
            return kind
    if 2 * len(values) < len(cells):
        return "mostly empty" if len(values) else "empty"
    if (values == values[0]).all():
        return "constant"
    dated = any(low <= np.median(values) <= high for low, high in _DATE_RANGES)
    if dated and _DATE_NAME.search(_words(name)):
        return "dates"
    return IDENTIFIER if _identifies(name, values) else NUMBERS


def spelling(cell: Any) -> str:
    """A category's name, in which letter case and spacing do not count."""
    return folded(str(cell))


def _kind_of_text(texts: Counter[str], values: Array, rows: int) -> str | None:
    """The kind of a column with words in it; None if those are slips among numbers."""
    distinct, filled = len(texts) + len(np.unique(values)), texts.total() + len(values)
    if texts.total() < len(values):
        if distinct <= _FEW and 2 * distinct <= filled and max(texts.values()) > 1:
            return CATEGORIES  # 0, 1, 2, 3+
        return "text" if len(texts) > max(_FEW, distinct / 10) else None
    if 2 * sum(n for text, n in texts.items() if _DATE.fullmatch(text)) > texts.total():
        return "dates"
    if 2 * distinct > filled and distinct > 2:
        return "text"
    return "constant" if distinct == 1 and filled == rows else CATEGORIES


def _identifies(name: str, values: Array) -> bool:
    """Whether these are whole numbers that tell rows apart, and measure nothing."""
    if (values % 1).any() or np.abs(values).max() > 1e30:
        return False
    gaps = np.diff(np.sort(values))
    repeats, neighbours = (gaps == 0).sum(), (gaps == 1).sum()
    if repeats > len(values) / 10:
        return False
    if len(values) < 8:
        return _named_as_identifier(name)
    # Among measurements, neighbours such as 17 and 18 are only twice as common as repeats.
    counted = neighbours >= 20 + 6 * repeats or (gaps == gaps[0]).all()
    steps = np.diff(values)
    rising = (steps > 0).all() or (steps < 0).all()
    issued = rising and abs(np.corrcoef(values, np.arange(len(values)))[0, 1]) > 0.995
    code = values.min() >= 1e6 and len(f"{values.min():.0f}") == len(f"{values.max():.0f}")
    return bool(counted or issued or (code and (values % 10).any()) or _named_as_identifier(name))


def _named_as_identifier(name: str) -> bool:
    """Numbers that were drawn at random show nothing by their values but that they differ."""
    return bool(re.fullmatch(r"|unnamed \d+|(.* )?id", _words(name)))


def _words(name: str) -> str:
    """OrderDate and order_date both become "order date"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()
