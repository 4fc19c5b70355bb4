"""Sums of words in normal form, and their arithmetic."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import sympy

from mtcontrol import _checks
from mtcontrol.symbolic._printing import sum_as_latex, sum_as_text
from mtcontrol.symbolic._scalars import cancel, scalar
from mtcontrol.symbolic._words import ONE, Letter, Word, normalise, transpose

Shape = tuple[str, str]
Terms = Iterable[tuple[Word, sympy.Expr]]


class ShapeError(ValueError):
    """A sum, product or comparison of expressions whose shapes do not fit."""


class Expression:
    """A vector or matrix of symbolic size, in normal form.

    Build one from :func:`vector`, :func:`matrix` and :func:`identity` with ``+``, ``-``, ``@``,
    ``**``, ``.T``, and ``*`` or ``/`` by a scalar. A product of shape 1 × 1, such as
    ``x.T @ C @ x``, is returned as a sympy scalar. ``==`` compares normal forms.

    Attributes
    ----------
    shape : tuple of str
        The names of the two sizes, such as ``("d", "1")`` for a column.
    """

    # Without this, numpy would broadcast an expression over an array.
    __array_ufunc__ = None

    def __init__(self, shape: Shape, terms: Terms) -> None:
        gathered = defaultdict(list)
        for word, coefficient in terms:
            gathered[word].append(coefficient)
        sums = {word: cancel(sympy.Add(*parts)) for word, parts in gathered.items()}
        self.shape = shape
        self._terms = {word: total for word, total in sums.items() if total != 0}

    @property
    def T(self) -> Expression:
        """The transpose."""
        return Expression(self.shape[::-1], ((transpose(w), c) for w, c in terms_of(self)))

    def __add__(self, other: Any) -> Expression:
        other = operand("a term of a sum", other)
        if not isinstance(other, Expression) and other == 0:
            return self
        if shape_of(other) != self.shape:
            raise ShapeError(f"cannot add or compare {describe(self)} and {describe(other)}")
        return Expression(self.shape, [*terms_of(self), *terms_of(other)])

    __radd__ = __add__

    def __neg__(self) -> Expression:
        return self * -1

    def __sub__(self, other: Any) -> Expression:
        return self + -operand("a term of a sum", other)

    def __rsub__(self, other: Any) -> Expression:
        return -self + other

    def __mul__(self, other: Any) -> Expression:
        if isinstance(other, Expression):
            raise TypeError("* multiplies by a scalar; write @ for the product of two matrices")
        factor = scalar("a factor", other)
        return Expression(self.shape, ((w, c * factor) for w, c in terms_of(self)))

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Expression:
        return self * (1 / cancel(scalar("a divisor", other)))

    def __matmul__(self, other: Any) -> Any:
        return _multiply(self, operand("a factor", other))

    def __rmatmul__(self, other: Any) -> Any:
        return _multiply(operand("a factor", other), self)

    def __pow__(self, exponent: int) -> Expression:
        power = Expression(square_shape("a power", self), [((), sympy.Integer(1))])
        for _ in range(_checks.integer("exponent", exponent, at_least=0)):
            power = power @ self
        return power

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Expression):
            return self.shape == other.shape and not (self - other)._terms
        return not self._terms and other == 0

    def __hash__(self) -> int:
        return hash(frozenset(self._terms)) if self._terms else hash(0)

    def __repr__(self) -> str:
        return sum_as_text(terms_of(self))

    def _repr_latex_(self) -> str:
        return f"${sum_as_latex(terms_of(self))}$"


def operand(name: str, value: Any) -> Any:
    """An expression or an exact scalar."""
    return value if isinstance(value, Expression) else scalar(name, value)


def shape_of(value: Any) -> Shape:
    return value.shape if isinstance(value, Expression) else (ONE, ONE)


def square_shape(purpose: str, value: Any) -> Shape:
    rows, columns = shape_of(value)
    if rows != columns:
        raise ShapeError(f"{purpose} needs a square matrix, got {describe(value)}")
    return rows, columns


def terms_of(value: Any) -> list[tuple[Word, sympy.Expr]]:
    """The words and their coefficients, shortest first. A scalar multiplies the empty word."""
    if not isinstance(value, Expression):
        return [((), value)]
    return sorted(value._terms.items(), key=lambda term: (len(term[0]), term[0]))


def from_terms(shape: Shape, terms: Terms) -> Any:
    """The sum of normalised terms: a scalar where the shape is 1 × 1."""
    if shape == (ONE, ONE):
        return cancel(sympy.Add(*(coefficient for _, coefficient in terms)))
    return Expression(shape, terms)


def from_letter(letter: Letter) -> Expression:
    return Expression((letter.rows, letter.columns), [((letter,), sympy.Integer(1))])


def letter_of(name: str, value: Any) -> Letter:
    """The letter behind an expression that is just as `vector` or `matrix` returned it."""
    match terms_of(value):
        case [((letter,), 1)] if letter == letter.declared:
            return letter
    raise TypeError(f"{name} must be a sympy symbol or a declared vector or matrix, got {value!r}")


def describe(value: Any) -> str:
    rows, columns = shape_of(value)
    return "a scalar" if rows == columns == ONE else f"a {rows} × {columns} matrix"


def _multiply(left: Any, right: Any) -> Any:
    (rows, inner), (other_inner, columns) = shape_of(left), shape_of(right)
    if inner != other_inner:
        raise ShapeError(f"cannot multiply {describe(left)} by {describe(right)} with @")
    terms = []
    for first, a in terms_of(left):
        for second, b in terms_of(right):
            number, word = normalise(first + second)
            terms.append((word, a * b * number))
    return from_terms((rows, columns), terms)
