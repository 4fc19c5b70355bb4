"""The parts of the page that depend on the problem or on the run, as HTML."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element

from mtcontrol.explorer import svg
from mtcontrol.explorer.picture import Picture, View
from mtcontrol.explorer.pictures import draw_pictures, write_heading
from mtcontrol.explorer.runs import Setup
from mtcontrol.explorer.sliders import Slider
from mtcontrol.explorer.tags import tag, write
from mtcontrol.explorer.teachers import STANDARD
from mtcontrol.explorer.ticks import format_number


def write_scenes(queries: Mapping[str, str]) -> str:
    """A button for each scene."""
    buttons = [tag("button", name, class_="scene", value=query) for name, query in queries.items()]
    return write([tag("b", "Scenes"), *buttons] if buttons else [])


def write_teachers(setup: Setup) -> str:
    """A checkbox for each teacher, with its line of help."""
    entries = []
    for k, name in enumerate(setup.names):
        box = tag("input", type="checkbox", value=name, aria_describedby=f"teacher-{k}")
        line = tag("small", _describe_teacher(setup, name), id=f"teacher-{k}", class_="help")
        entries.append(tag("div", tag("label", box, name), line))
    return write(entries)


def _describe_teacher(setup: Setup, name: str) -> str:
    if setup.teachers is None:
        return STANDARD[name].help
    teacher = setup.teachers.value[name]
    observer, controller = type(teacher.observer).__name__, type(teacher.controller).__name__
    return f"Its observer is {observer}, and its controller is {controller}."


def write_sliders(setup: Setup) -> str:
    """Each slider with its title, its value and its line of help."""
    entries = [_make_slider(name, slider) for name, slider in setup.sliders.items()]
    if "rate" not in setup.sliders:
        entries.append(tag("small", "This learner has no constant rate that a slider could set."))
    return write(entries)


def _make_slider(name: str, slider: Slider) -> Element:
    """The stops are unevenly spaced, so the input counts them, and page.js reports the value."""
    stops = [{"value": str(stop), "label": slider.label(stop)} for stop in slider.stops]
    return tag(
        "div",
        tag("label", slider.title, for_=name),
        tag("b", id=f"{name}-value", aria_hidden="true"),
        tag(
            "input",
            type="range",
            id=name,
            max=len(stops) - 1,
            data_stops=json.dumps(stops),
            aria_valuemin=slider.stops[0],
            aria_valuemax=slider.stops[-1],
            aria_describedby=f"{name}-help",
        ),
        tag("small", slider.help, id=f"{name}-help", class_="help"),
        class_="slider",
    )


def write_rows(setup: Setup) -> str:
    """A list of the members of a classroom or of the classes, where there are several."""
    if setup.rows == 1:
        return ""
    title = "Class in detail" if setup.problem.value.target.ndim > 1 else "Member in detail"
    options = (tag("option", str(row)) for row in range(setup.rows))
    return write([tag("label", title, for_="row"), tag("select", *options, id="row", name="row")])


def write_details(names: Iterable[str]) -> str:
    """The teachers that can be shown in detail."""
    return write(tag("option", name, value=name) for name in names)


def write_messages(messages: Iterable[str]) -> str:
    """A paragraph for each sentence."""
    return write(tag("p", message) for message in messages)


def write_legend(view: View) -> str:
    """Each teacher's line and name, with its error at this step."""
    title = f"Error after {view.step} example{'s' * (view.step != 1)}:"
    entries = [tag("li", title)] if view.outcome.results else []
    for name, result in view.outcome.results.items():
        error = format_number(result.error[0, view.reached(name)], digits=3)
        value = "diverged" if view.has_diverged(name) else error
        entries.append(tag("li", svg.draw_sample(view.look(name)), name, " ", tag("b", value)))
    return write(entries)


def write_figures(view: View) -> str:
    """Each picture with its heading and its caption."""
    pictures = draw_pictures(view)
    return write(_make_figure(write_heading(name, view), each) for name, each in pictures.items())


def _make_figure(heading: str, picture: Picture) -> Element:
    drawing = [] if picture.frame is None else [svg.draw(picture, heading)]
    return tag("figure", tag("h2", heading), *drawing, tag("figcaption", picture.caption))
