"""Deciding an identity, and showing the outcome."""

from __future__ import annotations

from collections import Counter
from typing import Any

from mtcontrol.symbolic import _printing
from mtcontrol.symbolic._assumptions import Assumptions, assumptions
from mtcontrol.symbolic._determinant import expand_determinants
from mtcontrol.symbolic._examples import counterexample
from mtcontrol.symbolic._expression import Expression, from_letter, reduced
from mtcontrol.symbolic._scalars import cancel
from mtcontrol.symbolic._terms import blockwise, operand, terms_of
from mtcontrol.symbolic._words import Letter, declarations


class IdentityError(ValueError):
    """An identity or an inequality is false, or could not be proved.

    Attributes
    ----------
    residual : Expression, Blocks or sympy.Expr
        The left side minus the right. For :func:`prove_psd`, that is the matrix itself.
    counterexample : dict or None
        Values for :func:`evaluate_exactly` at which the statement fails. Without one, the statement
        may still be true.
    """

    def __init__(self, residual: Any, counterexample: dict[Any, Any] | None = None) -> None:
        super().__init__(residual, counterexample)
        self.residual, self.counterexample = residual, counterexample

    def __str__(self) -> str:
        verdict = "not proved" if self.counterexample is None else "false"
        message = f"{verdict}: {self._reason()}"
        if names := _declared_twice(self.residual):
            message += f" (different declarations share a name: {', '.join(names)})"
        if self.counterexample:
            values = (f"{key} = {value}" for key, value in self.counterexample.items())
            message += f". A counterexample is {', '.join(values)}"
        return message

    def _reason(self) -> str:
        return f"left − right = {text(self.residual)}"


def residual(left: Any, right: Any) -> Any:
    """left − right in its simplest form, which equals 0 where the identity is proved.

    Parameters
    ----------
    left, right : Expression, Blocks or scalar
        Of one shape. 0 stands for the zero of any shape.

    Returns
    -------
    Expression, Blocks or sympy.Expr

    Raises
    ------
    ShapeError
        If the shapes differ.
    """
    difference = operand("left", left, blocks=True) - operand("right", right, blocks=True)
    return blockwise(_simplest, difference)


def _simplest(value: Any) -> Any:
    return reduced(expand_determinants(value if isinstance(value, Expression) else cancel(value)))


def prove(left: Any, right: Any) -> Assumptions | None:
    """Prove left = right in every dimension, wherever both sides are defined and real.

    Parameters
    ----------
    left, right : Expression, Blocks or scalar
        Of one shape. 0 stands for the zero of any shape.

    Returns
    -------
    Assumptions or None
        The denominators and inverses that the proof needs, if it needs any.

    Raises
    ------
    IdentityError
        If a residual is left. The message shows it, with a counterexample if one was found.
    ShapeError
        If the shapes differ.
    ValueError
        If the sides seem to be defined nowhere, so that a proof would say nothing.
    """
    left, right = operand("left", left, blocks=True), operand("right", right, blocks=True)
    difference = residual(left, right)
    if any(coefficient != 0 for _, coefficient in terms_of(difference)):
        raise IdentityError(difference, as_declared(counterexample(left, right)))
    return assumptions(left, right)


def as_declared(values: dict[Any, Any] | None) -> dict[Any, Any] | None:
    """A counterexample whose keys are the vectors and matrices that the user declared."""
    if values is None:
        return None
    return {from_letter(k) if isinstance(k, Letter) else k: value for k, value in values.items()}


def text(expression: Any) -> str:
    """An expression as one line of Unicode text, such as ``τ²·(xᵀCx)·xxᵀ``.

    Parameters
    ----------
    expression : Expression, Blocks or scalar

    Returns
    -------
    str
    """
    return _printing.as_text(operand("expression", expression, blocks=True))


def latex(expression: Any) -> str:
    """An expression as LaTeX for math mode. It needs the amsmath package.

    Parameters
    ----------
    expression : Expression, Blocks, scalar or str
        A string is a formula in Unicode, such as ``"‖θ̂₀‖² ≤ P"``.

    Returns
    -------
    str
    """
    if isinstance(expression, str):
        return _printing.formula_as_latex(expression)
    return _printing.as_latex(operand("expression", expression, blocks=True))


def _declared_twice(value: Any) -> list[str]:
    """Names that stand for two things, which would make a residual such as d − d baffling."""
    names = Counter(map(str, declarations(terms_of(value))))
    return sorted(name for name, count in names.items() if count > 1)
