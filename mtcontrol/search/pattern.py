"""A local search that needs no gradient."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from mtcontrol.search.arrays import Array
from mtcontrol.search.domains import Region
from mtcontrol.search.ties import exceeds, first_best

_ROUNDS = 24
# A few units of round-off. Any more would stop the search short on a flat top.
_TIE = 2e-15
_STEP_SHARES = np.array([1, 1 / 4, 1 / 16])


def pattern_search(score: Callable[[Array], Array], region: Region, starts: Array) -> Array:
    """Climb from each problem's best start, of shape (B, K, d), to a point, (B, 1, d).

    ``score`` maps points of shape (B, K, d) to (B, K). A round tries steps of three lengths along
    every free axis, and along the sum of the axes that helped. It takes the best, and shortens the
    steps where none was better. Of points that tie, the earliest stays.
    """
    x, value = _best(starts, score(starts))
    axes = region.embed(np.eye(region.free_dim), pinned=0.0)
    pattern = _STEP_SHARES[:, None, None] * np.concatenate([axes, -axes])
    step = np.full(value.shape, region.max_squared_norm**0.5 / 2)
    for _ in range(_ROUNDS if region.free_dim else 0):
        moves = step[..., None, None] * pattern
        single = region.project(x + moves.reshape(len(x), -1, region.dim))
        values = score(single)
        helped = exceeds(values, value, _TIE).reshape(*moves.shape[:-1], 1)
        combined = region.project(x + (moves * helped).sum(axis=2))
        x, reached = _best(
            np.concatenate([x, single, combined], axis=1),
            np.concatenate([value, values, score(combined)], axis=1),
        )
        step, value = np.where(reached > value, step, step / 16), reached
    return x


def _best(points: Array, values: Array) -> tuple[Array, Array]:
    top = first_best(values, tie=_TIE)[:, None]
    return np.take_along_axis(points, top[..., None], 1), np.take_along_axis(values, top, 1)
