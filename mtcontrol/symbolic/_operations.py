"""Trace, norm, inverse and substitution."""

from __future__ import annotations

import functools
import operator
from collections.abc import Mapping
from typing import Any

import sympy

from mtcontrol import _checks
from mtcontrol.symbolic._declare import identity
from mtcontrol.symbolic._expression import (
    Expression,
    ShapeError,
    describe,
    from_letter,
    from_terms,
    letter_of,
    operand,
    shape_of,
    square_shape,
    terms_of,
)
from mtcontrol.symbolic._scalars import scalar
from mtcontrol.symbolic._words import ONE, Contraction, Letter, Word, word_trace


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


def squared_norm(expression: Expression) -> sympy.Expr:
    """The sum of the squared entries, tr AᵀA: Euclidean for a vector, Frobenius for a matrix.

    Parameters
    ----------
    expression : Expression, of any shape

    Returns
    -------
    sympy.Expr
    """
    _checks.instance("expression", expression, Expression, "a symbolic vector or matrix")
    return trace(expression.T @ expression)


def inverse(expression: Expression) -> Expression:
    """The inverse of a product of matrices that were declared invertible or orthogonal.

    The inverse of a sum has no normal form. To prove A⁻¹ = B for a sum A, prove AB = I.

    Parameters
    ----------
    expression : Expression, shape (d, d)

    Returns
    -------
    Expression, shape (d, d)
    """
    _checks.instance("expression", expression, Expression, "a symbolic matrix")
    shape = square_shape("an inverse", expression)
    match terms_of(expression):
        case [(word, coefficient)] if all(letter.inverse for letter in word):
            inverted = tuple(filter(None, (letter.inverse for letter in reversed(word))))
            return Expression(shape, [(inverted, 1 / coefficient)])
    raise ValueError(
        f"expression must be a product of matrices declared invertible or orthogonal, got "
        f"{expression}; to prove that B is the inverse of A, prove A @ B = I"
    )


def substitute(expression: Any, replacements: Mapping[Any, Any]) -> Any:
    """Put expressions in the place of vectors, matrices and scalars, all at once.

    sympy's own ``subs`` cannot see the ``x`` inside a scalar such as xᵀCx; this does.

    Parameters
    ----------
    expression : Expression or scalar
    replacements : dict
        From a declared vector, matrix or sympy symbol to an expression of its shape. The
        replacement of a symmetric or orthogonal matrix must provably be so too.

    Returns
    -------
    Expression or sympy.Expr, of the shape of ``expression``
    """
    expression = operand("expression", expression)
    letters, symbols = split_keys("replacements", replacements)
    for letter, value in letters.items():
        _check_replacement(letter, value)
    numbers = {key: scalar(f"the replacement of {key}", value) for key, value in symbols.items()}

    terms = []
    for word, coefficient in terms_of(expression):
        closed = {
            symbol: trace(replace_letters(symbol.word, letters))
            for symbol in coefficient.atoms(Contraction)
        }
        factor = coefficient.xreplace(closed | numbers)
        product = terms_of(replace_letters(word, letters)) if word else [((), 1)]
        terms += [(new_word, factor * c) for new_word, c in product]
    return from_terms(shape_of(expression), terms)


def split_keys(name: str, mapping: Any) -> tuple[dict[Letter, Any], dict[sympy.Symbol, Any]]:
    """A mapping's entries for vectors and matrices, and its entries for scalar symbols."""
    _checks.instance(name, mapping, Mapping, "a dict such as {x: ..., tau: ...}")
    letters, symbols = {}, {}
    for key, value in mapping.items():
        if isinstance(key, sympy.Symbol) and not isinstance(key, Contraction):
            symbols[key] = value
        else:
            letters[letter_of(f"each key of {name}", key)] = value
    return letters, symbols


def replace_letters(word: Word, replacements: Mapping[Letter, Expression]) -> Any:
    """The product of a word's letters, after replacing some of them."""
    factors = []
    for letter in word:
        factor = replacements.get(letter.declared, from_letter(letter.declared))
        factor = inverse(factor) if letter.inverted else factor
        factors.append(factor.T if letter.transposed else factor)
    return functools.reduce(operator.matmul, factors)


def _check_replacement(letter: Letter, value: Any) -> None:
    name = f"the replacement of {letter}"
    if shape_of(operand(name, value)) != (letter.rows, letter.columns):
        raise ShapeError(f"{name} must be {describe(from_letter(letter))}, got {describe(value)}")
    if letter.symmetric and value != value.T:
        raise ValueError(f"{name} must be symmetric, got {value}")
    if letter.orthogonal and value.T @ value != identity(dim=letter.rows):
        raise ValueError(f"{name} must be orthogonal, got {value}")
