"""Letters, the words that they form, and the rules that give a word one spelling."""

from __future__ import annotations

from typing import Any, NamedTuple

import sympy

# A size is the name of a dimension. This one is the short side of a vector.
ONE = "1"


class Letter(NamedTuple):
    """A named vector or matrix, perhaps transposed or inverted."""

    name: str
    rows: str
    columns: str
    symmetric: bool = False
    orthogonal: bool = False
    invertible: bool = False
    transposed: bool = False
    inverted: bool = False

    @property
    def T(self) -> Letter:
        if self.symmetric:
            return self
        return self._replace(rows=self.columns, columns=self.rows, transposed=not self.transposed)

    @property
    def inverse(self) -> Letter | None:
        if self.orthogonal:
            return self.T
        return self._replace(inverted=not self.inverted) if self.invertible else None

    @property
    def declared(self) -> Letter:
        """The letter as it was declared: neither transposed nor inverted."""
        return (self.T if self.transposed else self)._replace(inverted=False)

    def __str__(self) -> str:
        return self.name + "⁻" * self.inverted + ("ᵀ" if self.transposed else "¹" * self.inverted)


Word = tuple[Letter, ...]


class Contraction(sympy.Symbol):
    """The number that a closed word stands for: a run such as xᵀCx, or a trace."""

    __slots__ = ("word",)
    word: Word

    def __new__(cls, word: Word) -> Contraction:
        name = ("" if word[0].rows == ONE else "tr") + f"({spell(word)})"
        # Symbol's own constructor caches by name, and two different words can print alike.
        symbol = sympy.Symbol.__xnew__(cls, name, real=True)
        symbol.word = word
        return symbol

    @classmethod
    def class_key(cls) -> tuple[int, int, str]:
        """Sort after plain symbols, so that a product prints as τ·(xᵀx)."""
        return 2, 1, cls.__name__

    def __getnewargs_ex__(self) -> tuple[tuple[Word], dict[str, Any]]:
        return (self.word,), {}

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), repr(self.word))


def dimension(size: str) -> sympy.Symbol:
    """The number of rows that a size stands for."""
    return sympy.Symbol(size, integer=True, positive=True)


def spell(word: Word) -> str:
    """A word as text, with spaces only where a name could be read as two."""
    gap = " " if any(sum(map(str.isalpha, letter.name)) > 1 for letter in word) else ""
    return gap.join(map(str, word)) or "I"


def transpose(word: Word) -> Word:
    return tuple(letter.T for letter in reversed(word))


def normalise(word: Word) -> tuple[sympy.Expr, Word]:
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
            run = tuple(kept[start:])
            number *= Contraction(min(run, transpose(run)))
            del kept[start:]
    return number, tuple(kept)


def word_trace(word: Word, size: str) -> sympy.Expr:
    """The trace of a normalised word, the same for its rotations and its transpose."""
    while len(word) > 1 and word[-1].inverse == word[0]:
        word = word[1:-1]
    if not word:
        return dimension(size)
    start = _first_row(word)
    if start is not None:
        return normalise(word[start:] + word[:start])[0]
    rotations = (w[i:] + w[:i] for w in (word, transpose(word)) for i in range(len(word)))
    return Contraction(min(rotations, key=lambda w: (sum(a.transposed for a in w), w)))


def _first_row(word: Word) -> int | None:
    return next((i for i, letter in enumerate(word) if letter.rows == ONE), None)
