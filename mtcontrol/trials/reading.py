"""Reading a table of trials: give each column its role, read it, and note what was decided."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.curriculum.classes import is_marker
from mtcontrol.curriculum.sources import as_column, as_separator, labelled_table, named_columns
from mtcontrol.datasets.tables import Table
from mtcontrol.log import Log
from mtcontrol.trials.features import encode, read_columns
from mtcontrol.trials.responses import read_answers, read_scores
from mtcontrol.trials.rows import TrialRows, census
from mtcontrol.trials.suspects import suspects


def read_log(
    path: Any,
    label: str | int,
    answer: str | int | None = None,
    *,
    score: str | int | None = None,
    subject: str | int | None = None,
    session: str | int | None = None,
    ignore: str | Iterable[Any] = (),
    keep: str | Iterable[Any] = (),
    standardise: bool = True,
    decimal: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
) -> Log:
    """Read a table with a row for each trial, in the order of time, into a log.

    The features are a bias and every usable column that has no other role. A column of categories
    gives a feature of 0 or 1 for each category but the commonest. A missing number in a feature is
    refused, because leaving its trial out would change what the subject has learned.

    Parameters
    ----------
    path : path or DataFrame
        A text file or a workbook that holds the table, or the table itself.
    label : str or int
        The column of what the subject was told. Two classes become −1 and +1 in sorted order, and
        more become 0 … k − 1. A trial without a label is a probe. Any column is given by its name,
        or else by its position: from 0 as an integer, and from 1 as text.
    answer : str or int, optional
        The column of the class that the subject chose. Anything but a class is a missed trial.
    score : str or int, optional
        In place of ``answer``, the column of the subject's scores. The labels are then numbers.
    subject, session : str or int, optional
        The columns that name each trial's subject and session. By default there is one of each.
    ignore : str or sequence of str
        Columns that are not to be features.
    keep : str or sequence of str
        Columns that are to be features, though they look like identifiers, dates or free text.
    standardise : bool
        Whether each column of numbers is brought to mean 0 and variance 1.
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

    Returns
    -------
    Log
        Its ``notes`` say how the table was read. Those that begin with "Warning:", such as that of
        a column that gives the answer away, are also issued as warnings.

    Examples
    --------
    >>> import pandas as pd
    >>> table = {"size": [1, 5, 2], "kind": ["cat", "dog", "cat"], "said": ["cat", "Dog", "q"]}
    >>> log = mt.read_log(pd.DataFrame(table), "kind", "said")
    >>> log.features, log.classes, log.answers
    (('bias', 'size'), ('cat', 'dog'), array([-1.,  1., nan]))
    """
    if (answer is None) == (score is None):
        raise TypeError("name the column of either the answers or the scores, and not both")
    standardise = checks.flag("standardise", standardise)
    checks.one_of("decimal", decimal, (".", ",", None))
    header = None if header is None else checks.flag("header", header)
    form = {"encoding": encoding, "separator": as_separator(separator), "sheet": sheet}

    table, told = _table(path, label, header=header, **form)
    roles = {"label": told} | _find(
        table, answer=answer, score=score, subject=subject, session=session
    )
    ignored, kept = named_columns(table, "ignore", ignore), named_columns(table, "keep", keep)
    _check_roles(table, **{role: {i} for role, i in roles.items()}, ignore=ignored, keep=kept)
    trials = TrialRows.of(table, told)

    groups = {role: _names(trials, role, roles.get(role)) for role in ("subject", "session")}
    if score is None:
        responses = read_answers(trials, told, roles["answer"])
    else:
        responses = read_scores(trials, told, roles["score"], decimal)
    offered = sorted(set(range(len(table.names))) - {*roles.values(), *ignored})
    numbers, categories = read_columns(trials, offered, kept, decimal)
    if ignored:
        names = ", ".join(map(trials.name, sorted(ignored)))
        trials.notes.append(f"These columns were left out on request: {names}.")
    x, features = encode(trials, numbers, categories, standardise)
    log = Log(
        x, **responses, subject=groups["subject"], session=groups["session"], features=features
    )

    doubts = [*trials.warnings, *suspects(trials, log, numbers | categories, kept)]
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=2)
    return replace(log, notes=[*trials.notes, *(f"Warning: {doubt}" for doubt in doubts)])


def _table(path: Any, label: Any, **form: Any) -> tuple[Table, int]:
    """The table, and its column of labels."""
    import pandas as pd

    checks.instance("path", path, str | os.PathLike | pd.DataFrame, "a file or a DataFrame")
    return labelled_table(path, _column("label", label), **form)


def _find(table: Table, **names: Any) -> dict[str, int]:
    """The column of each role that was given one."""
    return {role: table.find(_column(role, n)) for role, n in names.items() if n is not None}


def _column(role: str, name: Any) -> str | int:
    return as_column(checks.instance(role, name, str | Integral, "a column's name or position"))


def _check_roles(table: Table, **roles: set[int]) -> None:
    """Refuse a column that is named by two arguments."""
    taken: dict[int, str] = {}
    for role, columns in roles.items():
        for column in columns:
            if taken.setdefault(column, role) != role:
                raise ValueError(
                    f"{taken[column]} and {role} both name the column {table.title(column)!r}; "
                    "a column can have only one role"
                )


def _names(trials: TrialRows, role: str, column: int | None) -> Array | None:
    """The name of each trial's subject or session, as text."""
    if column is None:
        trials.notes.append(
            f"No column was named with --{role} ({role}=), so the {role} is taken never to change."
        )
        return None
    names = trials.texts(column)
    gaps = {name for name in set(names) if not name or is_marker(name)}
    missing = np.array([name in gaps for name in names])
    trials.refuse_cells(column, missing, f"every trial needs the name of its {role}")
    trials.notes.append(
        f"The {role}s are named in {trials.name(column)}, and have these numbers of trials: "
        f"{census(names)}."
    )
    return names.astype(str)
