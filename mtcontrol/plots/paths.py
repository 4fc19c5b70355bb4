"""A learner's way through parameter space, as a figure and as an animation of the loop."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.drawing import style
from mtcontrol.plots.geometry import (
    belief_ellipse,
    coordinate_pair,
    route,
    run_length,
)
from mtcontrol.plots.learning import Results
from mtcontrol.plots.shown import has_real_labels
from mtcontrol.results import Result
from mtcontrol.results.comparison import named_results

if TYPE_CHECKING:
    from matplotlib.animation import FuncAnimation
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_NUMBERED = 4
_FRAME_MILLISECONDS = 120


def paths(
    results: Results, *, run: int = 0, coordinates: Sequence[int] = (-2, -1), ax: Axes | None = None
) -> Axes:
    """Draw each teacher's learner on its way to the target, in the teacher's space.

    A dot marks each example, so that close dots mean slow progress, and a few are numbered.

    Parameters
    ----------
    results : Result, Comparison or mapping from a name to a Result
    run : int
        Which run of each to draw.
    coordinates : (int, int)
        Which two weights to show; by default the last two. Those of several classes are counted
        row after row.
    """
    named = named_results(results)
    pair, routes = _routes(named, run, coordinates)
    ax = style.axes(ax)
    for position, (name, way) in enumerate(routes.items()):
        line = style.line_style(position)
        ax.plot(*way.T, marker=".", markersize=5, label=style.literal(name), **line)
        offset, text = (6, -11 if position % 2 else 5), {"color": line["color"], "size": "small"}
        numbered = np.linspace(0, len(way) - 1, _NUMBERED + 1).round().astype(int)
        for step in np.unique(numbered)[1:]:
            ax.annotate(str(step), tuple(way[step]), offset, "data", "offset points", **text)
    return _landmarks(ax, named, routes, pair)


def animate(
    results: Results,
    *,
    run: int = 0,
    coordinates: Sequence[int] = (-2, -1),
    figure: Figure | None = None,
) -> FuncAnimation:
    """Animate the loop in three panels: the example, the learner with the belief, and the error.

    There is a frame for each step. Keep the animation in a variable while it plays; in a notebook,
    show it with ``IPython.display.HTML(animation.to_jshtml())``, and write it with
    ``animation.save("loop.gif")``.

    Parameters
    ----------
    results, run, coordinates
        As for :func:`paths`. An example is drawn by its last two features.
    figure : matplotlib.figure.Figure, optional
        An empty figure for the three panels. The default is a new pyplot figure.
    """
    from matplotlib.animation import FuncAnimation

    named = named_results(results)
    pair, routes = _routes(named, run, coordinates)
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=(12, 4), layout="constrained")
    panels = inputs, weights, errors = figure.subplots(1, 3)
    actors = [
        _Actor(panels, position, result, name, run, pair)
        for position, (name, result) in enumerate(named.items())
    ]
    first = next(iter(named.values()))
    d, key = first.shown.shape[-1], "▲ is +1, ▼ is −1"
    if any(map(has_real_labels, named.values())):
        key = "▲ is a label above 0, ▼ below"
    inputs.set_title(f"teacher shows: {'a number is its class' if first.classes else key}")
    style.finish(inputs, f"feature $x_{{{d - 2}}}$", f"feature $x_{{{d - 1}}}$")
    _landmarks(weights, named, routes, pair).set_title("learner moves")
    errors.set_yscale("log", nonpositive="mask")
    style.finish(errors, style.STEPS, style.error_label(named.values()))
    for ax in (weights, errors):
        # A legend left to find its own place would jump about from frame to frame.
        ax.legend(fontsize="x-small", loc="upper left" if ax is weights else "lower left")

    def draw(step: int) -> list[Any]:
        errors.set_title(f"after {step} examples")
        return [artist for actor in actors for artist in actor.move_to(step)]

    frames = max(map(len, routes.values()))
    return FuncAnimation(figure, draw, frames=frames, interval=_FRAME_MILLISECONDS)


class _Actor:
    """One teacher's lines. They are first drawn whole, which sets the axes' limits for good."""

    def __init__(
        self, panels: Any, position: int, result: Result, name: str, run: int, pair: list[int]
    ) -> None:
        inputs, weights, errors = panels
        self._result, self._run, self._pair = result, run, pair
        self._length, line = run_length(result, run), style.line_style(position)
        self._shown = result.examples[run, : self._length, -2:]
        self._route = route(result, run)[:, pair]
        dots = {"color": line["color"], "linestyle": "none"}
        (self._earlier,) = inputs.plot(*self._shown.T, marker=".", alpha=0.4, **dots)
        (self._latest,) = inputs.plot([], [], markersize=12, markeredgecolor="black", **dots)
        (self._path,) = weights.plot(*self._route.T, marker="o", markevery=[-1], **line)
        error = result.error[run, : self._length + 1]
        (self._error,) = errors.plot(error, label=style.literal(name), **line)
        (self._ellipse,) = weights.plot(*self._belief_ellipse(0), color=line["color"], lw=0.8)
        if result.covariances is not None and not result.classes:
            self._ellipse.set_label(f"95% belief, {style.literal(name)}")

    def move_to(self, step: int) -> list[Any]:
        """Show things as they stood after this many examples."""
        result, run, step = self._result, self._run, min(step, self._length)
        self._earlier.set_data(*self._shown[:step].T)
        self._latest.set_data(*self._shown[:step][-1:].T)
        if step:
            self._latest.set_marker(_marker(result, result.labels[run, step - 1]))
        self._path.set_data(*self._route[: step + 1].T)
        self._error.set_data(range(step + 1), result.error[run, : step + 1])
        self._ellipse.set_data(*self._belief_ellipse(step))
        return [self._earlier, self._latest, self._path, self._error, self._ellipse]

    def _belief_ellipse(self, step: int) -> Array:
        if self._result.covariances is None or self._result.classes:
            return np.empty((2, 0))
        return belief_ellipse(self._result, self._run, step, self._pair)


def _marker(result: Result, label: float) -> str:
    if np.isnan(label):
        return "X"
    if result.classes:
        return f"${label:.0f}$"
    return "^" if label >= 0 else "v"


def _routes(
    named: Mapping[str, Result], run: int, coordinates: Sequence[int]
) -> tuple[list[int], dict[str, Array]]:
    """The checked coordinates, and each learner's weights in them, shape (length + 1, 2)."""
    pair, routes = [], {}
    for name, result in named.items():
        way = route(result, run)
        pair = coordinate_pair(coordinates, way.shape[1])
        routes[name] = way[:, pair]
    if len({result.target_shape for result in named.values()}) > 1:
        raise ValueError("results must all have the same dimension, to share a plane")
    return pair, routes


def _landmarks(
    ax: Axes, named: Mapping[str, Result], routes: Mapping[str, Array], pair: list[int]
) -> Axes:
    starts = np.array([way[0] for way in routes.values()])
    targets = [each.target.ravel()[pair] for each in named.values() if each.target is not None]
    ax.scatter(starts[:, 0], starts[:, 1], c="white", edgecolors="black", label="start", zorder=4)
    if targets:
        x, y = np.transpose(targets)
        ax.scatter(x, y, 130, "black", marker="*", label="target", zorder=4)
    ax.margins(0.1)
    shape = next(iter(named.values())).target_shape
    places = (",".join(map(str, np.unravel_index(j, shape))) for j in pair)
    return style.finish(ax, *(rf"weight $\theta_{{{place}}}$" for place in places))
