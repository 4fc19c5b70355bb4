"""The three pictures in a plane: the examples, the weights, and a close-up of the belief."""

from __future__ import annotations

from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.drawing import style
from mtcontrol.explorer.picture import Picture, View
from mtcontrol.plots.geometry import belief_ellipse, boundaries, coordinate_pair
from mtcontrol.plots.shown import has_real_labels
from mtcontrol.results import Result

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_CLASS_MARKERS = ("circle", "square", "triangle", "inverted_triangle", "hex", "plus", "star")
_EARLIER = (1, 2, 4, 8, 16)
# The close-up widens to hold the learner until the ellipse is this many times smaller than that.
_WIDEST = 4
# Below this share of the weights, a distance between them is round-off.
_RESOLUTION = 1e-13


def examples(view: View) -> Picture:
    """The examples so far, with the learner's and the target's boundary if the plane has them."""
    result, step, pair = view.of(view.teacher), view.reached(view.teacher), _pair(view)
    shown, labels = result.examples[0, : result.lengths[0]], result.labels[0, :step]
    reach = 1.15 * (np.abs(shown[:, pair]).max(initial=0) or 1)
    picture = Picture(_key(result), ((-reach, reach),) * 2, _axes("feature x", pair))
    colour, markers = view.colour(view.teacher), _markers(result, labels)
    for marker in dict.fromkeys(markers):
        own = shown[:step][markers == marker][:, pair]
        picture.mark(marker, own, colour, marker=marker, size=10, alpha=0.45)
    if step:
        latest = shown[step - 1, pair]
        picture.mark("latest", latest, colour, marker=markers[-1], size=19, outline="black")
    rest = np.delete(np.arange(shown.shape[1]), pair)
    if len(rest) > 1 or (shown[:, rest] != 1).any():
        picture.caption += f"{_projection(result)} A boundary is no line in it, and is left out."
        return picture
    picture.caption += " Dashed: the target's boundary."
    classifiers: dict[str, Any] = {"target": (result.target, {"colour": "black", "dash": "dashed"})}
    if result.translated:
        picture.caption += " The learner's is in another space."
    else:
        picture.caption += " Solid: the learner's."
        classifiers["learner"] = result.teacher_states[0, step], {"colour": colour, "width": 3}
    for name, (weights, look) in reversed(classifiers.items()):
        for k, ends in enumerate(boundaries(weights[..., [*rest, *pair]], reach)):
            picture.line(f"{name} {k}", ends, **look)
    if np.any(view.outcome.problem.channel.example_noise):
        picture.caption += " Examples are drawn without their noise."
    return picture


def weights(view: View) -> Picture:
    """Every teacher's learner on its way to the target, and one teacher's 95% ellipse."""
    result, pair = view.of(view.teacher), _pair(view)
    routes = {name: _row(view, view.of(name).teacher_states[0]) for name in view.outcome.results}
    target = _row(view, result.target)
    picture = Picture("○ start, ★ target.", labels=_axes("weight θ", pair))
    held = [target[None], routes[view.teacher][:1]]
    for name, route in routes.items():
        picture.line(name, route[: view.reached(name) + 1], **view.look(name))
        picture.mark(f"{name} now", route[view.reached(name)], view.colour(name), size=10)
        if not view.outcome.results[name].diverged[0]:
            held.append(route)
    if _has_ellipse(result):
        ellipse = belief_ellipse(result, 0, view.reached(view.teacher), pair).T
        picture.line("the ellipse", ellipse, view.colour(view.teacher), width=1.5, dash="dashed")
        picture.caption += " Dashed: the 95% ellipse of the teacher's belief."
        held.append(belief_ellipse(result, 0, 0, pair).T)
    picture.mark("start", routes[view.teacher][0], "white", size=10, outline="black")
    picture.mark("target", target, "black", marker="star", size=15, outline="white")
    picture.caption += _projection(result)
    low, high = np.concatenate(held).min(axis=0), np.concatenate(held).max(axis=0)
    reach = 0.55 * ((high - low).max() or 1)
    picture.frame = tuple((low + high)[:, None] / 2 + [-reach, reach])
    return picture


def belief(view: View) -> Picture:
    """The 95% ellipse about its mean μ, and the learner. The zoom follows it by steps."""
    result, step, pair = view.of(view.teacher), view.reached(view.teacher), _pair(view)
    if not _has_ellipse(result):
        raise ValueError(_why_no_ellipse(result))
    learner = (result.teacher_states[0, step] - result.means[0, step])[pair]
    ellipse, distance = _about_mean(result, step, pair), np.abs(learner).max()
    if not (np.isfinite(ellipse).all() and np.isfinite(distance)):
        raise ValueError("the belief has diverged")
    radius, floor = np.abs(ellipse).max(), _RESOLUTION * np.abs(result.means[0, step]).max()
    caption, size = "+ mean, ● learner.", max(radius, min(distance, _WIDEST * radius))
    if radius <= floor:
        caption, size = f"{caption} The ellipse has closed to a point.", max(distance, floor) or 1
    else:
        caption += " Faint: earlier ellipses. The zoom follows: read the axes."
    reach, colour = _round_up(1.05 * size), view.colour(view.teacher)
    labels = tuple(f"θ̂{j} − μ{j}".translate(_SUBSCRIPTS) for j in pair)
    picture = Picture(caption, ((-reach, reach),) * 2, (labels[0], labels[1]))
    for back in (back for back in _EARLIER if back <= step):
        earlier = _about_mean(result, step - back, pair)
        if np.abs(earlier).max() < 100 * reach:
            picture.line(f"{back} ago", earlier, style.GREY, width=1, alpha=0.45)
    picture.line("ellipse", ellipse, colour, width=3)
    picture.mark("mean", (0, 0), "black", marker="cross", size=13)
    if distance <= reach:
        picture.mark("learner", learner, colour, size=11, outline="black")
    else:
        picture.line("towards", [(0, 0), 3 * reach * learner / distance], "black", dash="dotted")
        away = f"{np.linalg.norm(learner):.2g}"
        picture.caption = f"+ mean. The learner is far outside, {away} away along the dotted line."
    picture.caption += _projection(result)
    return picture


def _pair(view: View) -> list[int]:
    if (dim := view.outcome.problem.dim) < 2:
        raise ValueError("a problem with one weight has no plane to draw")
    return coordinate_pair(view.coordinates, dim)


def _row(view: View, values: Array) -> Array:
    """Two of the weights, of one class where there are several."""
    several = view.outcome.problem.target.ndim > 1
    return (values[..., view.row, :] if several else values)[..., _pair(view)]


def _axes(name: str, pair: list[int]) -> tuple[str, str]:
    return f"{name}{pair[0]}".translate(_SUBSCRIPTS), f"{name}{pair[1]}".translate(_SUBSCRIPTS)


def _projection(result: Result) -> str:
    dim = result.target.shape[-1]
    return f" A projection on 2 of {dim} coordinates." if dim > 2 else ""


def _key(result: Result) -> str:
    probes = ", ◆ a probe." if result.probes.any() else "."
    if result.target.ndim > 1:
        return "The shape is the class" + probes
    return ("▲ label ≥ 0, ▼ below" if has_real_labels(result) else "▲ +1, ▼ −1") + probes


def _markers(result: Result, labels: Array) -> Array:
    markers = np.where(labels >= 0, "triangle", "inverted_triangle")
    if result.target.ndim > 1:
        markers = np.take(_CLASS_MARKERS, np.nan_to_num(labels).astype(int), mode="wrap")
    return np.where(np.isnan(labels), "diamond", markers)


def _has_ellipse(result: Result) -> bool:
    return result.covariances is not None and result.target.ndim == 1


def _why_no_ellipse(result: Result) -> str:
    if result.target.ndim > 1:
        return "with several classes there is no single belief to draw"
    if result.covariance_trace is None or result.covariance_trace.any():
        if result.means is None:
            return f"{result.name} keeps no belief about the weights"
        return f"the covariances of {result.name} are too large to keep for so many steps"
    return f"{result.name} has an estimate without any uncertainty, and so no ellipse"


def _about_mean(result: Result, step: int, pair: list[int]) -> Array:
    return belief_ellipse(result, 0, step, pair).T - result.means[0, step, pair]


def _round_up(size: float) -> float:
    """The next of …, 0.1, 0.2, 0.5, 1, 2, …"""
    decade = 10.0 ** np.floor(np.log10(size))
    return float(next(digit * decade for digit in (1, 2, 5, 10, 20) if digit * decade >= size))
