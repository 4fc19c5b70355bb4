"""Rules that replace a word by smaller ones, completed as by Knuth and Bendix, or Buchberger.

A relation is a sum of words that equals 0. Solved for its greatest word, it is a rule. Where two
rules overlap in one word, the difference of their results is a new relation. Every rule follows
from the first relations, so what reduces to 0 is 0. Completion need not end, so what does not
reduce to 0 may still be 0.

Here a word is a tuple of whole numbers. Words are ordered by length, then as in a dictionary.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterable
from typing import Any

Word = tuple[int, ...]
Polynomial = dict[Word, Any]


class Rules:
    """The rules that some relations have given so far."""

    def __init__(self, relations: Iterable[Polynomial]) -> None:
        self.rules: dict[Word, Polynomial] = {}
        self.overlaps: list[tuple[int, Word, Word, Word]] = []
        for relation in relations:
            self.add(relation)

    def reduce(self, polynomial: Polynomial) -> Polynomial:
        """Apply rules until none fits, to the greatest word first."""
        left, done = dict(polynomial), {}
        while left:
            word = max(left, key=_order)
            coefficient = left.pop(word)
            if found := self._find(word):
                _add(left, self._applied(word, *found), coefficient)
            else:
                done[word] = coefficient
        return done

    def add(self, relation: Polynomial) -> None:
        """Make a rule of a relation, and redo the rules that it can shorten."""
        pending = [relation]
        while pending:
            rest = self.reduce(pending.pop())
            if not rest:
                continue
            word = max(rest, key=_order)
            if not word:
                raise ValueError("the expression is undefined: its inverses cannot all exist")
            pivot = rest.pop(word)
            for old in [old for old in self.rules if _holds(old, word)]:
                pending.append(self.rules.pop(old) | {old: -pivot / pivot})
            self.rules[word] = {smaller: -c / pivot for smaller, c in rest.items()}
            for other in self.rules:
                self._note_overlaps(word, other)
                self._note_overlaps(other, word)

    def complete(self, count: int) -> None:
        """Resolve up to so many overlaps, the shortest first."""
        while self.overlaps and count:
            size, word, first, last = heapq.heappop(self.overlaps)
            # With a third rule inside it, an overlap follows from two shorter ones.
            if first in self.rules and last in self.rules and not self._find(word[1:-1]):
                relation = self._applied(word, 0, len(first))
                _add(relation, self._applied(word, size - len(last), size), -1)
                self.add(relation)
                count -= 1

    def _note_overlaps(self, first: Word, last: Word) -> None:
        for shared in range(1, min(len(first), len(last))):
            if first[-shared:] == last[:shared]:
                word = first + last[shared:]
                heapq.heappush(self.overlaps, (len(word), word, first, last))

    def _find(self, word: Word) -> tuple[int, int] | None:
        spans = itertools.combinations(range(len(word) + 1), 2)
        return next(((start, end) for start, end in spans if word[start:end] in self.rules), None)

    def _applied(self, word: Word, start: int, end: int) -> Polynomial:
        return {
            word[:start] + new + word[end:]: c for new, c in self.rules[word[start:end]].items()
        }


def _order(word: Word) -> tuple[int, Word]:
    return len(word), word


def _holds(word: Word, part: Word) -> bool:
    return any(word[i : i + len(part)] == part for i in range(len(word)))


def _add(total: Polynomial, other: Polynomial, factor: Any) -> None:
    for word, coefficient in other.items():
        total[word] = total.get(word, 0) + factor * coefficient
        if not total[word]:
            del total[word]
