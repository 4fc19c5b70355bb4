"""From a column of class names to the labels 0, 1, …"""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.curriculum.spelling import ANSWERS, case_counts
from mtcontrol.datasets.tables import Table
from mtcontrol.datasets.text import composed, folded

MOST_CLASSES = 1000
_UNKNOWN = re.compile(r"n/?a|nan|null|\?|#[\w/]+[!?]|#n/a")
_DECIMAL = re.compile(r"[+-]?\d+([.,]\d+)?(e[+-]?\d{1,2})?")
_ANSWER = re.compile("|".join([*ANSWERS, _DECIMAL.pattern]))
_DASHES = {"-", "--", "–", "—", "."}


@dataclass(frozen=True)
class Classes:
    """The labels, shape (rows,), and the names that each stands for. Of two, 0 is the positive."""

    labels: Array
    names: tuple[tuple[str, ...], ...]
    notes: list[str]


def class_names(table: Table, column: int, positive: Any) -> tuple[list[str], dict[int, str]]:
    """Each row's class as text, and the rows that have none that can be taught, with the reason."""
    names = [composed(table.text(row, column).strip()) for row in range(len(table))]
    counts = Counter(filter(None, names))
    missing = missing_markers(counts, positive)
    reasons = {"": "it has no class"} | dict.fromkeys(missing, "it has no class")
    known = Counter({name: count for name, count in counts.items() if name not in missing})
    if positive is None:
        reasons |= dict.fromkeys(_slips(known), "it is alone in its class")
        found = (
            f"{table.source}: column {table.title(column)!r} has {len(known):,} different values"
        )
        if 2 * (len(reasons) - len(missing) - 1) > known.total():
            raise ValueError(f"{found}, so most rows are alone in their class; expected classes")
        if len(known) > MOST_CLASSES:
            raise ValueError(f"{found}; expected at most {MOST_CLASSES:,} classes")
    return names, {row: reasons[name] for row, name in enumerate(names) if name in reasons}


def classes_of(table: Table, column: int, names: dict[int, str], positive: Any) -> Classes:
    """Label the rows in ``names`` by their class, or as ``positive`` and the rest."""
    where = f"{table.source}: column {table.title(column)!r}"
    usual = usual_spellings(Counter(names.values()))
    classes = {row: usual[name] for row, name in names.items()}
    distinct = sorted(set(usual.values()), key=lambda name: (class_key(name), name))
    if len(distinct) < 2:
        raise ValueError(
            f"{where} has only the class {distinct[0]!r}{_unused(table, names)}; expected two"
        )
    chosen = distinct[-1] if positive is None else _match(str(positive), usual)
    if chosen is None:
        raise ValueError(f"{where} has no class {positive!r}, only {_census(table, classes)}")
    groups = [(chosen,), tuple(name for name in distinct if name != chosen)]
    if positive is None and len(distinct) > 2:
        groups = [(name,) for name in distinct]
    label = {name: index for index, group in enumerate(groups) for name in group}
    notes = [f"The class {a!r} was read as {b!r}." for a, b in usual.items() if a != b]
    notes += [f"{name!r} is a class, not a gap." for name in distinct if is_marker(name)]
    return Classes(np.array([label[name] for name in classes.values()]), tuple(groups), notes)


def _unused(table: Table, names: dict[int, str]) -> str:
    """How many rows were left out, as they may hold the class that is missing."""
    unused = [row for row in range(len(table)) if row not in names]
    if not unused:
        return ""
    why = f", where {table.broken[unused[0]]}" if unused[0] in table.broken else ""
    return f" once {len(unused):,} of its rows are left out (first {table.place(unused[0])}{why})"


def is_marker(name: str) -> bool:
    """Whether a text, such as NA or #N/A, usually stands for a missing value."""
    return bool(_UNKNOWN.fullmatch(folded(name)))


def missing_markers(counts: Counter[str], positive: Any) -> set[str]:
    """The names, such as NA, that stand for a missing class."""
    markers, key = set(filter(is_marker, counts)), _key_for(counts)
    # A dash is a gap beside two other classes, but not beside + and ++.
    worded = {key(name) for name in counts.keys() - markers - _DASHES}
    if len(worded) > 1 and "+" not in worded:
        markers |= _DASHES & counts.keys()
    others = {key(name) for name in counts.keys() - markers}
    if len(others) < 2:
        return set()
    # Beside EU and AS, a frequent NA is North America. Beside yes and no it is no answer.
    mean_size = sum(counts[name] for name in counts.keys() - markers) / len(others)
    if 2 * counts["NA"] >= mean_size and not all(map(_ANSWER.fullmatch, others)):
        markers.remove("NA")
    return {
        name for name in markers if positive is None or class_key(name) != class_key(str(positive))
    }


def _slips(counts: Counter[str]) -> list[str]:
    """The classes of one row, where there are more than two classes."""
    key = _key_for(counts)
    sizes = Counter(map(key, counts.elements()))
    return [name for name in counts if sizes[key(name)] == 1 and len(sizes) > 2]


def usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """Map each spelling to the commonest of its class. Two spellings alone are two classes."""
    if len(counts) == 2:
        return {name: name for name in counts}
    commonest: dict[str, str] = {}
    key = _key_for(counts)
    return {name: commonest.setdefault(key(name), name) for name, _ in counts.most_common()}


def _match(name: str, usual: dict[str, str]) -> str | None:
    alike = (usual[spelling] for spelling in usual if class_key(spelling) == class_key(name))
    return usual.get(composed(name)) or next(alike, None)


def _key_for(counts: Counter[str]) -> Callable[[str], str]:
    """What two spellings of one class have in common, in this column."""
    return str if case_counts(counts) else class_key


def class_key(name: str) -> str:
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
