"""Which rows are held out, so that none of them is a copy of a row that is taught."""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.curriculum.selection import Selection
from mtcontrol.datasets.tables import Table


def copies(usable: Selection) -> tuple[Array, list[str]]:
    """A number for each row, which it shares with its copies, and a note that counts them.

    Copies are equal in every feature, whatever their classes. But in a table of a few coarse
    columns, different cases are often equal. So equal rows are copies only if they make more than
    twice as many pairs as they would with each column shuffled on its own.
    """
    columns = (usable.numbers | usable.categories).values()
    codes = [np.unique(values, return_inverse=True)[1] for values in columns]
    groups = np.unique(np.column_stack(codes), axis=0, return_inverse=True)[1].ravel()
    if not (count := len(groups) - groups.max() - 1):
        return groups, []
    found = f"Rows that equal an earlier row in every feature: {count:,}."
    if _equal_pairs(groups) > 2 * np.prod([*map(_equal_pairs, codes)]):
        return groups, [f"{found} Such copies are either all held out or all taught."]
    reason = "Chance explains them, as the columns have few values, so they are not seen as copies."
    return np.arange(len(groups)), [f"{found} {reason}"]


def _equal_pairs(codes: Array) -> float:
    """The share of all pairs of rows that have the same code."""
    sizes = np.bincount(codes)
    return float(sizes @ (sizes - 1)) / (len(codes) * (len(codes) - 1))


def hold_out(
    table: Table, usable: Selection, groups: Array, share: float, rng: np.random.Generator
) -> Array:
    """Which rows are kept back: about that share of each class, but neither none nor all of it.

    The groups of copies come in a random order. One is held out if that brings its classes nearer
    to their shares, or if one of them has no held-out row yet.
    """
    y = usable.classes.labels
    kept_back, shuffled = np.zeros(len(y), dtype=bool), rng.permutation(len(y))
    if not share:
        return kept_back
    sizes = np.bincount(y)
    wanted, held = np.clip(np.round(share * sizes), 1, sizes - 1), np.zeros_like(sizes)
    members: dict[int, list[int]] = {}
    for row in shuffled.tolist():
        members.setdefault(groups[row], []).append(row)
    for rows in members.values():
        after = held + np.bincount(y[rows], minlength=len(sizes))
        nearer = np.abs(after - wanted).sum() < np.abs(held - wanted).sum()
        if (nearer or not held[y[rows]].all()) and (after < sizes).all():
            held, kept_back[rows] = after, True
    if not held.all():
        place = table.place(usable.rows[np.argmax(y == held.argmin())])
        raise ValueError(
            f"{table.source}: the row at {place} is alone in its class, or has only copies there, "
            "so none can be held out; add rows, or use --held-out 0 (held_out=0)"
        )
    return kept_back
