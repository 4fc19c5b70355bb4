"""The state of a page, and the query that stands for it in an address: ``?rate=0.03&seed=2``."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qs, urlencode

from mtcontrol.explorer.messages import join_words
from mtcontrol.explorer.runs import Setup

_MOST_MESSAGES = 5


@dataclass(frozen=True)
class State:
    """All that a visitor has set.

    ``detail`` is the teacher that is shown in detail, and None for the first. ``row`` is the member
    of a classroom, or the class, whose weights are drawn. ``step`` is None for the last step.
    """

    chosen: Sequence[str]
    settings: Mapping[str, Any]
    detail: str | None = None
    row: int = 0
    step: int | None = None


def write_query(state: State, start: State) -> str:
    """The query of a state. It leaves out whatever is as at the start."""
    entries = {"teacher": state.chosen or [""]} if state.chosen != start.chosen else {}
    entries |= {name: [v] for name, v in state.settings.items() if v != start.settings[name]}
    for name in ("detail", "row", "step"):
        if vars(state)[name] != vars(start)[name]:
            entries[name] = [vars(state)[name]]
    return urlencode(entries, doseq=True)


def read_query(query: str, setup: Setup, start: State) -> tuple[State, list[str]]:
    """The state that a query stands for, and a sentence for each entry that was refused."""
    state, refusals = start, []
    entries = parse_qs(query, keep_blank_values=True)
    # What these two may be depends on the other entries, so they are read last.
    for name in sorted(entries, key=lambda name: name in ("detail", "step")):
        try:
            state = _apply_entry(name, entries[name], setup, state)
        except ValueError as reason:
            refusals.append(f"Part of the address was ignored: {reason}.")
    if len(refusals) > _MOST_MESSAGES:
        refusals[_MOST_MESSAGES:] = ["More of the address was ignored than is listed here."]
    return state, refusals


def _apply_entry(name: str, texts: list[str], setup: Setup, state: State) -> State:
    if name == "teacher":
        return replace(state, chosen=_read_teachers(texts, setup.names))
    known = ["teacher", *setup.sliders, "detail", "row", "step"]
    if name not in known:
        raise ValueError(f"{reprlib.repr(name)} is none of the settings {join_words(known)}")
    if len(texts) > 1:
        raise ValueError(f"{name} must be given once, got {len(texts)} values")
    text = texts[0]
    if name == "detail":
        if text not in state.chosen:
            raise ValueError(f"detail must be a ticked teacher, got {reprlib.repr(text)}")
        return replace(state, detail=text)
    if name == "row":
        return replace(state, row=_read_number(name, text, 0, setup.rows - 1))
    if name == "step":
        step = _read_number(name, text, 0, steps := state.settings["steps"])
        return replace(state, step=step if step < steps else None)
    stops = setup.sliders[name].stops
    value = _read_number(name, text, stops[0], stops[-1])
    return replace(state, settings={**state.settings, name: value})


def _read_teachers(texts: list[str], names: list[str]) -> list[str]:
    """The ticked teachers, in the order of the page. One empty entry stands for none."""
    for text in texts:
        if text not in names and texts != [""]:
            raise ValueError(
                f"teacher must be one of {join_words(names)}, got {reprlib.repr(text)}"
            )
    if len(set(texts)) < len(texts):
        raise ValueError("teacher must name each teacher only once")
    return [name for name in names if name in texts]


def _read_number(name: str, text: str, low: Any, high: Any) -> Any:
    """A number between two limits, which is whole if they are."""
    whole = isinstance(low, int) and isinstance(high, int)
    expected = f"{name} must be a {'whole ' * whole}number from {low:.10g} to {high:.10g}"
    refusal = ValueError(f"{expected}, got {reprlib.repr(text)}")
    try:
        value = int(text) if whole else float(text)
    except ValueError:
        raise refusal from None
    if not low <= value <= high:  # NaN fails this test too.
        raise refusal
    return value
