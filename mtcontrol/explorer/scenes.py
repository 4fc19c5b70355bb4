"""Ready settings, each with a few words on what to watch."""

from __future__ import annotations

from typing import NamedTuple

from mtcontrol.explorer.address import State
from mtcontrol.explorer.runs import Setup
from mtcontrol.explorer.sliders import SLOW, UNSTABLE, highest_stable_rate

_FEEDBACK = (
    "SMTL-F hears the learner's score after each example, and SMTL hears nothing. Press Play, "
    "watch the belief of SMTL-F close in on the learner, and compare how the two errors fall."
)
_WRONG_MODEL = (
    "SMTL-F assumes three times the true rate, so watch its innovations leave their band. Then "
    "tick adaptive, which estimates the rate, and watch them return."
)
_INSTABILITY = (
    "The rate is so high that a long example makes the learner overshoot. Watch what random "
    "examples do to the error, and whether SMTL-F finds examples that are short enough to be safe."
)
_QUIET = {
    "noise_variance": 0.001,
    "process_noise": 0.0,
    "example_noise": 0.0,
    "loss_probability": 0.0,
}


class Scene(NamedTuple):
    """A state of the page, what to watch in it, and any teacher that the advice says to tick."""

    state: State
    advice: str
    suggested: str | None = None

    def matches(self, state: State) -> bool:
        """Whether a state is still this scene, at any seed."""
        settings = {**state.settings, "seed": self.state.settings["seed"]}
        chosen = [name for name in state.chosen if name != self.suggested]
        return settings == self.state.settings and chosen == self.state.chosen


def make_scenes(setup: Setup) -> dict[str, Scene]:
    """The scenes by title. They need the standard teachers, and a learner that SMTL-F can teach."""
    limit = highest_stable_rate(setup.problem.value)
    if setup.teachers is not None or "rate" not in setup.sliders or limit is None:
        return {}
    slider = setup.sliders["rate"]
    slow, fast = slider.nearest(SLOW * limit), slider.nearest(UNSTABLE * limit)

    def make_state(chosen: list[str], rate: float, assumed_rate: float) -> State:
        return State(chosen, setup.start | _QUIET | {"rate": rate, "assumed_rate": assumed_rate})

    tripled = float(f"{3 * slow:.6g}")
    return {
        "Feedback against none": Scene(make_state(["SMTL-F", "SMTL"], slow, slow), _FEEDBACK),
        "A wrong model": Scene(make_state(["SMTL-F"], slow, tripled), _WRONG_MODEL, "adaptive"),
        "Instability": Scene(make_state(["SMTL-F", "random"], fast, fast), _INSTABILITY),
    }
