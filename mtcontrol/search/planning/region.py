"""Plans on a box or a ball: descents on log M from many starts.

The labels are first relaxed to [−1, 1], then rounded, and the examples are optimised once more.

Good plans are made of a few long arcs. A start that is white noise averages out, and ends at a
symmetric plan that is hardly better than greedy's. So a random start holds each example for many
steps, and is optimised in that form before it is let go ("move blocking").
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array, square_root
from mtcontrol.search.planning.adjoint import FinalError
from mtcontrol.search.planning.coordinates import Coordinates, bounds, located
from mtcontrol.search.planning.descent import descend
from mtcontrol.search.planning.plans import Plan, PlanningProblem, Sequence, cheapest, nearest_label


class Effort(NamedTuple):
    """How hard a search tries. A descent ends once log M falls by a share below ``stalled``."""

    random_starts: int
    held_iterations: int
    finalists: int
    iterations: int
    stalled: float


QUICK = Effort(random_starts=12, held_iterations=20, finalists=3, iterations=100, stalled=1e-4)
THOROUGH = Effort(random_starts=16, held_iterations=40, finalists=4, iterations=300, stalled=1e-6)


class RegionSearch:
    """Searches for a problem's plan, and stops early at one whose cost is at most ``goal``."""

    def __init__(
        self,
        problem: PlanningProblem,
        coordinates: Coordinates,
        goal: float,
        thorough: bool,
    ) -> None:
        self._space, self._coordinates, self._goal = problem.space, coordinates, goal
        self._effort = THOROUGH if thorough else QUICK
        self._bounds = np.append(bounds(coordinates), 1.0)
        C = problem.covariance
        factor = np.empty((problem.space.dim, 0)) if C is None else square_root(C)
        self._cost = FinalError(
            problem.rate, problem.target, problem.mean, factor, problem.process_noise
        )

    def improve(self, start: Sequence) -> Plan:
        """The end of a descent from ``start``, which it is never worse than."""
        unchanged = self._priced(start.x, start.y)
        if unchanged.cost <= self._goal:
            return unchanged
        return cheapest(unchanged, self._released(start))

    def explore(self, start: Sequence, rng: np.random.Generator) -> Plan:
        """The best plan of that length from ``start`` and from random starts."""
        best, steps, drafts = self.improve(start), len(start.y), []
        for arcs in self._arc_counts(steps):
            if best.cost <= self._goal:
                return best
            drafts.append(self._held_draft(steps, arcs, rng))
            if drafts[-1].cost <= self._goal:
                best = cheapest(best, self._released(drafts.pop().examples))
        for draft in sorted(drafts, key=lambda plan: plan.cost)[: self._effort.finalists]:
            if best.cost > self._goal:
                best = cheapest(best, self._released(draft.examples))
        return best

    def _arc_counts(self, steps: int) -> Array:
        """From two arcs up to a few for each dimension, or to one for each time constant."""
        most = max(3 * self._space.dim, steps * self._cost.rate * self._space.max_squared_norm / 2)
        counts = np.geomspace(2, most, self._effort.random_starts)
        return np.minimum(counts.round(), steps).astype(int)

    def _held_draft(self, steps: int, arcs: int, rng: np.random.Generator) -> Plan:
        holds = 1 + rng.multinomial(steps - arcs, rng.dirichlet(np.full(arcs, 4.0)))
        x = np.array([self._space.sample(rng) for _ in range(arcs)])
        return self._descend(x, np.zeros(arcs), holds=holds, relaxed=True)

    def _released(self, draft: Sequence) -> Plan:
        """Let every example move by itself, and end with labels of ±1."""
        draft = self._descend(draft.x, draft.y, relaxed=True).examples
        rounded = cheapest(*(self._priced(draft.x, y) for y in _roundings(draft.y)))
        if rounded.cost <= self._goal or np.array_equal(rounded.examples.y, draft.y):
            return rounded
        return self._descend(draft.x, rounded.examples.y, relaxed=False)

    def _descend(self, x: Array, y: Array, *, relaxed: bool, holds: Array | None = None) -> Plan:
        """Minimise log M over rows that are each shown once, or ``holds`` times."""
        effort, coordinates = self._effort, self._coordinates
        iterations = effort.iterations if holds is None else effort.held_iterations
        arc_of = np.arange(len(y)).repeat(1 if holds is None else holds)
        high = np.tile(self._bounds, (len(y), 1))
        low = -high
        if not relaxed:
            low[:, -1] = high[:, -1] = y
        start = np.column_stack([located(coordinates, x), y]).clip(low, high)
        variables = low.ravel(), high.ravel(), start.ravel()
        x, y = descend(
            *self._cost.model,
            *coordinates,
            arc_of,
            *variables,
            self._goal,
            iterations,
            effort.stalled,
        )
        return self._priced(self._space.project(x), y)

    def _priced(self, x: Array, y: Array) -> Plan:
        cost = self._cost(x, y)
        return Plan(cost if math.isfinite(cost) else math.inf, Sequence(x, y, np.full(len(y), -1)))


def _roundings(y: Array) -> tuple[Array, Array]:
    """The nearest labels, and those whose running sum stays nearest, which suits a long arc."""
    positives = np.floor(np.cumsum((1 + y) / 2) + 0.5)
    return nearest_label(y), nearest_label(np.diff(positives, prepend=0.0) - 0.5)
