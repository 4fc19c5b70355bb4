"""Teaching the rows of a table: split, standardise, fit the target, and run the loop."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from mtcontrol import _checks, teachers
from mtcontrol._checks import Array
from mtcontrol._random import Seed, as_seed
from mtcontrol.curriculum.result import Curriculum
from mtcontrol.curriculum.selection import Selection, select
from mtcontrol.curriculum.sources import labelled_table
from mtcontrol.datasets.tables import Table
from mtcontrol.datasets.targets import ridge_target
from mtcontrol.learners import QuadraticLearner
from mtcontrol.problem import Problem
from mtcontrol.signals.labels import BINARY
from mtcontrol.simulation import simulate
from mtcontrol.spaces import Pool

# Ordering a whole table costs the square of its rows, and only the start of an order matters.
_MOST_STEPS_UNASKED = 5000


def teach(
    data: Any,
    label: Any,
    *,
    positive: Any = None,
    ignore: str | Iterable[Any] = (),
    steps: int | None = None,
    held_out: float = 0.25,
    ridge: float = 0.1,
    random_orders: int = 20,
    decimal: str | None = None,
    encoding: str | None = None,
    rng: Seed = 0,
) -> Curriculum:
    """Find the order in which to show the rows of a labelled table.

    The features are standardised and given a bias, and the target is their ridge classifier. A
    quadratic learner starts from zero, with the rate τ = 1/max‖x‖². At each step it is shown the
    unused row that, with its true label, brings it nearest the target.

    Parameters
    ----------
    data : DataFrame, (rows, features) array_like, or path
        The table, or a text file that holds it. An array's columns are named x0, x1 and so on.
    label : str or (rows,) array_like
        The name of the column of classes, or the classes themselves.
    positive : optional
        The class to label +1, against all others. It is needed with more than two.
    ignore : str or sequence of str
        Columns that are not to be features.
    steps : int, optional
        The most rows to put in order. The default is all that are not held out, up to 5,000.
    held_out : float
        The share of each class that is kept back to measure accuracy. With 0 every row can be
        taught, and accuracy is measured on those same rows.
    ridge : float
        The λ of the target θ = (XᵀX/n + λI)⁻¹Xᵀy/n.
    random_orders : int
        How many random orders to compare with.
    decimal : {".", ","}, optional
        The decimal mark, for a table that does not show whether 1,250 is above a thousand.
    encoding : str, optional
        The encoding of a file that is not in UTF-8, UTF-16 or Windows-1252.
    rng : int or numpy.random.Generator
        The seed for the held-out rows and the random orders.

    Returns
    -------
    Curriculum
    """
    steps = _MOST_STEPS_UNASKED if steps is None else _checks.integer("steps", steps)
    held_out = _checks.number("held_out", held_out, at_least=0, below=1)
    ridge = _checks.number("ridge", ridge, at_least=0)
    random_orders = _checks.integer("random_orders", random_orders)
    _checks.one_of("decimal", decimal, (".", ",", None))
    seed = as_seed(rng)

    table, column = labelled_table(data, label, encoding)
    ignored = _columns_named(table, ignore, column)
    usable = select(table, column, ignore=ignored, positive=positive, decimal=decimal)
    y = usable.classes.labels
    kept_back = _hold_out(table, usable, held_out, seed)
    taught, tested = ~kept_back, kept_back if held_out else ~kept_back
    X, varies = _standardised(table, usable.values, taught)

    problem = _problem(X[taught], y[taught], ridge)
    run: dict[str, Any] = {"steps": min(steps, int(taught.sum())), "rng": seed}
    start = np.zeros(problem.dim)
    greedy = simulate(problem, teachers.omniscient(), initial=start, **run)
    random = simulate(problem, teachers.random(), initial=start, runs=random_orders, **run)

    columns = np.array(usable.columns)
    constant = dict.fromkeys(columns[~varies].tolist(), "constant in the rows to teach")
    left_out = sorted((usable.columns_left_out | constant).items())
    return Curriculum(
        order=usable.rows[taught][greedy.indices[0]],
        held_out=usable.rows[kept_back],
        accuracy=greedy.accuracy(X[tested], y[tested])[0],
        random_accuracy=random.accuracy(X[tested], y[tested]),
        target_accuracy=float(np.mean(BINARY.predict(X[tested] @ problem.target) == y[tested])),
        features=tuple(map(table.title, columns[varies])),
        positive=usable.classes.positive,
        negative=usable.classes.negative,
        rows_left_out=usable.rows_left_out,
        columns_left_out={table.title(index): reason for index, reason in left_out},
        notes=(*table.notes, *usable.classes.notes),
        _table=table,
    )


def _columns_named(table: Table, ignore: str | Iterable[Any], label: int) -> set[int]:
    _checks.instance("ignore", ignore, Iterable, "a column's name, or a list of names")
    columns = {table.find(str(name)) for name in ([ignore] if isinstance(ignore, str) else ignore)}
    if label in columns:
        raise ValueError(f"ignore must not name {table.title(label)!r}, which holds the classes")
    return columns


def _hold_out(table: Table, usable: Selection, share: float, seed: int) -> Array:
    """Which rows are kept back: that share of each class, but neither none nor all of it."""
    y = usable.classes.labels
    kept_back = np.zeros(len(y), dtype=bool)
    shuffled = np.random.default_rng(seed).permutation(len(y))
    for sign in (-1, 1) if share else ():
        members = shuffled[y[shuffled] == sign]
        if len(members) < 2:
            raise ValueError(
                f"{table.source}: the row at {table.place(usable.rows[members[0]])} is alone in "
                "its class, so none can be held out; add rows, or use --held-out 0 (held_out=0)"
            )
        kept_back[members[: np.clip(round(share * len(members)), 1, len(members) - 1)]] = True
    return kept_back


def _standardised(table: Table, values: Array, taught: Array) -> tuple[Array, Array]:
    """A bias and the columns that vary, scaled by the taught rows alone; and which those are."""
    varies = (values[taught] != values[taught][0]).any(axis=0)
    if not varies.any():
        raise ValueError(f"{table.source}: every column is constant in the rows to teach")
    # Dividing first keeps the squares of very large and very small numbers in range.
    X = values[:, varies] / np.abs(values[taught][:, varies]).max(axis=0)
    X = (X - X[taught].mean(axis=0)) / X[taught].std(axis=0)
    return np.column_stack([np.ones(len(X)), X]), varies


def _problem(X: Array, y: Array, ridge: float) -> Problem:
    pool = Pool(X, y, repeats=False)
    learner = QuadraticLearner(rate=1 / pool.max_squared_norm)
    return Problem(learner=learner, target=ridge_target(X, y, ridge), examples=pool)
