"""A local search that needs no gradient."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.spaces.space import Region

_ROUNDS = 24
_STEP_SHARES = np.array([1, 1 / 4, 1 / 16])


def pattern_search(score: Callable[[Array], Array], region: Region, starts: Array) -> Array:
    """Climb from the best of ``starts``, shape (K, d), and return the point reached, shape (d,).

    A round tries steps of three lengths along every free axis, and along the sum of the axes that
    helped. It takes the best, and shortens the steps where none was better.
    """
    values = score(starts)
    x, value = starts[values.argmax()], values.max()
    axes = region.embed(np.eye(region.free_dim), pinned=0.0)
    axes, step = np.concatenate([axes, -axes]), region.max_squared_norm**0.5 / 2
    for _ in range(_ROUNDS if region.free_dim else 0):
        moves = step * _STEP_SHARES[:, None, None] * axes
        trials = region.project(x + moves.reshape(-1, region.dim))
        values = score(trials)
        helped = (values > value).reshape(len(moves), -1, 1)
        combined = region.project(x + (moves * helped).sum(axis=1))
        trials, values = np.concatenate([trials, combined]), np.append(values, score(combined))
        if values.max() > value:
            x, value = trials[values.argmax()], values.max()
        else:
            step /= 16
    return x
