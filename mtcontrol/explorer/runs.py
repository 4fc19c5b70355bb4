"""From the sliders' settings to results, with the Python that gives the same."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mtcontrol.explorer import messages
from mtcontrol.explorer.expression import Expression
from mtcontrol.explorer.sliders import Slider, at_rate, channel_changes
from mtcontrol.explorer.teachers import STANDARD, make_teacher, searched_rates
from mtcontrol.problem import Problem
from mtcontrol.results import Result
from mtcontrol.simulation import compare

_IMPORTS = "from dataclasses import replace\nimport numpy as np\nimport mtcontrol as mt\n"


@dataclass
class Outcome:
    """The results at one setting, the problem that they are for, and what there is to say."""

    problem: Problem
    results: dict[str, Result] = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    @property
    def code(self) -> str:
        """The Python that gives the results."""
        return "\n".join(self.lines) + "\n" if self.results else "# Nothing was simulated.\n"

    def assign(self, name: str, expression: Expression) -> Expression:
        """Give a call a line and a name of its own."""
        if not expression.code.endswith(")"):
            return expression
        self.lines.append(f"{name} = {expression.code}")
        return Expression(expression.value, name)


@dataclass(frozen=True)
class Setup:
    """A problem with its sliders and its teachers, which are the standard ones unless given.

    ``preamble`` is the code that defines the problem, or says what must be defined.
    """

    problem: Expression
    teachers: Expression | None
    sliders: Mapping[str, Slider]
    preamble: str

    @property
    def names(self) -> list[str]:
        """The teachers to choose from."""
        return list(STANDARD if self.teachers is None else self.teachers.value)

    @property
    def start(self) -> dict[str, Any]:
        """The settings at which the problem is as it was given."""
        return {name: slider.start for name, slider in self.sliders.items()}

    @property
    def rows(self) -> int:
        """The number of members or classes, each of which has a row of weights; otherwise 1."""
        return max(self.problem.value.learner_shape[:-1], default=1)

    def run(self, names: Sequence[str], settings: Mapping[str, Any]) -> Outcome:
        """One run of each of these teachers, on the same start and the same noise."""
        outcome = Outcome(self.problem.value, lines=[_IMPORTS, self.preamble])
        if not names:
            outcome.messages.append(messages.NO_TEACHER)
        with messages.report_faults("This setting", outcome.messages):
            self._simulate(names, settings, outcome)
        outcome.messages += messages.describe_divergence(outcome.results)
        outcome.messages += messages.describe_probing(outcome.results)
        return outcome

    def _simulate(
        self, names: Sequence[str], settings: Mapping[str, Any], outcome: Outcome
    ) -> None:
        problem, assumed = self._vary(outcome, settings)
        outcome.problem = problem.value
        outcome.messages += messages.describe_instability(problem.value)
        steps, seed, entries = settings["steps"], settings["seed"], []
        for name in names:
            with messages.report_faults(name, outcome.messages):
                teacher = self._make_teacher(name, problem, assumed, outcome)
                one = compare(problem.value, {name: teacher.value}, steps, rng=seed, progress=False)
                outcome.results[name] = one[name]
                entries.append(f"    {name!r}: {teacher.code},")
        call = f"results = mt.compare({problem.code}, chosen, steps={steps}, rng={seed})"
        outcome.lines += ["chosen = {", *entries, "}", call, "print(results)", "results.plot()"]

    def _vary(
        self, outcome: Outcome, settings: Mapping[str, Any]
    ) -> tuple[Expression, Expression | None]:
        """The true problem, and the assumed learner where that is another than the true one."""
        given, slider, changes = self.problem.part("learner"), self.sliders.get("rate"), {}
        rate, assumed_rate = settings.get("rate"), settings.get("assumed_rate")
        if (learner := at_rate(given, slider, rate)) is not given:
            changes["learner"] = outcome.assign("learner", learner)
        channel = self.problem.part("channel")
        if moved := channel_changes(channel, self.sliders, settings):
            changes["channel"] = outcome.assign("channel", channel.replaced(**moved))
        problem = outcome.assign("varied", self.problem.replaced(**changes))
        if assumed_rate == rate:
            return problem, None
        return problem, outcome.assign("assumed", at_rate(given, slider, assumed_rate))

    def _make_teacher(
        self, name: str, problem: Expression, assumed: Expression | None, outcome: Outcome
    ) -> Expression:
        if self.teachers is None:
            searched = searched_rates(self.problem.value, self.sliders.get("rate"))
            return make_teacher(name, problem, assumed, searched)
        teacher = self.teachers.item(name)
        if assumed is not None and teacher.value.learner is not None:
            outcome.messages.append(
                f"{name} has its own model of the learner, so the assumed rate does not affect it."
            )
        elif assumed is not None:
            return teacher.replaced(learner=assumed)
        return teacher
