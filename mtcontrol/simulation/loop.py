"""The one loop that every teacher runs in."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, every
from mtcontrol._plumbing.memory import check_fits
from mtcontrol._plumbing.progress import progress_bar
from mtcontrol._plumbing.streams import Seed, as_seed
from mtcontrol._version import __version__
from mtcontrol.learners.model import Model
from mtcontrol.problem import Problem, StabilityWarning
from mtcontrol.results import Result
from mtcontrol.results.dynamics import Dynamics, along_runs, owners
from mtcontrol.results.settings import describe
from mtcontrol.signals import Belief
from mtcontrol.simulation.plant import Plant, PlantState
from mtcontrol.simulation.recorder import Recorder, total_variance
from mtcontrol.teachers import Teacher
from mtcontrol.teachers.compensator import Compensator, TeacherState

# A run has diverged once its error, or its belief, is this many times the size that it started at.
_DIVERGED = 1e6


@dataclass(frozen=True)
class Options:
    """How a loop is run, checked once; see :func:`~mtcontrol.simulate`."""

    steps: int
    runs: int | None
    seed: int
    initial: ArrayLike | None
    tolerance: float | None
    keep_covariances: bool | None
    progress: bool | None

    @staticmethod
    def checked(
        steps: int,
        runs: int | None,
        rng: Seed,
        initial: ArrayLike | None,
        tolerance: float | None,
        keep_covariances: bool | None,
        progress: bool | None,
    ) -> Options:
        for name, choice in (("keep_covariances", keep_covariances), ("progress", progress)):
            if choice is not None:
                checks.flag(name, choice)
        return Options(
            checks.integer("steps", steps, at_least=0),
            None if runs is None else checks.integer("runs", runs),
            as_seed(rng),
            initial,
            None if tolerance is None else checks.number("tolerance", tolerance, at_least=0),
            keep_covariances,
            progress,
        )


def count_runs(runs: int | None, initial: ArrayLike | None, axes: int) -> int:
    """The runs that were asked for; or one for each start, whose weights have so many axes."""
    starts = np.empty(0) if initial is None else checks.numeric("initial", initial)
    return runs or (max(len(starts), 1) if starts.ndim == axes + 1 else 1)


class Loop:
    """A teacher and its learners, checked and ready to run."""

    def __init__(self, problem: Problem, teacher: Teacher, options: Options) -> None:
        checks.instance("teacher", teacher, Teacher, "a Teacher, such as teachers.smtl_f()")
        self.problem, self.teacher, self.options = problem, teacher, options
        self.compensator = compensator = Compensator(problem, teacher, options.seed)
        self.plant = Plant(problem, compensator.source, compensator.sensor)
        self.runs = count_runs(options.runs, options.initial, len(problem.learner_shape))
        self.recorder = Recorder(self.runs, options.steps, problem.learner_shape, compensator)
        self._check_size()
        self.learners = self.plant.init(options.seed, self.runs, options.initial)
        if self.runs > 1:
            Model.on(problem.learner, compensator.source.translated).require_runs_apart()
            if teacher.learner is not None:
                Model.of(compensator.assumed).require_runs_apart()
        self.teachers = compensator.init(self.runs, self.plant.read(self.learners))
        self.recorder.make_room_for(self.teachers.belief, options.keep_covariances)

    def run(self, name: str) -> Result:
        """Go round the block diagram until every run has ended."""
        options, problem, compensator = self.options, self.problem, self.compensator
        noise = self.plant.noise(options.seed, self.runs)
        self.recorder.allocate()
        diverged = np.zeros(self.runs, dtype=bool)
        start = _size(
            self.learners.error, self.teachers.belief, total_variance(self.teachers.belief)
        )
        limit = _DIVERGED * (1 + np.linalg.norm(problem.target) + start)
        learners, teachers = self._unfinished(self.learners, self.teachers, limit, diverged)
        steps = progress_bar(range(options.steps), name, "step", options.progress)
        for step, disturbance in zip(steps, noise.each_step(options.steps), strict=True):
            if not (runs := teachers.run).size:
                break
            if len(runs) < self.runs:
                disturbance = disturbance.select(runs)
            examples, teachers = compensator.ask(teachers)
            learners, measurement = self.plant.step(learners, examples, disturbance)
            measurement = compensator.received(teachers, examples, measurement)
            self.recorder.record_step(runs, step, examples, measurement, teachers.belief)
            teachers = compensator.tell(teachers, examples, measurement)
            learners, teachers = self._unfinished(learners, teachers, limit, diverged)
        return self._result(name, diverged)

    def _unfinished(
        self, learners: PlantState, teachers: TeacherState, limit: Array, diverged: Array
    ) -> tuple[PlantState, TeacherState]:
        """Record the new states, and drop the runs that have arrived or diverged."""
        runs, error, belief = teachers.run, learners.error, teachers.belief
        weights, trace = learners.learner.weights, total_variance(belief)
        self.recorder.record_state(runs, teachers.step, weights, error, belief, trace)
        active = _size(error, belief, trace) <= limit[runs]
        if not every(active):
            self.compensator.refuse_nan(teachers, error <= limit[runs])
            diverged[runs] = ~active
        if self.options.tolerance is not None:
            active &= error > self.options.tolerance
        if every(active):
            return learners, teachers
        return learners.select(active), teachers.select(active)

    def _check_size(self) -> None:
        """Refuse what is hopeless before even the first states are made."""
        steps, space, most = self.options.steps, self.compensator.source, self.compensator.max_steps
        if not space.repeats and steps > len(space):
            raise ValueError(
                f"steps must be at most the {len(space)} rows of a pool that forbids repeats, "
                f"got {steps}"
            )
        if most is not None and steps > most:
            raise ValueError(f"steps must be at most the controller's {most} examples, got {steps}")
        check_fits(self.recorder.size, "use fewer steps or fewer runs")

    def _result(self, name: str, diverged: Array) -> Result:
        options = self.options
        result = Result(
            **self.recorder.finish(),
            name=name,
            diverged=diverged,
            target=self.problem.target,
            learner_target=self.learners.target,
            maps=self.learners.G,
            seed=options.seed,
            version=__version__,
            settings={
                "problem": describe(self.problem),
                "teacher": describe(self.teacher),
                **self.recorder.assumptions(),
                "translated": self.problem.examples.translates,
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
        assumed = self.recorder.dynamics(result)
        return result.with_dynamics(self._true_dynamics(result, assumed) | assumed)

    def _true_dynamics(self, result: Result, assumed: Dynamics) -> Dynamics:
        """In the teacher's space. Only a least-squares learner is known to look alike behind G."""
        context, found = self.compensator.assumed, {}
        pairs = zip(context.members or (context,), assumed.values(), strict=True)
        for (whose, learner), (own, arrays) in zip(
            owners("true", self.problem.learner), pairs, strict=True
        ):
            same = learner is own.learner and self.teachers.belief.rate is None
            model = Model.of(own) if same else Model.on(learner, own.space)
            if not result.translated and (result.maps is None or model.least_squares):
                found[whose] = arrays if same else along_runs(model, result)
        return found


def _size(error: Array, belief: Belief, trace: Array | float) -> Array:
    """How far each run is from home: its error, and the extent of the teacher's belief."""
    if belief.mean is not None:
        error = error + np.maximum.reduce(np.abs(belief.mean).reshape(len(error), -1), 1)
    return error + np.sqrt(np.abs(trace))
