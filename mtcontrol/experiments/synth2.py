"""§4.1 of Martin-Urcelay, Rozell and Bloch, *Online Machine Teaching under Learner Uncertainty*."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

import mtcontrol as mt
from mtcontrol import plots
from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.statistics import plus_minus
from mtcontrol.datasets.clouds import synth2
from mtcontrol.drawing.curves import against_error
from mtcontrol.experiments.comparing import lessons
from mtcontrol.experiments.report import Report, curves_table, new_figure
from mtcontrol.experiments.workers import spread
from mtcontrol.results.table import TextTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NOISE_VARIANCE = 1e-3
_NOISE_LEVELS = {f"SMTL-F, σ² = {level:g}": level for level in (1.0, 0.1, _NOISE_VARIANCE)}
_THRESHOLDS = {f"LfO, δ = {threshold:g}": threshold for threshold in (1e-3, 1e-4, 1e-5)}
_SMTL_F = list(_NOISE_LEVELS)[-1]
_TOLERANCE = 0.05


def run(*, steps: int = 250, runs: int = 50, seed: int = 0) -> Report:
    """SMTL and SMTL-F against random examples, an omniscient teacher, and probing first.

    Parameters
    ----------
    steps : int
        How many examples each learner is shown.
    runs : int
        How many learners each teacher has.
    seed : int
        The seed of the data, the starting states and the noise.
    """
    problem, X, y, initial = setting(runs, seed)
    teachers: dict[str, Any] = {
        "random": mt.teachers.random((X, y)),
        "omniscient": mt.teachers.omniscient(),
        "SMTL": mt.teachers.smtl(),
    }
    for name, level in _NOISE_LEVELS.items():
        teachers[name] = replace(problem, channel=mt.Channel(level)), mt.teachers.smtl_f()
    teachers |= {name: mt.teachers.lfo(threshold) for name, threshold in _THRESHOLDS.items()}
    steps = checks.integer("steps", steps)
    calls = lessons(problem, teachers, steps, rng=seed, initial=initial, keep_covariances=True)
    results = mt.Comparison(spread(calls))
    shares = spread({name: partial(result.accuracy, X, y) for name, result in results.items()})
    accuracy = {name: 100 * share for name, share in shares.items()}
    curves = {
        "error": {name: result.error for name, result in results.items()},
        "accuracy_percent": accuracy,
        "covariance_norm": {name: results[name].covariance_norm for name in list(results)[2:]},
    }
    figures = _paper_figures(results, accuracy, X, y) | {"belief": _belief_figure(results[_SMTL_F])}
    return Report(_summary(results, accuracy), figures, {"curves": curves_table(curves)})


def setting(runs: int, seed: int) -> tuple[mt.Problem, Array, Array, Array]:
    """The authors' problem on a fresh draw of synth2, with X, y and the starting states.

    The target is the least-squares classifier. Learners start uniformly in [−1, 1]³, and the prior
    has that distribution's moments.
    """
    rng = np.random.default_rng(checks.integer("seed", seed, at_least=0))
    X, y = synth2(rng=rng)
    problem = mt.Problem(
        learner=mt.QuadraticLearner(rate=0.01),
        target=np.linalg.lstsq(X, y)[0],
        examples=mt.Box(-2.5, 2.5, dim=3, bias=True),
        prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
        channel=mt.Channel(_NOISE_VARIANCE),
    )
    return problem, X, y, rng.uniform(-1, 1, (checks.integer("runs", runs), 3))


def _summary(results: mt.Comparison, accuracy: Mapping[str, Array]) -> str:
    runs, steps = results["SMTL"].runs, results["SMTL"].steps
    early = max(steps // 5, 1)
    header = [
        "teacher",
        f"error after {early}",
        f"error after {steps}",
        f"accuracy after {early} (%)",
        f"examples to error {_TOLERANCE}",
    ]
    rows = []
    for name, result in results.items():
        needed = np.median(result.examples_to(_TOLERANCE))
        rows.append(
            [
                name,
                plus_minus(result.error[:, early]),
                plus_minus(result.error[:, -1]),
                plus_minus(accuracy[name][:, early], ".1f"),
                f"{needed:g}" if np.isfinite(needed) else f"over {steps}",
            ]
        )
    title = f"synth2, {runs} learners: mean ± standard error, and the median number of examples"
    return str(TextTable(title, header, rows))


def _paper_figures(
    results: mt.Comparison, accuracy: Mapping[str, Array], X: Array, y: Array
) -> dict[str, Figure]:
    online = {name: result for name, result in results.items() if name not in _THRESHOLDS}
    rivals = {name: results[name] for name in ("SMTL", _SMTL_F, *_THRESHOLDS)}

    data, (ax,) = new_figure(f"Figure 3: synth2, and one lesson of {_SMTL_F}")
    plots.examples(results[_SMTL_F], X, y, ax=ax)

    learning, (left, right) = new_figure("Figure 4: the more feedback tells, the faster", columns=2)
    plots.error(online, ax=left)
    plots.curves({name: accuracy[name] for name in online}, "accuracy (%)", ax=right)

    relation, (ax,) = new_figure("Figure 5: accuracy against error")
    against_error({name: (result.error, accuracy[name]) for name, result in online.items()}, ax)

    # The omniscient teacher goes on to round-off, which would squeeze all the others together.
    lowest = min(r.error.mean(axis=0).min() for n, r in online.items() if n != "omniscient")
    left.set_ylim(lowest / 100, 2)
    ax.set_xlim(lowest, 2)

    probing, (left, right) = new_figure("Figure 6: probing first, with σ² = 0.001", columns=2)
    plots.covariance_norm(rivals, ax=left)
    plots.error(rivals, ax=right)
    return {"figure3": data, "figure4": learning, "figure5": relation, "figure6": probing}


def _belief_figure(result: mt.Result) -> Figure:
    figure, (left, right) = new_figure(f"Inside {result.name}", columns=2)
    plots.belief_ellipses(result, ax=left)
    plots.error_sources(result, ax=right)
    return figure
