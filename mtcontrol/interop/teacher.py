"""The teacher as a python-control system."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import Any

import control
import numpy as np
from numpy.typing import ArrayLike

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol._random import Seed
from mtcontrol.interop.vectors import Layout, signal_names
from mtcontrol.problem import Problem
from mtcontrol.signals import Examples
from mtcontrol.teachers import Teacher
from mtcontrol.teachers.lesson import checked_feedback
from mtcontrol.teachers.tutor import TeacherState, Tutor


def teacher_system(
    problem: Problem, teacher: Teacher, *, initial: ArrayLike | None = None, rng: Seed = None
) -> control.NonlinearIOSystem:
    """The observer and the controller, as a discrete system named ``teacher``.

    - States: ``step``, then the belief and the controller's memory. At step 0 the teacher stands at
      its prior whatever the other states hold, so the zero state is the right start.
    - Inputs: ``feedback`` and ``lost`` (1 where it was lost), unless the observer measures nothing.
    - Outputs: ``x[j]``, ``y`` (0 for a probe), ``index``, and ``mean[j]`` where there is one.
      Once a pool without repeats is used up, it gives the probe x = 0.

    Parameters
    ----------
    problem : Problem
    teacher : Teacher
    initial, rng
        As for :meth:`~mtcontrol.Teacher.start`.
    """
    _checks.instance("teacher", teacher, Teacher, "a Teacher")
    lesson = teacher.start(problem, initial=initial, rng=rng)
    return tutor_system(lesson._tutor, lesson._state)


def tutor_system(tutor: Tutor, start: TeacherState) -> control.NonlinearIOSystem:
    """A tutor as a system that begins at ``start``, a batch of one run."""
    layout, shape, space = Layout(_changing(start)), tutor.measurement_shape(), tutor.assumed.space

    # python-control asks for the outputs several times a step, and the choice is the costly part.
    @lru_cache(maxsize=1)
    def choose(state_bytes: bytes) -> tuple[Examples, TeacherState]:
        vector = np.frombuffer(state_bytes)
        if vector[0] == 0:
            return tutor.ask(start)
        state = layout.unpack(vector[1:])
        belief = (
            replace(state.belief, covariance=start.belief.covariance)
            if start.belief.certain
            else state.belief
        )
        state = replace(state, step=round(vector[0]), run=start.run, belief=belief)
        if state.available is not None and not state.available.any():
            return Examples(np.zeros((1, space.dim)), np.array([np.nan]), np.array([0])), state
        return tutor.ask(state)

    def update(time: float, vector: Array, signals: Array, params: Any) -> Array:
        examples, state = choose(vector.astype(float).tobytes())
        feedback = None
        if tutor.measures != "nothing" and not signals[-1]:
            feedback = _checks.array("feedback", signals[:-1], ("entries",)).reshape(shape)
        measurement = tutor.heard(examples, checked_feedback(tutor, feedback))
        state = tutor.tell(state, examples, measurement)
        return np.append(state.step, layout.pack(_changing(state)))

    def output(time: float, vector: Array, signals: Array, params: Any) -> Array:
        examples, state = choose(vector.astype(float).tobytes())
        mean = [] if state.belief.mean is None else state.belief.mean[0]
        return np.concatenate([examples.x[0], np.nan_to_num(examples.y), examples.index, mean])

    vector_shape = (space.dim,)
    means = [] if start.belief.mean is None else signal_names("mean", vector_shape)
    return control.nlsys(
        update,
        output,
        states=["step", *layout.names],
        inputs=0 if tutor.measures == "nothing" else [*signal_names("feedback", shape), "lost"],
        outputs=[*signal_names("x", vector_shape), "y", "index", *means],
        dt=1,
        name="teacher",
    )


def _changing(state: TeacherState) -> TeacherState:
    """The state without what is constant: the run's index, and a covariance that is always zero."""
    belief = replace(state.belief, covariance=None) if state.belief.certain else state.belief
    return replace(state, run=np.empty((1, 0)), belief=belief)
