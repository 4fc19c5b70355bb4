"""Sums of words in normal form, and their arithmetic."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

import sympy

from mtcontrol._plumbing import checks
from mtcontrol.symbolic import _recursion
from mtcontrol.symbolic._printing import sum_as_latex, sum_as_text
from mtcontrol.symbolic._reals import denominators
from mtcontrol.symbolic._scalars import cancel, real, scalar
from mtcontrol.symbolic._words import (
    ONE,
    Contraction,
    Letter,
    Word,
    ingredients,
    normalise,
    transpose,
)

Shape = tuple[str, str]
Terms = Iterable[tuple[Word, sympy.Expr]]


class ShapeError(ValueError):
    """A sum, product or comparison of expressions whose shapes do not fit."""


class _NotSympy(sympy.SympifyError):
    def __str__(self) -> str:
        return (
            f"sympy's functions cannot take the vector or matrix {self.expr}: use gradient(f, x), "
            "jacobian, substitute, inverse, trace or squared_norm from mtcontrol.symbolic, or .T"
        )


class Expression:
    """A vector or matrix of symbolic size, in normal form.

    Build one from :func:`vector`, :func:`matrix` and :func:`identity` with ``+``, ``-``, ``@``,
    ``**``, ``.T``, and ``*`` or ``/`` by a scalar. A product of shape 1 × 1, such as
    ``x.T @ C @ x``, is returned as a sympy scalar. ``==`` says whether the two sides
    can be proved equal.

    Attributes
    ----------
    shape : tuple of str
        The names of the two sizes, such as ``("d", "1")`` for a column.
    """

    # Without this, numpy would broadcast an expression over an array.
    __array_ufunc__ = None

    def __init__(self, shape: Shape, terms: Terms, divisors: Iterable[Any] = ()) -> None:
        gathered = defaultdict(list)
        for word, coefficient in terms:
            gathered[word].append(coefficient)
        sums = {word: cancel(sympy.Add(*parts)) for word, parts in gathered.items()}
        self.shape = shape
        self._terms = {word: total for word, total in sums.items() if total != 0}
        self._divisors = frozenset(divisors)

    @property
    def T(self) -> Expression:
        """The transpose."""
        terms = ((transpose(w), c) for w, c in terms_of(self))
        return Expression(self.shape[::-1], terms, self._divisors)

    def inv(self) -> Expression:
        """The inverse, as :func:`inverse` gives it."""
        return _recursion.inverse(self)

    def subs(self, *_: Any) -> NoReturn:
        """Say what to write in place of sympy's method."""
        raise TypeError("write substitute(expression, {old: new}), from mtcontrol.symbolic")

    def diff(self, *symbols: sympy.Symbol) -> Expression:
        """The derivative by each scalar symbol in turn. ``sympy.diff`` calls this."""
        return _recursion.derivative(self, symbols)

    def __add__(self, other: Any) -> Expression:
        other = operand("a term of a sum", other)
        if not isinstance(other, Expression) and other == 0:
            return self
        if shape_of(other) != self.shape:
            lone = self.shape[0] == self.shape[1] and not isinstance(other, Expression)
            hint = "; write c * identity() for a multiple of I" * lone
            raise ShapeError(f"cannot add or compare {describe(self)} and {describe(other)}{hint}")
        return Expression(self.shape, terms_of(self) + terms_of(other), divisors_of(self, other))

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
        return Expression(
            self.shape, ((w, c * factor) for w, c in terms_of(self)), divisors_of(self, factor)
        )

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Expression:
        if isinstance(other, Expression):
            return other.__rtruediv__(self)
        divisor = scalar("a divisor", other)
        quotient = self * real("a quotient", 1 / cancel(divisor))
        return Expression(self.shape, terms_of(quotient), {divisor, *divisors_of(self, divisor)})

    def __rtruediv__(self, other: Any) -> NoReturn:
        raise TypeError(f"a divisor must be a scalar, got {describe(self)}: write inverse({self})")

    def __matmul__(self, other: Any) -> Any:
        return _multiply(self, operand("a factor", other))

    def __rmatmul__(self, other: Any) -> Any:
        return _multiply(operand("a factor", other), self)

    def __pow__(self, exponent: int) -> Expression:
        power = Expression(square_shape("a power", self), [((), sympy.Integer(1))])
        base = (
            self.inv() if checks.integer("exponent", exponent, at_least=-sys.maxsize) < 0 else self
        )
        for _ in range(abs(exponent)):
            power = power @ base
        return power

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Expression):
            if self._terms.keys() != other._terms.keys() and not inverted_sums(self, other):
                return False
            return self.shape == other.shape and not _recursion.reduced(self - other)._terms
        return other == 0 and not _recursion.reduced(self)._terms

    def __hash__(self) -> int:
        if inverted_sums(self):
            raise TypeError("the inverse of a sum has many forms, so it cannot be a key")
        return hash(frozenset(self._terms)) if self._terms else hash(0)

    def __repr__(self) -> str:
        return sum_as_text(terms_of(self))

    def _sympy_(self) -> NoReturn:
        raise _NotSympy(self)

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


def divisors_of(*values: Any) -> frozenset[Any]:
    """The scalars that were divided by, and the letters that were inverted, cancelled or not."""
    found: set[Any] = set()
    for value in values:
        if isinstance(value, Expression):
            found |= value._divisors
        else:
            letters = (each for each in ingredients(terms_of(value)) if isinstance(each, Letter))
            found |= denominators(value) | {each.declared for each in letters if each.inverted}
    return frozenset(found)


def inverted_sums(*values: Any) -> set[Letter]:
    """The letters, at any depth, that stand for the inverse of a sum."""
    letters = ingredients(term for value in values for term in terms_of(value))
    return {each for each in letters if isinstance(each, Letter) and each.of.terms}


def from_terms(shape: Shape, terms: Terms, divisors: Iterable[Any] = ()) -> Any:
    """The sum of normalised terms: a scalar where the shape is 1 × 1."""
    if shape == (ONE, ONE):
        return cancel(sympy.Add(*(coefficient for _, coefficient in terms)))
    return Expression(shape, terms, divisors)


def from_letter(letter: Letter) -> Expression:
    """The letter as an expression. The sum under an inverse is written out."""
    shape = (letter.rows, letter.columns)
    if letter.of.terms and not letter.inverted:
        total = Expression(shape, letter.of.terms)
        return total.T if letter.transposed else total
    return Expression(shape, [((letter,), sympy.Integer(1))], [letter.declared] * letter.inverted)


def variable_of(name: str, value: Any) -> Any:
    """A plain symbol, or the letter of what `vector` or `matrix` returned."""
    if isinstance(value, sympy.Symbol) and not isinstance(value, Contraction):
        return value
    match terms_of(value):
        case [((letter,), 1)] if letter == letter.declared:
            return letter
    raise TypeError(f"{name} must be a sympy symbol or a declared vector or matrix, got {value!r}")


def by_variable(name: str, mapping: Any) -> dict[Any, Any]:
    """A user's dict, with letters for the vectors and matrices among its keys."""
    checks.instance(name, mapping, Mapping, "a dict such as {x: ..., tau: ...}")
    return {variable_of(f"each key of {name}", key): value for key, value in mapping.items()}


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
    return from_terms((rows, columns), terms, divisors_of(left, right))
