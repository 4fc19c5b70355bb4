"""What each slider can be set to, and what that does to the problem."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol.explorer.expression import Expression, public
from mtcontrol.learners import Classroom
from mtcontrol.problem import Problem

_NOISES = {
    "noise_variance": ("feedback noise σ²", -6, 1),
    "process_noise": ("process noise", -8, -1),
    "example_noise": ("example noise", -6, 0),
}
_STEPS = (5, 10, 20, 30, 50, 75, 100, 150, 200, 250, 500, 1000)


class Knob(NamedTuple):
    """A slider's stops, among which is its start. A ``factor`` multiplies what was given."""

    title: str
    stops: tuple[Any, ...]
    start: Any
    factor: bool = False

    @property
    def labels(self) -> list[str]:
        """How each stop is shown."""
        return [
            f"{_label(stop)} × as given" if self.factor else _label(stop) for stop in self.stops
        ]


def knobs(problem: Problem, steps: int, seed: int) -> dict[str, Knob]:
    """The sliders of a problem. A learner without a constant rate has none for the rates."""
    found, steps = {}, checks.integer("steps", steps)
    if own := rates(problem.learner):
        room = isinstance(problem.learner, Classroom)
        start = 1.0 if room else own[0]
        decade = math.floor(math.log10(start))
        stops = _decades(decade - 1, decade + 2, (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 7))
        found["rate"] = _knob("true rate", stops, start, room)
        found["assumed_rate"] = _knob("assumed rate", stops, start, room)
    for name, (title, low, high) in _NOISES.items():
        if np.ndim(start := getattr(problem.channel, name)):
            found[name] = _knob(title, [0.0, *_decades(-3, 3)], 1.0, True)
        else:
            found[name] = _knob(title, [0.0, *_decades(low, high)], start)
    chances = [k / 20 for k in range(21)]
    found["loss_probability"] = _knob("feedback lost", chances, problem.channel.loss_probability)
    most = math.inf if problem.examples.repeats else len(problem.examples)  # type: ignore[arg-type]
    found["steps"] = _knob("steps", [n for n in _STEPS if n <= most], min(steps, most))
    found["seed"] = _knob("seed", range(50), checks.integer("seed", seed, at_least=0))
    return found


def rates(learner: Any) -> list[float]:
    """The learner's rate, or each member's; none unless all are numbers that can be replaced."""
    if isinstance(learner, Classroom):
        each = [rates(member) for member in learner.learners]
        return [own[0] for own in each] if all(each) else []
    if _has_field(learner, "rate"):
        number = isinstance(learner.rate, int | float) and 0 < learner.rate < math.inf
        return [float(learner.rate)] if number else []
    return rates(learner.optimiser) if _has_field(learner, "optimiser") else []


def at_rate(learner: Expression, knob: Knob | None, setting: float | None) -> Expression:
    """The learner at a rate slider's setting, and otherwise as it was given."""
    if knob is None or setting is None or setting == knob.start:
        return learner
    if not knob.factor:
        return _with_rate(learner, setting)
    members = enumerate(rates(learner.value))
    each = [_with_rate(learner.part("learners").item(k), setting * rate) for k, rate in members]
    return public("Classroom", each)


def channel_changes(
    channel: Expression, sliders: Mapping[str, Knob], settings: Mapping[str, Any]
) -> dict[str, Any]:
    """The fields of the channel whose sliders have moved."""
    return {
        name: channel.part(name).times(settings[name]) if sliders[name].factor else settings[name]
        for name in (*_NOISES, "loss_probability")
        if settings[name] != sliders[name].start
    }


def _with_rate(block: Expression, rate: float) -> Expression:
    if _has_field(block.value, "rate"):
        return block.replaced(rate=rate)
    return block.replaced(optimiser=_with_rate(block.part("optimiser"), rate))


def _has_field(block: Any, name: str) -> bool:
    fields = dataclasses.fields(block) if dataclasses.is_dataclass(block) else ()
    return any(field.name == name and field.init for field in fields)


def _knob(title: str, stops: Iterable[Any], start: Any, factor: bool = False) -> Knob:
    others = [stop for stop in stops if _label(stop) != _label(start)]
    return Knob(title, tuple(sorted([start, *others])), start, factor)


def _decades(low: int, high: int, digits: Iterable[float] = (1, 2, 5)) -> list[float]:
    """Round numbers from 10^low to 10^high."""
    return [float(f"{d}e{power}") for power in range(low, high) for d in digits] + [10.0**high]


def _label(stop: float) -> str:
    return str(stop) if isinstance(stop, int) else f"{stop:g}"
