"""Letters, the words that they form, and the rules that give a word one spelling."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sympy

# A size is the name of a dimension. This one is the short side of a vector.
ONE = "1"


@dataclass(frozen=True, order=True)
class Sum:
    """The terms in (A + B)⁻¹ or in det(A + B). Their spelling tells one sum from another."""

    spelling: str = ""
    terms: tuple[tuple[Word, sympy.Expr], ...] = field(default=(), compare=False, repr=False)


class Letter(NamedTuple):
    """A named vector or matrix, perhaps transposed or inverted, or the inverse of a sum.

    A determinant is a letter too. It is 1 × 1, so it forms a closed word by itself.
    """

    name: str
    rows: str
    columns: str
    symmetric: bool = False
    orthogonal: bool = False
    invertible: bool = False
    transposed: bool = False
    inverted: bool = False
    of: Sum = Sum()
    positive: bool = False

    @property
    def is_determinant(self) -> bool:
        return self.rows == self.columns == ONE

    @property
    def T(self) -> Letter:
        if self.symmetric:
            return self
        return self._replace(rows=self.columns, columns=self.rows, transposed=not self.transposed)

    @property
    def inverse(self) -> Letter | None:
        """The letter that cancels this one, if one does."""
        if self.rows != self.columns or self.of.terms:
            return None
        return self.T if self.orthogonal else self._replace(inverted=not self.inverted)

    @property
    def declared(self) -> Letter:
        """The letter as it was declared: neither transposed nor inverted."""
        return (self.T if self.transposed else self)._replace(inverted=False)

    def __str__(self) -> str:
        return self.name + "⁻" * self.inverted + ("ᵀ" if self.transposed else "¹" * self.inverted)


Word = tuple[Letter, ...]


class Contraction(sympy.Symbol):
    """The number that a closed word stands for: a run such as xᵀCx, a trace or a determinant."""

    __slots__ = ("spelling", "word")
    spelling: str
    word: Word

    def __new__(cls, word: Word) -> Contraction:
        function = "" if word[0].rows == ONE else "tr"
        name = word[0].name if word[0].is_determinant else f"{function}({spell(word)})"
        sign = {sign_of_closed(word, lambda letter: letter.positive): True}
        # Symbol's own constructor caches by name, and two different words can print alike.
        symbol = sympy.Symbol.__xnew__(cls, name, **sign)
        symbol.word, symbol.spelling = word, repr(word)
        return symbol

    @classmethod
    def class_key(cls) -> tuple[int, int, str]:
        """Sort after plain symbols, so that a product prints as τ·(xᵀx)."""
        return 2, 1, cls.__name__

    def __getnewargs_ex__(self) -> tuple[tuple[Word], dict[str, Any]]:
        return (self.word,), {}

    def _eval_power(self, exponent: sympy.Expr) -> sympy.Expr | None:
        """The determinant of an orthogonal matrix is 1 or −1."""
        match self.word[0].of.terms:
            case [((letter,), 1)] if letter.orthogonal and exponent.is_Integer:
                return self if exponent.is_odd else sympy.Integer(1)
        return None

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), self.spelling)

    def _sympyrepr(self, printer: Any) -> str:
        return f"Contraction({self.spelling})"


class ContractionFunction(sympy.Function):
    """A contraction with scalars under an inverse, such as xᵀ(A + λI)⁻¹x, as their function.

    As a mere symbol it would hide λ from sympy, whose ``diff`` would then give 0. Its subclass
    ``Parametric`` adds the methods that need the arithmetic of expressions.
    """

    is_real = True

    @property
    def word(self) -> Word:
        return self.args[0].word

    def _sympystr(self, printer: Any) -> str:
        return printer.doprint(self.args[0])

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return printer._print(self.args[0]) + (f"^{{{exp}}}" if exp else "")


# A function that gives the number that a closed word stands for.
Contract = Callable[[Word], sympy.Expr]


def spellings(word: Word) -> list[Word]:
    """A number is its own transpose, and a trace is that of each rotation."""
    turns = range(1 if word[0].rows == ONE else len(word))
    return [w[i:] + w[:i] for w in (word, transpose(word)) for i in turns]


def has_square_letters(word: Word) -> bool:
    return all(letter.rows == letter.columns for letter in word)


def is_square(word: Word, is_positive: Callable[[Letter], bool]) -> bool:
    """Whether a word is uᵀu, or uᵀPu with P positive definite. Either is positive semidefinite."""
    return word == transpose(word) and (len(word) % 2 == 0 or is_positive(word[len(word) // 2]))


def sign_of_closed(word: Word, is_positive: Callable[[Letter], bool]) -> str:
    """What is known of a closed word's number, as the name of an assumption of sympy's.

    With P and Q positive definite, det P, tr P and tr PQ are positive, and tr(P uᵀQu) ≥ 0.
    """
    if len(word) <= 2 and all(map(is_positive, word)):
        return "positive"
    for w in spellings(word):
        if is_square(w, is_positive) or (is_positive(w[0]) and is_square(w[1:], is_positive)):
            return "nonnegative"
    return "nonzero" if word[0].is_determinant and word[0].invertible else "real"


def unknowns(value: sympy.Expr) -> set[Any]:
    """The symbols and the contractions of a scalar, without what is inside the contractions."""
    if isinstance(value, sympy.Symbol | ContractionFunction):
        return {value}
    return set().union(*map(unknowns, value.args))


def contractions(value: sympy.Expr) -> set[Any]:
    return {each for each in unknowns(value) if isinstance(each, Contraction | ContractionFunction)}


def ingredients(terms: Iterable[tuple[Word, sympy.Expr]]) -> Iterator[Any]:
    """Every letter and plain symbol of a sum, at any depth."""
    for word, coefficient in terms:
        closed = contractions(coefficient)
        yield from unknowns(coefficient) - closed
        for letter in word + tuple(letter for each in closed for letter in each.word):
            yield letter
            yield from ingredients(letter.of.terms)


def declarations(terms: Iterable[tuple[Word, sympy.Expr]]) -> set[Any]:
    """The vectors, matrices and plain symbols that a sum is made of, as they were declared."""
    found = set(ingredients(terms))
    letters = {each for each in found if isinstance(each, Letter)}
    return (found - letters) | {letter.declared for letter in letters if not letter.of.terms}


def new_letter(name: str, rows: str, columns: str) -> Letter:
    """A letter of any shape but 1 × 1. A row is the transpose of a column, as a user's would be."""
    return Letter(name, columns, ONE).T if rows == ONE else Letter(name, rows, columns)


def dimension(size: str) -> sympy.Symbol:
    """The number of rows that a size stands for."""
    return sympy.Symbol(size, integer=True, positive=True)


def spell(word: Word) -> str:
    """A word as text, with spaces only where a name could be read as two."""
    names = [letter.name for letter in word if not letter.of.terms]
    gap = " " if any(sum(map(str.isalpha, name)) > 1 for name in names) else ""
    return gap.join(map(str, word)) or "I"


def transpose(word: Word) -> Word:
    return tuple(letter.T for letter in reversed(word))


def normalise(word: Word, contract: Contract) -> tuple[sympy.Expr, Word]:
    """Cancel inverse neighbours, and take out each row·matrices·column run as a number."""
    number = sympy.Integer(1)
    kept: list[Letter] = []
    for letter in word:
        if kept and kept[-1].inverse == letter:
            kept.pop()
            continue
        kept.append(letter)
        start = _first_row(tuple(kept))
        if letter.columns == ONE and start is not None:
            number *= contract(tuple(kept[start:]))
            del kept[start:]
    return number, tuple(kept)


def word_trace(word: Word, size: str, contract: Contract) -> sympy.Expr:
    """The trace of a normalised word, the same for its rotations and its transpose."""
    while len(word) > 1 and word[-1].inverse == word[0]:
        word = word[1:-1]
    if not word:
        return dimension(size)
    start = _first_row(word)
    if start is not None:
        return normalise(word[start:] + word[:start], contract)[0]
    return contract(word)


def scalars_under_inverses(word: Word) -> list[sympy.Expr]:
    found: set[Any] = set()
    for letter in word:
        for inner, coefficient in letter.of.terms:
            found |= {*unknowns(coefficient), *scalars_under_inverses(inner)}
    return sorted(found, key=sympy.default_sort_key)


def _first_row(word: Word) -> int | None:
    return next((i for i, letter in enumerate(word) if letter.rows == ONE), None)
