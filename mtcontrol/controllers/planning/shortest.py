"""Time-optimal teaching of a known learner: a short sequence that reaches a tolerance."""

from __future__ import annotations

from itertools import islice

import numpy as np

from mtcontrol.controllers.planning.rollout import greedy_steps, sequence_of
from mtcontrol.controllers.planning.search import Search, search_for
from mtcontrol.controllers.planning.task import Task, cheapest
from mtcontrol.signals import Belief, Context, Examples

_FIRST_HORIZON = 64
# A plan aims this far inside the tolerance, so that round-off cannot leave the learner outside.
_MARGIN = 1e-6


def shortest_sequence(
    belief: Belief, context: Context, tolerance: float, max_steps: int
) -> Examples:
    """The shortest sequence found that takes a batch of one run to the tolerance.

    The horizon doubles until the greedy teacher or a plan arrives. Where none does within
    ``max_steps``, the sequence is the one that came closest.
    """
    one, goal = context.select(0), ((1 - _MARGIN) * tolerance) ** 2
    search = search_for(Task.of(belief.select(0), one), goal)
    rollout, failures = greedy_steps(belief, context), []
    greedy: list[Examples] = []
    while len(greedy) < max_steps:
        horizon = min(max(2 * len(greedy), _FIRST_HORIZON), max_steps)
        for examples, after in islice(rollout, horizon - len(greedy)):
            greedy.append(examples)
            if np.linalg.norm(after.mean - context.target) <= tolerance:
                return _shortened(sequence_of(0, greedy), search, goal, one.rng)
        plan = search.explore(sequence_of(0, greedy), one.rng)
        if plan.cost <= goal:
            return _shortened(plan.examples, search, goal, one.rng)
        failures.append(plan)
    return cheapest(*failures).examples


def _shortened(best: Examples, search: Search, goal: float, rng: np.random.Generator) -> Examples:
    """Bisect on the length by descents, then try every start on one example fewer, and repeat."""
    while True:
        best = _bisected(best, search, goal)
        if len(best.y) == 1:
            return best
        plan = search.explore(_thinned(best, len(best.y) - 1), rng)
        if plan.cost > goal:
            return best
        best = plan.examples


def _bisected(best: Examples, search: Search, goal: float) -> Examples:
    too_few = 0
    while len(best.y) - too_few > 1:
        steps = (too_few + 3 * len(best.y)) // 4
        plan = search.improve(_thinned(best, steps))
        if plan.cost <= goal:
            best = plan.examples
        else:
            too_few = steps
    return best


def _thinned(examples: Examples, steps: int) -> Examples:
    """The same route in fewer steps: examples are dropped at even intervals, but never the last."""
    return examples.select(np.arange(1, steps + 1) * len(examples.y) // steps - 1)
