"""The maximum of any function on any set with a projection: two heuristics that need no derivative.

The ascent starts from several points, and copes with a jump such as the hinge loss has. The pattern
search refines one point. Every draw comes from a fixed seed, so the choice is deterministic.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from mtcontrol._plumbing.arrays import Array, repeated
from mtcontrol.search.objective import Objective, Region
from mtcontrol.search.ties import exceeds, first_best

_SCATTERED = 512
_STARTS = 6
_ROUNDS = 60
_RANDOM_MOVES = 12
_STRIDES = 2.0 ** np.arange(-3, 5)[:, None]
_FINEST = 1e-10


def ascend_from_many_starts(objective: Objective, region: Region) -> Array:
    """The best point found for each problem, shape (B, 1, d)."""
    rng, size = np.random.default_rng(0), region.max_squared_norm**0.5
    axes = region.embed(np.eye(region.free_dim), pinned=0.0)
    scattered = rng.standard_normal((_SCATTERED, len(axes)))
    # Adam and attention treat a coordinate that is exactly 0 unlike one that is nearly so.
    scattered[::2] *= rng.random(scattered[::2].shape) < 0.6
    x, value = _starts(objective, region, scattered @ axes)
    # A start near the origin is there for a reason, such as an error that has almost vanished.
    step = np.maximum(np.linalg.norm(region.free(x), axis=-1), 1e-12 * size) / 4
    finest, earlier = _FINEST * step, [x]
    for _ in range(_ROUNDS if len(axes) else 0):
        random = _unit(rng.standard_normal((_RANDOM_MOVES, len(axes))) @ axes)
        trend = x - earlier[-3:][0]
        moved, reached = _best_move(objective, region, x, step, axes, random, trend)
        better = exceeds(reached, value) & (step > finest)
        stride = np.linalg.norm(moved - x, axis=-1)
        step = np.where(better, np.clip(stride, step / 2, 2 * step), step / 4)
        x, value = np.where(better[..., None], moved, x), np.where(better, reached, value)
        earlier.append(x)
        if (step <= finest).all():
            break
    return np.take_along_axis(x, first_best(value)[:, None, None], axis=1)


def _starts(objective: Objective, region: Region, directions: Array) -> tuple[Array, Array]:
    """The best of the guesses and of scattered points, each well away from the better ones."""
    size = region.max_squared_norm**0.5
    lengths = 2 * size * np.linspace(0, 1, len(directions))[:, None] ** 1.5
    scattered = repeated(lengths * _unit(directions), len(objective))
    x = region.project(np.concatenate([_multiples(objective.guesses, size), scattered], axis=1))
    values, rows, chosen = objective(x), np.arange(len(x))[:, None], []
    left = values
    for _ in range(_STARTS):
        chosen.append(first_best(left)[:, None])
        near = np.linalg.norm(x - x[rows, chosen[-1]], axis=-1) <= size / 4
        left = np.where(near, -np.inf, left)
    return x[rows, np.hstack(chosen)], values[rows, np.hstack(chosen)]


def _multiples(guesses: Array, size: float) -> Array:
    """± each guess, at and above its own length, and at lengths about the size of the region."""
    own = guesses[:, :, None] * 4.0 ** np.arange(5)[:, None]
    sized = _unit(guesses)[:, :, None] * size * 4.0 ** np.arange(-2, 2)[:, None]
    return np.concatenate([own, sized, -own, -sized], 2).reshape(
        len(guesses), -1, guesses.shape[-1]
    )


def _best_move(
    objective: Objective,
    region: Region,
    x: Array,
    step: Array,
    axes: Array,
    random: Array,
    trend: Array,
) -> tuple[Array, Array]:
    """Try a step along each axis and at random; then longer ones up the slope and the trend."""

    def tried(moves: Array) -> tuple[Array, Array]:
        points = region.project(x[:, :, None] + moves)
        return points, objective(points.reshape(len(x), -1, region.dim)).reshape(points.shape[:-1])

    length, k = step[..., None, None], len(axes)
    near, near_values = tried(length * np.concatenate([axes, -axes, random]))
    slope = _unit((near_values[..., :k] - near_values[..., k : 2 * k]) @ axes)
    far, far_values = tried(
        np.concatenate([length * _STRIDES * slope[:, :, None], _STRIDES * trend[:, :, None]], 2)
    )
    points, values = np.concatenate([near, far], 2), np.concatenate([near_values, far_values], 2)
    top = first_best(values)[..., None]
    best = np.take_along_axis(points, top[..., None], 2)
    return best[:, :, 0], np.take_along_axis(values, top, 2)[..., 0]


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


_PATTERN_ROUNDS = 24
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
    for _ in range(_PATTERN_ROUNDS if region.free_dim else 0):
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
