"""Stepping a teacher by hand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.files import PathLike
from mtcontrol.adapters.observer import is_kalman_filter
from mtcontrol.channel import draw_maps, mapped
from mtcontrol.controllers import Candidates, Greedy, Terms
from mtcontrol.log import Log
from mtcontrol.problem import Problem
from mtcontrol.signals import Belief, Context, Example, Examples
from mtcontrol.teachers import lesson_file
from mtcontrol.teachers.compensator import Compensator, TeacherState
from mtcontrol.teachers.lesson_log import LessonLog

if TYPE_CHECKING:
    from filterpy.kalman import KalmanFilter


class Lesson:
    """A teacher at work on one learner, which you step yourself by ``ask`` and ``tell``.

    Call ``ask``, show the example to your learner, and pass its feedback to ``tell``. A lesson
    comes from :meth:`Teacher.start`. A call that raises an error leaves the lesson as it was.

    See Also
    --------
    Teacher.resume : Goes on with a saved lesson.

    Examples
    --------
    >>> problem = mt.Problem(mt.QuadraticLearner(0.1), [1, 0], mt.Pool([[1, 0], [0, 1]]))
    >>> lesson = mt.teachers.smtl_f().start(problem)
    >>> lesson.ask().x
    array([1., 0.])
    >>> lesson.tell(0.4)
    >>> lesson.belief.mean
    array([0.4, 0. ])
    """

    def __init__(
        self, problem: Problem, teacher: Any, seed: int, initial: ArrayLike | None
    ) -> None:
        self._problem, self._teacher = problem, teacher
        self._compensator, self._maps = Compensator(problem, teacher, seed), None
        if self._compensator.sensor.name == "weights":
            self._maps = draw_maps(problem.channel, seed, 1, problem.dim)
        self._initial = first_measurement(self._compensator, teacher.observer, initial)
        self._first = self._state = self._compensator.init(1, self._mapped_back(self._initial))
        self._pending: tuple[Examples, TeacherState] | None = None
        self._asked: Example | None = None
        self._log = LessonLog(self._compensator)

    def __repr__(self) -> str:
        return f"<Lesson at step {self.step}, expects {self.expects}>"

    @property
    def step(self) -> int:
        """How many rounds of ``ask`` and ``tell`` have been completed."""
        return self._state.step

    @property
    def belief(self) -> Belief:
        """The teacher's current belief, with a (d,) ``mean``, a (d, d) ``covariance`` and more."""
        return self._state.belief.map(checks.read_only).select(0)

    @property
    def context(self) -> Context:
        """The context that the controller gets at the current step."""
        return self._compensator.context(self._state).select(0)

    @property
    def expects(self) -> str:
        """The kind of feedback that ``tell`` needs now.

        It is "nothing", "score", "answer", "outputs" or "weights"; see
        :class:`~mtcontrol.observers.Observer`. A sensor of your own goes by the name of its class.
        The teacher :func:`lfo` expects nothing once it has stopped probing, and no teacher expects
        anything before the channel's delay has passed.
        """
        teacher = self._compensator
        awaited = self.step >= teacher.delay
        if not teacher.controller.feedback_while_teaching:
            awaited = teacher.awaited(self._state, self._next()[0])[0]
        return teacher.sensor.name if awaited else "nothing"

    def ask(self) -> Example:
        """The next example. Until ``tell`` is called, asking again gives the same one."""
        if self._asked is None:
            self._asked = self._next()[0].of_run(0)
        return self._asked

    def tell(self, feedback: ArrayLike | None = None, *, shown: Example | None = None) -> None:
        """Give the teacher the feedback on the last example, so that it updates its belief.

        Parameters
        ----------
        feedback : float, array_like or None
            The feedback of the kind that :attr:`expects` names, or None, NaN or a masked value if
            it was lost. With two labels, an answer may be True for the higher and False for the
            lower. Weights are in the learner's space. For a classroom, give one value for each
            member. If the channel has a ``delay`` of k, pass what arrives now: None for the first k
            examples, and then the feedback on the example k steps before this one. A teacher that
            expects nothing ignores the feedback, but if the channel has a temperature, the
            :meth:`log` records it as an answer.
        shown : Example, optional
            The example that the learner saw, if that was not the one asked for. It must be in the
            problem's space. The observer uses this example, but a controller that has a plan keeps
            to its plan.
        """
        if self._asked is None:
            hint = "; give what arrives after the last one to final_belief()"
            raise RuntimeError(
                "tell() was called before ask(): there is no example to report on"
                + (hint if self._compensator.delay and self.step else "")
            )
        examples, state = self._next()
        if shown is not None:
            checks.instance("shown", shown, Example, "an Example")
            examples = Examples.stack([self._compensator.assumed.space.admit(shown)])
        measurement = self._mapped_back(self._compensator.checked_feedback(feedback))
        overheard = self._log.kind != self._compensator.sensor.name
        answer = self._compensator.checked_feedback(feedback, "answer") if overheard else None
        if self.step < (delay := self._compensator.delay) and not np.isnan(measurement).all():
            raise ValueError(
                f"feedback must be None at step {self.step}: with the channel's delay of {delay}, "
                f"that on the first example arrives at step {delay}"
            )
        measurement = self._compensator.received(state, examples, measurement)
        with np.errstate(over="raise", invalid="raise"):
            state = self._compensator.tell(state, examples, measurement)
        self._compensator.refuse_nan(state)
        self._state, self._pending, self._asked = state, None, None
        self._log.add(examples, answer if overheard else measurement)

    def log(self) -> Log:
        """The trials so far, with the answers or the scores that were told. ``save`` keeps them."""
        return self._log.as_log(self.step)

    def final_belief(self, feedback: Iterable[ArrayLike | None]) -> Belief:
        """The belief once the feedback that a ``delay`` still holds back has arrived.

        The lesson stays as it is, so you can still go on with it.

        Parameters
        ----------
        feedback : sequence
            The feedback, as for ``tell``, on each of the last k examples, the oldest first. Here k
            is the delay, or the number of steps so far if that is less.
        """
        teacher = self._compensator
        late = list(checks.instance("feedback", feedback, Iterable, "a list"))
        if len(late) != (count := min(self.step, teacher.delay)):
            raise ValueError(
                f"feedback must have an entry for each of the {count} examples whose feedback is "
                f"still to come, with None for any that is lost; got {len(late)}"
            )
        measurements = [teacher.checked_feedback(each) for each in late]
        with np.errstate(over="raise", invalid="raise"):
            state = teacher.caught_up(self._state, measurements)
        teacher.refuse_nan(state)
        return state.belief.map(checks.read_only).select(0)

    def terms(self) -> Terms:
        """The exploration, exploitation and regularisation terms of the next example.

        See :class:`~mtcontrol.controllers.Terms` for their formulas.
        """
        return Greedy().terms(self.belief, self.context, self._next()[0].of_run(0))

    def candidates(self) -> Candidates:
        """How good each row of the pool is as the next example, with its best label and scale."""
        candidates = self._compensator.controller.candidates or Greedy().candidates
        return candidates(self.belief, self.context)

    def kalman_filter(self) -> KalmanFilter:
        """A snapshot of the observer as a filterpy ``KalmanFilter``, set up for the next example.

        With that example's label y and the score s, ``predict(u=y)`` and then ``update(s)`` take it
        to the lesson's next belief (for a probe, u is 0). Changing it leaves the lesson as it is.
        """
        observer = self._teacher.observer
        if not is_kalman_filter(observer):
            raise ValueError(f"observer {type(observer).__name__} is no Kalman filter")
        context = self._compensator.context(self._state)
        if context.of_members or self._compensator.delay:
            raise ValueError("no single Kalman step follows a classroom, or feedback that is late")
        return observer.kalman_filter(self._state.belief, self._next()[0], context)

    def save(self, path: PathLike) -> None:
        """Write the lesson to one ``.npz`` file, which :meth:`Teacher.resume` reads back.

        The file is written completely or not at all. If you save between ``ask`` and ``tell``, the
        example is kept, and the resumed lesson can go straight on with ``tell``.
        """
        header = {
            "seed": self._compensator.assumed.seed,
            "initial": None if self._initial is None else self._initial[0].tolist(),
            "asked": self._asked is not None,
        }
        blocks = {"problem": self._problem, "teacher": self._teacher}
        state = self._state, self._pending, self._log.arrays()
        lesson_file.write(path, header, blocks, state, self._template())

    def _template(self) -> Any:
        return self._first, Examples(np.zeros((1, 1)), np.zeros(1))

    def _mapped_back(self, measurement: Any) -> Any:
        """Weights reach the observer as Gᵀθ̂, just as in a simulation, and it never sees G."""
        return measurement if self._maps is None else mapped(self._maps.mT, measurement)

    def _next(self) -> tuple[Examples, TeacherState]:
        if self._pending is None:
            if reason := self._compensator.why_exhausted(self._state):
                raise ValueError(reason)
            self._pending = self._compensator.ask(self._state)
        return self._pending


def resume(problem: Problem, teacher: Any, path: PathLike, check: bool) -> Lesson:
    """The lesson in a file. With ``check`` it must be one of this teacher on this problem."""
    header, arrays = lesson_file.LESSON.read(path)
    with _reading(path):
        difference = lesson_file.why_different(header, {"problem": problem, "teacher": teacher})
        seed, initial = checks.integer("seed", header["seed"], at_least=0), header["initial"]
    if check and difference:
        raise ValueError(
            f"{path} is a lesson with other settings: {difference}. Pass check=False to go on "
            "with the new ones"
        )
    lesson = Lesson(problem, teacher, seed, initial)
    with _reading(path):
        state, pending, *trials = lesson_file.read_state(header, arrays, lesson._template())
        if trials:  # Format 1 has none.
            lesson._log.restore(*trials)
        asked = header["asked"]
    if difference:
        if misfit := _misfit(state, lesson._first):
            raise ValueError(f"{path} cannot go on with this problem and teacher: {misfit}")
        state, pending = _refreshed(state), pending and (pending[0], _refreshed(pending[1]))
    lesson._state, lesson._pending = state, pending
    if asked:
        lesson.ask()
    return lesson


@contextmanager
def _reading(path: PathLike) -> Iterator[None]:
    try:
        yield
    except lesson_file.UnknownRecord as error:
        raise ValueError(f"{path} cannot go on with this problem and teacher: {error}") from None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error!r}") from None


def _misfit(saved: TeacherState, first: TeacherState) -> str | None:
    """Why a state that was saved under other settings cannot stand in for a new lesson's."""

    def shapes(state: TeacherState) -> dict[str, tuple[int, ...] | None]:
        belief = state.belief
        arrays = {
            "the belief's mean": belief.mean,
            "the belief's outputs": belief.outputs if belief.mean is None else None,
            "the covariance of the learner's whole state": belief.state_covariance,
            "the list of rows that are left": state.available,
            "the feedback that is still to come": state.late and state.late.pending.y,
        }
        return {name: None if a is None else np.shape(a)[1:] for name, a in arrays.items()}

    if first.memory is not None and type(saved.memory) is not type(first.memory):
        return "the saved memory is that of another controller"
    old, new = shapes(saved), shapes(first)
    differing = (name for name in old if old[name] != new[name])
    return next((f"the shape of {n} was {old[n]}, and is now {new[n]}" for n in differing), None)


def _refreshed(state: TeacherState) -> TeacherState:
    """The state without what its beliefs have computed from a pool, which may be another now."""

    def refresh(belief: Belief) -> Belief:
        return replace(belief, members=belief.members and tuple(map(refresh, belief.members)))

    late = state.late and state.late.replaced(belief=refresh(state.late.belief))
    return state.replaced(belief=refresh(state.belief), late=late)


def first_measurement(
    teacher: Compensator, observer: Any, initial: ArrayLike | None
) -> Array | None:
    """``initial`` with a leading axis of one run, for an observer whose sensor reads the start."""
    name, measures = type(observer).__name__, teacher.sensor.name
    if measures == "nothing" or not teacher.sensor.is_readout:
        if initial is not None:
            raise ValueError(f"initial is of no use to observer {name}, which cannot read it")
        return None
    if initial is None:
        raise ValueError(f"initial must be given: {name} reads the learner's {measures}")
    described = f"initial (the learner's {measures})"
    return checks.array(described, initial, teacher.sensor.shape)[None]
