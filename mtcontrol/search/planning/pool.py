"""Plans on a pool: one position at a time is replaced by the best of all rows.

Seen from a position, the examples after it make the final M a quadratic in the belief that the
position leaves behind: M = eᵀWe + 2bᵀe + tr(WC) + constant, with e = μ − θ and W = ΦᵀΦ for the
product Φ of the later F. So putting (x, y) there, with ρ = y − μᵀx, changes M by exactly::

    2τρ·(We + b)ᵀx + τ²(ρ² + xᵀCx)·xᵀWx − 2τ·xᵀCWx

against showing nothing. A sweep goes from the last position to the first. From one to the next, C
and W change by a matrix of rank two, so that the three quadratic forms are kept up to date for all
N rows at O(Nd), by a few products with the pool.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.search.planning.plans import Plan, PlanningProblem, Sequence, cheapest, nearest_label
from mtcontrol.search.quartic import ideal_label
from mtcontrol.search.ties import first_best

_SWEEPS = 20
# The search ends when a sweep lowers M by less than this share.
_STALLED = 1e-3
_SCALES = 17


class PoolSearch:
    """Searches for a problem's plan, and stops early at one whose cost is at most ``goal``."""

    def __init__(self, problem: PlanningProblem, goal: float) -> None:
        self._problem, self._goal = problem, goal

    def improve(self, start: Sequence) -> Plan:
        """The end of the sweeps from ``start``, which it is never worse than."""
        with np.errstate(all="ignore"):
            forecast = Forecast(self._problem, start)
            best = forecast.plan
            for _ in range(_SWEEPS):
                if not self._goal < best.cost < np.inf:
                    break
                forecast, before = Forecast(self._problem, sweep(forecast)), best.cost
                best = cheapest(best, forecast.plan)
                if best.cost > (1 - _STALLED) * before:
                    break
        return best

    def explore(self, start: Sequence, rng: np.random.Generator) -> Plan:
        """The same plan: on a pool there are no further starts."""
        return self.improve(start)


class Forecast:
    """The forward pass: the mean before each position, and C at the horizon with its history."""

    def __init__(self, problem: PlanningProblem, examples: Sequence) -> None:
        self.problem, self.means, self.shrinkages = problem, [], []
        mean, C = problem.mean, problem.covariance
        for x, y in zip(examples.x, examples.y, strict=True):
            self.means.append(mean)
            mean = mean + problem.rate * (y - mean @ x) * x
            if C is not None:
                self.shrinkages.append(_shrinkage(problem.rate, x, C @ x))
                C = C - _symmetric(x, self.shrinkages[-1])
                C = C if problem.process_noise is None else C + problem.process_noise
        cost = np.square(mean - problem.target).sum() + (0.0 if C is None else np.trace(C))
        self.covariance: Any = C
        self.plan = Plan(float(cost) if np.isfinite(cost) else np.inf, examples)


def sweep(forecast: Forecast) -> Sequence:
    """The plan after each position in turn, from the last, has taken its best row."""
    problem, examples = forecast.problem, forecast.plan.examples.copy()
    future, free = _Future(forecast), None
    if problem.available is not None:
        free = problem.available.copy()
        free[examples.index] = False
    for position in reversed(range(len(examples.y))):
        x, y = examples.x[position], examples.y[position]
        changes, labels = future.changes_at(position)
        if free is not None:
            free[examples.index[position]] = True
            changes = np.where(free, changes, np.inf)
        best = scale, row = np.unravel_index(first_best(-changes.ravel()), changes.shape)
        if changes[best] < future.change_by(position, x, y):
            x, y = future.scales[scale] * problem.space.rows(int(row)), labels[best]
            examples.x[position], examples.y[position], examples.index[position] = x, y, row
        if free is not None:
            free[examples.index[position]] = False
        future.prepend(position, x, y)
    return examples


class _Future:
    """The backward pass: W and b after a position, C before it, and their forms on the pool."""

    def __init__(self, forecast: Forecast) -> None:
        self._forecast, self._problem = forecast, forecast.problem
        pool, old = forecast.problem.space, forecast.plan.examples
        low, high = pool.scales
        self.scales = np.unique(np.linspace(low, high, _SCALES))[:, None]
        # W = I − Σ(xuᵀ + uxᵀ) is held by its factors, as d² numbers can be too many.
        self._x, self._u = np.zeros((2, *old.x.shape))
        self._b, self._xWx = np.zeros(pool.dim), pool.squared_norms
        self._C, self._noise = forecast.covariance, forecast.problem.process_noise
        self._xCx = self._xCWx = self._form(self._C)
        self._xNx = self._xNWx = self._form(self._noise)

    def changes_at(self, position: int) -> tuple[Array, Array]:
        """Step back to a position, and give each row's change in M and label, (scales, N)."""
        if self._C is not None:
            self._undo_covariance(position)
        pool, s, mean = self._problem.space, self.scales, self._forecast.means[position]
        output, slope = pool.outputs(np.array([mean, self._slope(mean)]))[:, None] * s
        xWx = s**2 * self._xWx
        labels = pool.y
        if labels is None:
            labels = nearest_label(ideal_label(self._problem.rate * xWx, output, slope))
        change = self._change(labels - output, slope, s**2 * self._xCx, xWx, s**2 * self._xCWx)
        return change, np.broadcast_to(labels, change.shape)

    def change_by(self, position: int, x: Array, y: float) -> float:
        """The same change for any one example."""
        mean, Wx = self._forecast.means[position], self._W(x)
        Cx = np.zeros_like(x) if self._C is None else self._C @ x
        return float(self._change(y - mean @ x, self._slope(mean) @ x, x @ Cx, x @ Wx, Cx @ Wx))

    def prepend(self, position: int, x: Array, y: float) -> None:
        """Make (x, y) the first of the later examples: W = FW₊F, and b = F(b₊ + τ(y − θᵀx)W₊x)."""
        rate, Wx = self._problem.rate, self._W(x)
        b = self._b + rate * (y - self._problem.target @ x) * Wx
        u = _shrinkage(rate, x, Wx)
        self._b, self._x[position], self._u[position] = b - rate * (x @ b) * x, x, u
        pair = np.array([x, u])
        on_pool = self._problem.space.outputs(pair)
        self._xWx = self._xWx - 2 * on_pool[0] * on_pool[1]
        if self._C is not None:
            self._xCWx = self._xCWx - self._crossed(on_pool, pair @ self._C)
        if self._noise is not None:
            self._xNWx = self._xNWx - self._crossed(on_pool, pair @ self._noise)

    def _undo_covariance(self, position: int) -> None:
        """C = C₊ + xvᵀ + vxᵀ − Σ_v, for the example that the forward pass had there."""
        forecast = self._forecast
        pair = np.array([forecast.plan.examples.x[position], forecast.shrinkages[position]])
        on_pool = self._problem.space.outputs(pair)
        self._C = self._C + _symmetric(*pair)
        self._C = self._C if self._noise is None else self._C - self._noise
        self._xCx = self._xCx + 2 * on_pool[0] * on_pool[1] - self._xNx
        self._xCWx = self._xCWx + self._crossed(on_pool, self._W(pair)) - self._xNWx

    def _change(self, residual: Any, slope: Any, xCx: Any, xWx: Any, xCWx: Any) -> Any:
        rate = self._problem.rate
        return rate * (2 * residual * slope + rate * (residual**2 + xCx) * xWx - 2 * xCWx)

    def _slope(self, mean: Array) -> Array:
        return self._W(mean - self._problem.target) + self._b

    def _W(self, vectors: Array) -> Array:
        return vectors - (vectors @ self._x.T) @ self._u - (vectors @ self._u.T) @ self._x

    def _crossed(self, on_pool: Array, mapped: Array) -> Array:
        """xᵀ(pqᵀ + qpᵀ)Ax for each row x, from the pool's outputs on (p, q), and from (Ap, Aq)."""
        return (on_pool[::-1] * self._problem.space.outputs(mapped)).sum(axis=0)

    def _form(self, matrix: Array | None) -> Any:
        return 0.0 if matrix is None else self._problem.space.quadratic_forms(matrix)


def _shrinkage(rate: float, x: Array, Ax: Array) -> Array:
    """The v with FAF = A − xvᵀ − vxᵀ, for a symmetric A."""
    return rate * (Ax - rate / 2 * (x @ Ax) * x)


def _symmetric(p: Array, q: Array) -> Array:
    """pqᵀ + qpᵀ."""
    return np.array([p, q]).T @ np.array([q, p])
