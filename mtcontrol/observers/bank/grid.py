"""The filters of a bank: one for each combination of a rate, a σ² and a q."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array

Range = tuple[float, float]

# Neighbours differ by this factor at most, until an axis has the greatest count. The scores soon
# tell σ² closely, so its cells are finer.
_RATIO, _FINER, _MOST = 2.0, 1.4, 32
# A range that starts at 0 has that value, and goes on from this share of its top.
_LEAST = 1e-7
# Beyond each end of a noise's range stands a sentinel. It wins only if the data insist.
_BEYOND, _SENTINEL = 2.5, 1e-3


class Axis(NamedTuple):
    """Each cell's value, its variance within the cell, its prior, and whether it is a sentinel."""

    value: Array
    variance: Array
    prior: Array
    outside: Array


class Grid(NamedTuple):
    """The three axes, each with an entry for every filter."""

    rate: Axis
    noise_variance: Axis
    process_noise: Axis

    @property
    def prior(self) -> Array:
        """Each filter's probability before any score."""
        weights = self.rate.prior * self.noise_variance.prior * self.process_noise.prior
        return weights / weights.sum()


def number_or_range(name: str, value: Any, **limit: float) -> float | Range:
    """A known value, or (low, high) with low < high."""
    values = checks.numeric(name, value)
    if values.ndim == 0:
        return checks.number(name, value, **limit)
    if values.shape != (2,):
        raise ValueError(f"{name} must be a number or a range (low, high), got {value!r}")
    low, high = (checks.number(f"each end of {name}", end, **limit) for end in value)
    if low >= high:
        raise ValueError(
            f"{name} must be a range (low, high) with low < high, got ({low:g}, {high:g})"
            + ("; give a value that is known as a number" if low == high else "")
        )
    return low, high


@lru_cache(maxsize=64)
def grid(rate: float | Range, noise_variance: float | Range, process_noise: float | Range) -> Grid:
    """The prior is uniform in the logarithm of each range."""
    axes = _slices(rate), _levels(noise_variance, _FINER), _levels(process_noise, _RATIO)
    places = np.indices([len(axis.value) for axis in axes]).reshape(3, -1)
    return Grid(*(Axis(*(a[at] for a in axis)) for axis, at in zip(axes, places, strict=True)))


def _slices(rate: float | Range) -> Axis:
    """Gaussians that overlap, each narrow enough for an extended filter to move within it."""
    if not isinstance(rate, tuple):
        return _known(rate)
    edges = _spaced(*rate, _RATIO)
    centres, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    return Axis(centres, np.square(widths / 2), np.ones(len(widths)), np.zeros(len(widths)))


def _levels(level: float | Range, ratio: float) -> Axis:
    if not isinstance(level, tuple):
        return _known(level)
    low, high = level
    inside = _spaced(low or _LEAST * high, high, ratio)
    values = np.r_[low / _BEYOND, inside, high * _BEYOND]
    outside = (values < low) | (values > high)
    variance = np.square(values * np.log(inside[1] / inside[0])) / 12
    if not low:
        # The cells on both sides of the gap stand for any value in it, uniformly.
        variance[:2] += inside[0] ** 2 / 3
    prior = np.where(outside, _SENTINEL, 1 / len(inside))
    return Axis(values, variance, prior, 1.0 * outside)


def _spaced(low: float, high: float, ratio: float) -> Array:
    count = np.clip(np.ceil((np.log(high) - np.log(low)) / np.log(ratio)), 1, _MOST)
    return np.geomspace(low, high, int(count) + 1)


def _known(value: float) -> Axis:
    return Axis(np.array([value]), np.zeros(1), np.ones(1), np.zeros(1))
