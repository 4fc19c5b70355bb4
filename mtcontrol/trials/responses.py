"""The label of each trial, and the subject's answer or score."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.curriculum.classes import (
    MOST_CLASSES,
    class_key,
    is_marker,
    missing_markers,
    usual_spellings,
)
from mtcontrol.curriculum.decimals import column_values
from mtcontrol.curriculum.result import listed
from mtcontrol.datasets.numerals import Numerals
from mtcontrol.trials.rows import TrialRows, census


def read_answers(trials: TrialRows, label: int, answer: int) -> dict[str, Any]:
    """Read the ``y``, ``answers`` and ``classes`` of a log."""
    told, given = trials.texts(label), trials.texts(answer)
    usual = _spellings_of_classes(trials, label, told)
    classes = _in_order(set(usual.values()))
    labels = dict(zip(classes, (-1, 1) if len(classes) == 2 else range(len(classes)), strict=True))
    exact = {text: labels[name] for text, name in usual.items()}
    alike = {class_key(text): value for text, value in exact.items()}
    spelt = {text: alike.get(class_key(text), np.nan) for text in set(given)} | exact
    y = np.array([exact.get(text, np.nan) for text in told], dtype=float)
    answers = np.array([spelt[text] for text in given], dtype=float)

    expected = (
        f"the class that the subject chose, spelt as in {trials.name(label)} "
        f"({listed([*map(repr, classes)])}), and not whether the choice was correct"
    )
    _note_classes(trials, label, labels, y)
    _note_probes(trials, told[np.isnan(y)])
    _note_missed(trials, answer, given, np.isnan(answers), expected)
    chosen = set(np.unique(answers).tolist())
    unchosen = [repr(name) for name, value in labels.items() if value not in chosen]
    if unchosen and any(given[np.isnan(answers)]):
        trials.warnings.append(
            f"No answer is {listed(unchosen)}, while some answers are no class. Check that "
            f"{trials.name(answer)} holds {expected}."
        )
    return {"y": y, "answers": answers, "classes": classes}


def read_scores(trials: TrialRows, label: int, score: int, decimal: str | None) -> dict[str, Any]:
    """Read the ``y`` and ``scores`` of a log."""
    told, given = (Numerals.of(trials.table.columns[i])[trials.rows] for i in (label, score))
    trials.refuse_cells(label, told.is_text, "with scores a label must be a number")
    if not told.is_number.any():
        raise trials.column_error(label, "holds no label; expected numbers")
    # A word in place of a score, such as "timeout", is a missed trial and no mistake.
    given = replace(given, is_text=np.zeros(len(trials), dtype=bool))
    values = column_values(trials.table, trials.rows, {label: told, score: given}, decimal)
    trials.notes.append(f"The labels are the numbers in {trials.name(label)}.")
    _note_probes(trials, trials.texts(label)[~told.is_number])
    _note_missed(trials, score, trials.texts(score), ~given.is_number, "numbers")
    return {"y": values[label], "scores": values[score]}


def _spellings_of_classes(trials: TrialRows, label: int, told: Array) -> dict[str, str]:
    """Map each text that names a class to the usual spelling of that class."""
    counts = Counter(text for text in told if text)
    # R writes NA on every probe, so here it is no class however frequent it is.
    del counts["NA"]
    for marker in missing_markers(counts, positive=None):
        del counts[marker]
    usual = usual_spellings(counts)
    count = len(set(usual.values()))
    if count < 2:
        raise trials.column_error(label, f"holds only {census(told)}; expected two classes or more")
    if count > min(MOST_CLASSES, max(2, counts.total() - 1)):
        problem = f"has {count:,} different values; expected classes that recur, and at most"
        raise trials.column_error(label, f"{problem} {MOST_CLASSES:,} of them")
    if respelt := [f"{text!r} as {name!r}" for text, name in usual.items() if text != name]:
        trials.notes.append(f"Some labels were read in their usual spelling: {listed(respelt)}.")
    return usual


def _in_order(classes: set[str]) -> list[str]:
    """Sort the classes as numbers if they all are numbers, and otherwise as text."""
    names = sorted(classes, key=lambda name: (class_key(name), name))
    values = dict(zip(names, Numerals.of(names).values, strict=True))
    return names if any(map(math.isnan, values.values())) else sorted(names, key=values.__getitem__)


def _note_classes(trials: TrialRows, label: int, labels: dict[str, int], y: Array) -> None:
    sign = "+" if len(labels) == 2 else ""
    meanings = [f"{name!r} is {value:{sign}}" for name, value in labels.items()]
    trials.notes.append(f"The labels are in {trials.name(label)}: {', '.join(meanings)}.")
    rows = {name: trials.rows[y == value] for name, value in labels.items()}
    lone = [f"{n!r} ({trials.table.place(own[0])})" for n, own in rows.items() if len(own) == 1]
    if lone and len(labels) > 2:
        trials.warnings.append(
            f"Of the {len(labels):,} classes, these are the label of one trial only: "
            f"{listed(lone)}. Correct any that is a typing mistake."
        )


def _note_probes(trials: TrialRows, cells: Array) -> None:
    if len(cells):
        trials.notes.append(
            "A trial without a label is a probe, on which the subject was told nothing. The log "
            f"has {len(cells):,}, where the label is {census(cells)}."
        )


def _note_missed(
    trials: TrialRows, column: int, given: Array, missed: Array, expected: str
) -> None:
    """Count the missed trials, and refuse a column in which most filled cells cannot be read."""
    cells = Counter(given[missed])
    strays = sum(count for text, count in cells.items() if text and not is_marker(text))
    if missed.all() or strays > (~missed).sum():
        problem = f"has too few valid responses, as it holds {census(given)}"
        raise trials.column_error(column, f"{problem}; expected {expected}")
    trials.notes.append(f"The subject's responses are in {trials.name(column)}.")
    if cells:
        trials.notes.append(
            "A trial without a valid response counts as missed. The log has "
            f"{cells.total():,}, where the response is {census(given[missed])}."
        )
