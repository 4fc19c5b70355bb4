"""The arguments of a simulation, checked once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Seed, as_seed


@dataclass(frozen=True)
class Options:
    """How a loop is run, checked once; see :func:`~mtcontrol.simulate`."""

    steps: int
    runs: int | None
    seed: int
    initial: ArrayLike | None
    tolerance: float | None
    keep_covariances: bool | None
    progress: bool | None

    @staticmethod
    def checked(
        steps: int,
        runs: int | None,
        rng: Seed,
        initial: ArrayLike | None,
        tolerance: float | None,
        keep_covariances: bool | None,
        progress: bool | None,
    ) -> Options:
        for name, choice in (("keep_covariances", keep_covariances), ("progress", progress)):
            if choice is not None:
                checks.flag(name, choice)
        return Options(
            checks.integer("steps", steps, at_least=0),
            None if runs is None else checks.integer("runs", runs),
            as_seed(rng),
            initial,
            None if tolerance is None else checks.number("tolerance", tolerance, at_least=0),
            keep_covariances,
            progress,
        )


def count_runs(runs: int | None, initial: ArrayLike | None, axes: int) -> int:
    """The runs that were asked for; or one for each start, whose weights have so many axes."""
    starts = np.empty(0) if initial is None else checks.numeric("initial", initial)
    return runs or (max(len(starts), 1) if starts.ndim == axes + 1 else 1)


def starting_weights(initial: ArrayLike, runs: int, shape: tuple[int, ...]) -> Array:
    """``initial`` with a row for each run, each of the shape of one learner's weights."""
    weights = checks.numeric("initial", initial)
    if weights.shape not in (shape, (runs, *shape)):
        raise ValueError(
            f"initial must have shape {shape}, or {(runs, *shape)} with a row for each run; "
            f"got {weights.shape}"
        )
    return np.broadcast_to(checks.array("initial", weights, weights.shape), (runs, *shape))
