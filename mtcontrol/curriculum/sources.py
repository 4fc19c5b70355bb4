"""One form for everything that ``teach`` accepts: a file, a data frame or an array."""

from __future__ import annotations

import dataclasses
import math
import os
import string
from collections.abc import Hashable, Iterable
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.datasets.rows import check_cells
from mtcontrol.datasets.tables import Table, read_table

if TYPE_CHECKING:
    import pandas as pd


def labelled_table(data: Any, label: Any, **reading: Any) -> tuple[Table, int]:
    """The table, and which of its columns holds the classes. ``reading`` is for a file."""
    if isinstance(data, str | os.PathLike):
        checks.instance("label", label, str | Integral, "the name or position of a column")
        return read_table(data, as_column(label), **reading)
    for name in ("separator", "sheet", "header"):
        if reading.get(name) is not None:
            raise ValueError(f"{name} is for a file, but data is a {type(data).__name__}")
    import pandas as pd

    if isinstance(data, pd.DataFrame):
        table = _from_frame(data)
        if isinstance(label, Hashable) and (not isinstance(label, tuple) or label in data.columns):
            return table, table.find(as_column(label))
        if isinstance(label, pd.Series) and not label.index.equals(data.index):
            raise ValueError("label must have the index of data; pass label.to_numpy() if in order")
    else:
        table = _from_array(data)
    return _with_classes(table, label)


def as_column(name: Any) -> str | int:
    """A column's name as text, or its position as an integer."""
    return int(name) if isinstance(name, Integral) and not isinstance(name, bool) else str(name)


def named_columns(table: Table, option: str, names: Any) -> set[int]:
    """The columns that an option names, by one name or by a list of them."""
    checks.instance(option, names, Iterable | Integral, "a column's name, or a list of names")
    names = [names] if isinstance(names, str | Integral) else names
    return {table.find(as_column(name)) for name in names}


def as_separator(name: str | None) -> str | None:
    """The character that the user means."""
    checks.instance("separator", name, str | None, "a character, 'tab' or 'space'")
    character = {"tab": "\t", "space": " "}.get(name or "", name)
    if character is not None and character not in set(string.punctuation + " \t") - set('".'):
        raise ValueError(
            f"separator must be 'tab', 'space' or a punctuation mark other than . and \", "
            f"got {name!r}"
        )
    return character


def _from_frame(frame: pd.DataFrame) -> Table:
    if frame.empty:
        raise ValueError(f"data is empty; got shape {frame.shape}")
    check_cells("data", frame.size)
    names = [str(name).strip() for name in frame.columns]
    columns = [_cells(column) for _, column in frame.items()]
    categorical = frozenset(i for i, dtype in enumerate(frame.dtypes) if dtype.name == "category")
    return Table("data", names, columns, categorical=categorical)


def _from_array(data: Any) -> Table:
    check_cells("data", math.prod(getattr(data, "shape", ())))
    matrix = checks.numeric("data", data.toarray() if checks.is_sparse(data) else data)
    if matrix.ndim != 2 or matrix.size == 0:
        raise ValueError(f"data must have shape (rows, features), got {matrix.shape}")
    return Table("data", [f"x{column}" for column in range(matrix.shape[1])], list(matrix.T))


def _with_classes(table: Table, label: Any) -> tuple[Table, int]:
    import pandas as pd

    shape = np.asarray(label, dtype=object).shape
    if shape != (len(table),):
        got = f"shape {shape}" if shape else repr(label)
        raise ValueError(f"label must hold a class for each row, shape ({len(table)},), got {got}")
    classes = pd.Series(label)
    name = "label" if classes.name is None else str(classes.name).strip()
    cells = _cells(classes)
    # teach(frame, frame["class"]) must not learn the class from itself.
    if name in table.names and np.array_equal(table.columns[table.names.index(name)], cells):
        return table, table.names.index(name)
    if name in table.names and classes.name is not None:
        raise ValueError(f"label differs from the column {name!r} of data; drop or rename one")
    table = dataclasses.replace(table, names=[*table.names, name], columns=[*table.columns, cells])
    return table, len(table.names) - 1


def _cells(column: pd.Series) -> Array:
    """Plain numbers as they are, and anything else as objects, with None for a missing one."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy(copy=True)
    return column.astype(object).to_numpy(na_value=None, copy=True)
