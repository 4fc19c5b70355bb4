"""A curriculum, and how it is printed, drawn and written."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol import plots
from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.files import PathLike
from mtcontrol._plumbing.statistics import mean_and_standard_error, plus_minus
from mtcontrol.curriculum.columns import IDENTIFIER, MIXED
from mtcontrol.curriculum.order import FIRST
from mtcontrol.curriculum.scores import end_of_gain
from mtcontrol.curriculum.verdict import Lead, against_random, beats, warning
from mtcontrol.datasets.tables import Table
from mtcontrol.drawing import style
from mtcontrol.experiments.report import Report, new_figure, share_y
from mtcontrol.results.table import TextTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OURS, BEYOND = "curriculum", "the curriculum ends before it"
_EARLY = 50
_MOST_LISTED = 8


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Curriculum:
    """The order in which to show a table's rows, and what it gains. It prints as a summary.

    Rows are positions that count from 0, as in ``X[order]`` or ``frame.iloc[order]``. The written
    files count from 1.

    There are two baselines. A *random order* shuffles all rows. *Class-balanced random rows* are
    drawn from each class in turn, and their attributes start with ``in_turn``.

    Attributes
    ----------
    order : (steps,) int array
        The rows to show, first to last.
    held_out : int array
        The rows that were kept back to measure accuracy.
    not_reached : int array
        The rows that could be taught, but that come after the last of ``steps``.
    accuracy : (steps + 1,) array
        The share of the held-out rows that the learner classifies correctly after 0, 1, … examples.
    balanced_accuracy : (steps + 1,) array
        The mean of that share over the classes.
    random_accuracy : (random_orders, steps + 1) array
        The accuracy for each random order.
    random_balanced_accuracy : (random_orders, steps + 1) array
        The balanced accuracy for each random order.
    target_accuracy : float
        The accuracy of the target itself.
    target_balanced_accuracy : float
        The balanced accuracy of the target.
    in_turn_balanced_accuracy : (random_orders, early + 1) array
        The balanced accuracy for class-balanced random rows. It covers only the early steps: the
        order's opening, and at least 50 rows.
    refitted_after : int array
        The numbers n for which a logistic regression was fitted afresh to the first n rows.
    refitted : array
        That regression's balanced accuracy for each n.
    in_turn_refitted : array
        The same for class-balanced random rows, with a first axis of orders.
    gain : (float, float)
        The learner's lead in balanced accuracy over class-balanced random rows, as a mean over the
        first 20 rows, and its standard error over the choice of the held-out rows.
    refitted_gain : (float, float)
        The same for the logistic regression.
    features : tuple of str
        The columns that were used.
    giveaways : tuple of str
        The columns that alone give away the class of nearly every row.
    rows_left_out : dict from int to str
        Each row that could not be used, with the reason.
    columns_left_out : dict from str to str
        Each column that was not used, with the reason.
    notes : tuple of str
        What was inferred in reading the table.
    """

    order: Array
    held_out: Array
    not_reached: Array
    accuracy: Array
    balanced_accuracy: Array
    random_accuracy: Array
    random_balanced_accuracy: Array
    target_accuracy: float
    target_balanced_accuracy: float
    in_turn_balanced_accuracy: Array
    refitted_after: Array
    refitted: Array
    in_turn_refitted: Array
    gain: tuple[float, float]
    refitted_gain: tuple[float, float]
    features: tuple[str, ...]
    giveaways: tuple[str, ...]
    rows_left_out: dict[int, str]
    columns_left_out: dict[str, str]
    notes: tuple[str, ...]
    _classes: tuple[tuple[str, ...], ...]
    _label: int
    _table: Table
    _refitted_leads: dict[int, Lead] = field(default_factory=dict)

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of all the classes."""
        return tuple(name for group in self._classes for name in group)

    @property
    def positive(self) -> str | None:
        """The class that was labelled +1; None if more than two were told apart."""
        return self._classes[0][0] if len(self._classes) == 2 else None

    @property
    def negative(self) -> tuple[str, ...]:
        """The classes that were labelled −1; none if more than two were told apart."""
        return self._classes[1] if len(self._classes) == 2 else ()

    @property
    def gain_ends(self) -> int:
        """The number of rows after which the lead over both baselines ends; 0 if there is none.

        The lead is in balanced accuracy, and ends when its mean over the next ten rows is under one
        percentage point.
        """
        baselines = self.random_balanced_accuracy, self.in_turn_balanced_accuracy
        return end_of_gain(self.balanced_accuracy, *(each.mean(axis=0) for each in baselines))

    def plot(self, *, balanced: bool = False, ax: Axes | None = None) -> Axes:
        """Draw the plain or the balanced accuracy, beside the random orders' mean and its error."""
        measure = self._measure(checks.flag("balanced", balanced))
        ax = plots.curves(self._percent(balanced), measure, ax=ax)
        target = self.target_balanced_accuracy if balanced else self.target_accuracy
        ax.axhline(100 * target, color=style.GREY, linestyle=":", label="target")
        # The gain is in the first few examples, which a linear axis would squeeze together.
        ax.set_xscale("symlog", linthresh=1, linscale=0.3)
        ax.set_xlim(0, len(self.order))
        ax.xaxis.set_major_formatter("{x:,.0f}")
        return style.finish(ax, f"{style.STEPS} (log scale)", measure)

    def write(self, folder: PathLike) -> list[Path]:
        """Write the order, the curves, what was left out and the summary; return their paths.

        The files are ``curriculum.csv``, ``held_out.csv``, ``left_out.csv``, ``accuracy.csv``,
        ``balanced_accuracy.csv``, ``refitted.csv``, ``accuracy.png`` and ``summary.txt``.
        """
        names, rows = self._table.names, self._numbered_rows
        tables: dict[str, Any] = {
            "curriculum": (
                _header(["step", "row"], names),
                [[step, *row] for step, row in enumerate(rows(self.order), 1)],
            ),
            "held_out": (_header(["row"], names), list(rows(self.held_out))),
            "left_out": (["column", "row", "line", "reason"], self._left_out()),
            "accuracy": _curves(
                range(len(self.accuracy)), self.accuracy, random=self.random_accuracy
            ),
            "balanced_accuracy": _curves(
                range(len(self.accuracy)),
                self.balanced_accuracy,
                random=self.random_balanced_accuracy,
                in_turn=self.in_turn_balanced_accuracy,
            ),
            "refitted": _curves(self.refitted_after, self.refitted, in_turn=self.in_turn_refitted),
        }
        for path in (Path(folder, f"{name}.csv") for name in tables):
            if self._table.path and path.resolve() == self._table.path:
                raise FileExistsError(f"{path} is the table itself; write to another folder")
        figure, axes = new_figure("The curriculum against random orders", columns=2)
        share_y([self.plot(ax=axes[0]), self.plot(balanced=True, ax=axes[1])])
        return Report(repr(self), {"accuracy": figure}, tables).write(folder)

    def __repr__(self) -> str:
        return _summary(self)

    def _measure(self, balanced: bool) -> str:
        kind = "balanced accuracy" if balanced else "accuracy"
        return f"held-out {kind} (%)" if len(self.held_out) else f"{kind} on the taught rows (%)"

    def _percent(self, balanced: bool) -> dict[str, Array]:
        count = f"(mean of {len(self.random_accuracy)})"
        if not balanced:
            curves = {OURS: self.accuracy[None], f"random order {count}": self.random_accuracy}
        else:
            curves = {
                OURS: self.balanced_accuracy[None],
                f"random order {count}": self.random_balanced_accuracy,
                f"random, classes in turn {count}": self.in_turn_balanced_accuracy,
            }
        return {name: 100 * curve for name, curve in curves.items()}

    def _numbered_rows(self, rows: Array) -> Iterator[list[Any]]:
        for row in rows.tolist():
            yield [row + 1, *(self._table.text(row, i) for i in range(len(self._table.names)))]

    def _left_out(self) -> list[list[Any]]:
        lines = self._table.lines
        rows = self.rows_left_out | dict.fromkeys(self.not_reached.tolist(), BEYOND)
        return [
            *([name, None, None, why] for name, why in self.columns_left_out.items()),
            *([None, i + 1, lines and lines[i], why] for i, why in rows.items()),
        ]


def _curves(steps: Any, ours: Array, **baselines: Array) -> tuple[list[str], list[list[Any]]]:
    """A row for each step, with each baseline's mean and standard error as far as it goes."""
    header, columns = ["step", OURS], [ours]
    for name, values in baselines.items():
        header += [f"{name}_mean", f"{name}_standard_error"]
        missing = np.full(len(ours) - values.shape[1], np.nan)
        columns += [np.append(each, missing) for each in mean_and_standard_error(values)]
    return header, [
        [int(step), *map(float, row)] for step, *row in zip(steps, *columns, strict=True)
    ]


def _header(own: list[str], names: list[str]) -> list[str]:
    """Our columns, then the table's. Ours give way where a name is taken."""
    taken = {name.casefold() for name in names}
    while taken.intersection(own):
        own = [f"_{name}" if name in taken else name for name in own]
    return [*own, *names]


def _summary(curriculum: Curriculum) -> str:
    """Any warning of a loss, what was read, the accuracies, and what the order gains."""
    tables = [_accuracies(curriculum, balanced) for balanced in (False, True)]
    tables.append(_refitted(curriculum))
    parts = [*warning(_leads(curriculum)), "\n".join(_description(curriculum)), *map(str, tables)]
    return "\n\n".join([*parts, "\n".join(_verdict(curriculum))])


def listed(items: Sequence[str]) -> str:
    """The first few, and how many more there are."""
    more = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more


def _description(c: Curriculum) -> Iterator[str]:
    table = c._table
    yield from c.notes
    yield (
        f"Rows: {len(table):,}, of which {len(c.order):,} in the curriculum, {len(c.held_out):,} "
        f"held out and {len(c.rows_left_out) + len(c.not_reached):,} left out."
    )
    if rest := len(c.not_reached):
        yield f"The curriculum ends before the other {rest:,}; --steps (steps=) lengthens it."
    against = "" if c.positive is None else f"{c.positive!r} against "
    names = listed([*map(repr, c.negative or c.classes)])
    yield f"Classes: {against}{names}, in {table.title(c._label)!r}."
    yield f"Features ({len(c.features):,}): {listed([*map(repr, c.features)])}."
    yield from _by_reason("Columns", {repr(name): why for name, why in c.columns_left_out.items()})
    if {IDENTIFIER, MIXED, "dates", "text"} & set(c.columns_left_out.values()):
        yield "--keep COLUMN (keep=) makes a feature of such a column."
    yield from _by_reason("Rows", {table.place(i): why for i, why in c.rows_left_out.items()})
    if c.giveaways:
        names = listed([*map(repr, c.giveaways)])
        remedy = " If it would not be known before the class, leave it out with --ignore (ignore=)."
        others = len(c.features) > len(c.giveaways)
        yield f"Warning: one column alone gives the class away: {names}.{remedy if others else ''}"


def _by_reason(kind: str, reasons: dict[str, str]) -> Iterator[str]:
    groups = defaultdict(list)
    for item, reason in reasons.items():
        groups[reason].append(item)
    for reason, items in list(groups.items())[:_MOST_LISTED]:
        yield f"{kind} left out ({reason}): {listed(items)}."
    if len(groups) > _MOST_LISTED:
        yield f"{kind} left out for {len(groups) - _MOST_LISTED} more reasons: see left_out.csv."


def _accuracies(c: Curriculum, balanced: bool) -> TextTable:
    steps = len(c.order)
    early = min(_EARLY, steps)
    spans = {f"after {n:,}": slice(n, n + 1) for n in (min(10, steps), early, steps)}
    spans[f"mean over the first {early}"] = slice(1, early + 1)
    rows = [
        [name, *(_mean(curve[:, span]) for span in spans.values())]
        for name, curve in c._percent(balanced).items()
    ]
    target = 100 * (c.target_balanced_accuracy if balanced else c.target_accuracy)
    title = f"{c._measure(balanced).capitalize()}; the target's is {target:.1f}"
    return TextTable(title, ["examples shown", *spans], rows)


def _refitted(c: Curriculum) -> TextTable:
    ours, _, in_turn = c._percent(balanced=True)
    rows = [
        [name, *(plus_minus(100 * column, ".1f") for column in values.T)]
        for name, values in ((ours, c.refitted[None]), (in_turn, c.in_turn_refitted))
    ]
    title = f"A logistic regression, fitted afresh to the first rows: {c._measure(balanced=True)}"
    return TextTable(title, ["rows", *map(str, c.refitted_after)], rows)


def _mean(values: Array) -> str:
    return plus_minus(values.mean(axis=1), ".1f") if values.size else ""


def _leads(c: Curriculum) -> dict[str, Lead]:
    first, refitted = min(FIRST, len(c.order)), "a logistic regression that is fitted to"
    return {
        f"over the first {first} rows, the learner": c.gain,
        f"{refitted} up to {first} of them": c.refitted_gain,
        **{f"{refitted} the first {n}": lead for n, lead in c._refitted_leads.items()},
    }


def _verdict(c: Curriculum) -> Iterator[str]:
    yield f"In the first {min(FIRST, len(c.order))} rows, {against_random(*c.gain)}."
    yield f"Refitted to them, {against_random(*c.refitted_gain)}."
    yield _end_of_gain(c)


def _end_of_gain(c: Curriculum) -> str:
    """This is about the learner's own curve, so it must not deny a lead of the lines above."""
    gain = "The gain" if beats(*c.gain) else "Any gain"
    if not (beats(*c.gain) or beats(*c.refitted_gain)):
        return "There is no gain that the held-out rows can tell from chance."
    if c.gain_ends == len(c.order):
        return f"{gain} lasts to the last row."
    if c.gain_ends:
        return f"{gain} is over after {c.gain_ends:,} rows."
    if beats(*c.gain):
        return "The lead is only over those: a plain random order does as well."
    return "The gain is only for the refitted model."
