"""A picture as SVG, which a browser paints quickly and at any size."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing.arrays import Array
from mtcontrol.explorer.picture import Picture
from mtcontrol.explorer.tags import tag
from mtcontrol.explorer.ticks import choose_ticks, format_number

# Lengths are in the drawing's own units, in which a letter is 14 high.
_SQUARE, _WIDE = (220, 220), (350, 190)
_LEFT, _RIGHT, _TOP, _BOTTOM = 78, 24, 10, 46
_FAR_OUTSIDE = 1e4
_DASHES = {"solid": "none", "dashed": "7 4", "dotted": "2 3"}
# Each marker is an outline about 10 wide, in moves from its centre.
_MARKERS = {
    "circle": "m-5 0a5 5 0 0 0 10 0a5 5 0 0 0-10 0",
    "square": "m-4-4h8v8h-8z",
    "triangle": "m0-6l5 9h-10z",
    "inverted_triangle": "m0 6l5-9h-10z",
    "diamond": "m0-6l5 6l-5 6l-5-6z",
    "hexagon": "m-5 0l2.5-4.3h5l2.5 4.3l-2.5 4.3h-5z",
    "plus": "m-5-1h4v-4h2v4h4v2h-4v4h-2v-4h-4z",
    "star": "m0-5l1.2 3.4h3.6l-2.9 2.2l1 3.4l-2.9-2l-2.9 2l1-3.4l-2.9-2.2h3.6z",
}


class Axes:
    """The rectangle in which a picture's data are drawn. Its origin is at the top left."""

    def __init__(self, picture: Picture) -> None:
        self.picture, self.frame = picture, np.array(picture.frame, dtype=float)
        self.width, self.height = _SQUARE if picture.is_square else _WIDE
        self.tick_count = 3 if picture.is_square else 6

    def place_x(self, x: ArrayLike) -> Array:
        """Where values of the horizontal axis lie."""
        low, high = self.frame[0]
        return self.width * (np.asarray(x) - low) / (high - low)

    def place_y(self, y: ArrayLike) -> Array:
        """Where values of the vertical axis lie."""
        scale = np.log if self.picture.is_logarithmic else np.asarray
        low, high = scale(self.frame[1])
        return self.height * (high - scale(y)) / (high - low)

    def place(self, xy: Array) -> list[list[float]]:
        """Where points lie. Those of a run that has diverged are pulled in, or left out."""
        with np.errstate(all="ignore"):
            points = np.column_stack([self.place_x(xy[:, 0]), self.place_y(xy[:, 1])])
            points /= np.maximum(np.abs(points).max(axis=1, keepdims=True) / _FAR_OUTSIDE, 1)
        return points[np.isfinite(points).all(axis=1)].round(1).tolist()


def draw(picture: Picture, title: str) -> Element:
    """A picture in its axes."""
    axes = Axes(picture)
    size = {"width": axes.width, "height": axes.height}
    # An inner svg cuts off whatever leaves the frame.
    data = tag("svg", *_draw_data(picture, axes), **size)
    parts = [*_draw_x_axis(axes), *_draw_y_axis(axes), data, tag("rect", class_="frame", **size)]
    box = f"{-_LEFT} {-_TOP} {_LEFT + axes.width + _RIGHT} {_TOP + axes.height + _BOTTOM}"
    return tag("svg", *parts, viewBox=box, role="img", aria_label=title)


def draw_sample(look: Mapping[str, Any]) -> Element:
    """A short piece of a line, for the legend."""
    line = _draw_line([[0, 4], [26, 4]], {**look, "width": 4, "alpha": 1})
    return tag("svg", line, width=26, height=8, aria_hidden="true")


def _draw_x_axis(axes: Axes) -> Iterator[Element]:
    low, high = axes.frame[0]
    for tick in choose_ticks(low, high, axes.tick_count):
        x = f"{axes.place_x(tick):.1f}"
        yield tag("line", x1=x, x2=x, y2=axes.height + 4, class_="grid")
        yield tag("text", format_number(tick), x=x, y=axes.height + 19, class_="x")
    yield tag("text", axes.picture.labels[0], x=axes.width / 2, y=axes.height + 39)


def _draw_y_axis(axes: Axes) -> Iterator[Element]:
    low, high = axes.frame[1]
    for tick in choose_ticks(low, high, axes.tick_count, axes.picture.is_logarithmic):
        y = f"{axes.place_y(tick):.1f}"
        yield tag("line", x1=-4, x2=axes.width, y1=y, y2=y, class_="grid")
        yield tag("text", format_number(tick), x=-7, y=y, class_="y")
    upright = f"translate({14 - _LEFT} {axes.height / 2}) rotate(-90)"
    yield tag("text", axes.picture.labels[1], transform=upright)


def _draw_data(picture: Picture, axes: Axes) -> Iterator[Element]:
    if picture.band is not None:
        bottom, top = axes.place_y(picture.band)
        yield tag("rect", y=top, width=axes.width, height=bottom - top, class_="band")
    for line in picture.lines.values():
        yield _draw_line(axes.place(line["xy"]), line)
    for group in picture.points.values():
        yield _draw_markers(axes.place(group["xy"]), group)


def _draw_line(points: list[list[float]], look: Mapping[str, Any]) -> Element:
    return tag(
        "polyline",
        points=" ".join(f"{x},{y}" for x, y in points),
        stroke=look["colour"],
        stroke_width=look["width"],
        stroke_dasharray=_DASHES[look["dash"]],
        opacity=look["alpha"],
    )


def _draw_markers(points: list[list[float]], look: Mapping[str, Any]) -> Element:
    """One path for all the points is painted much sooner than a path for each."""
    shape, scale = _MARKERS[look["marker"]], look["size"] / 10
    return tag(
        "path",
        d="".join(f"M{x / scale:.1f} {y / scale:.1f}{shape}" for x, y in points),
        transform=f"scale({scale})",
        fill=look["colour"],
        stroke=look["outline"],
        stroke_width=0.8 / scale,
        fill_opacity=look["alpha"],
        stroke_opacity=look["alpha"],
    )
