"""The examples of one run in the plane, with the learner's boundary."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.drawing import style
from mtcontrol.labels import BINARY, Classes
from mtcontrol.plots.geometry import boundaries, mark, run_length, snapshots
from mtcontrol.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "os^vPX*<>p"
_GRID = 200


def examples(
    result: Result,
    X: Any = None,
    y: ArrayLike | None = None,
    *,
    run: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw the chosen examples and the learner's moving boundary, in the teacher's space.

    The examples must be points in the plane: d = 2, or d = 3 with a leading 1. Real labels are
    drawn by their sign, with a size that grows with theirs. With several classes, only the
    learner's last boundaries are drawn.

    Parameters
    ----------
    result : Result
    X, y : (N, d) and (N,) array_like, optional
        A data set to show behind them.
    run : int
        Which run to draw.
    """
    length = run_length(result, run)
    shown, labels = result.examples[run, :length], result.labels[run, :length]
    if (X is None) != (y is None):
        raise ValueError("X and y must be given together")
    data = shown[:0] if X is None else checks.dense(checks.rows("X", X, shown.shape[-1]))
    points = _in_the_plane(np.concatenate([shown, data]))
    ax = style.axes(ax)
    if y is not None:
        _scatter_data(ax, data[:, -2:], _groups(y, len(data), result), _classes(result))
    _scatter_shown(ax, shown, labels, result)
    reach = 1.12 * (np.abs(points).max(initial=0) or 1)
    if not result.classes:
        steps, colours = snapshots(ax, length)
        for step, colour in zip(steps, colours, strict=True):
            _boundary(ax, result, result.teacher_states[run, step], reach, color=colour)
        middle = colours[len(colours) // 2]
    else:
        _boundary(
            ax, result, result.teacher_states[run, length], reach, color=(middle := style.GREY)
        )
    if result.target is not None:
        _boundary(ax, result, result.target, reach, color="black", linestyle="--")
        ax.plot([], [], color="black", linestyle="--", label="target boundary")
    ax.plot([], [], color=middle, label="learner's boundary")
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    style.finish(ax, "feature $x_1$", "feature $x_2$")
    ax.legend(fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3)
    return ax


def has_real_labels(result: Result) -> bool:
    """Whether a learner with one output was taught other labels than −1 and +1."""
    taught = result.labels[~np.isnan(result.labels)]
    return not result.classes and not BINARY.contains(taught).all()


def _groups(y: ArrayLike, count: int, result: Result) -> Array:
    """The class of each label of a data set, which for a real one is its sign."""
    if result.classes:
        return Classes(result.classes).checked("y", y, count)
    # A run on real labels may have been taught only -1 and +1, and a space of your own may not say.
    declared = result.settings["problem"]["examples"].get("labels", {}).get("type")
    if declared == "Real" or has_real_labels(result):
        return BINARY.predict(checks.array("y", y, (count,)))
    return BINARY.checked("y", y, count)


def _in_the_plane(x: Array) -> Array:
    pinned = x.shape[1] == 3 and np.allclose(x[:, 0], 1)
    if not (x.shape[1] == 2 or pinned):
        raise ValueError("result must have examples in the plane: d = 2, or d = 3 with a leading 1")
    return x[:, -2:]


def _classes(result: Result) -> list[tuple[int, str, dict[str, Any]]]:
    """Each class's label, name and look."""
    names = {k: str(k) for k in range(result.classes or 0)} or {1: "+1", -1: "−1"}
    return [
        (label, name, {"c": style.line_style(k)["color"], "marker": _MARKERS[k % len(_MARKERS)]})
        for k, (label, name) in enumerate(names.items())
    ]


def _scatter_data(ax: Axes, points: Array, y: Array, classes: Any) -> None:
    for label, name, look in classes:
        x1, x2 = points[y == label].T
        ax.scatter(x1, x2, s=7, alpha=0.3, linewidths=0, label=f"data, class {name}", **look)


def _scatter_shown(ax: Axes, shown: Array, labels: Array, result: Result) -> None:
    real, taught = has_real_labels(result), ~np.isnan(labels)
    groups = BINARY.predict(labels) if real else labels
    largest = np.abs(labels[taught]).max(initial=0) or 1.0
    for label, name, look in _classes(result):
        own = taught & (groups == label)
        text = f"taught as {name}"
        if real:
            text = f"label from 0 to {label * largest:.3g}".replace("-", "−")
        size = 8 + 50 * np.abs(labels[own]) / largest if real else 28
        mark(ax, shown[own], s=size, label=text, **look)
    if not taught.all():
        mark(ax, shown[~taught], c="white", marker="D", label="probe")


def _boundary(ax: Axes, result: Result, weights: Array, reach: float, **look: Any) -> None:
    lines = (
        boundaries(weights, reach)
        if result.has_linear_output
        else _contours(result, weights, reach)
    )
    for line in lines:
        ax.plot(*line.T, **look)


def _contours(result: Result, weights: Array, reach: float) -> list[Any]:
    """The curves on which a label's output ties with the greatest of the others, from a grid."""
    from contourpy import contour_generator

    x1, x2 = np.meshgrid(*[np.linspace(-reach, reach, _GRID)] * 2)
    grid = np.column_stack([np.ones(x1.size), x1.ravel(), x2.ravel()])[:, -result.shown.shape[-1] :]
    outputs = result.compute_outputs(weights[None], grid).reshape(_GRID, _GRID, -1)
    leads = [outputs[..., 0]]
    if result.classes:
        leads = [outputs[..., k] - np.delete(outputs, k, -1).max(-1) for k in range(result.classes)]
    return [line for lead in leads for line in contour_generator(x1, x2, lead).lines(0)]
