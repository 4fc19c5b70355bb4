"""The page, which answers a query with all that there is to show for it.

The browser holds a visitor's settings, so that no visitor can change those of another. A server and
a notebook show the same page, and differ only in how a query and its answer travel.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from string import Template
from typing import Any

from mtcontrol.explorer import markup
from mtcontrol.explorer.address import State, read_query, write_query
from mtcontrol.explorer.picture import View
from mtcontrol.explorer.runs import Outcome, Setup
from mtcontrol.explorer.scenes import make_scenes

Run = Callable[[Sequence[str], Mapping[str, Any]], Outcome]


class Page:
    """The controls of a setup, which open at ``start`` and return there on a reset."""

    def __init__(self, setup: Setup, start: State, coordinates: tuple[int, ...], run: Run) -> None:
        self.setup, self.start, self.coordinates, self.run = setup, start, coordinates, run
        self.scenes = make_scenes(setup)

    @property
    def html(self) -> str:
        """The parts that never change."""
        queries = {name: write_query(each.state, self.start) for name, each in self.scenes.items()}
        return Template(read_static("page.html")).substitute(
            scenes=markup.write_scenes(queries),
            teachers=markup.write_teachers(self.setup),
            sliders=markup.write_sliders(self.setup),
            rows=markup.write_rows(self.setup),
        )

    def answer(self, query: str) -> dict[str, Any]:
        """Where each control stands for a query, and the parts that change, as page.js reads it."""
        state, refusals = read_query(query, self.setup, self.start)
        outcome = self.run(state.chosen, state.settings)
        view = self._make_view(state, outcome)
        scene = next((name for name, each in self.scenes.items() if each.matches(state)), None)
        return {
            "query": write_query(state, self.start),
            "chosen": state.chosen,
            "sliders": {name: self._place(name, value) for name, value in state.settings.items()},
            "detail": view.teacher,
            "row": view.row,
            "step": view.step,
            "steps": state.settings["steps"],
            "scene": scene,
            "text": {"advice": self.scenes[scene].advice if scene else "", "code": outcome.code},
            "html": {
                "messages": markup.write_messages([*refusals, *outcome.messages]),
                "details": markup.write_details(outcome.results),
                "legend": markup.write_legend(view),
                "figures": markup.write_figures(view),
            },
        }

    def _make_view(self, state: State, outcome: Outcome) -> View:
        first = next(iter(outcome.results), "")
        teacher = state.detail if state.detail and state.detail in outcome.results else first
        step = state.settings["steps"] if state.step is None else state.step
        return View(outcome, teacher, step, state.row, self.coordinates, self.setup.names)

    def _place(self, name: str, value: float) -> dict[str, Any]:
        """An address may hold a value between two stops. The handle then stands at the nearer."""
        slider = self.setup.sliders[name]
        index = slider.stops.index(slider.nearest(value))
        return {"index": index, "value": str(value), "label": slider.label(value)}


def read_static(name: str) -> str:
    """One of the files in the folder ``static``."""
    return (files("mtcontrol.explorer") / "static" / name).read_text(encoding="utf-8")
