"""A Bokeh figure with a heading and a caption, which shows one picture after another."""

from __future__ import annotations

from html import escape
from typing import Any

import numpy as np
from bokeh import models
from bokeh.plotting import figure

from mtcontrol.drawing import style
from mtcontrol.explorer.picture import Picture

_LINES = ("colour", "width", "dash", "alpha")
_POINTS = ("colour", "marker", "size", "alpha", "outline")
_TICKS = """
const size = Math.abs(tick)
const plain = size == 0 || (size >= 0.001 && size < 10000)
const short = Number(tick.toPrecision(6))
return (plain ? String(short) : short.toExponential()).replaceAll("-", "−")
"""


class Canvas:
    """Its models are made once, and a new picture changes only their data."""

    def __init__(self, *, square: bool = False, log: bool = False) -> None:
        self.lines = models.ColumnDataSource(_line_columns(Picture()))
        self.points = models.ColumnDataSource(_point_columns(Picture()))
        self.frame = models.ColumnDataSource({"x": [1, 10], "y": [1, 10]})
        self.figure = plot = figure(
            y_axis_type="log" if log else "linear",
            match_aspect=square,
            tools=[],
            toolbar_location=None,
            sizing_mode="stretch_both",
            # Room for the widest tick labels, so that new ones do not move the layout.
            min_border_left=74,
            min_border_right=14,
            min_border_top=6,
        )
        # Ranges that follow data can keep a circle round at any size of the window.
        corners = plot.scatter("x", "y", source=self.frame, alpha=0)
        for limits in (plot.x_range, plot.y_range):
            limits.update(renderers=[corners], range_padding=0 if square or log else 0.01)
        self.band = models.BoxAnnotation(
            fill_color=style.GREY, fill_alpha=0.2, line_alpha=0, level="underlay", visible=False
        )
        self.veil = models.BoxAnnotation(
            fill_color="white", fill_alpha=0.72, line_alpha=0, visible=False
        )
        plot.center += [self.band, self.veil]
        lines = {"line_color": "colour", "line_width": "width", "line_dash": "dash"}
        plot.multi_line("x", "y", source=self.lines, line_alpha="alpha", **lines)
        points = {"marker": "marker", "size": "size", "alpha": "alpha"}
        plot.scatter(
            "x", "y", source=self.points, fill_color="colour", line_color="outline", **points
        )
        for axis in plot.axis:
            axis.update(axis_label_text_font_style="normal", axis_label_text_font_size="14px")
            axis.update(major_label_text_font_size="12px", minor_tick_line_alpha=0)
        for axis in plot.xaxis if log else plot.axis:
            axis.formatter = models.CustomJSTickFormatter(code=_TICKS)
            axis.ticker.desired_num_ticks = 3 if square else 6
        self.heading, self.caption, self.reason = (_text(kind) for kind in ("h", "c", "reason"))
        self.layout = models.Column(
            children=[self.heading, self.reason, plot, self.caption], sizing_mode="stretch_both"
        )

    def show(self, heading: str, picture: Picture) -> None:
        """Draw the picture, or say why there is none."""
        drawn = picture.frame is not None
        self.figure.visible = self.caption.visible = drawn
        self.reason.visible = not drawn
        self.heading.text = escape(heading)
        (self.caption if drawn else self.reason).text = escape(picture.caption)
        _fill(self.lines, _line_columns(picture))
        _fill(self.points, _point_columns(picture))
        if picture.frame is None:
            return
        _fill(self.frame, dict(zip("xy", np.asarray(picture.frame, float).tolist(), strict=True)))
        self.figure.xaxis.axis_label, self.figure.yaxis.axis_label = picture.labels
        if picture.band is not None:
            self.band.update(bottom=picture.band[0], top=picture.band[1], visible=True)
        if picture.now is not None:
            last = self.frame.data["x"][1]
            self.veil.update(left=picture.now + 0.5, visible=picture.now < last)


_STYLES = {
    "h": {"font-size": "15px", "font-weight": "600", "height": "22px", "white-space": "nowrap"},
    "c": {"font-size": "12px", "color": "#444", "min-height": "52px", "line-height": "17px"},
    "reason": {"font-size": "14px", "color": "#444", "padding-top": "24px"},
}


def _text(kind: str) -> Any:
    look = {"overflow": "clip", "contain": "inline-size", **_STYLES[kind]}
    return models.Div(
        styles=look, margin=(0, 6, 0, 14), sizing_mode="stretch_width", disable_math=True
    )


def _line_columns(picture: Picture) -> dict[str, list[Any]]:
    lines = picture.lines.values()
    places = {axis: [line["xy"][:, k].tolist() for line in lines] for k, axis in enumerate("xy")}
    return places | {name: [line[name] for line in lines] for name in _LINES}


def _point_columns(picture: Picture) -> dict[str, list[Any]]:
    rows = [(xy, group) for group in picture.points.values() for xy in group["xy"].tolist()]
    places = {axis: [xy[k] for xy, _ in rows] for k, axis in enumerate("xy")}
    return places | {name: [group[name] for _, group in rows] for name in _POINTS}


def _fill(source: Any, columns: dict[str, list[Any]]) -> None:
    """Lists travel in one message, where each array would take two of its own."""
    if dict(source.data) != columns:
        source.data = columns
