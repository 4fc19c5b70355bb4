"""What a bank of filters believes as a whole."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.observers import mixtures
from mtcontrol.observers.bank.grid import Grid
from mtcontrol.signals import Batch

# The data contradict a range once the rate is so many standard deviations outside it, or once a
# noise's sentinels have this probability.
_DEVIATIONS, _SURE = 5, 0.99
_GREATEST_TILT = 1e3


@dataclass(frozen=True, eq=False)
class Bank(Batch):
    """Each filter's z = (θ̂, τ), P and probability, on an axis after that of the runs."""

    z: Array
    P: Array
    weights: Array


class Summary:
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
        traces are over the ``touched`` coordinates, (runs, d), as no example mends the others.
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
        axis, weights = getattr(self.cells, name), self.bank.weights
        value, variance = mixtures.moments(weights, axis.value, axis.variance)
        return value, np.sqrt(variance), weights @ axis.outside > _SURE
