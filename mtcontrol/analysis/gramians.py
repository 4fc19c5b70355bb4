"""Finite-horizon Gramians. A frozen learner has neither property for d > 1: both need x to vary."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.analysis import reading
from mtcontrol.drawing import system
from mtcontrol.learners.dynamics import LinearSystem
from mtcontrol.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Gramian:
    """A Gramian over some steps of one run, and how it grew.

    Attributes
    ----------
    kind : {"observability", "controllability"}
    matrix : (n, n) array
        W over the whole horizon. The state is the d weights, and then any memory of the learner.
    eigenvalues : (horizon + 1, n) array
        Row k has those of the first k steps, rising. Below 1e-12 of the largest they are set to 0.
    start : int
        The step at which the horizon begins.
    """

    kind: str
    matrix: Array
    eigenvalues: Array
    start: int

    @property
    def rank(self) -> int:
        """The rank of W. The system is observable, or controllable, if it is n."""
        return int(np.count_nonzero(self.eigenvalues[-1]))

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the eigenvalues as the horizon grows."""
        return system.gramian(self.kind, self.eigenvalues, self.start, ax)

    def __repr__(self) -> str:
        least, greatest = self.eigenvalues[-1, [0, -1]]
        return (
            f"{self.kind.capitalize()} Gramian of {len(self.eigenvalues) - 1} steps: rank "
            f"{self.rank} of {len(self.matrix)}, eigenvalues from {least:.3g} to {greatest:.3g}"
        )


def observability(
    result: Result,
    *,
    run: int = 0,
    start: int = 0,
    stop: int | None = None,
    assumed: bool = False,
    every_step: bool = False,
) -> Gramian:
    """What the scores reveal of the state at ``start``. ::

        W = Σₖ Φₖ₊₁ᵀ xₖxₖᵀ Φₖ₊₁,    Φₖ₊₁ = Fₖ … F_start

    A score measures the state after its update, hence k + 1. W is not divided by σ², which may be
    0. Without process noise, the Kalman filter ends at C = Φ(C₀⁻¹ + W/σ²)⁻¹Φᵀ.

    Parameters
    ----------
    result, run, start, stop, assumed
        As for :func:`state_transition`.
    every_step : bool
        By default the sum is over the steps whose score reached the teacher. True counts every
        step, to ask what scores would have revealed.
    """
    steps = reading.span(result, run, start, stop)
    n, systems = reading.systems(result, run, steps, assumed)
    measured = result.examples[run, steps]
    if not _checks.flag("every_step", every_step):
        if result.settings["measures"] != "score":
            raise ValueError(
                f"{result.name} receives no scores; pass every_step=True to ask what scores "
                "would have revealed"
            )
        measured = measured * ~np.isnan(result.feedback[run, steps, None])
    growth = _observed(n, systems, measured)
    return _gramian("observability", growth, steps.start)


def controllability(
    result: Result, *, run: int = 0, start: int = 0, stop: int | None = None, assumed: bool = False
) -> Gramian:
    """Where the labels, as real inputs, could take the state at ``stop`` with these examples. ::

        W₊ = FWFᵀ + BBᵀ,    from W = 0

    The arguments are those of :func:`state_transition`.
    """
    steps = reading.span(result, run, start, stop)
    growth = _reached(*reading.systems(result, run, steps, assumed))
    return _gramian("controllability", growth, steps.start)


def _observed(n: int, systems: Iterator[LinearSystem], measured: Array) -> Iterator[Array]:
    Phi = np.eye(n)
    yield (W := np.zeros((n, n)))
    for (F, _, _), x in zip(systems, measured, strict=True):
        Phi = F @ Phi
        row = x @ Phi[: len(x)]
        yield (W := W + np.outer(row, row))


def _reached(n: int, systems: Iterator[LinearSystem]) -> Iterator[Array]:
    yield (W := np.zeros((n, n)))
    for F, B, _ in systems:
        yield (W := F @ (F @ W).T + np.outer(B, B))


def _gramian(kind: str, growth: Iterator[Array], start: int) -> Gramian:
    eigenvalues = []
    for W in growth:
        eigenvalues.append(reading.spectrum(W))
    return Gramian(kind, (W + W.T) / 2, np.array(eigenvalues), start)
