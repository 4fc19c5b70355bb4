"""The teacher's half of the loop: observer and controller, as functions of an explicit state.

Simulations, lessons and the python-control export all step a teacher through this one class.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol import _checks, sensors
from mtcontrol._checks import Array
from mtcontrol.controllers.checked import CheckedController
from mtcontrol.learners.model import Model
from mtcontrol.observers.checked import CheckedObserver
from mtcontrol.problem import Problem, check_labels, check_prior, warn_if_unstable
from mtcontrol.signals import Batch, Belief, Context, Examples
from mtcontrol.spaces import Space


@dataclass(frozen=True, eq=False)
class TeacherState(Batch):
    """All that changes in a teacher, for a batch of runs at the same step."""

    step: int
    run: Array
    belief: Belief
    memory: Any
    available: Array | None


class Compensator:
    """A teacher at work on a problem. Its blocks get only what a teacher may know of that problem.

    ``teacher`` has an ``observer``, a ``controller``, and the three assumptions or None.
    """

    def __init__(self, problem: Problem, teacher: Any, seed: int) -> None:
        _checks.instance("problem", problem, Problem, "a Problem")
        self.observer = CheckedObserver(teacher.observer)
        self.controller = CheckedController(teacher.controller)
        source = self.controller.source(problem.examples)
        self.source = _checks.instance("the controller's source", source, Space, "a Space")
        if self.source is not problem.examples:
            warn_if_unstable(problem.learner, self.source)
        measures, who = teacher.observer.measures, f"observer {type(teacher.observer).__name__}"
        self.sensor = sensors.sensor_for(measures, self.source, who)
        self.measures = sensors.name_of(measures)
        self.measurement_shape = sensors.measurement_shape(self.sensor, problem.learner_shape)
        self.assumed = _assumptions(problem, teacher, self.source.untranslated, seed)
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
        return TeacherState(
            0, context.run, belief, self.controller.init(belief, context), available
        )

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
        """The state after these examples, and what the observer measured of their effect."""
        context = self.context(state)
        belief = self.observer.step(state.belief, examples, measurement, context)
        available = context.left_after(examples)
        return state.replaced(step=state.step + 1, belief=belief, available=available)

    def refuse_nan(self, state: TeacherState, runs: Array | slice = slice(None)) -> None:
        """Raise if the estimate of any of these runs, whose learners are sound, is NaN."""
        if state.belief.mean is not None and np.isnan(state.belief.mean[runs]).any():
            raise ValueError(
                f"the mean of observer {type(self.assumed.observer).__name__} is NaN after "
                f"{state.step} examples; lost feedback is NaN, and so is the label of a probe"
            )

    def received(self, examples: Examples, measurement: Any) -> Any:
        """The measurement, less the feedback that this teacher's controller does without."""
        if self.controller.feedback_while_teaching:
            return measurement
        return np.where(examples.probe, measurement.T, np.nan).T

    def checked_feedback(self, feedback: Any) -> Array | None:
        """Feedback from outside as a batch of one, with NaN where it was lost."""
        name, shape = f"feedback (the learner's {self.measures})", self.measurement_shape
        name = "feedback" if self.measures == "nothing" else name
        values = _checks.with_gaps(name, feedback)
        if values.shape in ((), shape) and np.isnan(values).all():
            values = np.full(shape, np.nan)
        elif shape:
            values = _checks.array(name, values, shape)
        elif self.measures == "answer":
            values = self.source.labels.checked(name, _checks.number(name, feedback))
        else:
            values = np.array(_checks.number(name, feedback))
        return None if self.measures == "nothing" else values[None]


def _assumptions(problem: Problem, teacher: Any, space: Space, seed: int) -> Context:
    """The problem's learner, prior and σ², unless the teacher has others."""
    learner = problem.learner if teacher.learner is None else teacher.learner
    prior, variance = teacher.prior or problem.prior, teacher.noise_variance
    check_labels(learner, space)
    check_prior(prior, problem.dim)
    return Context(
        learner=learner,
        space=space,
        target=problem.target,
        prior=prior,
        noise_variance=problem.channel.noise_variance if variance is None else variance,
        step=0,
        seed=seed,
        run=None,
        available=None,
        observer=teacher.observer,
        model=Model.on(learner, space),
    )
