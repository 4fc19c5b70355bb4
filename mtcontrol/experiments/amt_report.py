"""The tables and figures that the AMT paper's experiments share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol import plots
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.statistics import plus_minus
from mtcontrol.drawing.style import GREY
from mtcontrol.experiments.amt_trials import (
    ACCURACY,
    BALANCED,
    CROSS_ENTROPY,
    ERROR,
    SHORTFALL,
    Outcome,
    Trial,
    target_outcome,
)
from mtcontrol.experiments.report import Table, curves_table, new_figure
from mtcontrol.results.table import TextTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Outcomes = Mapping[str, Outcome]

_LABELS = {
    ACCURACY: "accuracy (%)",
    BALANCED: "balanced accuracy (%)",
    CROSS_ENTROPY: "cross-entropy (nats)",
    ERROR: "error ‖w − w*‖",
}
_STYLES = {ACCURACY: ".1f", BALANCED: ".1f", CROSS_ENTROPY: ".3g", ERROR: ".3g"}


class Scoreboard:
    """Sets outcomes over their first ``steps`` examples beside the target's own scores."""

    def __init__(self, trials: Sequence[Trial], steps: int) -> None:
        self._steps, self._target = steps, target_outcome(trials)
        self._majority = np.array([50 + 50 * abs(trial.y.mean()) for trial in trials])

    def heading(self, title: str) -> str:
        """What the tables below it show, and what the target and the majority class score."""
        scores = ", ".join(
            f"{_LABELS[key]} {plus_minus(values[:, 0], _STYLES[key])}"
            for key, values in self._target.curves.items()
            if key != ERROR
        )
        return (
            f"{title}\nMean ± standard error over {len(self._majority)} seeds, after {self._steps} "
            f"examples unless stated.\n'examples' is the median number that brings the accuracy "
            f"within {SHORTFALL:g} points of the target's.\nThe target: {scores}.\n"
            f"The majority rate, from always giving one answer: {self._majority.mean():.2f}%."
        )

    def table(self, title: str, outcomes: Outcomes) -> str:
        """A row for each method."""
        early, keys = max(self._steps // 6, 1), list(self._target.curves)
        header = ["method", "examples", f"accuracy after {early}", *(_LABELS[key] for key in keys)]
        rows = [
            [
                name,
                self._examples(outcome),
                plus_minus(outcome.curves[ACCURACY][:, early], _STYLES[ACCURACY]),
                *(plus_minus(outcome.curves[key][:, self._steps], _STYLES[key]) for key in keys),
            ]
            for name, outcome in outcomes.items()
        ]
        return str(TextTable(title, header, rows))

    def curves(self, outcomes: Outcomes) -> Table:
        """Every curve, as tidy rows."""
        return curves_table({key: self._cut(outcomes, key) for key in self._target.curves})

    def figure(self, title: str, outcomes: Outcomes) -> Figure:
        """The paper's pair of panels, and the balanced accuracy where classes are uneven."""
        keys = [key for key in self._target.curves if key != ERROR]
        figure, axes = new_figure(title, columns=len(keys))
        for key, ax in zip(keys, axes, strict=True):
            self.draw(outcomes, key, ax)
        return figure

    def draw(self, outcomes: Outcomes, key: str, ax: Any) -> None:
        """One quantity's curves, with level lines for the target and the majority class."""
        plots.curves(self._cut(outcomes, key), _LABELS[key], log=key == CROSS_ENTROPY, ax=ax)
        level = {"color": GREY, "linewidth": 1, "zorder": 1}
        ax.axhline(self._target.curves[key].mean(), label="target", **level)
        if key == ACCURACY and BALANCED in self._target.curves:
            ax.axhline(self._majority.mean(), label="majority rate", linestyle=":", **level)
        ax.legend(fontsize="small")

    def _cut(self, outcomes: Outcomes, key: str) -> dict[str, Array]:
        return {name: each.curves[key][:, : self._steps + 1] for name, each in outcomes.items()}

    def _examples(self, outcome: Outcome) -> str:
        needed = np.median(outcome.examples_to(self._target))
        return f"{needed:g}" if np.isfinite(needed) else f"over {outcome.results[0].steps}"
