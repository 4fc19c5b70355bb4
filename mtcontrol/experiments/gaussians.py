"""§6.3 of Liu, Hou and Tang, *Fine-Grained Machine Teaching with Attention Modeling*."""

from __future__ import annotations

from mtcontrol.datasets.gaussians import two_gaussians
from mtcontrol.experiments.amt_study import Study
from mtcontrol.experiments.amt_trials import Trial, checked, generators
from mtcontrol.experiments.report import Report
from mtcontrol.experiments.workers import spread

# The paper's figure for each dimension.
_FIGURES = {10: 4, 100: 5}


def run(*, steps: int = 250, runs: int = 7, seed: int = 0, rate: float = 0.004) -> Report:
    """SGD, IMT, JEDI and AMT on two Gaussian classes, in 10 and in 100 dimensions.

    Parameters
    ----------
    steps : int
        How many examples each learner is shown. SGD goes on for eight times as many.
    runs : int
        How many seeds, each with its own data and starting weights.
    seed : int
        The seed that those come from.
    rate : float
        The learning rate.
    """
    steps, rate = checked(steps, rate)
    drawn = {dim: trials(dim, runs, seed) for dim in _FIGURES}
    values = spread({dim: Study.calls(drawn[dim], rate, steps) for dim in _FIGURES})
    low, high = (
        Study.of(drawn[dim], steps, values[dim]).report(
            f"{dim}-d Gaussians, training data", number, f"_{dim}d"
        )
        for dim, number in _FIGURES.items()
    )
    return Report(
        f"{low.summary}\n\n\n{high.summary}",
        {**low.figures, **high.figures},
        {**low.tables, **high.tables},
    )


def trials(dim: int, runs: int, seed: int) -> list[Trial]:
    """A fresh draw of the data for each trial."""
    return [Trial.of(rng, *two_gaussians(dim, rng=rng)) for rng in generators(runs, seed)]
