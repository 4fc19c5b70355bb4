"""The maximum of a log-likelihood L(u) for u from 0 to an upper bound, and intervals around it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from mtcontrol._plumbing.arrays import Array

#: A 95% interval holds the values at which √(2·[max L − L]) is at most this.
Z = 1.959963984540054
# A difference in L below this does not matter.
_TOLERANCE = 1e-3
_DIFFERENCE, _SCANNED, _ROUNDS, _ITERATIONS = 1e-5, 4, 30, 10
# A coordinate that the trials say nothing of is taken to have this standard error.
_GREATEST_ERROR = 3.0
#: L for a model under which the filter overflows.
HOPELESS = -1e100


class Surface:
    """L as a function of u, which remembers where it has been.

    ``terms(u)`` gives the log-likelihood of each trial, and L is their sum.
    """

    def __init__(self, terms: Callable[[Array], Array], upper: Array) -> None:
        self.upper, self._terms = upper, np.errstate(all="ignore")(terms)
        self._seen: dict[bytes, float] = {}

    def __call__(self, u: Array) -> float:
        if (key := u.tobytes()) not in self._seen:
            self._seen[key] = float(np.fmax(self._terms(u).sum(), HOPELESS))
        return self._seen[key]

    def standard_errors(self, u: Array) -> Array:
        """1/√(Fisher information) of each coordinate, from the spread of the terms' slopes."""
        here, steps = self._terms(u), np.where(u < self.upper / 2, _DIFFERENCE, -_DIFFERENCE)
        spreads = np.array([np.std(self._terms(u + step) - here) for step in np.diag(steps)])
        information = len(here) * np.nan_to_num(spreads / steps) ** 2
        return 1 / np.sqrt(information + _GREATEST_ERROR**-2)


def maximise(surface: Surface, start: Array) -> Array:
    """The best point that L-BFGS finds. It starts again wherever a scan finds a better one."""
    u = start
    for _ in range(_ROUNDS if len(u) else 0):
        errors = surface.standard_errors(u)
        u, arrived = _ascend(surface, u, errors, np.arange(len(u)), slope=0.02)
        if arrived:
            top, u = surface(u), _scan(surface, u)
            if surface(u) < top + _TOLERANCE:
                break
    return u


def _ascend(
    surface: Surface, u: Array, errors: Array, free: Array, slope: float
) -> tuple[Array, bool]:
    """A few steps of L-BFGS on the free coordinates, and whether they reached so gentle a slope.

    Each coordinate is in units of its standard error, so that L is about −‖v‖²/2.
    """
    from scipy.optimize import minimize

    def point(v: Array) -> Array:
        moved = u.copy()
        moved[free] += v * errors[free]
        return np.clip(moved, 0, surface.upper)

    if not len(free):
        return u, True
    bounds = np.array([-u / errors, (surface.upper - u) / errors]).T[free]
    options = {"eps": 1e-4, "gtol": slope, "ftol": 0, "maxiter": _ITERATIONS}
    found = minimize(
        lambda v: -surface(point(v)),
        np.zeros(len(free)),
        method="L-BFGS-B",
        bounds=bounds,
        options=options,
    )
    return point(found.x), found.nit < _ITERATIONS


def _scan(surface: Surface, u: Array) -> Array:
    """Try a few values for each coordinate in turn. 0 wins unless another is clearly better."""
    for i, upper in enumerate(surface.upper):
        points = np.tile(u, (_SCANNED + 2, 1))
        points[:, i] = 0, u[i], *np.linspace(0, upper, _SCANNED + 2)[1:-1]
        values = np.array([surface(point) for point in points])
        u = points[np.argmax(values > values.max() - _TOLERANCE)]
    return u


def profile_intervals(surface: Surface, best: Array) -> Array:
    """The two ends of each coordinate's 95% interval, shape (2, count).

    The *profile* of a coordinate is the greatest L that the other coordinates can reach, for each
    value of it. The interval ends where the profile has fallen by Z²/2, or else at the bound.
    """
    errors = surface.standard_errors(best)
    return np.array(
        [[_end(surface, best, errors, i, sign) for i in range(len(best))] for sign in (-1, 1)]
    )


def _end(surface: Surface, best: Array, errors: Array, i: int, sign: int) -> float:
    """Step outwards until the profile has fallen too far, and then find where it did so."""
    from scipy.optimize import brentq

    others, bound = np.delete(np.arange(len(best)), i), surface.upper[i] * (sign > 0)
    ridge, excesses = {best[i]: best}, {best[i]: -Z}

    def excess(value: float) -> float:
        """√(2·fall) − Z. The others start on the line through the nearest known point."""
        if value not in excesses:
            near = ridge[min(ridge, key=lambda known: abs(known - value))] - best
            u = np.clip(best + near * (value - best[i]) / (near[i] or 1), 0, surface.upper)
            u[i] = value
            ridge[value] = _ascend(surface, u, errors, others, slope=0.15)[0]
            excesses[value] = np.sqrt(2 * max(surface(best) - surface(ridge[value]), 0)) - Z
        return excesses[value] if abs(excesses[value]) > 0.02 else 0.0

    inside, distance = best[i], 1.1 * Z * errors[i]
    while inside != bound:
        value = float(np.clip(best[i] + sign * distance, 0, surface.upper[i]))
        if excess(value) >= 0:
            return float(brentq(excess, inside, value, xtol=1e-3 * errors[i], disp=False))
        inside, distance = value, distance * 1.1 * Z / max(excess(value) + Z, Z / 2)
    return bound
