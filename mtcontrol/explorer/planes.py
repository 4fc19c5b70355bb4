"""The three pictures in a plane: the examples, the weights, and a close-up of the belief."""

from __future__ import annotations

from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.drawing import style
from mtcontrol.explorer.picture import Picture, View
from mtcontrol.explorer.ticks import format_number
from mtcontrol.plots.geometry import belief_ellipse, boundaries, coordinate_pair
from mtcontrol.plots.shown import has_real_labels
from mtcontrol.results import Result

_CLASS_MARKERS = ("circle", "square", "triangle", "inverted_triangle", "hexagon", "plus", "star")
_EARLIER = (1, 2, 4, 8, 16)
# The close-up widens to hold the learner until the ellipse is this many times smaller than that.
_WIDEST = 4
# Below this share of the weights, a distance between them is round-off.
_RESOLUTION = 1e-13


def draw_examples(view: View) -> Picture:
    """The examples so far, with the learner's and the target's boundary if the plane has them."""
    result, step, pair = view.of(view.teacher), view.reached(view.teacher), _pair(view)
    shown, labels = result.examples[0, : result.lengths[0]], result.labels[0, :step]
    reach = 1.15 * (np.abs(shown[:, pair]).max(initial=0) or 1)
    picture = _make_plane(_describe_markers(result), (0, 0), reach, _name_axes("feature {}", pair))
    colour, markers = view.colour(view.teacher), _markers(result, labels)
    for marker in dict.fromkeys(markers):
        own = shown[:step][markers == marker][:, pair]
        picture.mark(marker, own, colour, marker=marker, size=9, alpha=0.45)
    if step:
        latest = shown[step - 1, pair]
        picture.mark("latest", latest, colour, marker=markers[-1], size=16, outline="black")
    rest = np.delete(np.arange(shown.shape[1]), pair)
    if len(rest) > 1 or (shown[:, rest] != 1).any():
        picture.caption += _describe_projection(result)
    else:
        _add_boundaries(picture, view, [*rest, *pair], reach)
    if np.any(view.outcome.problem.channel.example_noise):
        picture.caption += " Examples are drawn without their noise."
    return picture


def _add_boundaries(picture: Picture, view: View, order: list[int], reach: float) -> None:
    result = view.of(view.teacher)
    picture.caption += " The target changes its answer at the dashed line"
    if result.translated:
        picture.caption += ", and the learner works in another space."
    else:
        picture.caption += ", and the learner at the solid one."
        learner = result.teacher_states[0, view.reached(view.teacher)]
        for k, ends in enumerate(boundaries(learner[..., order], reach)):
            picture.line(f"learner {k}", ends, view.colour(view.teacher), width=3)
    for k, ends in enumerate(boundaries(result.target[..., order], reach)):
        picture.line(f"target {k}", ends, "black", dash="dashed")


def draw_weights(view: View) -> Picture:
    """Every teacher's learner on its way to the target, and one teacher's 95% ellipse."""
    result, pair = view.of(view.teacher), _pair(view)
    routes = {name: _row(view, view.of(name).teacher_states[0]) for name in view.outcome.results}
    start, target = routes[view.teacher][0], _row(view, result.target)
    stable = [route for name, route in routes.items() if not view.of(name).diverged[0]]
    held = np.vstack([start, target, *stable])
    low, high = held.min(axis=0), held.max(axis=0)
    reach, labels = 0.6 * ((high - low).max() or 1), _name_axes("weight {}", pair)
    caption = "Each teacher leads the learner from the start ○ towards the target ★."
    picture = _make_plane(caption, (low + high) / 2, reach, labels)
    for name, route in routes.items():
        picture.line(name, route[: view.reached(name) + 1], **view.look(name))
        picture.mark(f"{name} now", route[view.reached(name)], view.colour(name), size=9)
    if _has_ellipse(result):
        ellipse = belief_ellipse(result, 0, view.reached(view.teacher), pair).T
        picture.line("the ellipse", ellipse, view.colour(view.teacher), width=1.5, dash="dashed")
        picture.caption += f" Any dashed ellipse is the belief of {view.teacher}."
    picture.mark("start", start, "white", size=9, outline="black")
    picture.mark("target", target, "black", marker="star", size=17, outline="white")
    picture.caption += _describe_projection(result)
    return picture


def draw_belief(view: View) -> Picture:
    """The 95% ellipse about the teacher's estimate, and the learner. The zoom follows by steps."""
    result, step, pair = view.of(view.teacher), view.reached(view.teacher), _pair(view)
    if not _has_ellipse(result):
        return Picture(_explain_missing_ellipse(result))
    learner = (result.teacher_states[0, step] - result.means[0, step])[pair]
    ellipse, distance = _about_mean(result, step, pair), np.abs(learner).max()
    if not (np.isfinite(ellipse).all() and np.isfinite(distance)):
        return Picture(f"The belief of {view.teacher} has diverged.")
    radius, floor = np.abs(ellipse).max(), _RESOLUTION * np.abs(result.means[0, step]).max()
    caption = (
        "The teacher is 95% sure that the learner ● is in the ellipse around its estimate +. "
        "Earlier ellipses are grey, and the axes zoom in."
    )
    size = max(radius, min(distance, _WIDEST * radius))
    if radius <= floor:
        caption = "The ellipse around the teacher's estimate + of the learner ● is now a point."
        size = max(distance, floor) or 1
    reach, colour = _round_up(size), view.colour(view.teacher)
    picture = _make_plane(caption, (0, 0), 1.15 * reach, _name_axes("weight {} − estimate", pair))
    for back in (back for back in _EARLIER if back <= step):
        earlier = _about_mean(result, step - back, pair)
        picture.line(f"{back} ago", earlier, style.GREY, width=1, alpha=0.45)
    picture.line("ellipse", ellipse, colour, width=3)
    _add_learner(picture, learner, reach, colour)
    picture.mark("mean", (0, 0), "black", marker="plus", size=10)
    picture.caption += _describe_projection(result)
    return picture


def _add_learner(picture: Picture, learner: Array, reach: float, colour: str) -> None:
    if (distance := np.abs(learner).max()) <= reach:
        picture.mark("learner", learner, colour, size=10, outline="black")
        return
    picture.line("towards", [(0, 0), 3 * reach * learner / distance], "black", dash="dotted")
    away = format_number(float(np.linalg.norm(learner)), digits=2)
    picture.caption = (
        "The teacher is 95% sure that the learner is in the ellipse around its estimate +. "
        f"In truth the learner is far outside, {away} away along the dotted line."
    )


def _make_plane(caption: str, centre: Any, reach: float, labels: tuple[str, str]) -> Picture:
    horizontal, vertical = np.asarray(centre)[:, None] + [-reach, reach]
    return Picture(caption, (horizontal, vertical), labels, is_square=True)


def _pair(view: View) -> list[int]:
    return coordinate_pair(view.coordinates, view.outcome.problem.dim)


def _row(view: View, values: Array) -> Array:
    """Two of the weights, of one class where there are several."""
    several = view.outcome.problem.target.ndim > 1
    return (values[..., view.row, :] if several else values)[..., _pair(view)]


def _name_axes(pattern: str, pair: list[int]) -> tuple[str, str]:
    return pattern.format(pair[0]), pattern.format(pair[1])


def _describe_projection(result: Result) -> str:
    dim = result.target.shape[-1]
    return f" The figure shows 2 of the {dim} coordinates." if dim > 2 else ""


def _describe_markers(result: Result) -> str:
    shapes = "▲ has the label +1, and ▼ has −1."
    if result.target.ndim > 1:
        shapes = "Each class has its own shape."
    elif has_real_labels(result):
        shapes = "▲ has a label of 0 or more, and ▼ a negative one."
    probes = " ◆ is a probe." if result.probes.any() else ""
    return f"{shapes}{probes} The large one is the latest."


def _markers(result: Result, labels: Array) -> Array:
    markers = np.where(labels >= 0, "triangle", "inverted_triangle")
    if result.target.ndim > 1:
        markers = np.take(_CLASS_MARKERS, np.nan_to_num(labels).astype(int), mode="wrap")
    return np.where(np.isnan(labels), "diamond", markers)


def _has_ellipse(result: Result) -> bool:
    return result.covariances is not None and result.target.ndim == 1


def _explain_missing_ellipse(result: Result) -> str:
    if result.target.ndim > 1:
        return "With several classes there is no single belief to draw."
    if result.covariance_trace is None or result.covariance_trace.any():
        if result.means is None:
            return f"There is no ellipse, as {result.name} keeps no belief about the weights."
        return f"The covariances of {result.name} are too large to keep for so many steps."
    return f"There is no ellipse, as {result.name} is certain of its estimate."


def _about_mean(result: Result, step: int, pair: list[int]) -> Array:
    return belief_ellipse(result, 0, step, pair).T - result.means[0, step, pair]


def _round_up(size: float) -> float:
    """The next of …, 0.1, 0.2, 0.5, 1, 2, …"""
    decade = 10.0 ** np.floor(np.log10(size))
    return float(next(digit * decade for digit in (1, 2, 5, 10, 20) if digit * decade >= size))
