"""A small network learns scikit-learn's digits in mini-batches, from several teachers."""

from __future__ import annotations

from functools import partial

import numpy as np

import mtcontrol as mt
from mtcontrol import plots
from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.statistics import plus_minus
from mtcontrol.experiments.amt_trials import generators
from mtcontrol.experiments.report import Report, curves_table, new_figure
from mtcontrol.experiments.workers import spread
from mtcontrol.results.arrays import first_step
from mtcontrol.results.table import TextTable

SIZE, _HIDDEN, _TAUGHT, _DARKEST, _GOAL = 8, (32,), 1000, 16, 90
TEACHERS = {
    "random": mt.teachers.random(),
    "omniscient": mt.teachers.omniscient(),
    "drawn by loss": mt.teachers.drawn_by_loss(),
    "hardest first": mt.teachers.hardest_first(),
    "easiest first": mt.teachers.easiest_first(),
    "uncertainty": mt.teachers.uncertainty(),
}


def run(*, steps: int = 100, runs: int = 5, seed: int = 0, rate: float = 0.3) -> Report:
    """A 64-32-10 tanh network on 1,000 digits in batches of 8, with the mean loss as the goal.

    Parameters
    ----------
    steps : int
        How many batches each learner is shown.
    runs : int
        How many seeds, each with its own test set and starting weights.
    seed : int
        The seed that those come from.
    rate : float
        The learning rate.
    """
    steps, rate = checks.integer("steps", steps), checks.number("rate", rate, above=0)
    trials = spread([partial(trial, rate, steps, rng) for rng in generators(runs, seed)])
    loss, accuracy = ({n: np.array([t[n][k] for t in trials]) for n in TEACHERS} for k in (0, 1))
    figure, axes = new_figure(f"A network on ten digits, at the rate {rate:g}", columns=2)
    plots.curves(loss, "mean loss on the taught digits", log=True, ax=axes[0])
    plots.curves(accuracy, "test accuracy (%)", ax=axes[1])
    axes[1].get_legend().remove()
    for ax in axes:
        ax.set_xlabel(f"batches of {SIZE}")
    curves = curves_table({"loss": loss, "test_accuracy_percent": accuracy})
    return Report(_summary(accuracy), {"learning": figure}, {"curves": curves})


def trial(rate: float, batches: int, rng: np.random.Generator) -> dict[str, tuple[Array, Array]]:
    """Each teacher's loss and test accuracy in %, at the start and after each batch."""
    from sklearn.datasets import load_digits

    pixels, y = load_digits(return_X_y=True)
    X, (taught, test) = pixels / _DARKEST, np.split(rng.permutation(len(y)), [_TAUGHT])
    network = mt.learners.Network(_HIDDEN, mt.losses.Softmax(), mt.optimisers.SGD(rate))
    pool = mt.Pool(X[taught], y[taught], labels=mt.labels.Classes(10))
    goal = mt.goals.Loss(pool.X, y[taught])
    problem = mt.Problem(mt.learners.MiniBatch(network, SIZE), None, pool, goal=goal)
    results = mt.compare(problem, TEACHERS, SIZE * batches, rng=rng, progress=False)
    return {
        name: (result.error[0, ::SIZE], 100 * result.accuracy(X[test], y[test])[0, ::SIZE])
        for name, result in results.items()
    }


def _summary(accuracy: dict[str, Array]) -> str:
    runs, batches = len(accuracy["random"]), accuracy["random"].shape[1] - 1
    rows = []
    for name, percent in accuracy.items():
        needed = np.median(first_step(percent >= _GOAL))
        reached = f"{needed:g}" if np.isfinite(needed) else f"over {batches}"
        rows.append([name, plus_minus(percent[:, -1], ".1f"), reached])
    title = f"{runs} seeds: mean ± standard error, and the median number of batches"
    return str(
        TextTable(title, ["teacher", f"accuracy after {batches} (%)", f"batches to {_GOAL}%"], rows)
    )
