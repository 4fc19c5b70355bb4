"""The fewest examples that take a known learner to its target."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.streams import Seed
from mtcontrol.controllers.base import BuiltInController
from mtcontrol.controllers.rollout import (
    greedy_steps,
    planning_problem,
    require_plannable,
    sequence_of,
)
from mtcontrol.observers import FullState
from mtcontrol.problem import Problem
from mtcontrol.results import Result
from mtcontrol.search.planning.plans import Sequence
from mtcontrol.search.planning.shortest import shortest_sequence
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.simulation.loop import Loop
from mtcontrol.simulation.options import Options
from mtcontrol.teachers import Teacher

_NAME = "minimum time"
# A plan aims this far inside the tolerance, so that round-off cannot leave the learner outside.
_MARGIN = 1e-6


@dataclass(frozen=True, eq=False)
class FixedSequence(BuiltInController):
    """Shows one run these examples."""

    examples: Sequence | None = None

    def init(self, belief: Belief, context: Context) -> None:
        require_plannable("minimum_time", belief, context)

    def step(self, belief: Belief, memory: None, context: Context) -> tuple[Examples, None]:
        assert self.examples is not None
        return Examples(**vars(self.examples.select(np.array([context.step])))), memory


def minimum_time(
    problem: Problem, initial: ArrayLike, tolerance: float, *, max_steps: int = 1000, rng: Seed = 0
) -> Result:
    """Search for the fewest examples that take a known learner to ‖θ̂ − θ‖ ≤ ``tolerance``.

    The search is local, so the number that it finds is an upper bound on the true minimum. It is
    never more than the greedy omniscient teacher needs.

    Parameters
    ----------
    problem : Problem
        It must meet the needs of :class:`~mtcontrol.controllers.Planner`. Its channel must have no
        process noise, and no noise on the examples or on a rotation's angle.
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
        One run, whose ``steps`` is the length of the sequence: 0 if the learner starts within the
        tolerance.

    Raises
    ------
    ValueError
        If no sequence was found. The message has the least error that was reached.
    """
    checks.instance("problem", problem, Problem, "a Problem")
    initial = checks.array("initial", initial, problem.learner_shape)
    tolerance = checks.number("tolerance", tolerance, above=0)
    max_steps = checks.integer("max_steps", max_steps)
    if not (pool := problem.examples).repeats:
        max_steps = min(max_steps, len(pool))  # type: ignore[arg-type]
    options = Options.checked(0, 1, rng, initial, None, None, False)
    start = Loop(problem, Teacher(FullState(), FixedSequence()), options)
    _require_predictable(start)
    if start.plant.error(start.learners)[0] <= tolerance:
        return start.run(_NAME)

    belief, context = start.teachers.belief, start.compensator.context(start.teachers)
    examples = _shortest(belief, context.assuming_lms("minimum_time"), tolerance, max_steps)
    teacher = Teacher(FullState(), FixedSequence(examples))
    result = Loop(problem, teacher, replace(options, steps=len(examples.y))).run(_NAME)
    if result.error[0, -1] > tolerance:
        raise ValueError(
            f"tolerance {tolerance:g} was not reached by any sequence found of up to {max_steps} "
            f"examples; the closest came to an error of {result.error.min():.3g}. It may be "
            "unreachable from these examples; if not, raise max_steps"
        )
    return result


def _shortest(belief: Belief, context: Context, tolerance: float, max_steps: int) -> Sequence:
    one, goal = context.select(0), ((1 - _MARGIN) * tolerance) ** 2
    search = context.space.plan_search(planning_problem(belief.select(0), one), goal)
    rollout = greedy_steps(belief, context)
    shown: list[Examples] = []

    def greedy(horizon: int) -> tuple[Sequence, bool]:
        for examples, after in islice(rollout, horizon - len(shown)):
            shown.append(examples)
            if np.linalg.norm(after.mean - context.target) <= tolerance:
                return sequence_of(0, shown), True
        return sequence_of(0, shown), False

    return shortest_sequence(greedy, search, goal, max_steps, one.rng)


def _require_predictable(loop: Loop) -> None:
    channel, learners = loop.problem.channel, loop.learners
    if np.any(channel.process_noise) or np.any(channel.example_noise) or channel.angle_variance:
        raise ValueError(
            "minimum_time needs a channel without process noise, example noise or a noisy "
            "rotation: with them no fixed sequence is sure to arrive; use Planner with Kalman"
        )
    taught = loop.problem.target if learners.G is None else learners.G[0] @ loop.problem.target
    if not np.allclose(taught, learners.target[0]):
        raise ValueError(
            "minimum_time needs learner_target to be the target that is taught, Gθ; leave it out"
        )
