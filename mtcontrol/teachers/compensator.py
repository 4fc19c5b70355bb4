"""The teacher's half of the loop: observer and controller, as functions of an explicit state.

Simulations, lessons and the python-control export all step a teacher through this one class.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Stream
from mtcontrol.adapters.controller import adapt_controller
from mtcontrol.adapters.declarations import DeclaredLearner
from mtcontrol.adapters.observer import adapt_observer, revised_context
from mtcontrol.adapters.sensor import adapt_sensor
from mtcontrol.example_space import Space
from mtcontrol.labels import truth_as_labels
from mtcontrol.learners import Classroom
from mtcontrol.model import Model, naming_member
from mtcontrol.problem import Problem, check_labels, check_prior, warn_if_unstable
from mtcontrol.sensors import Measurement
from mtcontrol.signals import Belief, Context, Examples, PerRun
from mtcontrol.teachers.delay import DelayBuffer


@dataclass(frozen=True, eq=False)
class TeacherState(PerRun):
    """All that changes in a teacher, for several runs at the same step."""

    step: int
    run: Array
    belief: Belief
    memory: Any
    available: Array | None
    late: DelayBuffer | None = None
    #: The number of examples in the learner's mini-batch so far, on a pool that allows repeats.
    in_batch: Array | None = None

    _stored_as = "teacher state"


class Compensator:
    """A teacher at work on a problem. Its blocks get only what a teacher may know of that problem.

    Control theory calls an observer and a controller together a compensator. ``teacher`` has an
    ``observer``, a ``controller``, and the three assumptions or None.
    """

    def __init__(self, problem: Problem, teacher: Any, seed: int) -> None:
        checks.instance("problem", problem, Problem, "a Problem")
        self.controller = adapt_controller(teacher.controller, problem.examples)
        self.source = self.controller.source
        if self.source is not problem.examples:
            warn_if_unstable(problem.learner, self.source)
        self.assumed = _assumed_context(problem, teacher, self.source.untranslated, seed)
        self.observer = adapt_observer(teacher.observer, self.assumed.model)
        self.sensor = self.sensor_on(replace(self.assumed.model, shape=problem.learner_shape))
        self.delay = 0 if self.sensor.is_readout else problem.channel.delay
        if not self.controller.feedback_while_teaching and self.sensor.is_readout:
            raise ValueError(
                f"controller {type(teacher.controller).__name__} probes the learner, so it needs "
                "an observer that measures the score: Kalman"
            )

    def sensor_on(self, model: Model) -> Measurement:
        """What the observer measures of a learner."""
        observer = self.assumed.observer
        who = f"observer {type(observer).__name__}"
        return adapt_sensor(observer.measures, model, self.source, who)

    def init(self, runs: int, measurement: Array | None) -> TeacherState:
        """The state before the first example. Blocks that do not fit are refused here."""
        space = self.assumed.space
        run, in_batch = np.arange(runs), None
        if space.has_rows and space.repeats and self.assumed.model.batch_size > 1:
            in_batch = np.zeros(runs, dtype=int)
        tracks_rows = not space.repeats or in_batch is not None
        available = np.ones((runs, len(space)), dtype=bool) if tracks_rows else None
        context = self.assumed.at(0, run, available, Stream.OBSERVER_INIT)
        belief = self.observer.init(measurement, context)
        late = DelayBuffer.at_start(belief, self.delay, context) if self.delay else None
        context = self.assumed.at(0, run, available, Stream.CONTROLLER_INIT)
        memory = self.controller.init(belief, context)
        return TeacherState(0, run, belief, memory, available, late, in_batch)

    def context(self, state: TeacherState, stream: Stream = Stream.CONTROLLER) -> Context:
        """What a block is told at this state. The stream says whose random numbers it has."""
        return self.assumed.at(state.step, state.run, state.available, stream)

    def why_exhausted(self, state: TeacherState) -> str | None:
        """Why there is no example left to show, or None while there is one."""
        if state.available is not None and not state.available.any(axis=1).all():
            return "every row of the pool has been shown, and it forbids repeats"
        if (most := self.controller.max_steps) is not None and state.step >= most:
            return f"the controller has shown all of its {most} examples"
        return None

    def ask(self, state: TeacherState) -> tuple[Examples, TeacherState]:
        """Each run's next example, and the state that awaits the feedback on it."""
        examples, memory = self.controller.step(state.belief, state.memory, self.context(state))
        return examples, state if memory is state.memory else state.replaced(memory=memory)

    def tell(self, state: TeacherState, examples: Examples, measurement: Any) -> TeacherState:
        """The state after these examples, and the measurement that arrived after them."""
        context, late = self.context(state, Stream.OBSERVER), state.late
        if late is None:
            belief = self.observer.step(state.belief, examples, measurement, context)
        else:
            belief, late = late.step(self.observer, examples, measurement, context)
        available = context.left_after(examples)
        state = state.replaced(step=state.step + 1, belief=belief, available=available, late=late)
        return state if state.in_batch is None else self._with_rows_back(state, examples)

    def _with_rows_back(self, state: Any, examples: Examples) -> TeacherState:
        """All rows are available again when a batch is full, or larger than the pool."""
        in_batch = (state.in_batch + ~examples.probe) % self.assumed.model.batch_size
        afresh = (in_batch == 0) | ~state.available.any(axis=1)
        return state.replaced(in_batch=in_batch, available=state.available | afresh[:, None])

    def caught_up(self, state: TeacherState, measurements: list[Any]) -> TeacherState:
        """The state with the belief that a measurement on each pending example would give."""
        if (late := state.late) is None or not measurements:
            return state
        if not self.controller.feedback_while_teaching:
            places = enumerate(measurements, start=self.delay - len(measurements))
            measurements = [np.where(late.at(k).probe, m.T, np.nan).T for k, m in places]
        context = self.context(state, Stream.OBSERVER)
        return state.replaced(belief=late.caught_up(self.observer, measurements, context))

    def refuse_nan(self, state: TeacherState, runs: Array | slice = slice(None)) -> None:
        """Raise if the estimate is NaN in any of these runs, whose learners have not diverged."""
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

    def checked_feedback(self, feedback: Any, kind: str | None = None) -> Array | None:
        """Feedback from outside, with a leading axis of one run, and NaN where it was lost.

        Its kind is by default what the observer measures.
        """
        kind, shape = kind or self.sensor.name, self.sensor.shape
        if kind in ("answer", "nothing"):
            feedback = truth_as_labels(feedback, self.source.labels)
        name = "feedback" if kind == "nothing" else f"feedback (the learner's {kind})"
        values = checks.with_gaps(name, feedback)
        if values.shape in ((), shape) and np.isnan(values).all():
            values = np.full(shape, np.nan)
        elif self.assumed.of_members and not self.sensor.is_readout:
            arrived = ~np.isnan(values)
            checks.array(name, np.where(arrived, values, 0), shape)
            if kind == "answer":
                self.source.labels.checked(name, values[arrived], int(arrived.sum()))
        elif shape:
            values = checks.array(name, values, shape)
        elif kind == "answer":
            values = self.source.labels.checked(name, checks.number(name, feedback))
        else:
            values = np.array(checks.number(name, feedback))
        return None if kind == "nothing" else values[None]


def _assumed_context(problem: Problem, teacher: Any, space: Space, seed: int) -> Context:
    """What a teacher assumes: the problem's learner, prior and noise, unless it has others."""
    learner, channel = _assumed_learner(problem, teacher), problem.channel
    prior, variance = teacher.prior or problem.prior, teacher.noise_variance
    check_labels(learner, space)
    check_prior(prior, problem.target_shape[-1])
    hidden_plane = channel.map is not None and channel.angle_variance > 0
    context = Context(
        learner=learner,
        space=space,
        target=problem.target,
        goal=problem.goal,
        prior=prior,
        noise_variance=channel.noise_variance if variance is None else variance,
        step=0,
        seed=seed,
        run=None,
        available=None,
        observer=teacher.observer,
        example_noise=channel.example_noise,
        angle_variance=None if hidden_plane else channel.angle_variance,
        flip_probability=channel.flip_probability,
        temperature=channel.temperature,
        drift=channel.process_noise if channel.temperature else 0.0,
    )
    checks.set_fields(context, goal=problem.goal.for_learner(context.model))
    if not context.model.members:
        return revised_context(context)
    members = []
    for place, model in enumerate(context.model.members):
        with naming_member(place):
            own = replace(context, learner=model.learner, model=model, member=place)
            members.append(revised_context(own))
    room = Classroom([each.learner for each in members])
    return replace(members[0], learner=room, member=None, of_members=tuple(members))


def _assumed_learner(problem: Problem, teacher: Any) -> Any:
    """A single assumed learner stands for every member of a classroom."""
    if teacher.learner is None:
        return problem.learner
    true, own = DeclaredLearner(problem.learner), DeclaredLearner(teacher.learner)
    size, assumed = len(true.members), len(own.members)
    if (shape := own.target_shape(problem.dim, problem.examples.labels)) != problem.target_shape:
        raise ValueError(
            f"the teacher's learner must have weights of shape {problem.target_shape}, as the "
            f"target has; got {shape}"
        )
    if assumed and assumed != size:
        raise ValueError(
            f"the teacher's learner is a classroom of {assumed}, but the problem has "
            f"{f'one of {size}' if size else 'a single learner'}"
        )
    return Classroom([teacher.learner] * size) if size and not assumed else teacher.learner
