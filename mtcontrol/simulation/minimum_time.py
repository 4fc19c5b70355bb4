"""The fewest examples that take a known learner to its target."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol import _checks
from mtcontrol._random import Seed
from mtcontrol.controllers.planning.shortest import shortest_sequence
from mtcontrol.controllers.planning.task import require_plannable
from mtcontrol.controllers.protocol import BatchController
from mtcontrol.observers import FullState
from mtcontrol.problem import Problem
from mtcontrol.results import Result
from mtcontrol.signals import Batch, Belief, Context, Examples
from mtcontrol.simulation.loop import Loop, Options
from mtcontrol.spaces import Pool
from mtcontrol.teachers import Teacher

_NAME = "minimum time"


@dataclass(frozen=True, eq=False)
class FixedSequence(BatchController):
    """Shows one run these examples, whose leading axis is time."""

    examples: Examples | None = None

    def _init(self, belief: Belief, context: Context) -> Batch:
        require_plannable("minimum_time", belief, context)
        return Batch()

    def _step(self, belief: Belief, memory: Batch, context: Context) -> tuple[Examples, Batch]:
        assert self.examples is not None
        return self.examples.select(context.step).as_batch(), memory


def minimum_time(
    problem: Problem, initial: ArrayLike, tolerance: float, *, max_steps: int = 1000, rng: Seed = 0
) -> Result:
    """The shortest sequence found that takes a known learner to ‖θ̂ − θ‖ ≤ ``tolerance``.

    The search is local, so the length is an upper bound on the true minimum. It is never above the
    greedy omniscient teacher's.

    Parameters
    ----------
    problem : Problem
        With a quadratic learner, a box, a ball or a pool, and no noise on the learner's updates.
    initial : (d,) array_like
        The starting weights, in the learner's space.
    tolerance : float
        The error to reach, above 0.
    max_steps : int
        The longest sequence to consider, which bounds the time that the search takes.
    rng : int or numpy.random.Generator
        The seed of the search's random starts.

    Returns
    -------
    Result
        One run, whose ``steps`` is the length of the sequence: 0 if the learner starts there.

    Raises
    ------
    ValueError
        If no sequence was found. The message has the least error that was reached.
    """
    _checks.instance("problem", problem, Problem, "a Problem")
    initial = _checks.array("initial", initial, (problem.learner_dim,))
    tolerance = _checks.number("tolerance", tolerance, above=0)
    max_steps = _checks.integer("max_steps", max_steps)
    if isinstance(problem.examples, Pool) and not problem.examples.repeats:
        max_steps = min(max_steps, len(problem.examples))
    options = Options.checked(0, 1, rng, initial, None, None, False)
    start = Loop(problem, Teacher(FullState(), FixedSequence()), options)
    _require_predictable(start)
    if start.learners.error[0] <= tolerance:
        return start.run(_NAME)

    belief, context = start.teachers.belief, start.tutor.context(start.teachers)
    examples = shortest_sequence(belief, context, tolerance, max_steps)
    teacher = Teacher(FullState(), FixedSequence(examples))
    result = Loop(problem, teacher, replace(options, steps=len(examples.y))).run(_NAME)
    if result.error[0, -1] > tolerance:
        raise ValueError(
            f"tolerance {tolerance:g} was not reached by any sequence found of up to {max_steps} "
            f"examples; the closest came to an error of {result.error.min():.3g}. It may be "
            "unreachable from these examples; if not, raise max_steps"
        )
    return result


def _require_predictable(loop: Loop) -> None:
    channel, learners = loop.problem.channel, loop.learners
    if np.any(channel.process_noise) or (channel.rotation and channel.rotation.variance):
        raise ValueError(
            "minimum_time needs a channel without process noise or a noisy rotation: with them "
            "no fixed sequence is sure to arrive; use Planner with Kalman"
        )
    taught = loop.problem.target if learners.G is None else learners.G[0] @ loop.problem.target
    if not np.allclose(taught, learners.target[0]):
        raise ValueError(
            "minimum_time needs learner_target to be the target that is taught, Gθ; leave it out"
        )
