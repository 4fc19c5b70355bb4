"""A bank of extended Kalman filters, one for each combination of a rate, a σ² and a q.

Each is a second-order filter on z = (θ̂, τ). A learner with the weight decay λ, which is 0 for the
LMS learner, takes the step::

    θ̂₊ = θ̂ − τg,    g = (θ̂ᵀx − y)x + λθ̂ = Hθ̂ − yx,    H = xxᵀ + λI

The product τg has two unknown factors, but for a Gaussian z its moments are exact. Let θ̂ have the
mean μ and the covariance C, let τ have the mean t and the variance s, and let p = Cov(θ̂, τ). Then
g has the mean m = Hμ − yx, and c = Cov(g, τ) = Hp. The prediction keeps t and s, and has::

    μ⁻ = μ − tm − c
    p⁻ = p − tc − sm
    C⁻ = C − t(HC + CH) + (t² + s)HCH + mbᵀ + bmᵀ + ccᵀ + Q,    b = tc + sm/2 − p

For a known rate s and p are 0, and C⁻ is Kalman's FCFᵀ + Q with F = I − tH. The score hᵀz₊ + w,
with h = (x, 0), is linear, so the correction is always Kalman's own.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import (
    Matrix,
    Stack,
    Vector,
    compilable,
    compiled,
    copy_into,
    dot,
    multiply,
)
from mtcontrol.observers import mixtures, round_off
from mtcontrol.observers.rank_one_form import correct_in_place
from mtcontrol.signals import PerRun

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
    edges = spaced(*rate, _RATIO)
    centres, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    return Axis(centres, np.square(widths / 2), np.ones(len(widths)), np.zeros(len(widths)))


def _levels(level: float | Range, ratio: float) -> Axis:
    if not isinstance(level, tuple):
        return _known(level)
    low, high = level
    inside = spaced(low or _LEAST * high, high, ratio)
    values = np.r_[low / _BEYOND, inside, high * _BEYOND]
    outside = (values < low) | (values > high)
    variance = np.square(values * np.log(inside[1] / inside[0])) / 12
    if not low:
        # The cells on both sides of the gap stand for any value in it, uniformly.
        variance[:2] += inside[0] ** 2 / 3
    prior = np.where(outside, _SENTINEL, 1 / len(inside))
    return Axis(values, variance, prior, 1.0 * outside)


def spaced(low: float, high: float, ratio: float) -> Array:
    """From low to high, with neighbours at most this factor apart, unless that takes too many."""
    count = np.clip(np.ceil((np.log(high) - np.log(low)) / np.log(ratio)), 1, _MOST)
    return np.geomspace(low, high, int(count) + 1)


def _known(value: float) -> Axis:
    return Axis(np.array([value]), np.zeros(1), np.ones(1), np.zeros(1))


@compiled
def step_each(
    z: Stack,
    P: Stack,
    weights: Matrix,
    x: Matrix,
    y: Vector,
    scores: Vector,
    R: Vector,
    q: Vector,
    decay: float,
) -> tuple[Stack, Stack, Matrix, Matrix, bool]:
    """The new z and P, and each filter's innovation and S, which are 0 and 1 without a score.

    z is (runs, filters, n), and P (runs × filters, n, n). A filter without weight stands still.
    The flag says whether round-off discounted a score for the most of some run's weight.
    """
    runs, filters, n = z.shape
    z, P, h = z.copy(), P.copy(), np.zeros(n)
    work = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    innovation, S = np.zeros((runs, filters)), np.ones((runs, filters))
    discounted = np.zeros(runs)
    for k in range(runs):
        copy_into(h[:-1], x[k])
        for j in range(filters):
            own = P[k * filters + j]
            if weights[k, j] and not np.isnan(y[k]):
                predict(z[k, j], own, h, y[k], decay, q[j], work)
            if weights[k, j] and not np.isnan(scores[k]):
                floor = round_off.noise_floor(own, h)
                noise = max(R[j], floor)
                innovation[k, j], S[k, j] = correct(z[k, j], own, h, scores[k], noise, work[0])
                discounted[k] += weights[k, j] * round_off.floor_dominates(floor, R[j], S[k, j])
    return z, P, innovation, S, discounted.max() > 0.5


@compilable
def predict(
    z: Vector, P: Matrix, h: Vector, y: float, decay: float, q: float, work: tuple[Vector, ...]
) -> None:
    """Turn z and P into z⁻ and P⁻, with Q = qI. ``work`` has room for four vectors.

    It costs O(d²), as the terms of C⁻ that hold C itself are kC + xaᵀ + axᵀ, where::

        k = (1 − tλ)² + sλ²,    a = ((t² + s)λ − t)·Cx + (t² + s)·xᵀCx·x/2
    """
    Ph, m, c, b = work
    multiply(P, h, Ph)
    d, t, s = len(z) - 1, z[-1], P[-1, -1]
    residual, xCx, xp, square = dot(h, z) - y, dot(h, Ph), Ph[-1], t * t + s
    k, a = 1 + (square * decay - 2 * t) * decay, Ph
    for i in range(d):
        p = P[i, d]
        m[i], c[i] = residual * h[i] + decay * z[i], xp * h[i] + decay * p
        a[i] = (square * decay - t) * Ph[i] + square * xCx * h[i] / 2
        b[i] = t * c[i] + s * m[i] / 2 - p
        z[i] -= t * m[i] + c[i]
        P[i, d] = P[d, i] = p - t * c[i] - s * m[i]
    for i in range(d):
        hi, ai, mi, bi, ci = h[i], a[i], m[i], b[i], c[i]
        for j in range(d):
            change = (hi * a[j] + ai * h[j]) + (mi * b[j] + bi * m[j]) + ci * c[j]
            P[i, j] = k * P[i, j] + change
        P[i, i] += q


@compilable
def correct(
    z: Vector, P: Matrix, h: Vector, score: float, R: float, Ph: Vector
) -> tuple[float, float]:
    """Turn z⁻ and P⁻ into z₊ and P₊, and give the innovation and its variance S."""
    multiply(P, h, Ph)
    innovation, S = score - dot(h, z), max(dot(h, Ph), 0.0) + R
    correct_in_place(z, P, Ph, innovation, S)
    return innovation, S


# The data contradict a range once the rate is so many standard deviations outside it, or once a
# noise's sentinels have this probability.
_DEVIATIONS, _SURE = 5, 0.99
_GREATEST_TILT = 1e3


@dataclass(frozen=True, eq=False)
class Bank(PerRun):
    """Each filter's z = (θ̂, τ), P and probability, on an axis after that of the runs."""

    z: Array
    P: Array
    weights: Array

    _stored_as = "bank of filters"


class Mixture:
    """The mean z and the covariance P of the mixture, and the estimates that follow from it."""

    def __init__(self, bank: Bank, cells: Grid) -> None:
        self.bank, self.cells = bank, cells
        self.z, between = mixtures.mean_and_spread(bank.weights, bank.z)
        within = bank.weights[:, None] @ bank.P.reshape(*bank.weights.shape, -1)
        self.P = between + within.reshape(between.shape)

    def weights(self, touched: Array) -> tuple[Array, Array]:
        """μ ∝ Σ (pⱼ/tr Cⱼ)·μⱼ, which has the least mean of ‖θ̂ − μ‖²/tr Cⱼ; and E(θ̂ − μ)(θ̂ − μ)ᵀ.

        The mixture's own mean would serve the noisiest models that are not yet ruled out, as their
        errors are the largest. It would lose several times over where there is little noise. The
        traces are over the ``touched`` coordinates, (runs, d), as no choice of examples changes the
        others. That is so with weight decay too, which shrinks them alike whatever is shown.
        """
        bank = self.bank
        traces = np.abs(np.vecdot(bank.P.diagonal(0, -2, -1)[..., :-1], touched[:, None]))
        floor = np.vecdot(bank.weights, traces)[:, None] / _GREATEST_TILT + 1e-200
        tilted = bank.weights / (traces + floor)
        mean = (tilted[:, None] @ bank.z[..., :-1])[:, 0] / tilted.sum(axis=-1, keepdims=True)
        offset = self.z[:, :-1] - mean
        return mean, (self.P + self.P.mT)[:, :-1, :-1] / 2 + offset[:, :, None] * offset[:, None]

    def estimate(self, name: str, low: float, high: float) -> tuple[Array, Array, Array]:
        """A parameter's mean and standard deviation, and whether it lies outside this range."""
        if name == "rate":
            value, deviation = self.z[:, -1], np.sqrt(np.abs(self.P[:, -1, -1]))
            return value, deviation, np.maximum(low - value, value - high) > _DEVIATIONS * deviation
        axis, weights = self.cells._asdict()[name], self.bank.weights
        value, variance = mixtures.moments(weights, axis.value, axis.variance)
        return value, np.sqrt(variance), weights @ axis.outside > _SURE
