"""What ``mtcontrol fit`` writes: a summary in plain words, the tables and the figures."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol._plumbing.files import check_folder
from mtcontrol.experiments.report import Report, new_figure
from mtcontrol.identification import Fit
from mtcontrol.identification.comparison import TooFewTrials

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TABLES, _MOST_PANELS, _COLUMNS = ("parameters", "weights", "comparison"), 12, 3
_ADVICE = (
    "\nThe intervals above assume that the model is right. It may lack a feature, or a parameter "
    "that --estimate can add."
)
_CAUTION = (
    "A gain that a teacher makes on this fitted learner is a prediction, and no evidence about the "
    "real subjects."
)


def check_destination(folder: Path, log: Path) -> None:
    """Refuse a folder that cannot be written to, or in which a table would replace the log."""
    check_folder(folder)
    if log.resolve() in ((folder / f"{name}.csv").resolve() for name in _TABLES):
        raise FileExistsError(f"{log} would be overwritten; write to another folder")


def report(fit: Fit, held_out: Any) -> Report:
    """The fit, the test of its predictions, and the comparison of the rules."""
    header = ["parameter", "feature", "value", "low", "high", "remark"]
    tables: dict[str, Any] = {"parameters": (header, fit.entries()), "weights": _weights_table(fit)}
    check = fit.calibration()
    figures = {
        "weights": _weights_figure(fit),
        "calibration": _figure("The fit's predictions", check),
    }
    try:
        comparison = fit.compare(held_out)
    except TooFewTrials as reason:
        rules, rows = f"The rules were not compared: {reason}.", []
    else:
        rules, figures["comparison"] = (
            str(comparison),
            _figure("The rules on held-out trials", comparison),
        )
        rows = [
            (name, loss, *comparison.advantage(name)) for name, loss in comparison.log_loss.items()
        ]
    tables["comparison"] = ["model", "log_loss", "advantage_over_drift", "margin"], rows
    sections = {
        "The log": "\n".join(fit.log.notes),
        "The fit": str(fit),
        "Does it predict the responses?": f"{check}." + _ADVICE * (not check.consistent),
        "Which rule do the subjects follow?": rules,
    }
    parts = [f"{title}\n{'=' * len(title)}\n{text}" for title, text in sections.items()]
    return Report("\n\n".join([*parts, _CAUTION]), figures, tables)


def _figure(title: str, outcome: Any) -> Figure:
    figure, (ax,) = new_figure(title)
    outcome.plot(ax=ax)
    return figure


def _weights_figure(fit: Fit) -> Figure:
    """A panel for each subject, or for each class of each subject, as far as there is room."""
    labels: Any = range(*fit.log.labels.shape) if fit.log.labels.shape else [None]
    panels = list(islice(product(fit.log.subjects, labels), _MOST_PANELS))
    title, columns = "The weights that gave each response", min(len(panels), _COLUMNS)
    if len(panels) < len(fit.log.subjects) * len(labels):
        title += " (these are the first; weights.csv has all)"
    figure, axes = new_figure(title, columns, -(-len(panels) // columns))
    for (subject, label), ax in zip(panels, axes, strict=False):
        fit.plot(subject, label=label, ax=ax)
    for ax in axes[len(panels) :]:
        ax.remove()
    return figure


def _weights_table(fit: Fit) -> tuple[list[str], Iterator[list[Any]]]:
    """A row for each trial of the log, with each weight and its standard deviation."""
    log = fit.log
    classes = [f" for {name}" for name in log.classes] if log.labels.shape else [""]
    names = [feature + of_class for of_class in classes for feature in log.features]
    header = [
        "trial",
        "subject",
        "session",
        *(f"{kind} of {n}" for kind in ("weight", "std") for n in names),
    ]
    numbers = np.hstack([each.reshape(len(log), -1) for each in (fit.weights, fit.weights_std)])
    rows = zip(log.subject.tolist(), log.session.tolist(), numbers, strict=True)
    return header, ([k, who, when, *own.tolist()] for k, (who, when, own) in enumerate(rows, 1))
