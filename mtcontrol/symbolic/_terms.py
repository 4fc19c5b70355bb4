"""A sum of words in normal form, and what can be read from it without any arithmetic."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import sympy

from mtcontrol._plumbing import checks
from mtcontrol.symbolic._reals import denominators
from mtcontrol.symbolic._scalars import cancel, scalar
from mtcontrol.symbolic._words import (
    ONE,
    Contraction,
    Letter,
    Word,
    declarations,
    ingredients,
    transpose,
)

Shape = tuple[str, str]
Terms = Iterable[tuple[Word, sympy.Expr]]


class ShapeError(ValueError):
    """A sum, product or comparison of expressions whose shapes do not fit."""


class WordSum:
    """A shape, a coefficient for each word, and what was divided by. ``Expression`` extends it."""

    def __init__(self, shape: Shape, terms: Terms, divisors: Iterable[Any] = ()) -> None:
        gathered = defaultdict(list)
        for word, coefficient in terms:
            gathered[word].append(coefficient)
        sums = {word: cancel(sympy.Add(*parts)) for word, parts in gathered.items()}
        self.shape = shape
        self._terms = {word: total for word, total in sums.items() if total != 0}
        self._divisors = frozenset(divisors)


class Grid:
    """The entries of a block matrix, row by row. ``Blocks`` extends it."""

    def __init__(self, rows: Iterable[Iterable[Any]]) -> None:
        self._rows = tuple(map(tuple, rows))

    def __pow__(self, exponent: int) -> Any:
        raise NotImplementedError


def rows_of(value: Any) -> tuple[tuple[Any, ...], ...]:
    """The rows of blocks. Anything but a block matrix is a single block."""
    return value._rows if isinstance(value, Grid) else ((value,),)


def blocks_of(*values: Any) -> list[Any]:
    return [block for value in values for row in rows_of(value) for block in row]


def blockwise(function: Callable[[Any], Any], value: Any) -> Any:
    """Apply a function to each block of a block matrix, or to anything else as a whole."""
    return (
        type(value)(map(function, row) for row in value._rows)
        if isinstance(value, Grid)
        else function(value)
    )


def letter_as_sum(letter: Letter) -> WordSum:
    """The letter as a sum of one word, or the sum that is under an inverse or a determinant."""
    if letter.of.terms and not letter.inverted:
        size = letter.of.terms[-1][0][0].rows
        terms = ((transpose(w) if letter.transposed else w, c) for w, c in letter.of.terms)
        return WordSum((size, size), terms)
    shape = (letter.rows, letter.columns)
    return WordSum(shape, [((letter,), sympy.Integer(1))], [letter.declared] * letter.inverted)


def operand(name: str, value: Any, *, blocks: bool = False) -> Any:
    """An expression or an exact scalar, or a block matrix where the caller can take one."""
    if isinstance(value, Grid) and not blocks:
        raise TypeError(f"{name} cannot be a block matrix: take one block of it, as in M[0, 1]")
    return value if isinstance(value, WordSum | Grid) else scalar(name, value)


def shape_of(value: Any) -> Shape:
    """The names of the two sizes. Those of a block matrix are sums, such as "(d + m)"."""
    if isinstance(value, Grid):
        rows, columns = (
            f"({' + '.join(sizes)})" if sizes[1:] else sizes[0] for sizes in partition_of(value)
        )
        return rows, columns
    return value.shape if isinstance(value, WordSum) else (ONE, ONE)


def partition_of(value: Any) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The heights of the rows of blocks, and the widths of the columns."""
    rows = rows_of(value)
    return tuple(shape_of(row[0])[0] for row in rows), tuple(shape_of(each)[1] for each in rows[0])


def square_shape(purpose: str, value: Any) -> Shape:
    rows, columns = shape_of(value)
    if rows != columns:
        raise ShapeError(f"{purpose} needs a square matrix, got {describe(value)}")
    return rows, columns


def terms_of(value: Any) -> list[tuple[Word, sympy.Expr]]:
    """The words and their coefficients, shortest first. A scalar multiplies the empty word."""
    if isinstance(value, Grid):
        return [term for block in blocks_of(value) for term in terms_of(block)]
    if not isinstance(value, WordSum):
        return [((), value)]
    return sorted(value._terms.items(), key=lambda term: (len(term[0]), term[0]))


def divisors_of(*values: Any) -> frozenset[Any]:
    """The scalars that were divided by, and the letters that were inverted, cancelled or not."""
    found: set[Any] = set()
    for value in blocks_of(*values):
        if isinstance(value, WordSum):
            found |= value._divisors
        else:
            letters = {each for each in ingredients(terms_of(value)) if isinstance(each, Letter)}
            inner = (coefficient for each in letters for _, coefficient in each.of.terms)
            found |= {each.declared for each in letters if each.inverted}
            found.update(denominators(value), *map(denominators, inner))
    return frozenset(found)


def inverted_sums(*values: Any) -> set[Letter]:
    """The letters, at any depth, that stand for the inverse of a sum or for a determinant."""
    letters = ingredients(term for value in values for term in terms_of(value))
    return {each for each in letters if isinstance(each, Letter) and each.of.terms}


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


def refuse_namesakes(expression: Any, variables: Collection[Any]) -> None:
    """A symbol with a variable's name and other assumptions would be passed over in silence."""
    names = set(map(str, variables))
    for other in declarations(terms_of(expression)) - set(variables):
        if str(other) in names:
            raise ValueError(
                f"expression holds another {other}, of the same name but declared differently: "
                "declare it once, and use that object in both places"
            )
