"""A fit's parameters: which are estimated, the values of the others, and the range of each."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.identification.likelihood import Likelihood, Parameters
from mtcontrol.log import Log

#: The parameters that have a value for each feature.
PER_FEATURE = ("drift", "session_drift")
_SHARED = {"rate": 0.0, "forgetting": 0.0, "drift": 0.0, "session_drift": 0.0, "prior_std": 1.0}
_DEVIATIONS, SHARES = (*PER_FEATURE, "prior_std"), ("forgetting", "lapse")


def checked_parameters(log: Log, estimate: Any, fixed: Parameters) -> tuple[list[str], Parameters]:
    """The names to estimate, and the value that each parameter has unless it is estimated."""
    defaults = _SHARED | {"lapse" if log.scores is None else "noise_variance": 0.0}
    if estimate is None:
        usual = ["rate", "drift", "noise_variance"]
        estimate = [name for name in usual if name in defaults and name not in fixed]
    checks.instance("estimate", estimate, Iterable, "a list of parameters' names")
    estimate = [estimate] if isinstance(estimate, str) else list(estimate)
    for name in [*estimate, *fixed]:
        if name not in list(defaults):
            kind = "answers" if log.scores is None else "scores"
            raise ValueError(f"{name!r} is no parameter for {kind}; expected {list(defaults)}")
        if name in estimate and name in fixed:
            raise ValueError(
                f"{name} is both estimated and given a value; leave out one of the two"
            )
    values = {name: _checked(name, fixed.get(name, defaults[name]), log) for name in defaults}
    noises = {"noise_variance", "drift"}
    if noises <= values.keys() - set(estimate) and not any(np.any(values[name]) for name in noises):
        raise ValueError(
            "scores without any noise have no likelihood; estimate noise_variance, or give it"
        )
    return [name for name in defaults if name in estimate], values


def _checked(name: str, value: Any, log: Log) -> Any:
    if name not in PER_FEATURE:
        return checks.number(name, value, at_least=0, at_most=1 if name in SHARES else None)
    d, values = log.x.shape[1], checks.numeric(name, value)
    values = checks.array(name, np.full(d, values) if values.ndim == 0 else values, (d,))
    checks.number(name, values.min(), at_least=0)
    return values


class Range(NamedTuple):
    """A value that is too small to matter, a usual one, and the greatest that is considered."""

    small: Any
    usual: Any
    greatest: Any


class Coordinates:
    """The estimated parameters as one vector u, in which the likelihood is searched. ::

        θᵖ = smallᵖ·(exp(u) − 1)

    Here p is 2 for a standard deviation, and otherwise 1. So u is in effect the logarithm of a
    parameter that matters, and yet the value 0 can be reached, at u = 0.

    Attributes
    ----------
    start, upper : arrays
        Where the search starts, and the greatest u. The least is 0.
    """

    def __init__(self, likelihood: Likelihood, estimate: list[str], values: Parameters) -> None:
        self._values, ranges = values, _ranges(likelihood)
        self._names = np.repeat(estimate, [np.size(values[name]) for name in estimate]).astype(str)
        self._estimate, self._power = estimate, 1.0 + np.isin(self._names, _DEVIATIONS)
        self._small, usual, greatest = (
            np.hstack([np.empty(0), *(ranges[name][k] for name in estimate)]) for k in range(3)
        )
        self.start = np.log1p((usual / self._small) ** self._power)
        self.upper = np.log1p((greatest / self._small) ** self._power)
        self._greatest = greatest

    def parameters(self, u: Array) -> Parameters:
        """The value of every parameter at u."""
        return {**self._values, **self.by_name(self._theta(u, self._greatest))}

    def upper_ends(self, u: Array) -> Parameters:
        """The values at the upper ends of intervals, where the greatest one stands for any."""
        return self.by_name(self._theta(u, np.where(np.isin(self._names, SHARES), 1, np.inf)))

    def _theta(self, u: Array, at_upper: Array) -> Array:
        theta = self._small * np.expm1(np.maximum(u, 0)) ** (1 / self._power)
        return np.where(u < self.upper, theta, at_upper)

    def by_name(self, entries: Array) -> dict[str, Any]:
        """A vector with an entry for each coordinate, split among the estimated parameters."""
        parts = {name: checks.read_only(entries[self._names == name]) for name in self._estimate}
        return {name: part if name in PER_FEATURE else part.item() for name, part in parts.items()}


def _ranges(likelihood: Likelihood) -> dict[str, Range]:
    """Each range is set by what its parameter does to the outputs over one subject's trials."""
    log, unit = likelihood.log, likelihood.unit
    sizes = np.sqrt(np.mean(log.x**2, axis=0))
    sizes[sizes == 0] = 1.0
    squared_norm, trials = sizes @ sizes, len(log) / len(log.subjects)
    breaks = max(log.after_break.sum() / len(log.subjects), 1)
    # Scores can be far more exact than answers, and their learner diverges at a high rate.
    least, fastest = (0.1, 100.0) if log.scores is None else (1e-6, 2.0)

    def of_walk(steps: float, scale: Any) -> Range:
        return Range(least * scale / steps**0.5, scale / steps**0.5, 100 * scale)

    return {
        "rate": Range(*np.array([least / trials, min(10 / trials, 0.3), fastest]) / squared_norm),
        "forgetting": Range(least / trials, 0.3 / trials, 1.0),
        "drift": of_walk(trials, unit / sizes),
        "session_drift": of_walk(breaks, unit / sizes),
        "prior_std": of_walk(1, unit / squared_norm**0.5),
        "lapse": Range(0.01, 0.02, 1.0),
        "noise_variance": Range((least * unit) ** 2, unit**2 / 10, 100 * unit**2),
    }
