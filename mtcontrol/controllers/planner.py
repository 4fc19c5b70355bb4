"""The controller that looks all the way to a horizon."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Stream, generator
from mtcontrol.controllers.base import BuiltInController
from mtcontrol.controllers.greedy import Greedy
from mtcontrol.controllers.rollout import (
    greedy_steps,
    planning_problem,
    require_plannable,
    sequence_of,
)
from mtcontrol.search.planning.plans import PlanningProblem, Search, Sequence
from mtcontrol.signals import NO_ROW, Belief, Context, Examples, PerRun

# A belief is wide while tr C is above this share of ‖μ − θ‖².
_WIDE = 0.01
# With feedback, a plan is revised whenever this share of the remaining steps has passed.
_REVISE_AFTER = 1 / 6
# A search stops once it has cut M by this factor, as round-off would soon mislead it.
_ARRIVED = 1e-16


@dataclass(frozen=True, eq=False)
class _Memory(PerRun):
    """Each run's examples, (runs, horizon, ...), which count once it has ``planned`` them."""

    plan: Examples
    planned: Array

    _stored_as = "planner's memory"


@dataclass(frozen=True)
class Planner(BuiltInController):
    """Plans a whole sequence of examples, for the least expected squared error at its end. ::

        minimise  M = ‖μ − θ‖² + tr C  after ``horizon`` examples

    With ``FullState`` or ``OpenLoop`` it plans once, and its predicted M at the horizon is never
    above the greedy teacher's. It keeps to that plan even if process noise moves the learner off
    it. With ``Kalman`` it is a model-predictive controller: while the belief is wide it teaches
    greedily, which explores. It then plans, and revises its plan as feedback arrives. Past the
    horizon it is greedy.

    The plan is the best of several local optima, and the same for the same seed. It needs the LMS
    learner, binary labels, and a box, a ball or a pool. Before the horizon the error can be far
    above the greedy teacher's.

    Parameters
    ----------
    horizon : int
        The number of examples after which the error counts.

    See Also
    --------
    mtcontrol.minimum_time : Searches for the fewest examples that reach a given error.
    LQR : Plans the labels alone, exactly.
    """

    horizon: int

    def __post_init__(self) -> None:
        checks.set_fields(self, horizon=checks.integer("horizon", self.horizon))

    def init(self, belief: Belief, context: Context) -> _Memory:
        """An empty plan for each run."""
        require_plannable("controller Planner", belief, context)
        space, shape = context.space, (len(context.run), self.horizon)
        if not space.repeats and self.horizon > len(space):
            raise ValueError(
                f"horizon must be at most the {len(space)} rows of a pool that forbids repeats, "
                f"got {self.horizon}"
            )
        blank = Examples(np.zeros((*shape, space.dim)), np.ones(shape), np.full(shape, NO_ROW))
        return _Memory(blank, np.zeros(shape[0], dtype=bool))

    def step(self, belief: Belief, memory: _Memory, context: Context) -> tuple[Examples, _Memory]:
        """The next example of each run's plan, which is made or revised when that is due."""
        context = context.assuming_lms("controller Planner")
        if context.step >= self.horizon:
            return Greedy().step(belief, None, context)[0], memory
        starting = ~memory.planned & ~self._exploring(belief, context)
        if memory.planned.any() and self._revises(context):
            memory = _revised(belief, memory, context)
        if starting.any():
            memory = self._started(np.flatnonzero(starting), belief, memory, context)
        examples = memory.plan.map(lambda values: values[:, context.step].copy())
        if memory.planned.all():
            return examples, memory
        waiting = np.flatnonzero(~memory.planned)
        greedy, _ = Greedy().step(belief.select(waiting), None, context.select(waiting))
        return examples.overwritten(waiting, greedy), memory

    def _exploring(self, belief: Belief, context: Context) -> Array:
        """Which runs would plan for a learner that feedback is about to place somewhere else."""
        if not _gets_feedback(context) or context.step >= self.horizon // 2:
            return np.zeros(len(context.run), dtype=bool)
        uncertainty, space = belief.covariance.trace(axis1=-2, axis2=-1), context.space
        wide = uncertainty > _WIDE * np.square(belief.mean - context.target).sum(axis=-1)
        above_noise = uncertainty / space.dim * space.max_squared_norm > context.noise_variance
        return wide & above_noise

    def _revises(self, context: Context) -> bool:
        """Revisions come closer together towards the horizon, where an error cannot be undone."""
        step = 0
        while step < context.step:
            step += max(1, int(_REVISE_AFTER * (self.horizon - step)))
        return step == context.step and _gets_feedback(context)

    def _started(self, runs: Array, belief: Belief, memory: _Memory, context: Context) -> _Memory:
        """The memory with a first plan for these runs. Those with one problem share a search."""
        problems = {
            run: planning_problem(belief.select(run), context.select(run)) for run in runs.tolist()
        }
        alike: dict[bytes, list[int]] = {}
        for run, problem in problems.items():
            alike.setdefault(problem.key(), []).append(run)
        leaders = np.array([group[0] for group in alike.values()])
        rollout = greedy_steps(belief.select(leaders), context.select(leaders))
        greedy = [examples for examples, _ in islice(rollout, self.horizon - context.step)]
        plans: dict[int, Sequence] = {}
        for position, group in enumerate(alike.values()):
            # Every run draws the starts of run 0, or sharing a search would change a result.
            rng = generator(context.seed, 0, Stream.CONTROLLER, context.step)
            plan = _search(problems[group[0]], context).explore(sequence_of(position, greedy), rng)
            plans |= dict.fromkeys(group, plan.examples)
        return _with_plans(memory, plans, context.step)


def _revised(belief: Belief, memory: _Memory, context: Context) -> _Memory:
    """The memory with what is left of each plan improved for the belief as it is now."""
    plans = {}
    for run in np.flatnonzero(memory.planned).tolist():
        rest = Sequence(*(values[run, context.step :] for values in vars(memory.plan).values()))
        problem = planning_problem(belief.select(run), context.select(run))
        plans[run] = _search(problem, context).improve(rest).examples
    return _with_plans(memory, plans, context.step)


def _with_plans(memory: _Memory, plans: dict[int, Sequence], step: int) -> _Memory:
    plan, planned = memory.plan.map(np.array), memory.planned.copy()
    for run, rest in plans.items():
        plan.x[run, step:], plan.y[run, step:], plan.index[run, step:] = rest.x, rest.y, rest.index
        planned[run] = True
    return replace(memory, plan=plan, planned=planned)


def _search(problem: PlanningProblem, context: Context) -> Search:
    """A blind teacher's one plan serves every run and is never revised, so it gets more work."""
    blind = problem.covariance is not None and not _gets_feedback(context)
    return context.space.plan_search(problem, _ARRIVED * problem.first_cost, thorough=blind)


def _gets_feedback(context: Context) -> bool:
    """Whether the belief can move otherwise than the model predicts, unless the model is wrong."""
    return context.observer is not None and context.observer.measures not in ("nothing", "weights")
