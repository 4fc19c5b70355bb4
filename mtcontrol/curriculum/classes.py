"""From a column of class names to the labels 0, 1, …"""

from __future__ import annotations

import re
import reprlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.curriculum.columns import ANSWERS, are_measurements, case_counts
from mtcontrol.datasets.numerals import Numerals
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


def class_names(
    table: Table, column: int, positive: Any, declared: bool
) -> tuple[list[str], dict[int, str]]:
    """Each row's class as text, and the rows that have none that can be taught, with the reason."""
    names = [composed(table.text(row, column).strip()) for row in range(len(table))]
    counts = Counter(filter(None, names))
    reasons = dict.fromkeys(["", *missing_markers(counts, positive)], "it has no class")
    known = Counter({name: count for name, count in counts.items() if name not in reasons})
    if positive is None and known:
        usual = usual_spellings(known)
        sizes = Counter(usual[name] for name in known.elements())
        lone = [name for name in known if sizes[usual[name]] == 1 and len(sizes) > 2]
        if problem := _why_no_classes(known, len(lone), declared):
            found = f"column {table.title(column)!r} has {len(known):,} different values"
            raise ValueError(f"{table.source}: {found}{problem}")
        reasons |= dict.fromkeys(lone, "it is alone in its class")
    return names, {row: reasons[name] for row, name in enumerate(names) if name in reasons}


def _why_no_classes(counts: Counter[str], lone: int, declared: bool) -> str:
    problem = f"; expected at most {MOST_CLASSES:,} classes" * (len(counts) > MOST_CLASSES)
    if 2 * lone > counts.total():
        problem = ", so most rows are alone in their class; expected classes"
    if declared or not are_measurements(Numerals.of([*counts])):
        return problem
    keep = " If they really are classes, name the column with --keep (keep=)." * (not problem)
    return f"{problem}. They look like measurements, so group them into a few ranges first.{keep}"


def classes_of(table: Table, column: int, names: dict[int, str], positive: Any) -> Classes:
    """Label the rows in ``names`` by their class, or as ``positive`` and the rest."""
    where = f"{table.source}: column {table.title(column)!r}"
    usual = usual_spellings(Counter(names.values()))
    distinct = sorted(set(usual.values()), key=lambda name: (class_key(name), name))
    if len(distinct) < 2:
        raise ValueError(
            f"{where} has only the class {distinct[0]!r}{_unused(table, names)}; expected two"
        )
    chosen = distinct[-1] if positive is None else _match(str(positive), usual)
    if chosen is None:
        raise ValueError(f"{where} has no class {positive!r}, only {reprlib.repr(distinct)}")
    groups = [(chosen,), tuple(name for name in distinct if name != chosen)]
    if positive is None and len(distinct) > 2:
        groups = [(name,) for name in distinct]
    label = {name: index for index, group in enumerate(groups) for name in group}
    notes = [f"The class {a!r} was read as {b!r}." for a, b in usual.items() if a != b]
    notes += [f"{name!r} is a class, not a gap." for name in distinct if is_marker(name)]
    return Classes(np.array([label[usual[n]] for n in names.values()]), tuple(groups), notes)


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
    if not _DECIMAL.fullmatch(key):
        return key
    return f"{Decimal(key.replace(',', '.')).normalize(Context(len(key))):zf}"
