"""Many learners who are shown the same examples."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.adapters.declarations import DeclaredLearner
from mtcontrol.model import naming_member
from mtcontrol.protocols import Learner
from mtcontrol.signals import PerRun
from mtcontrol.states import with_parts


@dataclass(frozen=True, eq=False)
class ClassState(PerRun):
    """The weights, (runs, members, d), and the rest of each member's state."""

    weights: Array
    members: tuple[Any, ...]

    _stored_as = "classroom state"


@dataclass(frozen=True, repr=False)
class Classroom:
    """Several learners who all see the same examples. Pass it as the ``learner`` of a problem.

    These *members* share one target, of shape (d,). Each has its own row of the weights, so
    ``initial`` has the shape (members, d) or (runs, members, d). The error is the root mean square
    over the members. The teacher runs its observer on each of them, and ``Greedy`` lowers the sum
    of their squared errors.

    Parameters
    ----------
    learners : sequence of Learner
        The members, which may be of different kinds. The labels are binary or real.

    See Also
    --------
    Result.member : One member's part of a result.

    Examples
    --------
    >>> room = mt.Classroom([mt.QuadraticLearner(rate) for rate in (0.1, 0.2, 0.4)])
    >>> problem = mt.Problem(room, [1, 0], mt.Ball(1, dim=2))
    >>> mt.simulate(problem, mt.teachers.smtl_f(), steps=5, rng=0).states.shape
    (1, 6, 3, 2)
    """

    learners: Sequence[Learner]

    label_kinds = ("binary", "real")

    def __post_init__(self) -> None:
        learners = tuple(checks.instance("learners", self.learners, Iterable, "a list of learners"))
        if not learners:
            raise ValueError("learners is empty; expected at least one member")
        for place, learner in enumerate(learners):
            checks.instance(f"learners[{place}]", learner, Learner, "a learner")
            if (declared := DeclaredLearner(learner)).members:
                raise ValueError(f"learners[{place}] must be one learner, and not a classroom")
            if declared.has_output:
                raise ValueError(f"learners[{place}] must have the output wᵀx, and not its own")
            if declared.batch_size > 1:
                raise ValueError(f"learners[{place}] must have no mini-batches in a classroom")
            if declared.needs_answer:
                raise ValueError(f"learners[{place}] must have the rule 'gradient' in a classroom")
        checks.set_fields(self, learners=learners)

    def __repr__(self) -> str:
        return f"<Classroom of {len(self.learners)}>"

    @property
    def _members(self) -> tuple[Learner, ...]:
        return tuple(self.learners)

    def init(self, weights: ArrayLike) -> ClassState:
        """The state that starts from ``weights``, shape (runs, members, d)."""
        weights = checks.array("weights", weights, ("runs", len(self.learners), "d"))
        states = []
        for place, learner in enumerate(self.learners):
            with naming_member(place):
                states.append(DeclaredLearner(learner).init(weights[:, place]))
        return _together(states)

    def step(self, state: ClassState, x: Array, y: Array) -> ClassState:
        """The state after every member has seen ``x``, shape (runs, d), with the label ``y``."""
        return self._step([DeclaredLearner(each) for each in self.learners], state, x, y)

    def _step(self, members: Sequence[Any], state: ClassState, x: Array, y: Array) -> ClassState:
        states = []
        for place, member in enumerate(members):
            own = with_parts(state.members[place], {"weights": state.weights[:, place]})
            with naming_member(place):
                states.append(member.step(own, x, y))
        return _together(states)


def _together(states: list[Any]) -> ClassState:
    weights = np.stack([state.weights for state in states], axis=1)
    return ClassState(weights, tuple(with_parts(state, {"weights": None}) for state in states))
