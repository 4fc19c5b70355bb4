"""Warnings about features that are probably not what the subject was shown."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.log import Log
from mtcontrol.trials.features import Columns
from mtcontrol.trials.rows import IGNORE, KEEP, TrialRows


def suspects(trials: TrialRows, log: Log, columns: Columns, keep: set[int]) -> Iterator[str]:
    """Warn of each column that gives the response away, or that only tells when a trial came."""
    known = ~np.isnan(log.y + log.responses)
    gives_away = _tells_the_answer if log.scores is None else _tells_the_score
    groups = _groups(log.subject, log.y if log.scores is None else np.sign(log.y))
    for index, values in sorted(columns.items()):
        if known.any() and gives_away(values[known], log.y[known], log.responses[known]):
            yield (
                f"The column {trials.name(index)} gives the response away, alone or together with "
                "the label, as a reward or a record of correct answers does. Unless the subject "
                f"saw it before it responded, leave it out with {IGNORE}."
            )
        elif index not in keep and _follows_time(values, groups):
            yield (
                f"The column {trials.name(index)} is a feature, but it follows the order of the "
                "trials, as a counter, a clock, a session or a subject does. Name it with "
                f"--session (session=) or --subject (subject=), leave it out with {IGNORE}, or "
                f"confirm that it is a stimulus with {KEEP}."
            )


def _tells_the_answer(values: Array, y: Array, answers: Array) -> bool:
    """Whether trials with the same label and the same value are all right, or all wrong.

    That is judged by the variance of being wrong within such groups, against the variance among
    all trials of a label. So a subject who is nearly always right does not make every column a
    suspect.
    """
    wrong, cells = (answers != y).astype(float), _groups(y, values)
    sizes = np.bincount(cells)[cells]
    # A value that fixes the label is a stimulus, and a value that comes once shows nothing.
    if cells.max() + 1 == len(np.unique(values)) or 2 * wrong[sizes > 1].sum() <= wrong.sum():
        return False
    # A group's own mean takes up 1/size of its variance, even where the value tells nothing.
    by_chance = (wrong - _group_means(wrong, _groups(y))) ** 2 @ (1 - 1 / sizes)
    remaining = ((wrong - _group_means(wrong, cells)) ** 2).sum()
    return bool(by_chance >= 3 and remaining <= by_chance / 10)


def _tells_the_score(values: Array, y: Array, scores: Array) -> bool:
    """Whether a linear function of the value and the label leaves none of the score's noise."""

    def unexplained(*columns: Array) -> float:
        A = np.column_stack([np.ones(len(y)), *columns])
        return float(np.var(scores - A @ np.linalg.lstsq(A, scores)[0]))

    by_label = unexplained(y)
    return (
        len(y) >= 10 and by_label > 1e-12 * scores.var() and unexplained(y, values) < by_label / 1e4
    )


def _follows_time(values: Array, groups: Array) -> bool:
    """Whether the values fall from one trial to the next far less often than in a shuffled order.

    Each group has one subject and one label, so that stimuli may come in blocks of a class.
    """

    def falls(rows: Array) -> int:
        rows = rows[np.argsort(groups[rows], kind="stable")]
        return int(np.sum((np.diff(values[rows]) < 0) & (np.diff(groups[rows]) == 0)))

    by_chance = falls(np.random.default_rng(0).permutation(len(values)))
    return by_chance >= 15 and falls(np.arange(len(values))) <= by_chance / 3


def _groups(*columns: Array) -> Array:
    """A number from 0 for each trial, which it shares with those that are equal in all columns."""
    import pandas as pd

    frame = pd.DataFrame(dict(enumerate(columns)))
    return frame.groupby([*frame], sort=False, dropna=False).ngroup().to_numpy()


def _group_means(values: Array, groups: Array) -> Array:
    """For each trial, the mean of its group."""
    return (np.bincount(groups, values) / np.bincount(groups))[groups]
