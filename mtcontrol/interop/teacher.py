"""The teacher as a python-control system."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import control
import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Seed
from mtcontrol.interop.vectors import Layout, flags_probes, signal_names
from mtcontrol.problem import Problem
from mtcontrol.signals import Belief, Examples
from mtcontrol.states import copied, given_parts
from mtcontrol.teachers import Teacher
from mtcontrol.teachers.compensator import Compensator, TeacherState


def teacher_system(
    problem: Problem, teacher: Teacher, *, initial: ArrayLike | None = None, rng: Seed = None
) -> control.NonlinearIOSystem:
    """The observer and the controller, as a discrete system named ``teacher``.

    - States: ``step``, then the belief and the controller's memory. At step 0 the teacher stands at
      its prior whatever the other states hold, so the zero state is the right start.
    - Inputs: ``feedback`` and ``lost`` (1 where it was lost), unless the observer measures nothing.
    - Outputs: ``x[j]``, ``y`` (0 for a probe), ``index``, ``mean[j]`` where there is one, and
      ``probe`` if the labels are not binary. With no example left, it gives the probe x = 0.

    Parameters
    ----------
    problem : Problem
    teacher : Teacher
    initial, rng
        As for :meth:`~mtcontrol.Teacher.start`.
    """
    checks.instance("teacher", teacher, Teacher, "a Teacher")
    lesson = teacher.start(problem, initial=initial, rng=rng)
    return compensator_system(lesson._compensator, lesson._state)


def compensator_system(teacher: Compensator, start: TeacherState) -> control.NonlinearIOSystem:
    """A teacher at work as a system that begins at ``start``, which holds one run."""
    layout, shape, space = (
        Layout(_changing(start)),
        teacher.sensor.shape,
        teacher.assumed.space,
    )

    # python-control asks for the outputs several times a step, and the choice is the costly part.
    @lru_cache(maxsize=1)
    def choose(state_bytes: bytes) -> tuple[Examples, TeacherState]:
        vector = np.frombuffer(state_bytes)
        state = start if round(vector[0]) == 0 else _restored(layout.unpack(vector), start)
        if teacher.why_exhausted(state):
            return Examples(np.zeros((1, space.dim)), np.array([np.nan]), np.array([0])), state
        return teacher.ask(state)

    def update(time: float, vector: Array, signals: Array, params: Any) -> Array:
        examples, state = choose(vector.astype(float).tobytes())
        feedback = None
        if (
            teacher.sensor.name != "nothing"
            and abs(signals[-1]) < 0.5
            and state.step >= teacher.delay
        ):
            feedback = checks.array("feedback", signals[:-1], ("entries",)).reshape(shape)
        measurement = teacher.received(state, examples, teacher.checked_feedback(feedback))
        return layout.pack(_changing(teacher.tell(copied(state), examples, measurement)))

    def output(time: float, vector: Array, signals: Array, params: Any) -> Array:
        examples, state = choose(vector.astype(float).tobytes())
        mean = [] if state.belief.mean is None else state.belief.mean.ravel()
        probe: Any = examples.probe if flags_probes(space.labels) else []
        return np.concatenate(
            [examples.x[0], np.nan_to_num(examples.y), examples.index, mean, probe]
        )

    means = [] if start.belief.mean is None else signal_names("mean", start.belief.mean.shape[1:])
    probe = ["probe"] * flags_probes(space.labels)
    return control.nlsys(
        update,
        output,
        states=layout.names,
        inputs=0
        if teacher.sensor.name == "nothing"
        else [*signal_names("feedback", shape), "lost"],
        outputs=[*signal_names("x", (space.dim,)), "y", "index", *means, *probe],
        dt=1,
        name="teacher",
    )


def _changing(state: TeacherState) -> TeacherState:
    """The state without what is constant: the run's index, and a covariance that is always zero."""
    late = state.late and state.late.replaced(belief=_of_fixed_size(state.late.belief))
    return state.replaced(run=None, belief=_of_fixed_size(state.belief), late=late)


def _of_fixed_size(belief: Belief) -> Belief:
    if belief.members is not None:
        belief = belief.replaced(members=tuple(map(_of_fixed_size, belief.members)))
    # An observer may leave the innovation out until it has had a score.
    for name in ("innovation", "innovation_variance"):
        if name not in given_parts(belief) and belief.mean is not None:
            belief = belief.replaced(**{name: np.full(1, np.nan)})
    return belief.replaced(covariance=None) if belief.certain else belief


def _restored(state: TeacherState, start: TeacherState) -> TeacherState:
    late = state.late and state.late.replaced(belief=_whole(state.late.belief, start.belief))
    return state.replaced(run=start.run, belief=_whole(state.belief, start.belief), late=late)


def _whole(belief: Belief, first: Belief) -> Belief:
    if belief.members is not None:
        belief = belief.replaced(members=tuple(map(_whole, belief.members, first.members)))
    return belief.replaced(covariance=first.covariance) if belief.certain else belief
