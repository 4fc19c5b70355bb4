"""Numbers as people write them in a table: 12.5, 12,5, 1.234,5, 1 234, 45%, (3.5), TRUE."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array

_NO_NUMBER = re.compile(
    r"|[-–—.?]+|#[\w/]+[!?]?|<?n[./]?a\.?>?|na[nt]|null|none|missing|\\n|[+-]?(inf(inity)?|∞)",
    re.IGNORECASE,
)
_UNIT = re.compile(r"^([+-]?) ?([$€£¥]) ?| ?([$€£¥%])$")
# Unicode's own compatibility forms will not do: they turn 10² into 102.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–’\u00a0\u202f\u2009", "--'   "
)
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{other} '])\d{{3}}(\2\d{{3}})*)"
        rf"([{mark}]\d*)?([eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_WITH_POINT = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


class _Cell(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma; NaN for none."""

    point: float = math.nan
    comma: float = math.nan
    is_text: bool = False
    unit: str = ""


@dataclass(frozen=True)
class Numerals:
    """Some rows of a column, read under both decimal marks. The arrays have shape (rows,)."""

    point: Array
    comma: Array
    is_text: Array
    units: Array

    @classmethod
    def of(cls, cells: Sequence[Any]) -> Numerals:
        """Read the cells of a column."""
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
            values = cells.astype(float)
            return cls(values, values, np.zeros(len(values), bool), np.full(len(values), ""))
        distinct: dict[Any, int] = {}
        codes = [distinct.setdefault(c if c.__hash__ else str(c), len(distinct)) for c in cells]
        return cls(*map(np.array, zip(*map(_read, distinct), strict=True)))[np.array(codes)]

    def __getitem__(self, rows: Array) -> Numerals:
        return Numerals(self.point[rows], self.comma[rows], self.is_text[rows], self.units[rows])

    @property
    def is_number(self) -> Array:
        """Which cells are a finite number under either mark."""
        return np.isfinite(self.point) | np.isfinite(self.comma)

    @property
    def values(self) -> Array:
        """The smaller of each cell's two readings, and NaN where it is no number."""
        return np.where(self.is_number, np.fmin(self.point, self.comma), np.nan)


def is_word(cell: Any) -> bool:
    """Whether a cell is neither a number nor the mark of a missing one."""
    return _read(cell).is_text


def _read(cell: Any) -> _Cell:
    if isinstance(cell, str):
        return _read_text(cell.strip() if cell.isascii() else cell.strip().translate(_TO_ASCII))
    if isinstance(cell, timedelta):
        return _read(cell.total_seconds())
    if isinstance(cell, numbers.Real | Decimal | np.bool_):
        return _Cell(float(cell), float(cell))
    return _Cell(is_text=cell is not None)


def _read_text(text: str) -> _Cell:
    point, comma = _number(text, "."), _number(text, ",")
    if not (math.isnan(point) and math.isnan(comma)):
        return _Cell(point, comma)
    if text.lower() in ("true", "false"):
        return _read(text.lower() == "true")
    if len(text) < 40 and (negative := re.fullmatch(r"\((.*\d.*)\)|(.*\d)-", text)):
        return _read_text(f"-{negative[1] or negative[2]}")
    if len(text) < 40 and (unit := _UNIT.search(text)):
        return _read_text(_UNIT.sub(r"\1", text))._replace(unit=unit[2] or unit[3])
    return _Cell(is_text=not _NO_NUMBER.fullmatch(text))


def _number(text: str, mark: str) -> float:
    return float(text.translate(_WITH_POINT[mark])) if _NUMBER[mark].fullmatch(text) else math.nan
