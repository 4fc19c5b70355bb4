"""The one loop that every teacher runs in, and the simulated learner that closes it."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.memory import check_fits
from mtcontrol._plumbing.progress import progress_bar
from mtcontrol._plumbing.settings import describe
from mtcontrol._plumbing.streams import Stream, generator
from mtcontrol._version import __version__
from mtcontrol.adapters.learner import adapt_learner
from mtcontrol.channel import Disturbance, Noise, answer, deliver, draw_maps, mapped, send_back
from mtcontrol.model import Model
from mtcontrol.problem import Problem, StabilityWarning
from mtcontrol.results import Result
from mtcontrol.results.outputs import describe_output
from mtcontrol.sensors import Measurement
from mtcontrol.signals import Belief, Examples, PerRun
from mtcontrol.simulation.options import Options, count_runs, starting_weights
from mtcontrol.simulation.recorder import Recorder, total_variance
from mtcontrol.states import for_each_run, select, with_parts
from mtcontrol.teachers import Teacher
from mtcontrol.teachers.compensator import Compensator, TeacherState

# A run has diverged once its error, or its belief, is this many times the size that it started at.
_DIVERGED = 1e6


class Loop:
    """A teacher and its learners, checked and ready to run."""

    def __init__(self, problem: Problem, teacher: Teacher, options: Options) -> None:
        checks.instance("teacher", teacher, Teacher, "a Teacher, such as teachers.smtl_f()")
        self.problem, self.teacher, self.options = problem, teacher, options
        self.compensator = compensator = Compensator(problem, teacher, options.seed)
        self.plant = Plant.taught_by(compensator, problem)
        self.runs = count_runs(options.runs, options.initial, len(problem.learner_shape))
        self.recorder = Recorder(self.runs, options.steps, problem.learner_shape, compensator)
        self._check_size()
        self.learners = self.plant.init(options.seed, self.runs, options.initial)
        if self.runs > 1:
            self.plant.model.require_runs_apart()
            compensator.assumed.model.require_runs_apart()
        self.teachers = compensator.init(self.runs, self.plant.read(self.learners))
        self.recorder.make_room_for(self.teachers.belief, options.keep_covariances)
        if problem.channel.temperature and not compensator.sensor.is_answer:
            self.recorder.make_room_for_answers()

    def run(self, name: str) -> Result:
        """Go round the block diagram until every run has ended."""
        options, teacher, plant, recorder = (
            self.options,
            self.compensator,
            self.plant,
            self.recorder,
        )
        learners, teachers = self._start()
        steps = progress_bar(range(options.steps), name, "step", options.progress)
        noise = plant.noise(options.seed, self.runs).each_step(options.steps)
        for step, disturbance in zip(steps, noise, strict=True):
            if not (runs := teachers.run).size:
                break
            if len(runs) < self.runs:
                disturbance = select(disturbance, runs)
            examples, teachers = teacher.ask(teachers)  # choose
            learners, feedback = plant.step(learners, examples, disturbance)  # learn, measure
            feedback = teacher.received(teachers, examples, feedback)
            recorder.record_step(runs, step, examples, feedback, teachers.belief, learners.answers)
            teachers = teacher.tell(teachers, examples, feedback)  # predict, correct
            learners, teachers = self._record_and_drop_finished(learners, teachers)
        return self._result(name)

    def _start(self) -> tuple[PlantState, TeacherState]:
        self.recorder.allocate()
        belief, self._diverged = self.teachers.belief, np.zeros(self.runs, dtype=bool)
        size = _size(self.plant.error(self.learners), belief, total_variance(belief))
        target = self.problem.target
        self._limit = _DIVERGED * (1 + np.linalg.norm(0 if target is None else target) + size)
        return self._record_and_drop_finished(self.learners, self.teachers)

    def _record_and_drop_finished(
        self, learners: PlantState, teachers: TeacherState
    ) -> tuple[PlantState, TeacherState]:
        """Record the new states, and go on with the runs that have neither arrived nor diverged."""
        runs, belief, weights = teachers.run, teachers.belief, learners.learner.weights
        trace = total_variance(belief)
        self.recorder.record_state(runs, teachers.step, weights, belief, trace)
        if self.options.tolerance is None and _is_small(weights, belief, trace):
            return learners, teachers
        error = self.plant.error(learners)
        active = _size(error, belief, trace) <= self._limit[runs]
        if not active.all():
            self.compensator.refuse_nan(teachers, error <= self._limit[runs])
            self._diverged[runs] = ~active
        if self.options.tolerance is not None:
            active &= error > self.options.tolerance
        if active.all():
            return learners, teachers
        self.recorder.end(runs[~active], teachers.step)
        return learners.select(active), teachers.select(active)

    def _check_size(self) -> None:
        """Refuse what is hopeless before even the first states are made."""
        steps, space = self.options.steps, self.plant.source
        if not space.repeats and steps > len(space):
            raise ValueError(
                f"steps must be at most the {len(space)} rows of a pool that forbids repeats, "
                f"got {steps}"
            )
        if (most := self.compensator.controller.max_steps) is not None and steps > most:
            raise ValueError(f"steps must be at most the controller's {most} examples, got {steps}")
        check_fits(self.recorder.size, "use fewer steps or fewer runs")

    def _result(self, name: str) -> Result:
        options, problem, diverged = self.options, self.problem, self._diverged
        model = self.plant.model
        result = Result(
            **self.recorder.finish(partial(self.plant.errors, state=self.learners)),
            name=name,
            diverged=diverged,
            target=problem.target,
            learner_target=self.learners.target,
            metric=problem.goal.metric,
            maps=self.learners.G,
            outputs_on=None if model.has_linear_output else model.outputs_on,
            seed=options.seed,
            version=__version__,
            settings={
                "problem": describe(problem),
                "teacher": describe(self.teacher),
                **self.recorder.assumptions(),
                "translated": problem.examples.translates,
                **describe_output(problem),
                "tolerance": options.tolerance,
                "initial": "prior" if options.initial is None else "given",
            },
        )
        if diverged.any():
            warnings.warn(
                f"{diverged.sum()} of {self.runs} runs of {name} diverged and were stopped, the "
                f"first at step {result.lengths[diverged].min()}; lower the rate, or use shorter "
                "examples",
                StabilityWarning,
                stacklevel=4,
            )
        return result.with_dynamics(self.recorder.dynamics(result, model))


def _size(error: Array, belief: Belief, trace: Array | float) -> Array:
    """Each run's error plus the size of the teacher's belief, by which divergence is detected."""
    if belief.mean is not None:
        error = error + np.maximum.reduce(np.abs(belief.mean).reshape(len(error), -1), 1)
    return error + np.sqrt(np.abs(trace))


def _is_small(weights: Array, belief: Belief, trace: Array | float) -> bool:
    """Whether all runs are far from diverging, which is quicker to tell than their sizes."""
    mean = 0.0 if belief.mean is None else belief.mean
    squares = np.vdot(weights, weights) + np.vdot(mean, mean) + np.vdot(trace, trace)
    return bool(squares < (_DIVERGED / 10) ** 2)


@dataclass(frozen=True, eq=False)
class PlantState(PerRun):
    """Each run's learner, with its map G (None for the identity) and its target.

    ``in_transit`` is the feedback that a delay still holds back, the oldest first. ``answers``
    are the last ones, where the learners gave any, with NaN for those that were lost.
    """

    learner: Any
    G: Array | None
    target: Any
    in_transit: Array | None = None
    answers: Array | None = None


@dataclass(frozen=True)
class Plant:
    """The true learner behind the true channel, shown examples from ``source``, and its sensor."""

    problem: Problem
    source: Any
    model: Model
    sensor: Measurement

    @staticmethod
    def taught_by(teacher: Compensator, problem: Problem) -> Plant:
        """The problem's learner, on this teacher's examples and with its sensor."""
        model, space = teacher.assumed.model, teacher.source
        if model.learner is not problem.learner or space.translates:
            model = adapt_learner(problem.learner, space.translated)
        return Plant(problem, space, model, teacher.sensor_on(model))

    def init(self, seed: int, runs: int, initial: ArrayLike | None) -> PlantState:
        """The learners at ``initial``, or at draws from the prior that are mapped by G."""
        problem = self.problem
        maps = draw_maps(problem.channel, seed, runs, problem.dim)
        if initial is not None:
            weights = starting_weights(initial, runs, self.model.shape)
        elif problem.learner_dim != problem.dim:
            raise ValueError("initial must be given: the prior is not of the learner's dimension")
        else:
            weights = mapped(maps, np.array([self._draw_start(seed, run) for run in range(runs)]))
        target = (
            None if problem.target is None else mapped(maps, for_each_run(problem.target, runs))
        )
        if problem.learner_target is not None:
            target = for_each_run(problem.learner_target, runs)
        delay = 0 if self.sensor.is_readout else problem.channel.delay
        in_transit = np.zeros((runs, delay, *self.sensor.shape)) if delay else None
        return PlantState(self.model.init(weights), maps, target, in_transit)

    def step(
        self, state: PlantState, examples: Examples, noise: Disturbance
    ) -> tuple[PlantState, Any]:
        """The learners after these examples, and the measurement that reaches the teacher now."""
        translations, measure = self._translations, self.sensor.measure
        x = examples.x if translations is None else translations.rows(examples.index)
        x = deliver(self.problem.channel, x, state.G, noise)
        before, feedback, answers = state.learner.weights, None, None
        if self._gives_answers:
            feedback = answer(self.model, before, x, noise)
            answers = np.where(noise.lost, np.nan, feedback.T).T
        learner = self.model.learn(state.learner, x, examples.y, answers)
        if noise.process_noise is not None:
            drift = (noise.process_noise.T * ~examples.probe).T
            learner = with_parts(learner, {"weights": learner.weights + drift})
        if measure is not None:
            feedback = measure(before, learner.weights, x, noise.feedback_noise)
        elif self.sensor.is_readout:
            return (after := state.replaced(learner=learner, answers=answers)), self.read(after)
        feedback, in_transit = send_back(feedback, state.in_transit, noise)
        return state.replaced(learner=learner, in_transit=in_transit, answers=answers), feedback

    def read(self, state: PlantState) -> Array | None:
        """What can be measured without an example: the weights, or the outputs on the pool."""
        maps = None if state.G is None else state.G.mT
        return self.sensor.read(mapped(maps, state.learner.weights))

    def error(self, state: PlantState) -> Array:
        """The goal's value for each run. For a classroom it is the root mean square."""
        return self.errors(state.learner.weights[:, None], state)[:, 0]

    def errors(self, weights: Array, state: PlantState) -> Array:
        """The same for weights that have an axis of steps after that of the runs."""
        goal, members, target = self._goal, len(self.model.members), state.target
        if target is not None:
            target = target[:, None, None] if members else target[:, None]
        e = goal.offset(weights, target)
        if state.G is not None and not goal.is_euclidean:
            e = mapped(state.G.mT, e)
        errors = goal.error(e.reshape(-1, *e.shape[2:])).reshape(e.shape[:2])
        return errors / members**0.5 if members else errors

    def noise(self, seed: int, runs: int) -> Noise:
        """What the channel will add to these runs."""
        return Noise(self.problem.channel, seed, runs, self.model.shape, self.source.translated)

    @cached_property
    def _goal(self) -> Any:
        return self.problem.goal.for_learner(self.model)

    @cached_property
    def _gives_answers(self) -> bool:
        """Whether anything needs the answers: the teacher, the learner's rule, or a log."""
        temperature = self.problem.channel.temperature
        return self.sensor.is_answer or self.model.needs_answer or temperature > 0

    @cached_property
    def _translations(self) -> Any:
        """The rows that the learner sees in place of those of a paired pool."""
        return self.source.translated if self.source.translates else None

    def _draw_start(self, seed: int, run: int) -> Array:
        rng, shape = generator(seed, run, Stream.START), self.model.shape
        return np.reshape([self.problem.prior.sample(rng) for _ in np.ndindex(shape[:-1])], shape)
