"""Deciding an identity, and showing the outcome."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

import sympy

from mtcontrol.symbolic import _printing
from mtcontrol.symbolic._examples import counterexample, examples
from mtcontrol.symbolic._expression import Expression, from_letter, reduced
from mtcontrol.symbolic._scalars import cancel
from mtcontrol.symbolic._terms import divisors_of, operand, terms_of
from mtcontrol.symbolic._words import Letter, declarations


class IdentityError(ValueError):
    """An identity is false, or could not be proved.

    Attributes
    ----------
    residual : Expression or sympy.Expr
        The left side minus the right.
    counterexample : dict or None
        Values for :func:`evaluate_exactly` at which the sides differ. Without one, the identity may
        still be true.
    """

    def __init__(self, residual: Any, counterexample: dict[Any, Any] | None = None) -> None:
        super().__init__(residual, counterexample)
        self.residual, self.counterexample = residual, counterexample

    def __str__(self) -> str:
        verdict = "not proved" if self.counterexample is None else "false"
        message = f"{verdict}: left − right = {text(self.residual)}"
        if names := _declared_twice(self.residual):
            message += f" (different declarations share a name: {', '.join(names)})"
        if self.counterexample:
            values = (f"{key} = {value}" for key, value in self.counterexample.items())
            message += f". A counterexample is {', '.join(values)}"
        return message


@dataclass(frozen=True, repr=False)
class Assumptions:
    """What a proof took for granted.

    Attributes
    ----------
    nonzero : tuple of sympy.Expr
        The denominators.
    invertible : tuple of Expression
        The matrices that are inverted, but for those declared invertible.
    """

    nonzero: tuple[sympy.Expr, ...]
    invertible: tuple[Expression, ...]

    def __repr__(self) -> str:
        conditions = [f"{text(each)} ≠ 0" for each in self.nonzero]
        conditions += [f"{each} is invertible" for each in self.invertible]
        return f"Proved wherever {' and '.join(conditions)}."


def residual(left: Any, right: Any) -> Any:
    """left − right in its simplest form, which equals 0 where the identity is proved.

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
    return reduced(difference if isinstance(difference, Expression) else cancel(difference))


def prove(left: Any, right: Any) -> Assumptions | None:
    """Prove left = right in every dimension, wherever both sides are defined and real.

    Parameters
    ----------
    left, right : Expression or scalar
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
    left, right = operand("left", left), operand("right", right)
    difference = residual(left, right)
    if any(coefficient != 0 for _, coefficient in terms_of(difference)):
        raise IdentityError(difference, _counterexample(left, right))
    assumed = _assumptions(divisors_of(left, right))
    if assumed and next(examples(left, right), None) is None:
        raise ValueError("the sides are undefined at every value tried: they divide by zero")
    return assumed


def _counterexample(left: Any, right: Any) -> dict[Any, Any] | None:
    """A counterexample whose keys are the vectors and matrices that the user declared."""
    if (values := counterexample(left, right)) is None:
        return None
    return {from_letter(k) if isinstance(k, Letter) else k: value for k, value in values.items()}


def _assumptions(divisors: frozenset[Any]) -> Assumptions | None:
    letters = {each for each in divisors if isinstance(each, Letter)}
    factors = {
        factor.as_base_exp()[0] if factor.is_Pow else factor
        for each in divisors - letters
        for factor in sympy.Mul.make_args(sympy.factor(cancel(each).as_numer_denom()[0]))
    }
    nonzero = sorted((each for each in factors if each.is_zero is not False), key=str)
    invertible = [from_letter(letter) for letter in sorted(letters) if not letter.invertible]
    return Assumptions(tuple(nonzero), tuple(invertible)) if nonzero or invertible else None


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
    names = Counter(map(str, declarations(terms_of(value))))
    return sorted(name for name, count in names.items() if count > 1)
