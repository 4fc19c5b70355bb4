"""The description of a teacher."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TypedDict

from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.files import PathLike
from mtcontrol._plumbing.streams import Seed, as_seed
from mtcontrol.adapters.sensor import check_measures
from mtcontrol.controllers import Controller, StatefulController
from mtcontrol.learners import Learner
from mtcontrol.observers.no_observer import NoObserver
from mtcontrol.problem import Problem
from mtcontrol.protocols import Observer
from mtcontrol.signals import Gaussian
from mtcontrol.teachers.lesson import Lesson, resume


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
        How the teacher keeps track of the learner. With None, it keeps no belief.
    controller : Controller or StatefulController
        How it chooses the next example.
    learner : Learner, optional
        The learner that it assumes. The default is the problem's, as it is for ``prior`` and
        ``noise_variance``.
    prior : Gaussian, optional
        The distribution that it assumes for the learner's starting weights.
    noise_variance : float, optional
        The variance σ² that it assumes for the noise on a score.

    See Also
    --------
    mtcontrol.simulate : Runs a teacher on simulated learners.
    smtl_f, omniscient : Published choices of the two blocks.

    Examples
    --------
    >>> problem = mt.Problem(mt.QuadraticLearner(0.1), [1, 0], mt.Ball(1, dim=2))
    >>> mt.Teacher(mt.observers.Kalman(), mt.controllers.Greedy()).start(problem)
    <Lesson at step 0, expects score>
    """

    observer: Observer = None  # type: ignore[assignment]
    controller: Controller | StatefulController = None  # type: ignore[assignment]
    _: KW_ONLY
    learner: Learner | None = None
    prior: Gaussian | None = None
    noise_variance: float | None = None

    def __post_init__(self) -> None:
        if self.observer is None:
            checks.set_fields(self, observer=NoObserver())
        checks.instance("observer", self.observer, Observer, "an observer, such as Kalman()")
        check_measures("the observer's measures", self.observer.measures)
        kinds = Controller, StatefulController
        checks.instance("controller", self.controller, kinds, "an object with choose() or step()")
        if self.learner is not None:
            checks.instance("learner", self.learner, Learner, "a learner")
        if self.prior is not None:
            checks.instance("prior", self.prior, Gaussian, "a Gaussian")
        if self.noise_variance is not None:
            variance = checks.number("noise_variance", self.noise_variance, at_least=0)
            checks.set_fields(self, noise_variance=variance)

    def start(
        self, problem: Problem, *, initial: ArrayLike | None = None, rng: Seed = None
    ) -> Lesson:
        """Start a :class:`Lesson`, in which you supply the learner and step the teacher.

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
        return Lesson(problem, self, as_seed(rng), initial)

    def resume(self, problem: Problem, path: PathLike, *, check: bool = True) -> Lesson:
        """Go on with a lesson that :meth:`Lesson.save` wrote, in this process or another.

        Parameters
        ----------
        problem : Problem
        path : str or path
        check : bool
            Whether to compare the settings of the problem and the teacher with the saved ones.
            Those are each block's class and public attributes, and not its code. Without the check
            the new settings apply from here on, to the belief and the memory that were saved.

        Raises
        ------
        ValueError
            If a setting differs by more than round-off; the message names it and gives both values.
            Also if the saved state does not fit the problem, or if the file is damaged.
        """
        checks.instance("problem", problem, Problem, "a Problem")
        return resume(problem, self, path, checks.flag("check", check))
