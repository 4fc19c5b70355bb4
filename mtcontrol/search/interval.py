"""The best number in an interval, such as a real label or the scale of a row."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.search.ties import first_best

_GRID = 17
_ROUNDS = 4
_AROUND = np.array([-3, -2, -1, 1, 2, 3]) / 4


def best_in_interval(
    score: Callable[[Array], Array], low: float, high: float, shape: tuple[int, ...]
) -> tuple[Array, Array]:
    """The greatest value and its place for each of many functions, both of shape ``shape``.

    ``score`` maps places of shape (*shape, K) to their values. The best of a grid is refined four
    times, fourfold, and last by the vertex of a parabola. So a parabola's maximum is exact, and a
    peak that is narrower than a sixteenth of the interval can be missed.
    """
    grid = np.broadcast_to(np.linspace(high, low, _GRID), (*shape, _GRID))
    value, place = _best(score(grid), grid)
    cell = (high - low) / (_GRID - 1)
    for _ in range(_ROUNDS):
        value, place = _improved(score, value, place, np.clip(place + cell * _AROUND, low, high))
        cell /= 4
    centre = np.clip(place, low + cell, high - cell)
    value, place = _improved(score, value, place, np.clip(_vertex(score, centre, cell), low, high))
    return value[..., 0], place[..., 0]


def best_on_parabola(
    score: Callable[[Array], Array], low: float, high: float, shape: tuple[int, ...]
) -> tuple[Array, Array]:
    """The same for functions that are known to be concave parabolas, in four evaluations."""
    place = np.clip(
        _vertex(score, np.full((*shape, 1), (low + high) / 2), (high - low) / 2), low, high
    )
    return score(place)[..., 0], place[..., 0]


def _vertex(score: Callable[[Array], Array], centre: Array, step: float) -> Array:
    """The top of the parabola through three places, or the middle one where it has none."""
    left, middle, right = np.split(score(centre + step * np.array([-1, 0, 1])), 3, axis=-1)
    bend = 2 * middle - left - right
    return centre + step * (right - left) / (2 * np.where(bend > 0, bend, np.inf))


def _improved(
    score: Callable[[Array], Array], value: Array, place: Array, others: Array
) -> tuple[Array, Array]:
    values = np.concatenate([value, score(others)], axis=-1)
    return _best(values, np.concatenate([place, others], axis=-1))


def _best(values: Array, places: Array) -> tuple[Array, Array]:
    top = first_best(values)[..., None]
    return np.take_along_axis(values, top, -1), np.take_along_axis(places, top, -1)
