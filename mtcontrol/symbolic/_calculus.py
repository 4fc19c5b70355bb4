"""Derivatives, read off the differential: df = ⟨∇f, dx⟩."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy

from mtcontrol.symbolic._expression import (
    Expression,
    ShapeError,
    describe,
    divisors_of,
    from_letter,
    from_terms,
    operand,
    shape_of,
    terms_of,
    variable_of,
)
from mtcontrol.symbolic._operations import trace
from mtcontrol.symbolic._substitute import refuse_namesakes
from mtcontrol.symbolic._words import ONE, Letter, Word, contractions, transpose, unknowns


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


def derivative(expression: Any, symbols: Sequence[Any]) -> Any:
    """The derivative by each scalar symbol in turn."""
    if not symbols or not all(isinstance(each, sympy.Symbol) for each in symbols):
        raise TypeError(
            "diff takes scalar symbols, as in diff(A, t, t): write gradient(f, x) or "
            "jacobian(f, x) for the derivative by a vector"
        )
    for symbol in symbols:
        refuse_namesakes(expression, [symbol])
        expression = differential(expression, symbol, sympy.Integer(1))
    return expression


def differential(expression: Any, variable: Any, step: Any) -> Any:
    """The change of an expression, to first order, when a letter or a symbol moves by a step."""
    terms = []
    for word, coefficient in terms_of(expression):
        terms.append((word, _of_scalar(coefficient, variable, step)))
        if word:
            terms += [(w, coefficient * c) for w, c in terms_of(_of_word(word, variable, step))]
    return from_terms(shape_of(expression), terms, divisors_of(expression))


def _of_scalar(value: sympy.Expr, variable: Any, step: Any) -> sympy.Expr:
    """The chain rule, through each symbol and contraction."""
    masks = {each: sympy.Dummy(real=True) for each in unknowns(value)}
    changes = {each: trace(_of_word(each.word, variable, step)) for each in contractions(value)}
    changes |= {each: step for each in masks if each == variable}
    masked = value.xreplace(masks)
    total = sympy.Add(*(masked.diff(masks[each]) * change for each, change in changes.items()))
    return total.subs({mask: each for each, mask in masks.items()})


def _of_word(word: Word, variable: Any, step: Any) -> Any:
    """The product rule."""
    product, change = from_letter(word[0]), _of_letter(word[0], variable, step)
    for letter in word[1:]:
        change = change @ from_letter(letter) + product @ _of_letter(letter, variable, step)
        product = product @ from_letter(letter)
    return change


def _of_letter(letter: Letter, variable: Any, step: Any) -> Expression:
    """d(S⁻¹) = −S⁻¹ dS S⁻¹."""
    own = from_letter(letter)
    if letter.transposed:
        return _of_letter(letter.T, variable, step).T
    if letter.inverted:
        return -own @ differential(from_letter(letter.declared), variable, step) @ own
    return step if letter == variable else own * 0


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
