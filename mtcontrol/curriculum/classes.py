"""From a column of class names to the labels −1 and +1."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.datasets.tables import Table
from mtcontrol.datasets.text import composed, folded

_UNKNOWN = re.compile(r"n/?a|nan|null|\?|#[\w/]+[!?]|#n/a")
_DECIMAL = re.compile(r"[+-]?\d+([.,]\d+)?(e[+-]?\d{1,2})?")


@dataclass(frozen=True)
class Classes:
    """The labels, shape (rows,), and the names that stand for +1 and for −1."""

    labels: Array
    positive: str
    negative: tuple[str, ...]
    notes: list[str]


def class_names(table: Table, column: int) -> list[str]:
    """Each cell as text, and ``""`` where the class is missing.

    A word such as NA is a class like any other, unless there are two classes without it.
    """
    names = [composed(table.text(row, column).strip()) for row in range(len(table))]
    known = {name for name in set(names) if name and not _UNKNOWN.fullmatch(folded(name))}
    if len(set(map(_key, known))) < 2:
        return names
    return [name if name in known else "" for name in names]


def two_classes(table: Table, column: int, names: dict[int, str], positive: Any) -> Classes:
    """Label the rows in ``names``: +1 for the class ``positive``, and −1 for the rest."""
    where = f"{table.source}: column {table.title(column)!r}"
    usual = _usual_spellings(Counter(names.values()))
    classes = {row: usual[name] for row, name in names.items()}
    distinct = sorted(set(usual.values()), key=lambda name: (_key(name), name))
    if len(distinct) < 2:
        raise ValueError(f"{where} has only the class {distinct[0]!r} in usable rows; expected two")
    if positive is None and len(distinct) > 2:
        raise ValueError(
            f"{where} has {len(distinct)} classes, not two: {_census(table, classes)}. Correct any "
            "slip, or teach one class against the rest with --positive (positive= in Python)"
        )
    chosen = distinct[-1] if positive is None else _match(str(positive), usual)
    if chosen is None:
        raise ValueError(f"{where} has no class {positive!r}, only {_census(table, classes)}")
    return Classes(
        labels=np.array([1.0 if name == chosen else -1.0 for name in classes.values()]),
        positive=chosen,
        negative=tuple(name for name in distinct if name != chosen),
        notes=[f"The class {a!r} was read as {b!r}." for a, b in usual.items() if a != b],
    )


def _usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """Map each spelling to the commonest of its class. Two spellings alone are two classes."""
    if len(counts) == 2:
        return {name: name for name in counts}
    commonest: dict[str, str] = {}
    return {name: commonest.setdefault(_key(name), name) for name, _ in counts.most_common()}


def _match(name: str, usual: dict[str, str]) -> str | None:
    alike = (usual[spelling] for spelling in usual if _key(spelling) == _key(name))
    return usual.get(composed(name)) or next(alike, None)


def _key(name: str) -> str:
    """The same for Yes and yes, and for 1 and 1.0."""
    key = folded(name).replace("−", "-")
    if _DECIMAL.fullmatch(key):
        with contextlib.suppress(ValueError):
            return str(int(key))
        number = float(key.replace(",", "."))
        return str(int(number) if number.is_integer() else number)
    return key


def _census(table: Table, classes: dict[int, str]) -> str:
    """The classes and their sizes. A class of one is often a slip, so it gets its place."""
    counts = Counter(classes.values())
    rows = {name: row for row, name in classes.items()}
    parts = [
        f"{name[:40]!r} ({table.place(rows[name]) if count == 1 else f'{count} rows'})"
        for name, count in counts.most_common(6)
    ]
    return ", ".join(parts) + (", ..." if len(counts) > len(parts) else "")
