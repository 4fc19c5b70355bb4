"""What a column holds: numbers, categories, or something that is no feature."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.datasets.numerals import Numerals
from mtcontrol.datasets.rows import UNSAVED
from mtcontrol.datasets.text import folded

NUMBERS, CATEGORIES, IDENTIFIER = "numbers", "categories", "an identifier"
MIXED, _FORMULAS = "numbers mixed with words", "formulas without saved values"

_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)\.?"
)
_DAY, _YEAR = r"([0-2]?\d|3[01])(st|nd|rd|th|\.)?", r"(1[5-9]|2[01])?\d\d"
_DATE = re.compile(
    rf"(\w+,? )?({_YEAR}([-/.] ?{_DAY}){{2}}|({_DAY}[-/.] ?){{2}}{_YEAR}|(?=\d{{4}}){_YEAR}-\d\d"
    rf"|{_DAY}[- ]{_MONTH}([- ,]+\d+)?|{_MONTH}[- ]({_DAY},? ?)?(\d{{4}})?)([,t ]+\d\d?:\d\d.*)?"
    r"|\d\d?:\d\d(:\d\d)?( ?[ap]m)?",
    re.IGNORECASE,
)
_DATE_NAME = re.compile(
    r"\b(dates?|dob|born|birthday|datetime|timestamp|fecha)\b|(date|datum|ed (at|on))$"
    r"|^(day|created|updated)$"
)
_CODE, _SERIAL = re.compile(r"(?i)[a-z]+\d[\d.]*"), re.compile(r"(?=.*\d)[\w/-]+")
# A spreadsheet's days from 1927 to 2064, and dates written as 20240131.
_DATE_RANGES = ((10_000, 60_000), (19_000_101, 21_001_231))
# A scale of answers has a few levels, and codes or counts have up to about a month's days.
_FEW, _MOST_LEVELS = 12, 31
ANSWERS, _FREQUENT = ("yes", "no", "y", "n", "true", "false"), 5


def kind_of(name: str, cells: Array, read: Numerals, categorical: bool = False) -> str:
    """NUMBERS, CATEGORIES, or the reason why these cells are no feature."""
    values, words = read.values[read.is_number], cells[read.is_text]
    if not all(isinstance(cell, Hashable) for cell in words):
        return "text"
    if categorical and len(values) and _recur(len(np.unique(values)), len(values)):
        return CATEGORIES
    if len(words) and (kind := _kind_of_text(Counter(respelt(words)), values, len(cells))):
        return kind
    if 1 < len(values) < len(cells) and (values == 1).all():
        return CATEGORIES  # A flag that is 1 or blank.
    if 2 * len(values) < len(cells):
        return _FORMULAS if UNSAVED in [*cells] else "mostly empty" if len(values) else "empty"
    if (values == values[0]).all():
        return "constant"
    dated = any(low <= np.median(values) <= high for low, high in _DATE_RANGES)
    if dated and _DATE_NAME.search(_words(name)):
        return "dates"
    return IDENTIFIER if _identifies(name, values) else NUMBERS


def are_measurements(read: Numerals) -> bool:
    """Whether a column's different values are too many numbers to be the codes of its classes."""
    values = np.unique(read.values[read.is_number])
    if len(values) <= max(_FEW, read.is_text.sum()):
        return False
    numbered = values[0] in (0, 1) and (np.diff(values) == 1).all()
    return bool((values % 1).any() or (len(values) > _MOST_LEVELS and not numbered))


def case_counts(texts: Counter[str]) -> bool:
    """Whether letter case tells a column's values apart, as in the genotypes AA, Aa and aa.

    It does if all values would be one without it, or if two frequent ones would.
    """
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, count in texts.items():
        groups[folded(text)][" ".join(text.split())] += count
    sizes = [sorted(group.values()) for name, group in groups.items() if name not in ANSWERS]
    return any(
        len(groups) == 1 or size[-2] >= max(_FREQUENT, size[-1] / 10)
        for size in sizes
        if len(size) > 1
    )


def respelt(cells: Iterable[object]) -> list[str]:
    """Each cell's category. Spacing and a last full stop do not count, and letter case seldom."""
    cased = case_counts(counts := Counter(texts := [*map(str, cells)]))
    usual = {text: " ".join(text.split()) if cased else folded(text) for text in counts}
    return [usual[text].removesuffix(".") for text in texts]


def _recur(distinct: int, cells: int) -> bool:
    return 2 * distinct <= cells


def _kind_of_text(texts: Counter[str], values: Array, rows: int) -> str | None:
    """The kind of a column with words in it; None if those are slips among numbers."""
    levels = len(np.unique(values))
    distinct, filled = len(texts) + levels, texts.total() + len(values)
    if texts.total() < len(values):
        if _recur(distinct, filled) and max(texts.values()) > 1 and _are_codes(texts, values):
            return CATEGORIES
        return "text" if len(texts) > max(_FEW, distinct / 10) else None
    if 2 * sum(n for text, n in texts.items() if _DATE.fullmatch(text)) > texts.total():
        return "dates"
    if not _recur(distinct, filled) and distinct > 2:
        return IDENTIFIER if all(map(_SERIAL.fullmatch, texts)) else "text"
    if levels > max(_FEW, 2 * len(texts)) and not _are_codes(texts, values):
        return MIXED
    return "constant" if distinct == 1 and filled == rows else CATEGORIES


def _are_codes(texts: Counter[str], values: Array) -> bool:
    """Whether numbers beside words are codes too: few, as 1 … 22 and X are, or beside V57."""
    levels = len(np.unique(values))
    few = levels <= _FEW or (levels <= _MOST_LEVELS and _recur(levels, len(values)))
    return few or all(map(_CODE.fullmatch, texts))


def _identifies(name: str, values: Array) -> bool:
    """Whether these are whole numbers that tell rows or subjects apart, and measure nothing."""
    if (values % 1).any() or np.abs(values).max() > 1e30:
        return False
    if re.fullmatch(r"(.* )?id", _words(name)) or _restarts(values):
        return True
    gaps = np.diff(np.sort(values))
    repeats, neighbours = (gaps == 0).sum(), (gaps == 1).sum()
    if repeats > len(values) / 10:
        return False
    # Numbers that were drawn at random show nothing by their values but that they differ.
    unnamed = bool(re.fullmatch(r"|unnamed \d+", _words(name)))
    if unnamed or len(values) < 8:
        return unnamed
    # Among measurements, neighbours such as 17 and 18 are only twice as common as repeats.
    counted = neighbours >= 20 + 6 * repeats or (gaps == gaps[0]).all()
    steps = np.diff(values)
    issued = ((steps > 0).all() or (steps < 0).all()) and _straightness(values) > 0.995
    return bool(counted or issued or _is_long_code(values))


def _restarts(values: Array) -> bool:
    """Whether a counter begins again, as in each class. The hours of a day are too few for one."""
    return bool((np.diff(values) == 1).mean() > 0.9 and np.ptp(values) > 24)


def _is_long_code(values: Array) -> bool:
    """Prices are long too, but are spread widely, and are rare towards one end of their range."""
    low, high = values.min(), values.max()
    if low < 1e6 or len(f"{low:.0f}") != len(f"{high:.0f}") or not (values % 10).any():
        return False
    return high - low < low / 10 or (low >= 1e7 and _straightness(np.sort(values)) > 0.985)


def _straightness(values: Array) -> float:
    """1 for values that rise or fall by equal steps."""
    return abs(np.corrcoef(values, np.arange(len(values)))[0, 1])


def _words(name: str) -> str:
    """OrderDate and order_date both become "order date"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()
