"""From the sliders' settings to results, with the Python that gives the same."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from mtcontrol.explorer.expression import Expression, public
from mtcontrol.explorer.knobs import Knob, at_rate, channel_changes, rates
from mtcontrol.problem import Problem, StabilityWarning, warn_if_unstable
from mtcontrol.results import Result
from mtcontrol.simulation import compare

STANDARD = {
    "SMTL-F": "smtl_f",
    "SMTL": "smtl",
    "random": "random",
    "omniscient": "omniscient",
    "adaptive": "adaptive",
    "robust": "robust",
    "LfO": "lfo",
    "Bayesian": "bayesian",
}
_IMPORTS = "from dataclasses import replace\nimport numpy as np\nimport mtcontrol as mt\n"
_LFO_THRESHOLD = 1e-3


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

    @contextmanager
    def reporting(self, subject: str) -> Iterator[None]:
        """Turn whatever goes wrong, in a user's own blocks too, into sentences."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                yield
            except Exception as error:
                kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
                self.messages.append(f"{subject} cannot run: {kind}{error}.")
        first = {each.category: each.message for each in reversed(caught)}
        first.pop(StabilityWarning, None)
        self.messages += [f"{subject}: {message}." for message in first.values()]


@dataclass(frozen=True)
class Bench:
    """A problem with its sliders and its teachers, which are the standard ones unless given.

    ``preamble`` is the code that defines the problem, or says what must be defined.
    """

    problem: Expression
    teachers: Expression | None
    knobs: Mapping[str, Knob]
    preamble: str

    @property
    def names(self) -> list[str]:
        """The teachers to choose from."""
        return list(STANDARD if self.teachers is None else self.teachers.value)

    @property
    def start(self) -> dict[str, Any]:
        """The settings at which the problem is as it was given."""
        return {name: knob.start for name, knob in self.knobs.items()}

    def run(self, names: Sequence[str], settings: Mapping[str, Any]) -> Outcome:
        """One run of each of these teachers, on the same start and the same noise."""
        outcome = Outcome(self.problem.value, lines=[_IMPORTS, self.preamble])
        if not names:
            outcome.messages.append("Choose a teacher.")
        with outcome.reporting("This setting"):
            problem, assumed = self._varied(outcome, settings)
            outcome.problem = problem.value
            outcome.messages += _instability(problem.value)
            steps, seed, entries = settings["steps"], settings["seed"], []
            for name in names:
                with outcome.reporting(name):
                    teacher = self._teacher(name, problem, assumed, outcome)
                    one = {name: teacher.value}
                    result = compare(problem.value, one, steps, rng=seed, progress=False)[name]
                    outcome.results[name] = result
                    entries.append(f"    {name!r}: {teacher.code},")
                    outcome.messages += _divergence(result)
            call = f"results = mt.compare({problem.code}, chosen, steps={steps}, rng={seed})"
            outcome.lines += ["chosen = {", *entries, "}", call, "print(results)", "results.plot()"]
        return outcome

    def _varied(
        self, outcome: Outcome, settings: Mapping[str, Any]
    ) -> tuple[Expression, Expression | None]:
        """The true problem, and the assumed learner where that is another than the true one."""
        given, knob, changes = self.problem.part("learner"), self.knobs.get("rate"), {}
        rate, assumed_rate = settings.get("rate"), settings.get("assumed_rate")
        if (learner := at_rate(given, knob, rate)) is not given:
            changes["learner"] = outcome.assign("learner", learner)
        channel = self.problem.part("channel")
        if moved := channel_changes(channel, self.knobs, settings):
            changes["channel"] = outcome.assign("channel", channel.replaced(**moved))
        problem = outcome.assign("varied", self.problem.replaced(**changes))
        if assumed_rate == rate:
            return problem, None
        return problem, outcome.assign("assumed", at_rate(given, knob, assumed_rate))

    def _teacher(
        self, name: str, problem: Expression, assumed: Expression | None, outcome: Outcome
    ) -> Expression:
        if self.teachers is None:
            return _standard(STANDARD[name], problem, assumed)
        teacher = self.teachers.item(name)
        if assumed is not None and teacher.value.learner is not None:
            outcome.messages.append(
                f"{name} has a learner of its own, and assumes that one's rate."
            )
        elif assumed is not None:
            return teacher.replaced(learner=assumed)
        return teacher


def _standard(maker: str, problem: Expression, assumed: Expression | None) -> Expression:
    options: dict[str, Any] = {} if assumed is None or maker == "random" else {"learner": assumed}
    if maker == "lfo":
        options["threshold"] = _LFO_THRESHOLD
    if maker == "robust":
        options["process_noise"] = problem.part("channel").part("process_noise")
    if maker == "adaptive":
        if not (own := rates((assumed or problem.part("learner")).value)):
            raise ValueError("it estimates a constant rate, and this learner has none")
        highest = min(max(own) * 10, 1.9 / problem.value.examples.max_squared_norm)
        options["rate"] = (float(f"{min(*own, highest) / 10:.2g}"), float(f"{highest:.2g}"))
    return public(f"teachers.{maker}", **options)


def _instability(problem: Problem) -> list[str]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warn_if_unstable(problem.learner, problem.examples.translated)
    return [f"This setting is unstable: {each.message}." for each in caught]


def _divergence(result: Result) -> list[str]:
    stopped = f"With {result.name} the loop diverged, and was stopped at step {result.lengths[0]}."
    return [stopped] if result.diverged[0] else []
