"""A sum of words in normal form, and what can be read from it without any arithmetic."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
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


def letter_as_sum(letter: Letter) -> WordSum:
    """The letter as a sum of one word. The sum under an inverse is written out."""
    shape = (letter.rows, letter.columns)
    if letter.of.terms and not letter.inverted:
        terms = ((transpose(w) if letter.transposed else w, c) for w, c in letter.of.terms)
        return WordSum(shape, terms)
    return WordSum(shape, [((letter,), sympy.Integer(1))], [letter.declared] * letter.inverted)


def operand(name: str, value: Any) -> Any:
    """An expression or an exact scalar."""
    return value if isinstance(value, WordSum) else scalar(name, value)


def shape_of(value: Any) -> Shape:
    return value.shape if isinstance(value, WordSum) else (ONE, ONE)


def square_shape(purpose: str, value: Any) -> Shape:
    rows, columns = shape_of(value)
    if rows != columns:
        raise ShapeError(f"{purpose} needs a square matrix, got {describe(value)}")
    return rows, columns


def terms_of(value: Any) -> list[tuple[Word, sympy.Expr]]:
    """The words and their coefficients, shortest first. A scalar multiplies the empty word."""
    if not isinstance(value, WordSum):
        return [((), value)]
    return sorted(value._terms.items(), key=lambda term: (len(term[0]), term[0]))


def divisors_of(*values: Any) -> frozenset[Any]:
    """The scalars that were divided by, and the letters that were inverted, cancelled or not."""
    found: set[Any] = set()
    for value in values:
        if isinstance(value, WordSum):
            found |= value._divisors
        else:
            letters = (each for each in ingredients(terms_of(value)) if isinstance(each, Letter))
            found |= denominators(value) | {each.declared for each in letters if each.inverted}
    return frozenset(found)


def inverted_sums(*values: Any) -> set[Letter]:
    """The letters, at any depth, that stand for the inverse of a sum."""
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
