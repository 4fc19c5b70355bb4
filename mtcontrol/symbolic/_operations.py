"""The trace and the norm."""

from __future__ import annotations

from typing import Any

import sympy

from mtcontrol.symbolic._expression import from_terms, operand, square_shape, terms_of
from mtcontrol.symbolic._reals import can_be_complex
from mtcontrol.symbolic._words import ONE, word_trace


def trace(expression: Any) -> sympy.Expr:
    """The trace, simplified by tr I = d, tr AB = tr BA and tr Aᵀ = tr A.

    Parameters
    ----------
    expression : Expression, shape (d, d), or scalar

    Returns
    -------
    sympy.Expr
    """
    expression = operand("expression", expression)
    size, _ = square_shape("a trace", expression)
    if size == ONE:
        return expression
    return from_terms((ONE, ONE), (((), c * word_trace(w, size)) for w, c in terms_of(expression)))


def squared_norm(expression: Any) -> sympy.Expr:
    """The sum of the squared entries, tr AᵀA: Euclidean for a vector, Frobenius for a matrix.

    Parameters
    ----------
    expression : Expression, of any shape, or scalar

    Returns
    -------
    sympy.Expr
    """
    expression = operand("expression", expression)
    for _, coefficient in terms_of(expression):
        if can_be_complex(coefficient):
            raise ValueError(
                f"expression must be real, but its factor {coefficient} can be complex: declare "
                'the sign of what is under a root, as in Symbol("a", positive=True)'
            )
    if isinstance(expression, sympy.Expr):
        return expression**2
    return trace(expression.T @ expression)
