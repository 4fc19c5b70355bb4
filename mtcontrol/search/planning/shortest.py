"""Time-optimal teaching of a known learner: a short sequence that reaches a tolerance."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from mtcontrol.search.planning.plans import Search, Sequence, cheapest

_FIRST_HORIZON = 64


def shortest_sequence(
    greedy: Callable[[int], tuple[Sequence, bool]],
    search: Search,
    goal: float,
    max_steps: int,
    rng: np.random.Generator,
) -> Sequence:
    """The shortest sequence found whose cost is at most ``goal``, or else the cheapest.

    ``greedy`` gives the greedy teacher's examples up to a horizon or until it arrives, and whether
    it did. The horizon doubles until that teacher or a plan arrives.
    """
    horizon, failures = 0, []
    while horizon < max_steps:
        horizon = min(max(2 * horizon, _FIRST_HORIZON), max_steps)
        start, arrived = greedy(horizon)
        if arrived:
            return _shortened(start, search, goal, rng)
        plan = search.explore(start, rng)
        if plan.cost <= goal:
            return _shortened(plan.examples, search, goal, rng)
        failures.append(plan)
    return cheapest(*failures).examples


def _shortened(best: Sequence, search: Search, goal: float, rng: np.random.Generator) -> Sequence:
    """Bisect on the length by descents, then try every start on one example fewer, and repeat."""
    while True:
        best = _bisected(best, search, goal)
        if len(best.y) == 1:
            return best
        plan = search.explore(_thinned(best, len(best.y) - 1), rng)
        if plan.cost > goal:
            return best
        best = plan.examples


def _bisected(best: Sequence, search: Search, goal: float) -> Sequence:
    too_few = 0
    while len(best.y) - too_few > 1:
        steps = (too_few + 3 * len(best.y)) // 4
        plan = search.improve(_thinned(best, steps))
        if plan.cost <= goal:
            best = plan.examples
        else:
            too_few = steps
    return best


def _thinned(examples: Sequence, steps: int) -> Sequence:
    """The same route in fewer steps: examples are dropped at even intervals, but never the last."""
    return examples.select(np.arange(1, steps + 1) * len(examples.y) // steps - 1)
