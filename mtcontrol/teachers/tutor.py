"""The teacher's half of the loop, as pure functions of an explicit state.

Simulations, lessons and the python-control export all step a teacher through this one class.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.controllers.protocol import batched
from mtcontrol.problem import Problem, check_prior, warn_if_unstable
from mtcontrol.signals import Batch, Belief, Context, Examples
from mtcontrol.spaces import PairedPool, Pool

if TYPE_CHECKING:
    from mtcontrol.teachers.teacher import Teacher


@dataclass(frozen=True, eq=False)
class TeacherState(Batch):
    """All that changes in a teacher, for a batch of runs at the same step."""

    step: int
    run: Array
    belief: Belief
    memory: Batch
    available: Array | None


class Tutor:
    """A teacher at work on a problem. It keeps only what a teacher may know of that problem."""

    def __init__(self, problem: Problem, teacher: Teacher, seed: int) -> None:
        _checks.instance("problem", problem, Problem, "a Problem")
        self.observer, self.controller = teacher.observer, batched(teacher.controller)
        self.measures = teacher.observer.measures
        self.source = self.controller._space(problem.examples)
        paired = isinstance(self.source, PairedPool)
        if paired and self.measures == "weights":
            raise ValueError(
                f"observer {type(self.observer).__name__} cannot work on a paired pool: no map "
                "brings the learner's weights into the teacher's space"
            )
        if self.measures == "outputs" and not isinstance(self.source, Pool):
            raise ValueError(f"observer {type(self.observer).__name__} needs a pool of examples")
        if self.source is not problem.examples:
            warn_if_unstable(problem.learner, self.source)
        noise_variance = teacher.noise_variance
        self.assumed = Context(
            learner=teacher.learner or problem.learner,
            space=self.source.untranslated if isinstance(self.source, PairedPool) else self.source,
            target=problem.target,
            prior=teacher.prior or problem.prior,
            noise_variance=(
                problem.channel.noise_variance if noise_variance is None else noise_variance
            ),
            step=0,
            seed=seed,
            run=None,
            available=None,
            observer=self.observer,
        )
        check_prior(self.assumed.prior, problem.dim)
        if not self.controller._listens_while_teaching and self.measures != "score":
            raise ValueError(
                f"controller {type(teacher.controller).__name__} probes the learner, so it needs "
                "an observer that measures the score: Kalman"
            )

    def init(self, runs: int, measurement: Array | None) -> TeacherState:
        """The state before the first example. Blocks that do not fit are refused here."""
        space, available = self.assumed.space, None
        if isinstance(space, Pool) and not space.repeats:
            available = np.ones((runs, len(space)), dtype=bool)
        context = replace(self.assumed, run=np.arange(runs), available=available)
        belief = self._checked(self.observer.init(measurement, context), runs)
        memory = self.controller._init(belief, context)
        return TeacherState(0, context.run, belief, memory, available)

    def context(self, state: TeacherState) -> Context:
        """What the blocks are told at this state."""
        return replace(self.assumed, step=state.step, run=state.run, available=state.available)

    def ask(self, state: TeacherState) -> tuple[Examples, TeacherState]:
        """Each run's next example, and the state that awaits the feedback on it."""
        if state.available is not None and not state.available.any(axis=1).all():
            raise ValueError("every row of the pool has been shown, and it forbids repeats")
        examples, memory = self.controller._step(state.belief, state.memory, self.context(state))
        return examples, state.replaced(memory=memory)

    def tell(self, state: TeacherState, examples: Examples, measurement: Any) -> TeacherState:
        """The state after these examples, and what the observer measured of their effect."""
        context = self.context(state)
        belief = self.observer.step(state.belief, examples, measurement, context)
        belief, available = self._checked(belief, len(state.run)), context.left_after(examples)
        return state.replaced(step=state.step + 1, belief=belief, available=available)

    def _checked(self, belief: Belief, runs: int) -> Belief:
        """Refuse an observer's belief that would be broadcast over the runs."""
        name, dim = type(self.observer).__name__, self.assumed.space.dim
        _checks.instance(f"the belief of observer {name}", belief, Belief, "a Belief")
        for part, shape in (("mean", (runs, dim)), ("covariance", (runs, dim, dim))):
            values = getattr(belief, part)
            if values is not None and np.shape(values) != shape:
                raise ValueError(
                    f"the {part} of observer {name} must have shape {shape}, with a leading axis "
                    f"of runs; got {np.shape(values)}"
                )
        return belief

    def heard(self, examples: Examples, measurement: Any) -> Any:
        """The measurement, less the scores that this teacher does not listen to."""
        if self.controller._listens_while_teaching:
            return measurement
        return np.where(examples.probe, measurement, np.nan)

    def measurement_shape(self) -> tuple[int, ...]:
        """The shape of one run's measurement."""
        if self.measures == "weights":
            return (self.assumed.space.dim,)
        return (len(self.assumed.space),) if self.measures == "outputs" else ()
