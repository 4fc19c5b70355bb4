"""The inverse of any square expression."""

from __future__ import annotations

import functools
import operator
from collections import defaultdict
from typing import Any

import sympy

from mtcontrol.symbolic._examples import examples
from mtcontrol.symbolic._expression import (
    Expression,
    divisors_of,
    from_letter,
    operand,
    square_shape,
    terms_of,
)
from mtcontrol.symbolic._scalars import cancel, real
from mtcontrol.symbolic._words import ONE, Letter, Sum


def inverse(expression: Any) -> Any:
    """The inverse of a square matrix, such as CPCᵀ + R, or of a scalar. ``A**-1`` is the same.

    Parameters
    ----------
    expression : Expression, shape (d, d), or scalar

    Returns
    -------
    Expression, shape (d, d), or sympy.Expr

    Raises
    ------
    ValueError
        If it is singular whatever its letters stand for, or is so without its outer products.
    """
    expression = operand("expression", expression)
    shape = square_shape("an inverse", expression)
    if not isinstance(expression, Expression):
        return real("an inverse", 1 / cancel(expression))
    full, U, V = _split(expression)
    result = _woodbury(_of_matrices(full), U, V) if terms_of(full) else None
    if result is None or next(examples(result), None) is None:
        raise ValueError(
            f"expression must be invertible, and so must what is left of it without its outer "
            f"products, got {expression}"
        )
    return Expression(shape, terms_of(result), divisors_of(expression, result))


def _split(expression: Expression) -> tuple[Expression, list[Expression], list[Expression]]:
    """M and the columns uᵢ, vᵢ in M + ∑ uᵢvᵢᵀ, where the words of M hold no vector."""
    size, full, rows = expression.shape[0], [], defaultdict(list)
    for word, coefficient in terms_of(expression):
        cut = next((i for i, letter in enumerate(word) if letter.rows == ONE), None)
        if cut is None:
            full.append((word, coefficient))
        else:
            rows[word[:cut]].append((word[cut:], coefficient))
    U = [Expression((size, ONE), [(column, sympy.Integer(1))]) for column in rows]
    V = [Expression((ONE, size), terms).T for terms in rows.values()]
    return Expression(expression.shape, full), U, V


def _of_matrices(total: Expression) -> Expression:
    """(cAB)⁻¹ = B⁻¹A⁻¹/c for square factors. The inverse of anything else is a new letter."""
    terms, (size, _) = terms_of(total), total.shape
    (word, coefficient), *others = terms
    if not others and all(letter.rows == letter.columns for letter in word):
        factors = (from_letter(a.inverse or a._replace(inverted=False)) for a in reversed(word))
        return functools.reduce(operator.matmul, factors, total**0) / coefficient
    inside = Sum(repr([(w, sympy.srepr(c)) for w, c in terms]), tuple(terms))
    symmetric = terms_of(total.T) == terms
    return from_letter(Letter(f"({total})", size, size, symmetric, inverted=True, of=inside))


def _woodbury(W: Expression, U: list[Expression], V: list[Expression]) -> Expression | None:
    """(M + UVᵀ)⁻¹ = W − WU(I + VᵀWU)⁻¹VᵀW with W = M⁻¹. The inner matrix is one of scalars."""
    count = len(U)
    inner = sympy.eye(count) + sympy.Matrix(count, count, lambda i, j: V[i].T @ W @ U[j])
    determinant = cancel(inner.det(method="berkowitz"))
    if determinant == 0:
        return None
    update = W * 0
    for (i, j), cofactor in inner.adjugate().todok().items():
        update += cofactor * (W @ U[i]) @ (V[j].T @ W)
    return W - update / determinant
