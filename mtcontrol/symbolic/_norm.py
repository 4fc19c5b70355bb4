"""The squared norm of a vector or a matrix."""

from __future__ import annotations

from typing import Any

import sympy

from mtcontrol.symbolic._expression import trace
from mtcontrol.symbolic._reals import can_be_complex
from mtcontrol.symbolic._terms import operand, terms_of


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
