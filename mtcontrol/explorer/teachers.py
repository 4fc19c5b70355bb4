"""The teachers that the explorer offers unless it is given others."""

from __future__ import annotations

from typing import Any, NamedTuple

from mtcontrol.explorer.expression import Expression, public
from mtcontrol.explorer.sliders import Slider, rates
from mtcontrol.problem import Problem


class Standard(NamedTuple):
    """A teacher's function in ``mt.teachers``, and its line of help."""

    function: str
    help: str


STANDARD = {
    "SMTL-F": Standard(
        "smtl_f", "SMTL with feedback tracks the learner with a Kalman filter on its scores."
    ),
    "SMTL": Standard(
        "smtl", "“Simultaneous machine teaching and learning” chooses without any feedback."
    ),
    "random": Standard("random", "It draws each example at random."),
    "omniscient": Standard("omniscient", "It sees the learner's true weights."),
    "adaptive": Standard("adaptive", "It is SMTL-F, but estimates the rate and assumes none."),
    "robust": Standard("robust", "It is SMTL-F, but allows for process and example noise."),
    "LfO": Standard(
        "lfo", "“Learning for omniscience” probes first, then teaches without feedback."
    ),
    "Bayesian": Standard("bayesian", "It hears only the label that the learner would give."),
}
_LFO_THRESHOLD = 1e-3


def make_teacher(
    name: str, problem: Expression, assumed: Expression | None, searched: tuple[float, float] | None
) -> Expression:
    """A standard teacher.

    ``assumed`` is the learner that it assumes, where that is not the true one. ``searched`` is the
    range in which the adaptive teacher looks for the rate.
    """
    function = STANDARD[name].function
    options: dict[str, Any] = {}
    if assumed is not None and function not in ("random", "adaptive"):
        options["learner"] = assumed
    if function == "lfo":
        options["threshold"] = _LFO_THRESHOLD
    if function == "robust":
        options["process_noise"] = problem.part("channel").part("process_noise")
    if function == "adaptive":
        if searched is None:
            raise ValueError("it estimates a constant rate, and this learner has none")
        options["rate"] = searched
    return public(f"teachers.{function}", **options)


def searched_rates(problem: Problem, slider: Slider | None) -> tuple[float, float] | None:
    """The range of all rates that the slider can set, short of those that are unstable."""
    if slider is None:
        return None
    units = rates(problem.learner) if slider.is_factor else [1.0]
    high = min(max(units) * slider.stops[-1], 1.9 / problem.examples.max_squared_norm)
    low = min(min(units) * slider.stops[0], high / 10)
    return float(f"{low:.2g}"), float(f"{high:.2g}")
