"""Plans on a box or a ball: L-BFGS-B on log M, with the adjoint gradient, from many starts.

The labels are first relaxed to [−1, 1], then rounded, and the examples are optimised once more.

Good plans are made of a few long arcs. A start that is white noise averages out, and ends at a
symmetric plan that is hardly better than greedy's. So a random start holds each example for many
steps, and is optimised in that form before it is let go ("move blocking").
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mtcontrol.search.arrays import Array, square_root
from mtcontrol.search.planning.adjoint import FinalError
from mtcontrol.search.planning.coordinates import BallCoordinates, BoxCoordinates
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


class _Finished(Exception):
    """A descent has reached the goal, or has left the range of floating point."""


class RegionSearch:
    """Searches for a problem's plan, and stops early at one whose cost is at most ``goal``."""

    def __init__(
        self,
        problem: PlanningProblem,
        coordinates: BoxCoordinates | BallCoordinates,
        goal: float,
        thorough: bool,
    ) -> None:
        self._space, self._coordinates, self._goal = problem.space, coordinates, goal
        self._effort = THOROUGH if thorough else QUICK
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
        from scipy.optimize import Bounds, minimize

        coordinates, effort, least = self._coordinates, self._effort, math.inf
        iterations = effort.iterations if holds is None else effort.held_iterations
        best = start = np.column_stack([coordinates.of(x), y])
        high = np.tile([*coordinates.bounds, 1.0], (len(y), 1))
        low = -high
        if not relaxed:
            low[:, -1] = high[:, -1] = y

        def objective(flat: Array) -> tuple[float, Array]:
            nonlocal best, least
            rows = flat.reshape(start.shape)
            cost, gradient = self._with_gradient(rows, holds)
            if cost < least:
                best, least = rows.copy(), cost
            if not self._goal < cost < math.inf:
                raise _Finished
            return math.log(cost), gradient.ravel() / cost

        with suppress(_Finished), _small_arithmetic():
            minimize(
                objective,
                start.ravel(),
                method="L-BFGS-B",
                jac=True,
                bounds=Bounds(low.ravel(), high.ravel()),
                options={"maxiter": iterations, "ftol": effort.stalled, "gtol": 1e-8},
            )
        best = best if holds is None else best.repeat(holds, axis=0)
        return self._priced(self._space.project(coordinates.examples(best[:, :-1])), best[:, -1])

    def _with_gradient(self, rows: Array, holds: Array | None) -> tuple[float, Array]:
        """M and its gradient, for rows that hold an example's coordinates and then its label."""
        z, y = rows[:, :-1], rows[:, -1]
        x = self._coordinates.examples(z)
        if holds is None:
            cost, in_x, in_y = self._cost.with_gradient(x, y)
        else:
            cost, *parts = self._cost.with_gradient(x.repeat(holds, axis=0), y.repeat(holds))
            in_x, in_y = (np.add.reduceat(part, holds.cumsum() - holds) for part in parts)
        return cost, np.concatenate([self._coordinates.pull_back(z, in_x), in_y[:, None]], axis=1)

    def _priced(self, x: Array, y: Array) -> Plan:
        with _small_arithmetic():
            cost = self._cost(x, y)
        return Plan(cost if math.isfinite(cost) else math.inf, Sequence(x, y, np.full(len(y), -1)))


@contextmanager
def _small_arithmetic() -> Iterator[None]:
    """Let an unstable sequence overflow quietly, and keep BLAS to one thread.

    numpy and scipy each bring a pool of threads. On matrices this small the two get in each other's
    way, and make a search several times slower.
    """
    with np.errstate(all="ignore"), _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  Its BLAS must be loaded to be found.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _roundings(y: Array) -> tuple[Array, Array]:
    """The nearest labels, and those whose running sum stays nearest, which suits a long arc."""
    positives = np.floor(np.cumsum((1 + y) / 2) + 0.5)
    return nearest_label(y), nearest_label(np.diff(positives, prepend=0.0) - 0.5)
