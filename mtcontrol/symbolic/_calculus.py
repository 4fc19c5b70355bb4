"""Gradients and Jacobians, read off the differential: df = ⟨∇f, dx⟩."""

from __future__ import annotations

from typing import Any

import sympy

from mtcontrol.symbolic._expression import (
    Expression,
    derivative,
    differential,
    from_letter,
)
from mtcontrol.symbolic._terms import (
    ShapeError,
    describe,
    divisors_of,
    operand,
    refuse_namesakes,
    shape_of,
    terms_of,
    variable_of,
)
from mtcontrol.symbolic._words import ONE, Letter, contractions, transpose


def gradient(function: Any, variable: Any) -> Any:
    """The gradient of a scalar, such as ∇ xᵀAx = (A + Aᵀ)x.

    Parameters
    ----------
    function : scalar
    variable : Expression or sympy.Symbol
        A declared vector or matrix, or a scalar symbol. The gradient by a symmetric matrix is the
        symmetric G with df = tr(G dP).

    Returns
    -------
    Expression or sympy.Expr, of the shape of ``variable``
    """
    function, letter = operand("function", function), variable_of("variable", variable)
    if isinstance(function, Expression):
        raise ShapeError(
            f"function must be a scalar, got {describe(function)}: write jacobian(f, x) for a "
            "vector, or sympy.diff(f, t) for the derivative by a scalar"
        )
    if not isinstance(letter, Letter):
        return derivative(function, [letter])
    result = _slope(function, letter).T
    return (result + result.T) / 2 if letter.symmetric else result


def jacobian(function: Any, variable: Any) -> Expression:
    """The matrix J with df = J dx. That of a gradient is the Hessian.

    Parameters
    ----------
    function : Expression, shape (m, 1), or scalar
    variable : Expression, shape (d, 1)
        A declared vector.

    Returns
    -------
    Expression, shape (m, d)
    """
    function, letter = operand("function", function), variable_of("variable", variable)
    if shape_of(function)[1] != ONE:
        raise ShapeError(f"function must be a column, got {describe(function)}")
    if not isinstance(letter, Letter) or letter.columns != ONE:
        raise ShapeError(f"variable must be a vector, got {describe(variable)}")
    return _slope(function, letter)


def _slope(function: Any, variable: Letter) -> Expression:
    """J in df = J dx, or in df = tr(J dX)."""
    if variable.orthogonal:
        raise ValueError(f"variable must be free to move, but {variable} is declared orthogonal")
    refuse_namesakes(function, [variable])
    # No declared name has a space in it, so this letter is new.
    step = Letter(f"d {variable}", variable.rows, variable.columns)
    rows = shape_of(function)[0] if variable.columns == ONE else variable.columns
    terms = []
    for word, coefficient in terms_of(differential(function, variable, from_letter(step))):
        if step in word:
            terms.append((word[:-1], coefficient))
        moved = {
            each: sympy.S.Zero
            for each in contractions(coefficient)
            if {step, step.T} & {*each.word}
        }
        for number in moved:
            word_with_step = number.word if step in number.word else transpose(number.word)
            at = word_with_step.index(step)
            rest = word_with_step[at + 1 :] + word_with_step[:at]
            terms.append((word + rest, coefficient.xreplace(moved | {number: sympy.S.One})))
    return Expression((rows, variable.rows), terms, divisors_of(function))
