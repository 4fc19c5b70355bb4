"""The description of a teacher."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TypedDict, get_args

from numpy.typing import ArrayLike

from mtcontrol import _checks
from mtcontrol._random import Seed, as_seed
from mtcontrol.channel import draw_maps
from mtcontrol.controllers import Controller
from mtcontrol.learners import Learner
from mtcontrol.observers.protocol import Measure, NoObserver, Observer
from mtcontrol.problem import Problem
from mtcontrol.signals import Gaussian
from mtcontrol.teachers.lesson import Lesson
from mtcontrol.teachers.tutor import Tutor


class Assumptions(TypedDict, total=False):
    """The keywords that every teacher takes; see :class:`Teacher`."""

    learner: Learner | None
    prior: Gaussian | None
    noise_variance: float | None


@dataclass(frozen=True, eq=False)
class Teacher:
    """An observer and a controller, with what they assume about the learner.

    Parameters
    ----------
    observer : Observer or None
        How the teacher keeps track of the learner. None keeps no track.
    controller : Controller
        How it chooses the next example.
    learner : Learner, optional
        The learner that it assumes. The default, as for the next two, is the problem's.
    prior : Gaussian, optional
        The distribution that it assumes for the learner's start.
    noise_variance : float, optional
        The variance σ² that it assumes for the noise on a score.
    """

    observer: Observer = None  # type: ignore[assignment]
    controller: Controller = None  # type: ignore[assignment]
    _: KW_ONLY
    learner: Learner | None = None
    prior: Gaussian | None = None
    noise_variance: float | None = None

    def __post_init__(self) -> None:
        if self.observer is None:
            _checks.settle(self, observer=NoObserver())
        _checks.instance("observer", self.observer, Observer, "an observer, such as Kalman()")
        _checks.one_of("the observer's measures", self.observer.measures, get_args(Measure))
        _checks.instance("controller", self.controller, Controller, "an object with choose()")
        if self.learner is not None:
            _checks.instance("learner", self.learner, Learner, "a learner")
        if self.prior is not None:
            _checks.instance("prior", self.prior, Gaussian, "a Gaussian")
        if self.noise_variance is not None:
            variance = _checks.number("noise_variance", self.noise_variance, at_least=0)
            _checks.settle(self, noise_variance=variance)

    def start(
        self, problem: Problem, *, initial: ArrayLike | None = None, rng: Seed = None
    ) -> Lesson:
        """Begin to teach, step by step, a learner that lives elsewhere.

        Parameters
        ----------
        problem : Problem
        initial : array_like, optional
            The first measurement, for an observer that takes one: the learner's weights in its
            own space, shape (d,), for ``FullState``; its outputs on the pool, shape (N,),
            for ``Outputs``.
        rng : int or numpy.random.Generator, optional
            The seed of the teacher's own draws, which are those of run 0 in a simulation.
        """
        tutor = Tutor(problem, self, as_seed(rng))
        return Lesson(
            tutor, initial, draw_maps(problem.channel, tutor.assumed.seed, 1, problem.dim)
        )
