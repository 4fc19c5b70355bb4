"""Stepping a teacher by hand."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.channel import mapped
from mtcontrol.controllers import Candidates, Greedy, Terms
from mtcontrol.observers.filterpy_form import loaded_filters
from mtcontrol.observers.kalman import GaussianObserver
from mtcontrol.observers.protocol import Measure
from mtcontrol.signals import Belief, Context, Example, Examples
from mtcontrol.teachers.tutor import TeacherState, Tutor

if TYPE_CHECKING:
    from filterpy.kalman import KalmanFilter


class Lesson:
    """One teacher and one learner that lives elsewhere: ``ask``, show the example, then ``tell``.

    A lesson comes from :meth:`Teacher.start`. A call that raises leaves it as it was.
    """

    def __init__(self, tutor: Tutor, initial: ArrayLike | None, maps: Array | None) -> None:
        self._tutor, self._maps = tutor, maps if tutor.measures == "weights" else None
        self._state = tutor.init(1, self._mapped_back(_first_measurement(tutor, initial)))
        self._choice: tuple[Examples, TeacherState] | None = None
        self._asked: Example | None = None

    def __repr__(self) -> str:
        return f"<Lesson at step {self.step}, expects {self.expects}>"

    @property
    def step(self) -> int:
        """How many examples have been asked and told."""
        return self._state.step

    @property
    def belief(self) -> Belief:
        """What the teacher believes now: ``mean``, (d,), ``covariance``, (d, d), and more."""
        return self._state.belief.map(_checks.read_only).select(0)

    @property
    def context(self) -> Context:
        """What the controller is told now."""
        return self._tutor.context(self._state).select(0)

    @property
    def expects(self) -> Measure:
        """What ``tell`` wants: "nothing", "score", "answer", "outputs" or "weights".

        See :class:`~mtcontrol.observers.Observer` for their meaning. LfO wants nothing once it has
        stopped probing.
        """
        listens = self._tutor.controller._listens_while_teaching
        return self._tutor.measures if listens or self._next()[0].probe[0] else "nothing"

    def ask(self) -> Example:
        """The next example. Until ``tell`` is called, asking again gives the same one."""
        if self._asked is None:
            self._asked = self._next()[0].of_run(0)
        return self._asked

    def tell(self, feedback: ArrayLike | None = None) -> None:
        """Report on the example that was asked for, and move on.

        Parameters
        ----------
        feedback : float, array_like or None
            What :attr:`expects` names; None or NaN where it was lost. Weights are in the
            learner's space. A teacher that expects nothing ignores a score.
        """
        if self._asked is None:
            raise RuntimeError("tell() was called before ask(): there is no example to report on")
        examples, state = self._next()
        measurement = self._mapped_back(checked_feedback(self._tutor, feedback))
        measurement = self._tutor.heard(examples, measurement)
        with np.errstate(over="raise", invalid="raise"):
            self._state = self._tutor.tell(state, examples, measurement)
        self._choice = self._asked = None

    def terms(self) -> Terms:
        """Lemma 3.1's exploration, exploitation and regularisation for the next example."""
        return Greedy().terms(self.belief, self.context, self._next()[0].of_run(0))

    def candidates(self) -> Candidates:
        """The score of every row of the pool now, with the label and the scale that earn it."""
        controller = self._tutor.controller
        scorer = controller if hasattr(controller, "candidates") else Greedy()
        return scorer.candidates(self.belief, self.context)

    def kalman_filter(self) -> KalmanFilter:
        """A snapshot of the observer as a filterpy ``KalmanFilter``, set up for the next example.

        With that example's label y and the score s, ``predict(u=y)`` and then ``update(s)`` take it
        to the lesson's next belief (for a probe, u is 0). Changing it leaves the lesson as it is.
        """
        observer = self._tutor.observer
        if not isinstance(observer, GaussianObserver):
            raise ValueError(f"observer {type(observer).__name__} is no Kalman filter")
        belief, context = self._state.belief, self._tutor.context(self._state)
        return next(loaded_filters(belief, self._next()[0], observer.process_noise, context))

    def _mapped_back(self, measurement: Any) -> Any:
        """Weights reach the observer as Gᵀθ̂, just as in a simulation, and it never sees G."""
        return measurement if self._maps is None else mapped(self._maps.mT, measurement)

    def _next(self) -> tuple[Examples, TeacherState]:
        if self._choice is None:
            self._choice = self._tutor.ask(self._state)
        return self._choice


def _first_measurement(tutor: Tutor, initial: ArrayLike | None) -> Array | None:
    observer, shape = type(tutor.observer).__name__, tutor.measurement_shape()
    if not shape:
        if initial is not None:
            raise ValueError(f"initial is of no use to observer {observer}, which cannot read it")
        return None
    if initial is None:
        raise ValueError(f"initial must be given: {observer} reads the learner's {tutor.measures}")
    return _checks.array(f"initial (the learner's {tutor.measures})", initial, shape)[None]


def checked_feedback(tutor: Tutor, feedback: Any) -> Array | None:
    """The feedback as a batch of one, with NaN where it was lost."""
    name, shape = f"feedback (the learner's {tutor.measures})", tutor.measurement_shape()
    if tutor.measures == "nothing":
        name = "feedback"
    values = _checks.numeric(name, np.nan if feedback is None else feedback)
    if values.shape in ((), shape) and np.isnan(values).all():
        values = np.full(shape, np.nan)
    elif shape:
        values = _checks.array(name, values, shape)
    else:
        values = np.array(_checks.number(name, feedback))
        if tutor.measures == "answer" and abs(values) != 1:
            raise ValueError(f"{name} must be the label -1 or +1, got {feedback}")
    return None if tutor.measures == "nothing" else values[None]
