"""Putting expressions in the place of letters and symbols."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy

from mtcontrol.symbolic._assumptions import is_definite
from mtcontrol.symbolic._examples import examples
from mtcontrol.symbolic._expression import (
    Expression,
    from_letter,
    inverse,
    replace,
)
from mtcontrol.symbolic._reals import broken_assumption
from mtcontrol.symbolic._scalars import scalar
from mtcontrol.symbolic._terms import (
    ShapeError,
    blockwise,
    by_variable,
    describe,
    divisors_of,
    operand,
    refuse_namesakes,
    shape_of,
    terms_of,
)
from mtcontrol.symbolic._words import Letter


def substitute(expression: Any, replacements: Mapping[Any, Any]) -> Any:
    """Put expressions in the place of vectors, matrices and scalars, all at once.

    sympy's own ``subs`` cannot see the ``x`` inside a scalar such as xᵀCx; this does.

    Parameters
    ----------
    expression : Expression, Blocks or scalar
    replacements : dict
        From a declared vector, matrix or sympy symbol to an expression of its shape, which must
        keep what was declared: symmetric, orthogonal, invertible, positive and so on.

    Returns
    -------
    Expression, Blocks or sympy.Expr, of the shape of ``expression``
    """
    expression, new = operand("expression", expression, blocks=True), {}
    for key, value in by_variable("replacements", replacements).items():
        check = _matrix_for if isinstance(key, Letter) else _scalar_for
        new[key] = check(f"the replacement of {key}", key, value)
    refuse_namesakes(expression, new)
    return blockwise(lambda block: replace(block, new), expression)


def _matrix_for(name: str, letter: Letter, value: Any) -> Expression:
    if shape_of(operand(name, value)) != (letter.rows, letter.columns):
        raise ShapeError(f"{name} must be {describe(from_letter(letter))}, got {describe(value)}")
    if letter.symmetric and value != value.T:
        raise ValueError(f"{name} must be symmetric, got {value}")
    if letter.orthogonal and value.T @ value != value**0:
        raise ValueError(f"{name} must be orthogonal, got {value}")
    if letter.positive and not is_definite(value):
        raise ValueError(
            f"{name} must be positive definite, and that could not be proved of {value}: "
            f"declare {letter} with symmetric=True if it need not be"
        )
    if letter.positive or not letter.invertible:
        return value
    try:
        return Expression(value.shape, terms_of(value), divisors_of(inverse(value)))
    except ValueError:
        raise ValueError(f"{name} must be invertible, got {value}") from None


def _scalar_for(name: str, symbol: sympy.Symbol, value: Any) -> sympy.Expr:
    """sympy may have used the assumption already, as in √(a²) = a, so it must hold everywhere."""
    value = scalar(name, value)
    unproved = symbol.assumptions0.items() - value.assumptions0.items()
    if broken := broken_assumption(symbol, value):
        raise ValueError(f"{name} must be {broken}, as {symbol} is declared to be, got {value}")
    if any(getattr(value, f"is_{fact}") != truth for fact, truth in unproved):
        for values, (number,) in examples(value):
            if broken := broken_assumption(symbol, number.item()):
                point = ", ".join(f"{key}: {each}" for key, each in values.items())
                raise ValueError(
                    f"{name} must be {broken}, as {symbol} is declared to be, but {value} is "
                    f"{number.item()} at {{{point}}}"
                )
    return value
