"""Random orders that respect the classes."""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.arrays import Array


def in_turn(y: Array, rng: np.random.Generator) -> Array:
    """All rows at random, but in rounds of one from each class, for as long as each lasts."""
    rows = rng.permutation(len(y))
    return rows[np.lexsort((rng.random(len(y)), _rank_in_class(y[rows])))]


def evenly(rows: Array, kinds: Array, rng: np.random.Generator) -> Array:
    """The rows at random, but with each kind spread evenly from the first to the last."""
    rows = rng.permutation(rows)
    _, first, kind, sizes = np.unique_all(kinds[rows])
    places = (_rank_in_class(kind) + rng.random(len(rows))[first][kind]) / sizes[kind]
    return rows[np.argsort(places, kind="stable")]


def _rank_in_class(y: Array) -> Array:
    order, rank = np.argsort(y, kind="stable"), np.empty(len(y), dtype=int)
    rank[order] = np.arange(len(y)) - np.searchsorted(y[order], y[order])
    return rank
