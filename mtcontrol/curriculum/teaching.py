"""Teaching the rows of a table: split them, make the features, find the order and score it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Seed, as_seed
from mtcontrol.curriculum import features, scores, split
from mtcontrol.curriculum.learner import Test, problem_of
from mtcontrol.curriculum.order import curriculum_order
from mtcontrol.curriculum.result import Curriculum, listed
from mtcontrol.curriculum.selection import Selection, select
from mtcontrol.curriculum.sources import as_separator, labelled_table, named_columns
from mtcontrol.datasets.tables import Table

# Scoring a whole order costs the square of its rows, and the gain is all in its start.
_MOST_STEPS_UNASKED = 5000


def teach(
    data: Any,
    label: Any,
    *,
    positive: Any = None,
    ignore: str | Iterable[Any] = (),
    keep: str | Iterable[Any] = (),
    steps: int | None = None,
    held_out: float = 0.25,
    ridge: float = 0.1,
    random_orders: int = 20,
    decimal: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    rng: Seed = 0,
) -> Curriculum:
    """Find the order in which to show the rows of a labelled table.

    A least-squares learner starts from zero, and the target is the ridge classifier in which every
    class weighs the same. The order opens with 50 typical rows, taken from each class in turn. They
    are chosen so that a model that is fitted afresh to them does well. The other rows follow in
    stretches, each in the best of several shuffles that were tried on the learner.

    Parameters
    ----------
    data : DataFrame, (rows, features) array_like, or path
        The table, or a text file or workbook that holds it. An array's columns are named x0, x1
        and so on.
    label : str, int or (rows,) array_like
        The column of classes, or the classes themselves. A column is given by its name, or else by
        its position: from 0 as an integer, and from 1 as text.
    positive : optional
        A class to teach against all others. Without it every class is taught.
    ignore : str or sequence of str
        Columns that are not to be features.
    keep : str or sequence of str
        Columns that are to be features, though they look like identifiers, dates or free text. If
        the classes are many different numbers, and so look like measurements, name their column
        here too.
    steps : int, optional
        The most rows to put in order. The default is all that are not held out, up to 5,000.
    held_out : float
        The share of each class that is kept back to measure accuracy. Copies of a row stay
        together. With 0 every row can be taught, and accuracy is measured on those same rows.
    ridge : float
        The λ of the target θ = (XᵀWX + λI)⁻¹XᵀWy, where the rows' weights W sum to 1.
    random_orders : int
        How many random orders to compare with.
    decimal : {".", ","}, optional
        The decimal mark, for a table that does not show whether 1,250 is above a thousand.
    encoding : str, optional
        The encoding of a file that is not in UTF-8, UTF-16 or Windows-1252.
    separator : str, optional
        What separates the cells of a text file: a character, "tab" or "space". By default it is
        inferred from the rows.
    sheet : str, optional
        The name of a workbook's sheet. The default is the first that is not hidden.
    header : bool, optional
        Whether a file's first row names the columns. By default that is inferred from the cells.
    rng : int or numpy.random.Generator
        The seed for the held-out rows and the shuffles.

    Returns
    -------
    Curriculum
    """
    steps = _MOST_STEPS_UNASKED if steps is None else checks.integer("steps", steps)
    held_out = checks.number("held_out", held_out, at_least=0, below=1)
    ridge = checks.number("ridge", ridge, at_least=0)
    random_orders = checks.integer("random_orders", random_orders)
    checks.one_of("decimal", decimal, (".", ",", None))
    header = None if header is None else checks.flag("header", header)
    generator = np.random.default_rng(as_seed(rng))

    separator = as_separator(separator)
    table, column = labelled_table(
        data, label, encoding=encoding, separator=separator, sheet=sheet, header=header
    )
    ignored, kept = named_columns(table, "ignore", ignore), named_columns(table, "keep", keep)
    if column in ignored:
        raise ValueError(f"ignore must not name {table.title(column)!r}, which holds the classes")
    if ignored & kept:
        raise ValueError(f"keep and ignore both name {table.title(min(ignored & kept))!r}")
    usable = select(table, column, ignore=ignored, keep=kept, positive=positive, decimal=decimal)
    y = usable.classes.labels
    groups, repeated = split.copies(usable)
    kept_back = split.hold_out(table, usable, groups, held_out, generator)
    taught, tested = ~kept_back, kept_back if held_out else ~kept_back
    X, used, left_out = _features(table, usable, taught)

    problem = problem_of(X[taught], y[taught], ridge)
    test = Test(X[tested], y[tested], groups=groups[tested])
    shuffling, sampling = generator.spawn(2)
    order = curriculum_order(problem, y[taught], min(steps, int(taught.sum())), shuffling)
    giveaways = [table.title(index) for index in features.giveaways(usable) if index in used]
    return Curriculum(
        order=usable.rows[taught][order],
        held_out=usable.rows[kept_back],
        not_reached=np.delete(usable.rows[taught], order),
        **scores.compared(problem, y[taught], order, test, sampling.spawn(random_orders)),
        features=tuple(map(table.title, used)),
        giveaways=tuple(giveaways),
        rows_left_out=usable.rows_left_out,
        columns_left_out={table.title(index): left_out[index] for index in sorted(left_out)},
        notes=(
            *table.notes,
            *usable.classes.notes,
            *usable.notes,
            *repeated,
            *_notes(table, usable),
        ),
        _classes=usable.classes.names,
        _label=column,
        _table=table,
    )


def _features(
    table: Table, usable: Selection, taught: Array
) -> tuple[Array, list[int], dict[int, str]]:
    """The examples, the columns that went into them, and the reason for each other column."""
    constant = features.constant_columns(usable, taught)
    used = sorted((usable.numbers | usable.categories).keys() - constant)
    if not used:
        raise ValueError(f"{table.source}: every column is constant in the rows to teach")
    numbers = [usable.numbers[index] for index in used if index in usable.numbers]
    categories = [usable.categories[index] for index in used if index in usable.categories]
    left_out = usable.columns_left_out | dict.fromkeys(constant, "constant in the rows to teach")
    return features.examples(numbers, categories, taught), used, left_out


def _notes(table: Table, usable: Selection) -> Iterator[str]:
    gaps = {index: int(np.isnan(values).sum()) for index, values in usable.numbers.items()}
    if filled := [f"{count:,} in {table.title(i)!r}" for i, count in gaps.items() if count]:
        yield f"Missing numbers, filled with the taught rows' median: {listed(filled)}."
    sizes = {table.title(index): codes.max() + 1 for index, codes in usable.categories.items()}
    if sizes:
        yield f"Categories: {listed([f'{size:,} in {name!r}' for name, size in sizes.items()])}."
    if many := [repr(name) for name, size in sizes.items() if size > features.OWN_FEATURES]:
        yield f"The rarer categories share one feature in {listed(many)}."
