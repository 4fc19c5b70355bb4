"""The widgets, and what a change of each sets off. A notebook and a browser show the same page."""

from __future__ import annotations

from typing import Any

import panel as pn
from bokeh import models

from mtcontrol.explorer import markup
from mtcontrol.explorer.canvas import Canvas
from mtcontrol.explorer.knobs import Knob
from mtcontrol.explorer.picture import View
from mtcontrol.explorer.pictures import PANELS, heading, pictures

_WIDE = {"sizing_mode": "stretch_width"}
_FRAME_MILLISECONDS = 150
_CODE = "label { font-size: 15px; font-weight: 600; } textarea.bk-input { font: 13px monospace; }"
_COLUMNS = ".bk-input-group { display: grid; grid-template-columns: auto auto; }"


class Page:
    """One display of an explorer. It has settings of its own, which start at the explorer's."""

    def __init__(self, explorer: Any) -> None:
        self._explorer, self.outcome, bench = explorer, explorer.outcome, explorer.bench
        self._names, self._knobs = bench.names, bench.knobs
        self.teachers = pn.widgets.CheckBoxGroup(
            options=self._names, value=explorer.chosen, stylesheets=[_COLUMNS], **_WIDE
        )
        self.sliders = {n: _slider(knob, explorer.settings[n]) for n, knob in bench.knobs.items()}
        self.detail = pn.widgets.Select(name="Teacher in detail", **_WIDE)
        *rows, _ = (problem := self.outcome.problem).learner_shape
        self.row = pn.widgets.Select(
            name="Class in detail" if problem.target.ndim > 1 else "Member in detail",
            options=list(range(max(rows, default=1))),
            visible=bool(rows),
            **_WIDE,
        )
        steps = explorer.settings["steps"]
        self.player = pn.widgets.Player(
            end=steps,
            value=steps,
            interval=_FRAME_MILLISECONDS,
            loop_policy="loop",
            show_loop_controls=False,
            show_value=False,
            visible_buttons=["first", "previous", "pause", "play", "next", "last"],
            scale_buttons=0.85,
            height=70,
            **_WIDE,
        )
        self.key, self.messages = (
            models.Div(disable_math=True, margin=(4, 14), **_WIDE) for _ in range(2)
        )
        # New text in an input, unlike that in a Div, does not make the browser redo the layout.
        self.code = models.TextAreaInput(
            title="The Python that gives these runs",
            rows=24,
            max_length=None,
            stylesheets=[_CODE],
            margin=(4, 14),
            **_WIDE,
        )
        self.canvases = {
            name: Canvas(square=k < 3, log=name == "Error") for k, name in enumerate(PANELS)
        }
        self.layout = self._arrange()
        self._quiet = False
        self._present(steps)
        self._connect()

    def _arrange(self) -> Any:
        each = [canvas.layout for canvas in self.canvases.values()]
        rows = [
            models.Row(children=part, styles={"flex": f"{share} 0 0"}, **_WIDE)
            for part, share in ((each[:3], 6), (each[3:], 5))
        ]
        size = {"aspect-ratio": "1.35", "min-height": "600px", "max-height": "max(97vh, 600px)"}
        figures = models.Column(children=[self.key, self.messages, *rows], styles=size, **_WIDE)
        self._pane = pn.pane.Bokeh(models.Column(children=[figures, self.code], **_WIDE), **_WIDE)
        fixed = "This learner has no constant rate that a slider could set."
        side = pn.Column(
            _label("Teachers"),
            self.teachers,
            *([] if "rate" in self.sliders else [_label(fixed, 400)]),
            *self.sliders.values(),
            self.detail,
            self.row,
            _label("Play, or scrub through the steps"),
            self.player,
            width=250,
            styles={"background": "#f4f5f7", "border-radius": "6px", "padding": "4px 6px"},
        )
        return pn.Row(side, self._pane, margin=8, styles={"background": "white"}, **_WIDE)

    def _connect(self) -> None:
        for widget in (self.teachers, *self.sliders.values()):
            widget.param.watch(self._simulate, "value")
        for widget in (self.detail, self.row, self.player):
            widget.param.watch(self._look, "value")

    def _simulate(self, _: Any) -> None:
        chosen = [name for name in self._names if name in self.teachers.value]
        settings = {n: self._knobs[n].stops[each.value] for n, each in self.sliders.items()}
        self.outcome = self._explorer.run(chosen, settings)
        with pn.io.hold():
            self._present(settings["steps"])
        pn.io.push_notebook(self._pane)

    def _look(self, _: Any) -> None:
        if not self._quiet:
            with pn.io.hold():
                self._draw()
            pn.io.push_notebook(self._pane)

    def _present(self, steps: int) -> None:
        """Show a new outcome."""
        results = self.outcome.results
        self._quiet = True
        kept = self.detail.value if self.detail.value in results else next(iter(results), None)
        self.detail.param.update(options=list(results), value=kept)
        step = self.player.value
        step = steps if step == self.player.end else min(step, steps)
        self.player.param.update(end=steps, value=step)
        self._quiet = False
        self.messages.update(
            text=markup.notice(self.outcome.messages), visible=bool(self.outcome.messages)
        )
        self.code.value = self.outcome.code
        self._draw()

    def _draw(self) -> None:
        places = {name: k for k, name in enumerate(self._names)}
        detail = self.detail.value, self.player.value, self.row.value
        view = View(self.outcome, *detail, self._explorer.coordinates, places)
        self.key.text = markup.key(view)
        for name, picture in pictures(view).items():
            self.canvases[name].show(heading(name, view), picture)


def _slider(knob: Knob, setting: Any) -> Any:
    """Its value is a stop's place, so that each stop can have a label."""
    labels = models.CustomJSTickFormatter(args={"labels": knob.labels}, code="return labels[tick]")
    ends = {"start": 0, "end": max(len(knob.stops) - 1, 1), "disabled": len(knob.stops) < 2}
    place = knob.stops.index(setting)
    return pn.widgets.IntSlider(
        name=knob.title, value=place, format=labels, tooltips=False, **ends, **_WIDE
    )


def _label(words: str, weight: int = 600) -> Any:
    return pn.pane.HTML(words, styles={"font-weight": str(weight)}, margin=(4, 10), **_WIDE)
