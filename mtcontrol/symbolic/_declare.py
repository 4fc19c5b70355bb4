"""The named vectors and matrices that expressions are built from."""

from __future__ import annotations

import sympy

from mtcontrol._plumbing import checks
from mtcontrol.symbolic._expression import Expression, from_letter
from mtcontrol.symbolic._terms import ShapeError
from mtcontrol.symbolic._words import ONE, Letter


def vector(name: str, *, dim: str = "d") -> Expression:
    """A real column vector.

    Parameters
    ----------
    name : str
        How it prints, such as ``"x"`` or ``"θ"``. Equal declarations give the same vector.
    dim : str
        The name of its dimension.

    Returns
    -------
    Expression
        Of shape (dim, 1).
    """
    return from_letter(Letter(_name(name), _size("dim", dim), ONE))


def matrix(
    name: str,
    *,
    rows: str = "d",
    columns: str | None = None,
    symmetric: bool = False,
    orthogonal: bool = False,
    invertible: bool = False,
    positive: bool = False,
) -> Expression:
    """A real matrix.

    Parameters
    ----------
    name : str
        How it prints. Equal declarations give the same matrix.
    rows, columns : str
        The names of its dimensions. It is square unless ``columns`` is given.
    symmetric : bool
        Whether Aᵀ = A.
    orthogonal : bool
        Whether AᵀA = AAᵀ = I.
    invertible : bool
        Whether A⁻¹ is known to exist. Otherwise a proof that needs it names it as an assumption.
    positive : bool
        Whether A is positive definite: symmetric, with xᵀAx > 0 for every x ≠ 0. It is then
        invertible too.

    Returns
    -------
    Expression, shape (rows, columns)
    """
    rows = _size("rows", rows)
    columns = rows if columns is None else _size("columns", columns)
    positive = checks.flag("positive", positive)
    properties = (
        checks.flag("symmetric", symmetric) or positive,
        checks.flag("orthogonal", orthogonal),
        checks.flag("invertible", invertible) or positive,
    )
    if any(properties) and rows != columns:
        raise ShapeError(
            f"{name} must be square to be symmetric, orthogonal, invertible or positive, "
            f"got {rows} × {columns}"
        )
    if positive and orthogonal:
        raise ValueError(f"{name} can be positive and orthogonal only if it is I: write identity()")
    return from_letter(Letter(_name(name), rows, columns, *properties, positive=positive))


def identity(dim: str = "d") -> Expression:
    """The identity matrix. Its trace is the dimension, as a sympy symbol.

    Parameters
    ----------
    dim : str
        The name of its dimension.

    Returns
    -------
    Expression
        Of shape (dim, dim).
    """
    size = _size("dim", dim)
    return Expression((size, size), [((), sympy.Integer(1))])


def _name(name: str) -> str:
    checks.instance("name", name, str, 'a string such as "x"')
    if name.split() != [name] or "," in name:
        raise ValueError(f"name must be one name, with no space or comma, got {name!r}")
    return name


def _size(argument: str, size: str) -> str:
    expected = 'the name of a dimension, such as "d"'
    if not checks.instance(argument, size, str, expected).isidentifier():
        raise ValueError(f"{argument} must be {expected}, got {size!r}")
    return size
