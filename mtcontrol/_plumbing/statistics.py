"""Summaries over runs, and expectations over a normal distribution."""

from __future__ import annotations

from functools import cache

import numpy as np

from mtcontrol._plumbing.arrays import Array


def mean_and_standard_error(values: Array) -> tuple[Array, Array]:
    """The mean over the first axis, and its standard error, which is NaN for a single run."""
    mean = values.mean(axis=0)
    if len(values) == 1:
        return mean, np.full(np.shape(mean), np.nan)
    return mean, values.std(axis=0, ddof=1) / np.sqrt(len(values))


def plus_minus(values: Array, style: str = ".3g") -> str:
    """One value for each run, as "mean ± standard error"."""
    return with_error(*mean_and_standard_error(values), style)


def with_error(mean: float | Array, error: float | Array, style: str = ".3g") -> str:
    """A mean as "mean ± error", and alone where the error is NaN."""
    spread = format(error, ".2g" if style.endswith("g") else style)
    return format(mean, style) + ("" if np.isnan(error) else f" ± {spread}")


@cache
def normal_nodes(count: int) -> tuple[Array, Array]:
    """Gauss–Hermite nodes and weights for N(0, 1), which are exact up to degree 2·count − 1."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes, weights / weights.sum()
