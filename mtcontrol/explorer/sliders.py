"""What each slider can be set to, and what that does to the problem."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol.adapters.declarations import DeclaredLearner
from mtcontrol.adapters.learner import adapt_learner
from mtcontrol.explorer.expression import Expression, public
from mtcontrol.learners import Classroom
from mtcontrol.problem import Problem

# Each slider's title, and its line of help.
_WORDS = {
    "rate": ("true rate", "How far the learner moves after each example."),
    "assumed_rate": ("assumed rate", "The rate that the teachers believe the learner to have."),
    "noise_variance": ("feedback noise", "The variance σ² of the noise on each score."),
    "process_noise": ("process noise", "The variance of a random drift of the weights."),
    "example_noise": ("example noise", "The variance of noise that is added to each example."),
    "loss_probability": ("feedback lost", "The chance that feedback never arrives."),
    "steps": ("steps", "How many examples each teacher shows."),
    "seed": ("seed", "Each seed gives another start and other noise."),
}
# The powers of ten between which each noise can be set. At its top, feedback is as good as none.
_NOISES = {"noise_variance": (-6, 8), "process_noise": (-8, -1), "example_noise": (-6, 0)}
_STEPS = (5, 10, 20, 30, 50, 75, 100, 150, 200, 250, 500, 1000)
# Two rates that the slider always reaches, as multiples of the highest stable one: a learner that
# is slow enough to watch, and one that diverges under random examples.
SLOW, UNSTABLE = 0.07, 3.5


class Slider(NamedTuple):
    """The values at which a slider stops, among which is its start.

    If ``is_factor``, the value multiplies what the problem has: a matrix, or several rates.
    """

    title: str
    help: str
    stops: tuple[Any, ...]
    start: Any
    is_factor: bool

    def label(self, value: float) -> str:
        """How a value is shown."""
        return f"{_label(value)} × as given" if self.is_factor else _label(value)

    def nearest(self, value: float) -> Any:
        """The stop that is closest to a value."""
        return min(self.stops, key=lambda stop: abs(stop - value))


def make_sliders(problem: Problem, steps: int, seed: int) -> dict[str, Slider]:
    """The sliders of a problem. A learner without a constant rate has none for the rates."""
    found, steps = _rate_sliders(problem), checks.integer("steps", steps)
    for name, (low, high) in _NOISES.items():
        if np.ndim(start := getattr(problem.channel, name)):
            found[name] = _slider(name, [0.0, *_decades(-3, 3)], 1.0, is_factor=True)
        else:
            found[name] = _slider(name, [0.0, *_decades(low, high)], start)
    chances, lost = [k / 20 for k in range(21)], problem.channel.loss_probability
    found["loss_probability"] = _slider("loss_probability", chances, lost)
    most = math.inf if problem.examples.repeats else len(problem.examples)  # type: ignore[arg-type]
    found["steps"] = _slider("steps", [n for n in _STEPS if n <= most], min(steps, most))
    found["seed"] = _slider("seed", range(50), checks.integer("seed", seed, at_least=0))
    return found


def _rate_sliders(problem: Problem) -> dict[str, Slider]:
    if not (own := rates(problem.learner)):
        return {}
    is_factor = isinstance(problem.learner, Classroom)
    start = 1.0 if is_factor else own[0]
    decade = math.floor(math.log10(start))
    low, high = decade - 1, decade + 2
    if limit := highest_stable_rate(problem):
        low = min(low, math.floor(math.log10(SLOW * limit)))
        high = max(high, math.ceil(math.log10(UNSTABLE * limit)))
    stops = _decades(low, high, (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 7))
    return {name: _slider(name, stops, start, is_factor) for name in ("rate", "assumed_rate")}


def highest_stable_rate(problem: Problem) -> float | None:
    """2 / max ‖x‖² for a learner with the quadratic loss and a constant rate, and else None."""
    learner, space = problem.learner, problem.examples.translated
    is_lms = DeclaredLearner(learner).descent and adapt_learner(learner, space).rate
    if is_lms and 0 < space.max_squared_norm < math.inf:
        return 2 / space.max_squared_norm
    return None


def rates(learner: Any) -> list[float]:
    """The learner's rate, or each member's; none unless all are numbers that can be replaced."""
    if isinstance(learner, Classroom):
        each = [rates(member) for member in learner.learners]
        return [own[0] for own in each] if all(each) else []
    if _has_field(learner, "rate"):
        number = isinstance(learner.rate, int | float) and 0 < learner.rate < math.inf
        return [float(learner.rate)] if number else []
    return rates(learner.optimiser) if _has_field(learner, "optimiser") else []


def at_rate(learner: Expression, slider: Slider | None, setting: float | None) -> Expression:
    """The learner at a rate slider's setting, and otherwise as it was given."""
    if slider is None or setting is None or setting == slider.start:
        return learner
    if not slider.is_factor:
        return _with_rate(learner, setting)
    members = enumerate(rates(learner.value))
    each = [_with_rate(learner.part("learners").item(k), setting * rate) for k, rate in members]
    return public("Classroom", each)


def channel_changes(
    channel: Expression, sliders: Mapping[str, Slider], settings: Mapping[str, Any]
) -> dict[str, Any]:
    """The fields of the channel whose sliders have moved."""
    return {
        name: channel.part(name).times(value) if sliders[name].is_factor else value
        for name in (*_NOISES, "loss_probability")
        if (value := settings[name]) != sliders[name].start
    }


def _with_rate(block: Expression, rate: float) -> Expression:
    if _has_field(block.value, "rate"):
        return block.replaced(rate=rate)
    return block.replaced(optimiser=_with_rate(block.part("optimiser"), rate))


def _has_field(block: Any, name: str) -> bool:
    fields = dataclasses.fields(block) if dataclasses.is_dataclass(block) else ()
    return any(field.name == name and field.init for field in fields)


def _slider(name: str, stops: Iterable[Any], start: Any, is_factor: bool = False) -> Slider:
    others = [stop for stop in stops if _label(stop) != _label(start)]
    return Slider(*_WORDS[name], tuple(sorted([start, *others])), start, is_factor)


def _decades(low: int, high: int, digits: Iterable[float] = (1, 2, 5)) -> list[float]:
    """Round numbers from 10^low to 10^high."""
    return [float(f"{d}e{power}") for power in range(low, high) for d in digits] + [10.0**high]


def _label(stop: float) -> str:
    return str(stop) if isinstance(stop, int) else f"{stop:g}"
