"""The teacher's half of the loop: observer and controller, as functions of an explicit state.

Simulations, lessons and the python-control export all step a teacher through this one class.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol import sensors
from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers.checked import CheckedController
from mtcontrol.learners.protocol import members_of
from mtcontrol.observers.checked import CheckedObserver
from mtcontrol.observers.each_member import EachMember
from mtcontrol.problem import Problem, warn_if_unstable
from mtcontrol.signals import Batch, Belief, Context, Examples
from mtcontrol.spaces import Space
from mtcontrol.teachers.assumptions import assumed_context
from mtcontrol.teachers.delay import Late


@dataclass(frozen=True, eq=False)
class TeacherState(Batch):
    """All that changes in a teacher, for a batch of runs at the same step."""

    step: int
    run: Array
    belief: Belief
    memory: Any
    available: Array | None
    late: Late | None = None


class Compensator:
    """A teacher at work on a problem. Its blocks get only what a teacher may know of that problem.

    ``teacher`` has an ``observer``, a ``controller``, and the three assumptions or None.
    """

    def __init__(self, problem: Problem, teacher: Any, seed: int) -> None:
        checks.instance("problem", problem, Problem, "a Problem")
        members = len(members_of(problem.learner))
        self.observer = (
            EachMember(teacher.observer, members) if members else CheckedObserver(teacher.observer)
        )
        self.controller = CheckedController(teacher.controller)
        source = self.controller.source(problem.examples)
        self.source = checks.instance("the controller's source", source, Space, "a Space")
        if self.source is not problem.examples:
            warn_if_unstable(problem.learner, self.source)
        measures, who = teacher.observer.measures, f"observer {type(teacher.observer).__name__}"
        self.sensor = sensors.sensor_for(measures, self.source, who, members > 0)
        self.delay = sensors.delay_of(self.sensor, problem.channel)
        self.measures = sensors.name_of(measures)
        self.measurement_shape = sensors.measurement_shape(self.sensor, problem.learner_shape)
        self.assumed = assumed_context(problem, teacher, self.source.untranslated, seed)
        if not self.controller.feedback_while_teaching and sensors.is_readout(self.sensor):
            raise ValueError(
                f"controller {type(teacher.controller).__name__} probes the learner, so it needs "
                "an observer that measures the score: Kalman"
            )

    @property
    def max_steps(self) -> int | None:
        """How many examples the controller has, where it says so."""
        return self.controller.max_steps

    def init(self, runs: int, measurement: Array | None) -> TeacherState:
        """The state before the first example. Blocks that do not fit are refused here."""
        space = self.assumed.space
        available = None if space.repeats else np.ones((runs, len(space)), dtype=bool)
        context = self.assumed.at(0, np.arange(runs), available)
        belief = self.observer.init(measurement, context)
        late = Late.at_start(belief, self.delay, context) if self.delay else None
        memory = self.controller.init(belief, context)
        return TeacherState(0, context.run, belief, memory, available, late)

    def context(self, state: TeacherState) -> Context:
        """What the blocks are told at this state."""
        return self.assumed.at(state.step, state.run, state.available)

    def why_exhausted(self, state: TeacherState) -> str | None:
        """Why there is no example left to show, or None while there is one."""
        if state.available is not None and not state.available.any(axis=1).all():
            return "every row of the pool has been shown, and it forbids repeats"
        if self.max_steps is not None and state.step >= self.max_steps:
            return f"the controller has shown all of its {self.max_steps} examples"
        return None

    def ask(self, state: TeacherState) -> tuple[Examples, TeacherState]:
        """Each run's next example, and the state that awaits the feedback on it."""
        if reason := self.why_exhausted(state):
            raise ValueError(reason)
        examples, memory = self.controller.step(state.belief, state.memory, self.context(state))
        return examples, state.replaced(memory=memory)

    def tell(self, state: TeacherState, examples: Examples, measurement: Any) -> TeacherState:
        """The state after these examples, and the measurement that arrived after them."""
        context, late = self.context(state), state.late
        if late is None:
            belief = self.observer.step(state.belief, examples, measurement, context)
        else:
            belief, late = late.step(self.observer, examples, measurement, context)
        available = context.left_after(examples)
        return state.replaced(step=state.step + 1, belief=belief, available=available, late=late)

    def caught_up(self, state: TeacherState, measurements: list[Any]) -> TeacherState:
        """The state with the belief that a measurement on each pending example would give."""
        if (late := state.late) is None or not measurements:
            return state
        if not self.controller.feedback_while_teaching:
            places = enumerate(measurements, start=self.delay - len(measurements))
            measurements = [np.where(late.at(k).probe, m.T, np.nan).T for k, m in places]
        return state.replaced(
            belief=late.caught_up(self.observer, measurements, self.context(state))
        )

    def refuse_nan(self, state: TeacherState, runs: Array | slice = slice(None)) -> None:
        """Raise if the estimate of any of these runs, whose learners are sound, is NaN."""
        if state.belief.mean is not None and np.isnan(state.belief.mean[runs]).any():
            raise ValueError(
                f"the mean of observer {type(self.assumed.observer).__name__} is NaN after "
                f"{state.step} examples; lost feedback is NaN, and so is the label of a probe"
            )

    def awaited(self, state: TeacherState, examples: Examples) -> Array:
        """The runs that take feedback after these examples. With a delay it is on earlier ones."""
        due = examples if state.late is None else state.late.oldest
        return (due.probe | self.controller.feedback_while_teaching) & (state.step >= self.delay)

    def received(self, state: TeacherState, examples: Examples, measurement: Any) -> Any:
        """The measurement, with NaN where none is awaited."""
        if self.controller.feedback_while_teaching and state.step >= self.delay:
            return measurement
        return np.where(self.awaited(state, examples), measurement.T, np.nan).T

    def checked_feedback(self, feedback: Any) -> Array | None:
        """Feedback from outside as a batch of one, with NaN where it was lost."""
        name, shape = f"feedback (the learner's {self.measures})", self.measurement_shape
        name = "feedback" if self.measures == "nothing" else name
        values = checks.with_gaps(name, feedback)
        if values.shape in ((), shape) and np.isnan(values).all():
            values = np.full(shape, np.nan)
        elif self.assumed.of_members and not sensors.is_readout(self.sensor):
            arrived = ~np.isnan(values)
            checks.array(name, np.where(arrived, values, 0), shape)
            if self.measures == "answer":
                self.source.labels.checked(name, values[arrived], np.count_nonzero(arrived))
        elif shape:
            values = checks.array(name, values, shape)
        elif self.measures == "answer":
            values = self.source.labels.checked(name, checks.number(name, feedback))
        else:
            values = np.array(checks.number(name, feedback))
        return None if self.measures == "nothing" else values[None]
