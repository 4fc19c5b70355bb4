"""Cancelling the inverses of sums, by what follows from SS⁻¹ = S⁻¹S = I."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy
from sympy.polys.fields import sfield

from mtcontrol.symbolic._examples import counterexample
from mtcontrol.symbolic._rewriting import Polynomial, Rules
from mtcontrol.symbolic._terms import (
    Terms,
    WordSum,
    letter_as_sum,
    shape_of,
    terms_of,
)
from mtcontrol.symbolic._words import (
    ONE,
    Contract,
    Letter,
    Word,
    contractions,
    ingredients,
    normalise,
    spellings,
    word_trace,
)

# How many more overlaps are resolved before each attempt, and so when the search gives up.
_EFFORTS = (0, 10, 20, 40, 80, 160, 320)
_MOST_CONTRACTIONS = 400


def reduced_terms(value: Any, contract: Contract) -> Terms:
    """The terms of the same value, of which none is left if it can be shown to be 0."""
    algebra = _Algebra(value, contract)
    for effort in _EFFORTS:
        algebra.rules.complete(effort)
        result = algebra.reduce(value)
        if not algebra.rules.overlaps or not terms_of(result):
            break
        if effort == 0 and counterexample(value, sympy.Integer(0), sizes=(3, 3)) is not None:
            break
    return terms_of(result)


class _Algebra:
    """The letters of a value, numbered, and the rules for their inverses."""

    def __init__(self, value: Any, contract: Contract) -> None:
        self.contract = contract
        found = {each for each in ingredients(terms_of(value)) if isinstance(each, Letter)}
        found |= {each.inverse for each in found if each.inverted and each.inverse}
        found |= {each.T for each in found}
        self.letters = sorted(found, key=lambda a: (len(a.of.spelling), a.inverted, a))
        self.numbers = {letter: number for number, letter in enumerate(self.letters)}
        scalars = {c for letter in found for _, c in letter.of.terms} | {sympy.Integer(1)}
        self.scalars = dict(zip(scalars, _in_one_field(list(scalars)), strict=True))
        self.one = self.scalars[sympy.Integer(1)]
        self.rules = Rules(self._relations())

    def reduce(self, value: Any) -> WordSum:
        terms = [
            (new, coefficient * factor)
            for word, coefficient in terms_of(value)
            for new, factor in self._reduce_word(word)
        ]
        known = self._solve({each for _, c in terms for each in contractions(c)})
        terms = [(word, coefficient.xreplace(known)) for word, coefficient in terms]
        return WordSum(shape_of(value), terms)

    def _relations(self) -> Iterator[Polynomial]:
        for letter in self.letters:
            if letter.inverted or letter.orthogonal:
                total = letter_as_sum(letter.inverse or letter._replace(inverted=False))
                terms = [(self._numbered(w), self.scalars[c]) for w, c in terms_of(total)]
                own = self._numbered((letter,))
                yield {(): -self.one} | {word + own: c for word, c in terms}
                yield {(): -self.one} | {own + word: c for word, c in terms}

    def _numbered(self, word: Word) -> tuple[int, ...]:
        return tuple(self.numbers[letter] for letter in word)

    def _reduce_word(self, word: Word) -> Iterator[tuple[Word, sympy.Expr]]:
        for numbered, coefficient in self.rules.reduce({self._numbered(word): self.one}).items():
            letters = tuple(self.letters[number] for number in numbered)
            factor, new = normalise(letters, self.contract)
            yield new, factor * _as_scalar(coefficient)

    def _solve(self, closed: set[Any]) -> dict[Any, sympy.Expr]:
        """Each spelling of a contraction reduces in its own way, which gives a linear equation."""
        equations, pending = [], list(closed)
        while pending and len(closed) < _MOST_CONTRACTIONS:
            number = pending.pop()
            for word in spellings(number.word):
                size = word[0].rows
                total = sum(
                    c if size == ONE else c * word_trace(w, size, self.contract)
                    for w, c in self._reduce_word(word)
                )
                if total != number:
                    equations.append(number - total)
                    new = contractions(equations[-1]) - closed
                    closed, pending = closed | new, [*pending, *new]
        return _eliminate(equations, closed - contractions(sympy.Tuple(*self.scalars)))


def _eliminate(equations: list[sympy.Expr], numbers: set[Any]) -> dict[Any, sympy.Expr]:
    """Express the longest contractions by the others."""
    if not equations or not numbers:
        return {}
    ordered = sorted(numbers, key=lambda each: (len(each.word), each.word), reverse=True)
    # A contraction may be a function of a scalar, which a linear solver takes to be nonlinear.
    masks = {each: sympy.Dummy() for each in ordered}
    unmask = {mask: each for each, mask in masks.items()}
    for solution in sympy.linsolve([each.xreplace(masks) for each in equations], list(unmask)):
        return {each: v.xreplace(unmask) for each, v in zip(ordered, solution, strict=True)}
    return {}


def _in_one_field(scalars: list[sympy.Expr]) -> list[Any]:
    """Rational numbers or rational functions, in which 0 is recognised at once."""
    if all(each.is_Rational for each in scalars):
        return [sympy.QQ.from_sympy(each) for each in scalars]
    return sfield(scalars)[1]


def _as_scalar(element: Any) -> sympy.Expr:
    return element.as_expr() if hasattr(element, "as_expr") else sympy.QQ.to_sympy(element)
