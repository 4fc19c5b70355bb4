"""From the other columns of a table to the features x of each trial."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.curriculum.columns import CATEGORIES, NUMBERS
from mtcontrol.curriculum.decimals import column_values
from mtcontrol.curriculum.result import listed
from mtcontrol.curriculum.selection import category_codes, column_kinds
from mtcontrol.datasets.numerals import Numerals
from mtcontrol.datasets.rows import check_cells
from mtcontrol.trials.rows import IGNORE, KEEP, TrialRows, quoted

Columns = dict[int, Array]


def read_columns(
    trials: TrialRows, offered: list[int], keep: Collection[int], decimal: str | None
) -> tuple[Columns, Columns]:
    """Read the usable columns: the values of those of numbers, and the codes of categories."""
    table, rows = trials.table, trials.rows
    read = {index: Numerals.of(table.columns[index]) for index in offered}
    kinds = column_kinds(table, rows, read, keep)
    kinds |= {index: CATEGORIES for index in keep if read[index][rows].is_text.any()}
    numerals = {index: read[index][rows] for index in offered if kinds[index] == NUMBERS}
    numbers = column_values(table, rows, numerals, decimal)
    categories = category_codes(table, rows, {i: read[i] for i in read if kinds[i] == CATEGORIES})
    remedy = f"fill it in, or leave the column out with {IGNORE}"
    for index, values in numbers.items():
        trials.refuse_cells(index, np.isnan(values), f"a feature needs a number; {remedy}")
    kinds |= {i: "constant" for i, values in (numbers | categories).items() if not np.ptp(values)}
    _note_columns(trials, kinds)
    return (
        {index: values for index, values in numbers.items() if kinds[index] == NUMBERS},
        {index: codes for index, codes in categories.items() if kinds[index] == CATEGORIES},
    )


def encode(
    trials: TrialRows, numbers: Columns, categories: Columns, standardise: bool
) -> tuple[Array, list[str]]:
    """Build x, whose first column is the bias, and name each of its columns."""
    width = 1 + len(numbers) + sum(int(codes.max()) for codes in categories.values())
    check_cells(f"{trials.table.source}, with a column for each category,", width * len(trials))
    numbers = _standardised(trials, numbers) if standardise else numbers
    features = [("bias", np.ones(len(trials)))]
    for index in sorted(numbers | categories):
        if index in numbers:
            title = trials.table.title(index)
            name = f"bias (column {index + 1})" if title == "bias" else title
            features.append((name, numbers[index]))
        else:
            features += _indicators(trials, index, categories[index])
    return np.column_stack([values for _, values in features]), [name for name, _ in features]


def _standardised(trials: TrialRows, numbers: Columns) -> Columns:
    scaled = {}
    for index, values in numbers.items():
        mean, deviation = values.mean(), values.std()
        scaled[index] = (values - mean) / deviation
        trials.notes.append(
            f"The feature {trials.name(index)} is the column's value less its mean, {mean:.8g}, "
            f"divided by its standard deviation, {deviation:.8g}."
        )
    return scaled


def _indicators(trials: TrialRows, column: int, codes: Array) -> list[tuple[str, Array]]:
    """A feature for each category but the commonest, as all of them would add up to the bias."""
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    names = [trials.table.text(row, column).strip() for row in trials.rows[first]]
    commonest = int(counts.argmax())
    others = sorted(set(range(len(names))) - {commonest}, key=names.__getitem__)
    trials.notes.append(
        f"The column {trials.name(column)} holds categories. The bias stands for the commonest, "
        f"{quoted(names[commonest])}, and each other has a feature that is 1 or 0: "
        f"{listed([f'{quoted(names[code])} ({counts[code]:,})' for code in others])}."
    )
    title = trials.table.title(column)
    return [(f"{title}={names[code] or '(empty)'}", codes == code) for code in others]


def _note_columns(trials: TrialRows, kinds: dict[int, str]) -> None:
    used = [trials.name(index) for index, kind in kinds.items() if kind in (NUMBERS, CATEGORIES)]
    trials.notes.append(
        f"The features are a bias and these columns: {', '.join(used)}. Leave out any that the "
        f"subject did not see before it responded, such as a reaction time, with {IGNORE}."
        if used
        else "No column is a feature, so the log has the bias alone."
    )
    unused = [f"{trials.name(i)} ({k})" for i, k in kinds.items() if k not in (NUMBERS, CATEGORIES)]
    if unused:
        trials.notes.append(
            f"These columns were left out for what they seem to hold: {', '.join(unused)}. If one "
            f"of them varies and is a stimulus, take it with {KEEP}."
        )
