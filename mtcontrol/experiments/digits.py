"""Ten classes: the handwritten digits of Alpaydin and Kaynak that scikit-learn ships."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import mtcontrol as mt
from mtcontrol import plots
from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.statistics import plus_minus
from mtcontrol.drawing import style
from mtcontrol.experiments.amt_trials import generators
from mtcontrol.experiments.report import Report, curves_table, new_figure
from mtcontrol.experiments.workers import spread
from mtcontrol.results.arrays import first_step
from mtcontrol.results.table import TextTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CLASSES, _SIDE, _DARKEST = 10, 8, 16
_TEST_SHARE = 0.2
_START_SPREAD = 0.1
_GOAL = 90
_SHOWN = 20


class Trial(NamedTuple):
    """One split of the data, with each teacher's result on it."""

    results: mt.Comparison
    accuracy: dict[str, Array]
    target_accuracy: float


def run(*, steps: int = 500, runs: int = 10, seed: int = 0, rate: float = 0.1) -> Report:
    """Omniscient and random teaching of a softmax learner on scikit-learn's ten digits.

    Parameters
    ----------
    steps : int
        How many examples each learner is shown.
    runs : int
        How many seeds, each with its own test set, target and starting weights.
    seed : int
        The seed that those come from.
    rate : float
        The learning rate.
    """
    learner = mt.GradientLearner(mt.losses.Softmax(), mt.optimisers.SGD(rate))
    steps = checks.integer("steps", steps)
    trials = spread([partial(_trial, learner, steps, rng) for rng in generators(runs, seed)])
    names = list(trials[0].results)
    error = {name: np.vstack([trial.results[name].error for trial in trials]) for name in names}
    accuracy = {name: np.vstack([trial.accuracy[name] for trial in trials]) for name in names}
    best = np.array([trial.target_accuracy for trial in trials])
    figures = {
        "learning": _learning_figure(error, accuracy, best),
        "lesson": _lesson_figure(trials[0]),
    }
    curves = curves_table({"error": error, "test_accuracy_percent": accuracy})
    return Report(_summary(error, accuracy, best), figures, {"curves": curves})


def setting(
    learner: mt.GradientLearner, rng: np.random.Generator
) -> tuple[mt.Problem, Array, Array]:
    """The problem on four fifths of the digits, and the other fifth's X and y.

    The target is the training part's logistic regression, with scikit-learn's own penalty.
    """
    from sklearn.datasets import load_digits
    from sklearn.linear_model import LogisticRegression

    pixels, y = load_digits(return_X_y=True)
    X = np.column_stack([np.ones(len(y)), pixels / _DARKEST])
    test, train = np.split(rng.permutation(len(y)), [round(_TEST_SHARE * len(y))])
    fit = LogisticRegression(fit_intercept=False, solver="newton-cg", tol=1e-8).fit(
        X[train], y[train]
    )
    problem = mt.Problem(
        learner,
        fit.coef_,
        mt.Pool(X[train], y[train], labels=mt.labels.Classes(_CLASSES)),
        mt.Gaussian(np.zeros(X.shape[1]), _START_SPREAD**2 * np.eye(X.shape[1])),
    )
    return problem, X[test], y[test]


def _trial(learner: mt.GradientLearner, steps: int, rng: np.random.Generator) -> Trial:
    problem, X, y = setting(learner, rng)
    teachers = {"random": mt.teachers.random(), "omniscient": mt.teachers.omniscient()}
    results = mt.compare(problem, teachers, steps, rng=rng, progress=False)
    accuracy = {name: 100 * result.accuracy(X, y) for name, result in results.items()}
    return Trial(
        results, accuracy, 100 * float(np.mean((X @ problem.target.T).argmax(axis=1) == y))
    )


def _summary(error: Mapping[str, Array], accuracy: Mapping[str, Array], best: Array) -> str:
    steps = error["random"].shape[1] - 1
    early = max(steps // 5, 1)
    header = ["teacher", f"error after {steps}"]
    header += [f"accuracy after {step} (%)" for step in (early, steps)] + [f"examples to {_GOAL}%"]
    rows = []
    for name, percent in accuracy.items():
        needed = np.median(first_step(percent >= _GOAL))
        rows.append(
            [name, plus_minus(error[name][:, -1])]
            + [plus_minus(percent[:, step], ".1f") for step in (early, steps)]
            + [f"{needed:g}" if np.isfinite(needed) else f"over {steps}"]
        )
    title = (
        f"Ten digits, {len(best)} seeds: mean ± standard error, and the median number of examples"
    )
    return f"{TextTable(title, header, rows)}\n\nThe target's accuracy: {plus_minus(best, '.1f')}%"


def _learning_figure(
    error: Mapping[str, Array], accuracy: Mapping[str, Array], best: Array
) -> Figure:
    figure, (left, right) = new_figure("A softmax learner on ten digits", columns=2)
    plots.curves(error, style.ERROR, ax=left)
    plots.curves(accuracy, "test accuracy (%)", ax=right)
    right.axhline(best.mean(), color="black", linewidth=1, label="target")
    right.legend(fontsize="small")
    return figure


def _lesson_figure(trial: Trial) -> Figure:
    figure, axes = new_figure("The first examples of one lesson, under their labels", columns=2)
    figure.set_figheight(2.4)
    for ax, (name, result) in zip(axes, trial.results.items(), strict=True):
        for k, (x, y) in enumerate(
            zip(result.examples[0, :_SHOWN], result.labels[0], strict=False)
        ):
            row, column = divmod(k, _SHOWN // 2)
            left, top = 1.1 * column, -1.6 * row
            image = x[1:].reshape(_SIDE, _SIDE)
            ax.imshow(image, "gray_r", vmin=0, vmax=1, extent=(left, left + 1, top - 1, top))
            ax.text(left + 0.5, top + 0.08, f"{y:.0f}", ha="center", va="bottom")
        ax.set(xlim=(-0.6, 0.5 + 1.1 * _SHOWN / 2), ylim=(-2.7, 0.6), title=name)
        ax.set_axis_off()
    return figure
