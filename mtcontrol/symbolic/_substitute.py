"""Putting expressions in the place of letters and symbols."""

from __future__ import annotations

import functools
import operator
from collections.abc import Collection, Mapping
from typing import Any

import sympy

from mtcontrol.symbolic._examples import examples
from mtcontrol.symbolic._expression import (
    Expression,
    ShapeError,
    by_variable,
    describe,
    divisors_of,
    from_letter,
    from_terms,
    operand,
    shape_of,
    terms_of,
)
from mtcontrol.symbolic._inverse import inverse
from mtcontrol.symbolic._operations import trace
from mtcontrol.symbolic._reals import broken_assumption
from mtcontrol.symbolic._scalars import real, scalar
from mtcontrol.symbolic._words import Letter, Word, contractions, declarations


def substitute(expression: Any, replacements: Mapping[Any, Any]) -> Any:
    """Put expressions in the place of vectors, matrices and scalars, all at once.

    sympy's own ``subs`` cannot see the ``x`` inside a scalar such as xᵀCx; this does.

    Parameters
    ----------
    expression : Expression or scalar
    replacements : dict
        From a declared vector, matrix or sympy symbol to an expression of its shape, which must
        keep what was declared: symmetric, orthogonal, invertible, positive and so on.

    Returns
    -------
    Expression or sympy.Expr, of the shape of ``expression``
    """
    expression, new = operand("expression", expression), {}
    for key, value in by_variable("replacements", replacements).items():
        check = _matrix_for if isinstance(key, Letter) else _scalar_for
        new[key] = check(f"the replacement of {key}", key, value)
    refuse_namesakes(expression, new)
    return replace(expression, new)


def refuse_namesakes(expression: Any, variables: Collection[Any]) -> None:
    """A symbol with a variable's name and other assumptions would be passed over in silence."""
    names = set(map(str, variables))
    for other in declarations(terms_of(expression)) - set(variables):
        if str(other) in names:
            raise ValueError(
                f"expression holds another {other}, of the same name but declared differently: "
                "declare it once, and use that object in both places"
            )


def replace(expression: Any, new: Mapping[Any, Any]) -> Any:
    """`substitute` without its checks. The keys are letters, symbols or contractions."""
    terms, divisors = [], set[Any]()
    for word, coefficient in terms_of(expression):
        factor = _replace_in_scalar(coefficient, new)
        product = replace_letters(word, new) if word else sympy.Integer(1)
        terms += [(new_word, factor * c) for new_word, c in terms_of(product)]
        divisors |= divisors_of(factor, product)
    for old in divisors_of(expression) if isinstance(expression, Expression) else ():
        value = replace(from_letter(old) if isinstance(old, Letter) else old, new)
        divisors |= divisors_of(inverse(value))
    return from_terms(shape_of(expression), terms, divisors)


def replace_letters(word: Word, new: Mapping[Any, Any]) -> Any:
    """The product of a word's letters, after replacing some of them."""
    factors = []
    for letter in word:
        old = from_letter(letter.declared)
        factor = replace(old, new) if letter.of.terms else new.get(letter.declared, old)
        factor = inverse(factor) if letter.inverted else factor
        factors.append(factor.T if letter.transposed else factor)
    return functools.reduce(operator.matmul, factors)


def _replace_in_scalar(value: sympy.Expr, new: Mapping[Any, Any]) -> sympy.Expr:
    closed = {each: trace(replace_letters(each.word, new)) for each in contractions(value)}
    numbers = {key: each for key, each in new.items() if not isinstance(key, Letter)}
    return real("the result", sympy.sympify(value.xreplace(closed | numbers)))


def _matrix_for(name: str, letter: Letter, value: Any) -> Expression:
    if shape_of(operand(name, value)) != (letter.rows, letter.columns):
        raise ShapeError(f"{name} must be {describe(from_letter(letter))}, got {describe(value)}")
    if letter.symmetric and value != value.T:
        raise ValueError(f"{name} must be symmetric, got {value}")
    if letter.orthogonal and value.T @ value != value**0:
        raise ValueError(f"{name} must be orthogonal, got {value}")
    if not letter.invertible:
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
                raise ValueError(
                    f"{name} must be {broken}, as {symbol} is declared to be, but {value} is "
                    f"{number.item()} at {values}"
                )
    return value
