"""A curriculum in words and tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.statistics import plus_minus
from mtcontrol.curriculum.columns import IDENTIFIER, MIXED
from mtcontrol.curriculum.order import FIRST
from mtcontrol.curriculum.scores import LEAD
from mtcontrol.results.table import TextTable

if TYPE_CHECKING:
    from mtcontrol.curriculum.result import Curriculum

OURS, BEYOND = "curriculum", "the curriculum ends before it"
_EARLY = 50
_MOST_LISTED = 8


def summary(curriculum: Curriculum) -> str:
    """What was read, what the order gains, and the accuracies."""
    tables = [_accuracies(curriculum, balanced) for balanced in (False, True)]
    tables.append(_refitted(curriculum))
    parts = ["\n".join(_description(curriculum)), *map(str, tables)]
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
        yield (
            f"Warning: one column alone gives the class away: {listed([*map(repr, c.giveaways)])}. "
            "If it would not be known before the class, leave it out with --ignore (ignore=)."
        )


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


def _verdict(c: Curriculum) -> Iterator[str]:
    yield f"In the first {min(FIRST, len(c.order))} rows, {_against_random(*c.gain)}."
    yield f"Refitted to them, {_against_random(*c.refitted_gain)}."
    yield _end_of_gain(c)


def _end_of_gain(c: Curriculum) -> str:
    """This is about the learner's own curve, so it must not deny a lead of the lines above."""
    gain = "The gain" if _beats(*c.gain) else "Any gain"
    if c.gain_ends == len(c.order):
        return f"{gain} lasts to the last row."
    if c.gain_ends:
        return f"{gain} is over after {c.gain_ends:,} rows."
    if _beats(*c.gain):
        return "The lead is only over those: a plain random order does as well."
    if _beats(*c.refitted_gain):
        return "The gain is only for the refitted model."
    return "There is no gain: random rows will do as well."


def _beats(gain: float, error: float) -> bool:
    return gain >= max(LEAD, 2 * error)


def _against_random(gain: float, error: float) -> str:
    verb = "beats" if _beats(gain, error) else "does not beat"
    chance = " by more than chance" if gain >= LEAD and not _beats(gain, error) else ""
    points = f"{100 * gain:+.1f} ± {100 * error:.1f} points"
    return f"the curriculum {verb} class-balanced random rows{chance} ({points})"
