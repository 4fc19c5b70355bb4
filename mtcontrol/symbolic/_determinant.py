"""Determinants, and the rules that bring equal ones to one form.

The rules divide by matrices and scalars that may be singular, such as A in
det(A + uvᵀ) = det A · (1 + vᵀA⁻¹u). They do so only by one that is invertible at almost all values
of its letters, in every dimension. An identity that follows holds at almost all values, and so, by
continuity, wherever both of its sides are defined. HᵀH, for one, is never divided by: it is
singular at all values if H has fewer rows than columns.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import sympy

from mtcontrol.symbolic._blocks import Rows, pivots, sweep
from mtcontrol.symbolic._expression import (
    Expression,
    capacitance,
    determinant,
    from_letter,
    from_terms,
    inverse,
    multiply,
    reduced,
    split_outer_products,
)
from mtcontrol.symbolic._printing import as_text
from mtcontrol.symbolic._scalars import cancel, factored, is_rational
from mtcontrol.symbolic._squares import is_nonsingular
from mtcontrol.symbolic._terms import (
    divisors_of,
    inverted_sums,
    operand,
    rows_of,
    shape_of,
    square_shape,
    terms_of,
)
from mtcontrol.symbolic._words import (
    Letter,
    Word,
    contractions,
    dimension,
    has_square_letters,
    unknowns,
)

# How many forms of one determinant are tried in the search for the shortest.
_MOST_FORMS = 40


def det(expression: Any) -> sympy.Expr:
    """The determinant, simplified where that needs no assumption: det(I − τxxᵀ) is 1 − τxᵀx.

    :func:`prove` also knows det AB = det A det B, det Aᵀ = det A, det A⁻¹ = 1/det A, Sylvester's
    identity det(I + AB) = det(I + BA), and the determinant lemma. For blocks,
    det [[A, B], [C, D]] = det A det(D − CA⁻¹B), which holds wherever A is invertible.

    Parameters
    ----------
    expression : Expression, shape (d, d), Blocks or scalar

    Returns
    -------
    sympy.Expr

    Raises
    ------
    ValueError
        If each diagonal block of a block matrix may be singular at all values of its symbols.
    """
    expression = operand("expression", expression, blocks=True)
    square_shape("a determinant", expression)
    if not isinstance(expression, Expression):
        return _of_blocks(rows_of(expression))
    formula = _by_lemma(expression)
    if formula is None or not all(map(is_nonsingular, divisors_of(formula))):
        return determinant(expression)
    return formula


def _of_blocks(rows: Rows) -> sympy.Expr:
    """The determinant of a diagonal block, times that of its Schur complement."""
    if not any(isinstance(block, Expression) for row in rows for block in row):
        return cancel(sympy.Matrix(rows).det(method="berkowitz"))
    for k in pivots(rows):
        others = [i for i in range(len(rows)) if i != k]
        if all(rows[k][i] == 0 for i in others) or all(rows[i][k] == 0 for i in others):
            return det(rows[k][k]) * _of_blocks([[rows[i][j] for j in others] for i in others])
    for k in pivots(rows):
        if _is_almost_always_invertible(rows[k][k]):
            after, others = sweep(rows, k), [i for i in range(len(rows)) if i != k]
            return det(rows[k][k]) * _of_blocks([[after[i][j] for j in others] for i in others])
    diagonal = ", ".join(as_text(row[k]) for k, row in enumerate(rows))
    raise ValueError(
        "expression must have a diagonal block that is invertible in every dimension, such as a "
        f"square matrix or a positive definite sum, got {diagonal}"
    )


def _is_almost_always_invertible(matrix: Any) -> bool:
    """Whether it is invertible at almost all values of its letters, in every dimension.

    For a sum of letters that vary freely, one value is enough to show that. Here each square
    letter is a multiple of I, and each other letter is 0.
    """
    terms = terms_of(matrix)
    if len(terms) == 1 and has_square_letters(terms[0][0]) and _varies_freely(terms[0][1]):
        return terms[0][1] != 0
    letters = {letter for word, _ in terms for letter in word}
    if any(a.orthogonal or a.of.terms for a in letters) or not all(
        _varies_freely(c) for _, c in terms
    ):
        return is_nonsingular(matrix)
    multiples = {a.declared: sympy.Dummy() if a.rows == a.columns else 0 for a in letters}
    products = (
        c * sympy.Mul(*(multiples[a.declared] ** (-1 if a.inverted else 1) for a in word))
        for word, c in terms
    )
    return cancel(sympy.Add(*products)) != 0


def _varies_freely(value: sympy.Expr) -> bool:
    """Whether a scalar is a ratio of polynomials in plain symbols that are not whole numbers."""
    whole = any(each.is_integer for each in unknowns(value))
    return is_rational(value) and not contractions(value) and not whole


def _by_lemma(matrix: Expression) -> sympy.Expr | None:
    """The determinant lemma: det(M + UVᵀ) = det M · det(I + VᵀM⁻¹U)."""
    M, U, V = split_outer_products(matrix)
    if not U or not _is_almost_always_invertible(M):
        return None
    inner = cancel(capacitance(inverse(M), U, V).det(method="berkowitz"))
    return determinant(M) * factored(reduced(inner))


def expand_determinants(value: Any) -> Any:
    """The same value wherever it is defined, with each determinant in its shortest form."""
    letters = sorted(each for each in inverted_sums(value) if each.is_determinant)
    if not letters:
        return value
    factors = [form for each in map(from_letter, letters) for form in (each, each.T)]
    terms = [(word, _with_split_powers(_expand(c, factors))) for word, c in terms_of(value)]
    return from_terms(shape_of(value), terms, divisors_of(value))


def _expand(value: sympy.Expr, factors: Sequence[Expression]) -> sympy.Expr:
    found = {each for each in contractions(value) if each.word[0].is_determinant}
    return value.xreplace({each: _shortest(from_letter(each.word[0]), factors) for each in found})


def _with_split_powers(value: sympy.Expr) -> sympy.Expr:
    """(ab)ᵈ⁻¹ = aᵈbᵈ/(ab), so that the powers of a scalar cancel as they would in one dimension."""

    def split(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
        parts = sympy.Add.make_args(sympy.expand(exponent))
        if not (all(part.is_integer for part in parts) and _is_almost_always_invertible(base)):
            return base**exponent
        pairs = itertools.product(sympy.Mul.make_args(sympy.factor(base)), parts)
        return sympy.Mul(*itertools.starmap(sympy.Pow, pairs))

    powers = (each for each in value.atoms(sympy.Pow) if not each.exp.is_number)
    return value.xreplace({each: split(*each.args) for each in powers})


def _shortest(matrix: Any, factors: Sequence[Expression]) -> sympy.Expr:
    """The determinant, in determinants that no rule shortens. The factors are tried as divisors."""
    matrix = min(matrix, reduced(matrix), key=_length)
    terms = terms_of(matrix)
    if not isinstance(matrix, Expression) or not terms:
        return determinant(matrix)
    if len(terms) == 1 and has_square_letters(terms[0][0]):
        inverts_a_sum = any(letter.of.terms for letter in terms[0][0])
        return _expand(determinant(matrix), factors) if inverts_a_sum else determinant(matrix)
    if (formula := _by_lemma(matrix)) is not None:
        return _expand(formula, factors)
    for factor, whole in itertools.product(factors, (matrix, matrix.T)):
        if (quotient := _quotient(whole, factor)) is not None:
            return _shortest(factor, factors) * _shortest(quotient, factors)
    scale, form = _shortest_form(matrix)
    shorter = _length(form) < _length(matrix)
    return _expand(scale, factors) * (_shortest(form, factors) if shorter else determinant(form))


def _length(matrix: Any) -> int:
    """How many letters it has, with those under its inverses."""
    return _letters_in(terms_of(matrix))


def _letters_in(terms: Sequence[tuple[Word, sympy.Expr]]) -> int:
    return sum(1 + _letters_in(letter.of.terms) for word, _ in terms for letter in word)


def _quotient(matrix: Expression, factor: Expression) -> Expression | None:
    """A shorter Q with matrix = factor @ Q, by long division, if there is one."""
    last, c = terms_of(factor)[-1]
    if factor.shape != matrix.shape or _length(factor) >= _length(matrix):
        return None
    if not _is_almost_always_invertible(c):
        return None
    quotient, rest = matrix * 0, matrix
    for _ in terms_of(matrix):
        word, coefficient = terms_of(rest)[-1]
        if word[: len(last)] != last:
            break
        term = Expression(matrix.shape, [(word[len(last) :], coefficient / c)])
        quotient, rest = quotient + term, rest - factor @ term
        if not terms_of(rest):
            return quotient if _length(quotient) < _length(matrix) else None
    return None


def _shortest_form(matrix: Expression) -> tuple[sympy.Expr, Any]:
    """c and the shortest M with det(matrix) = c·det M. A symmetric M wins a tie."""
    queue = [(_rank(form), scale, form) for scale, form in [_monic(sympy.Integer(1), matrix)]]
    best, seen = queue[0], {queue[0][0]}
    for _ in range(_MOST_FORMS):
        if not queue:
            break
        best = min(best, queue[0])
        _, scale, form = heapq.heappop(queue)
        for factor, other in _equivalents(form):
            new_scale, new = _monic(scale * factor, other)
            if (rank := _rank(new)) not in seen:
                seen.add(rank)
                heapq.heappush(queue, (rank, new_scale, new))
    return best[1:]


def _rank(matrix: Any) -> tuple[Any, ...]:
    terms = terms_of(matrix)
    inverses = sum(letter.inverted for word, _ in terms for letter in word)
    spelling = tuple((word, sympy.srepr(coefficient)) for word, coefficient in terms)
    return _length(matrix), terms_of(matrix.T) != terms, inverses, spelling, shape_of(matrix)


def _monic(scale: sympy.Expr, matrix: Any) -> tuple[sympy.Expr, Any]:
    """det(cM) = cᵈ det M, where c is the coefficient of the first term."""
    c = terms_of(matrix)[0][1] if isinstance(matrix, Expression) and terms_of(matrix) else 1
    if c == 1 or not _is_almost_always_invertible(c):
        return scale, matrix
    return scale * c ** dimension(matrix.shape[0]), matrix / c


def _equivalents(matrix: Any) -> Iterator[tuple[sympy.Expr, Any]]:
    """Pairs of c and M with det(matrix) = c·det M."""
    if not isinstance(matrix, Expression):
        return
    yield sympy.Integer(1), matrix.T
    terms = terms_of(matrix)
    for first in sorted({word[0] for word, _ in terms if word}):
        shape = (first.columns, matrix.shape[1])
        Y = from_terms(shape, [(word[1:], c) for word, c in terms if word[:1] == (first,)])
        X = Expression(matrix.shape, [(word, c) for word, c in terms if word[:1] != (first,)])
        U = from_letter(first)
        if first.rows == first.columns:  # det(X + UY) = det U · det(U⁻¹X + Y)
            yield determinant(U), _inverse_of(first) @ X + Y
        if terms_of(X) == [((), 1)]:  # det(I + UY) = det(I + YU)
            yield sympy.Integer(1), multiply(Y, U) + from_terms(shape[:1] * 2, terms_of(X))


def _inverse_of(letter: Letter) -> Expression:
    return from_letter(letter.inverse or letter._replace(inverted=False))
