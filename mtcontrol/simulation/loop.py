"""The one loop that every teacher runs in."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol._progress import progress_bar
from mtcontrol._random import Seed, as_seed
from mtcontrol._version import __version__
from mtcontrol.channel import draw_disturbances
from mtcontrol.observers.kalman import GaussianObserver
from mtcontrol.problem import Problem, StabilityWarning
from mtcontrol.results import Result
from mtcontrol.results.settings import describe
from mtcontrol.simulation.memory import check_fits
from mtcontrol.simulation.plant import Plant, PlantState
from mtcontrol.simulation.recorder import Recorder
from mtcontrol.spaces import Pool
from mtcontrol.teachers import Teacher
from mtcontrol.teachers.tutor import TeacherState, Tutor

# A run has diverged once its error, or its belief, is this many times the size that it started at.
_DIVERGED = 1e6


@dataclass(frozen=True)
class Options:
    """How a loop is run, checked once; see :func:`~mtcontrol.simulate`."""

    steps: int
    runs: int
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
        if runs is None:
            starts = np.empty(0) if initial is None else _checks.numeric("initial", initial)
            runs = max(len(starts), 1) if starts.ndim == 2 else 1
        for name, choice in (("keep_covariances", keep_covariances), ("progress", progress)):
            if choice is not None:
                _checks.flag(name, choice)
        return Options(
            _checks.integer("steps", steps, at_least=0),
            _checks.integer("runs", runs),
            as_seed(rng),
            initial,
            None if tolerance is None else _checks.number("tolerance", tolerance, at_least=0),
            keep_covariances,
            progress,
        )


class Loop:
    """A teacher and its learners, checked and ready to run."""

    def __init__(self, problem: Problem, teacher: Teacher, options: Options) -> None:
        _checks.instance("teacher", teacher, Teacher, "a Teacher, such as teachers.smtl_f()")
        self.problem, self.teacher, self.options = problem, teacher, options
        self.tutor = Tutor(problem, teacher, options.seed)
        self.plant = Plant(problem, self.tutor.source, self.tutor.measures)
        self._check_size()
        self.learners = self.plant.init(options.seed, options.runs, options.initial)
        self.teachers = self.tutor.init(options.runs, self.plant.inspect(self.learners))
        self.recorder = Recorder(
            (options.runs, options.steps),
            problem.learner_dim,
            self.tutor.assumed.space,
            self.teachers.belief,
            options.keep_covariances,
        )

    def run(self, name: str) -> Result:
        """Go round the block diagram until every run has ended."""
        options, problem, recorder = self.options, self.problem, self.recorder
        noise = draw_disturbances(
            problem.channel, options.seed, options.runs, options.steps, problem.learner_dim
        )
        recorder.allocate()
        diverged = np.zeros(options.runs, dtype=bool)
        limit = _DIVERGED * (
            1 + np.linalg.norm(problem.target) + _size(self.learners, self.teachers)
        )
        learners, teachers = self._going_on(self.learners, self.teachers, limit, diverged)
        for step in progress_bar(range(options.steps), name, "step", options.progress):
            if not teachers.run.size:
                break
            examples, teachers = self.tutor.ask(teachers)
            now = noise.at(teachers.run, step)
            learners, measurement = self.plant.step(learners, examples, now)
            measurement = self.tutor.heard(examples, measurement)
            teachers = self.tutor.tell(teachers, examples, measurement)
            recorder.record_step(teachers.run, step, examples, measurement, teachers.belief)
            learners, teachers = self._going_on(learners, teachers, limit, diverged)
        return self._result(name, diverged)

    def _going_on(
        self, learners: PlantState, teachers: TeacherState, limit: Array, diverged: Array
    ) -> tuple[PlantState, TeacherState]:
        """Record the new states, and drop the runs that have arrived or diverged."""
        runs, error = teachers.run, learners.error
        weights = learners.learner.weights
        self.recorder.record_state(runs, teachers.step, weights, error, teachers.belief)
        going = _size(learners, teachers) <= limit[runs]
        diverged[runs] = ~going
        if self.options.tolerance is not None:
            going &= error > self.options.tolerance
        if going.all():
            return learners, teachers
        return learners.select(going), teachers.select(going)

    def _check_size(self) -> None:
        """Refuse what is hopeless before even the first states are made."""
        options, space = self.options, self.tutor.source
        if isinstance(space, Pool) and not space.repeats and options.steps > len(space):
            raise ValueError(
                f"steps must be at most the {len(space)} rows of a pool that forbids repeats, "
                f"got {options.steps}"
            )
        states = 8 * options.runs * (options.steps + 1) * (self.problem.learner_dim + 6)
        check_fits(states, "use fewer steps or fewer runs")

    def _result(self, name: str, diverged: Array) -> Result:
        options, assumed = self.options, self.tutor.assumed
        result = Result(
            **self.recorder.finish(),
            **self._filter_model(),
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
                "assumed": describe(
                    {"learner": assumed.learner, "noise_variance": assumed.noise_variance}
                ),
                "measures": self.tutor.measures,
                "tolerance": options.tolerance,
                "initial": "prior" if options.initial is None else "given",
            },
        )
        if diverged.any():
            warnings.warn(
                f"{diverged.sum()} of {options.runs} runs of {name} diverged and were stopped, the "
                f"first at step {result.lengths[diverged].min()}; lower the rate, or use shorter "
                "examples",
                StabilityWarning,
                stacklevel=4,
            )
        return result

    def _filter_model(self) -> dict[str, Any]:
        """The matrices that a Gaussian observer assumed, from which its filter can be run again."""
        observer, assumed = self.tutor.observer, self.tutor.assumed
        if not isinstance(observer, GaussianObserver):
            return {}
        return {
            "prior_covariance": assumed.prior.covariance,
            "process_noise": np.asarray(observer.process_noise),
        }


def _size(learners: PlantState, teachers: TeacherState) -> Array:
    """How far each run is from home: its error, and the extent of the teacher's belief."""
    belief, size = teachers.belief, learners.error
    if belief.mean is not None:
        size = size + np.abs(belief.mean).max(axis=-1)
    if belief.covariance is not None and not belief.certain:
        size = size + np.sqrt(np.abs(belief.covariance.trace(axis1=-2, axis2=-1)))
    return size
