"""Deciding an identity, and showing the outcome."""

from __future__ import annotations

from collections import Counter
from typing import Any

from mtcontrol.symbolic import _printing
from mtcontrol.symbolic._expression import Expression, operand, terms_of
from mtcontrol.symbolic._scalars import cancel
from mtcontrol.symbolic._words import Contraction


class IdentityError(ValueError):
    """The two sides of an identity have different normal forms.

    Attributes
    ----------
    residual : Expression or sympy.Expr
        The left side minus the right.
    """

    def __init__(self, residual: Any) -> None:
        super().__init__(residual)
        self.residual = residual

    def __str__(self) -> str:
        message = f"the two sides differ: left − right = {text(self.residual)}"
        if names := _declared_twice(self.residual):
            message += f" (different declarations share a name: {', '.join(names)})"
        return message


def residual(left: Any, right: Any) -> Any:
    """The normal form of left − right, which equals 0 where the identity is proved.

    Parameters
    ----------
    left, right : Expression or scalar
        Of one shape. 0 stands for the zero of any shape.

    Returns
    -------
    Expression or sympy.Expr

    Raises
    ------
    ShapeError
        If the shapes differ.
    """
    difference = operand("left", left) - operand("right", right)
    return difference if isinstance(difference, Expression) else cancel(difference)


def prove(left: Any, right: Any) -> None:
    """Prove left = right in every dimension, wherever no denominator is zero.

    Parameters
    ----------
    left, right : Expression or scalar
        Of one shape. 0 stands for the zero of any shape.

    Raises
    ------
    IdentityError
        If a residual is left. The message shows it.
    ShapeError
        If the shapes differ.
    """
    difference = residual(left, right)
    if difference != 0:
        raise IdentityError(difference)


def text(expression: Any) -> str:
    """An expression as one line of Unicode text, such as ``τ²·(xᵀCx)·xxᵀ``.

    Parameters
    ----------
    expression : Expression or scalar

    Returns
    -------
    str
    """
    expression = operand("expression", expression)
    if isinstance(expression, Expression):
        return _printing.sum_as_text(terms_of(expression))
    return _printing.scalar_as_text(expression)


def latex(expression: Any) -> str:
    """An expression as LaTeX for math mode. It needs the amsmath package.

    Parameters
    ----------
    expression : Expression, scalar or str
        A string is a formula in Unicode, such as ``"‖θ̂₀‖² ≤ P"``.

    Returns
    -------
    str
    """
    if isinstance(expression, str):
        return _printing.formula_as_latex(expression)
    expression = operand("expression", expression)
    if isinstance(expression, Expression):
        return _printing.sum_as_latex(terms_of(expression))
    return _printing.scalar_as_latex(expression)


def _declared_twice(value: Any) -> list[str]:
    """Names that stand for two things, which would make a residual such as d − d baffling."""
    declared: set[Any] = set()
    for word, coefficient in terms_of(value):
        closed = coefficient.atoms(Contraction)
        declared |= coefficient.free_symbols - closed
        declared |= {letter.declared for w in (word, *(c.word for c in closed)) for letter in w}
    return sorted(name for name, count in Counter(map(str, declared)).items() if count > 1)
