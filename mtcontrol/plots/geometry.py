"""One run in the plane of two weights, and what the figures of a plane share."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, square_root
from mtcontrol.analysis import reading
from mtcontrol.analysis.reading import span
from mtcontrol.drawing import style
from mtcontrol.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SNAPSHOTS = 7
# The 95% quantile of χ² with two degrees of freedom.
_ELLIPSE_LEVEL = -2 * np.log(0.05)


def belief_ellipses(
    result: Result, *, run: int = 0, coordinates: Sequence[int] = (-2, -1), ax: Axes | None = None
) -> Axes:
    """Draw the teacher's 95% ellipse closing on the learner, as both move to the target.

    Parameters
    ----------
    result : Result
        It must have kept its covariances.
    run : int
        Which run to draw.
    coordinates : (int, int)
        Which two weights to show; by default the last two.
    """
    length, pair = run_length(result, run), coordinate_pair(coordinates, result.target_shape[0])
    if len(result.target_shape) > 1:
        raise ValueError(f"{result.name} has several classes, and so no single belief to draw")
    states = result.teacher_states[run, : length + 1][:, pair]
    reading.covariances_of(result)
    means = result.means[run, : length + 1][:, pair]
    ax = style.axes(ax)
    steps, colours = snapshots(ax, length)
    for step, colour in zip(steps, colours, strict=True):
        ax.plot(*belief_ellipse(result, run, step, pair), color=colour, linewidth=1.2)
    ax.plot([], [], color=colours[len(colours) // 2], linewidth=1.2, label="95% belief ellipse")
    ax.plot(*states.T, color=style.VERMILION, label=r"learner $\hat\theta$")
    ax.plot(*means.T, color=style.GREY, linestyle=":", label=r"estimate $\mu$")
    mark(ax, states[steps], c=colours, s=22)
    if result.target is not None:
        mark(ax, result.target[pair], c="black", marker="*", s=130, label=r"target $\theta$")
    ax.set_aspect("equal", adjustable="datalim")
    return style.finish(ax, *(rf"weight $\theta_{{{j}}}$" for j in pair))


def belief_ellipse(result: Result, run: int, step: int, pair: list[int]) -> Array:
    """Points on the belief's 95% contour in two coordinates, shape (2, 121)."""
    angles = np.linspace(0, 2 * np.pi, 121)
    root = square_root(_ELLIPSE_LEVEL * result.covariances[run, step][np.ix_(pair, pair)])
    return result.means[run, step][pair, None] + root @ np.array([np.cos(angles), np.sin(angles)])


def boundaries(weights: Array, reach: float) -> Array:
    """Where a classifier in the plane changes its answer: the ends of segments, (count, 2, 2).

    The weights are (2,), or (3,) with a bias first, or have a row for each class. Two classes meet
    where their outputs are equal and no other is greater. The segments span the square ±``reach``.
    """
    rows = np.array([weights, 0 * weights]) if weights.ndim == 1 else weights
    offsets, normals = rows[:, 0] * (rows.shape[1] == 3), rows[:, -2:]
    segments = []
    for j, k in combinations(range(len(rows)), 2):
        normal = normals[j] - normals[k]
        if not (length := np.linalg.norm(normal)) > 0:
            continue
        nearest = (offsets[k] - offsets[j]) * normal / length**2
        along = np.array([-normal[1], normal[0]]) / length
        # At nearest + t·along, class j is ahead of each other class by lead + t·slope.
        lead, slope = (
            np.delete(each[j] - each, [j, k])
            for each in (offsets + normals @ nearest, normals @ along)
        )
        low = np.max(-lead[slope > 0] / slope[slope > 0], initial=-2 * reach)
        high = np.min(-lead[slope < 0] / slope[slope < 0], initial=2 * reach)
        if low < high and (lead[slope == 0] >= 0).all():
            segments.append(nearest + np.outer([low, high], along))
    return np.reshape(segments, (-1, 2, 2))


def run_length(result: Result, run: int) -> int:
    """The steps that a run took, once both arguments are checked."""
    return int(span(result, run).stop)


def coordinate_pair(coordinates: Sequence[int], dim: int) -> list[int]:
    """Two different coordinates, counted from 0."""
    if dim < 2:
        raise ValueError("result must have at least two weights to be drawn in a plane")
    pair = [checks.integer("coordinates", j, at_least=-dim) for j in coordinates]
    if len(pair) != 2 or max(pair) >= dim or pair[0] % dim == pair[1] % dim:
        raise ValueError(f"coordinates must be two different ones of {dim}, got {coordinates}")
    return [j % dim for j in pair]


def route(result: Result, run: int) -> Array:
    """A run's weights in the teacher's space, (length + 1, size), one class after the other."""
    length = run_length(result, run)
    return result.teacher_states[run, : length + 1].reshape(length + 1, -1)


def mark(ax: Axes, points: Array, **look: Any) -> None:
    """Outlined markers, above all lines, at the last two coordinates."""
    ax.scatter(
        points[..., -2], points[..., -1], edgecolors="black", linewidths=0.5, zorder=3, **look
    )


def snapshots(ax: Axes, length: int) -> tuple[Array, Any]:
    """Steps that lie closer together early on, when most happens, with a colour bar for them."""
    from matplotlib import cm, colors

    steps = np.unique(np.geomspace(1, length + 1, _SNAPSHOTS).round().astype(int) - 1)
    shades = cm.ScalarMappable(colors.Normalize(0, 1), "viridis").to_rgba(
        np.linspace(0, 0.9, len(steps))
    )
    scale = cm.ScalarMappable(
        colors.Normalize(-0.5, len(steps) - 0.5), colors.ListedColormap(shades)
    )
    bar = ax.figure.colorbar(scale, ax=ax, label=style.STEPS, shrink=0.85)
    bar.set_ticks(range(len(steps)), labels=[str(step) for step in steps])
    return steps, shades
