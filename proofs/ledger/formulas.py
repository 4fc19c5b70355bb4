"""Reading a formula as it is displayed, so that one text is both shown and checked.

Juxtaposition and ``·`` multiply. ``/`` divides by the next factor alone. ``(1, 2)`` is a column,
and ``((1, 2), (3, 4))`` a matrix by its rows. ``T[y ← 1]`` is T with 1 in the place of y. Numbers
are whole, so no formula can hold a float.
"""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

RELATIONS = tuple("=≠<≤>≥⪯⪰≺≻∼")
_FUNCTION = "tr|det|log|exp|max|min|sign|Cov|Var|[EρΦφ]"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹ⁱᵖᵗ"
# A letter with its accents and subscripts. A raised minus belongs to it unless an exponent follows.
NAME = rf"[A-Za-zÂα-ωΑ-Ωℓ][\u0300-\u036f]*[₀-₉₊ₐ-ₜᵢⱼ′⋆⊥]*(?:⁻(?![{_RAISED}]))?"
_TOKEN = re.compile(
    rf"(?P<function>{_FUNCTION})|(?P<name>{NAME})|(?P<number>[0-9]+)"
    rf"|(?P<exponent>[{_RAISED}⁺⁻⁽⁾]+)|(?P<sign>\S)"
)
_CLOSING = {"(": ")", "[": "]", "{": "}", "‖": "‖", "|": "|", "⟨": "⟩"}


class FormulaError(Exception):
    """A formula that cannot be read, or that has no value."""


class Node(NamedTuple):
    """An operation on its parts, and the text that it was typed as."""

    operation: str
    parts: tuple[Node, ...]
    text: str


class Link(NamedTuple):
    """One relation of a chain such as ``a = b ≤ c``."""

    left: Node
    relation: str
    right: Node

    def __str__(self) -> str:
        return f"{self.left.text} {self.relation} {self.right.text}"


def term(text: str) -> Node:
    """The tree of a formula without a relation."""
    return _Reader(text).whole()


@functools.cache
def chain(text: str) -> tuple[Link, ...]:
    """The links of a formula, of which a mere term has none."""
    pieces = re.split(f"([{''.join(RELATIONS)}])", text)
    sides = [term(piece) for piece in pieces[::2]]
    return tuple(map(Link, sides, pieces[1::2], sides[1:]))


class _Reader:
    """Recursive descent. Each method reads one level of precedence."""

    def __init__(self, text: str) -> None:
        self.text, self.tokens, self.at = text, list(_TOKEN.finditer(text)), 0
        self.closing = [""]

    def whole(self) -> Node:
        node = self.sum()
        self.expect("")
        return node

    def sum(self) -> Node:
        start = self.at
        terms = [self.signed()]
        while self.next in ("+", "−"):
            self.accept("+")
            terms.append(self.signed())
        return self.node("+", terms, start) if terms[1:] else terms[0]

    def signed(self) -> Node:
        start = self.at
        return self.node("−", [self.product()], start) if self.accept("−") else self.product()

    def product(self) -> Node:
        start = self.at
        factors = [self.factor()]
        while self.next not in ("+", "−", ",", "", self.closing[-1]):
            if self.accept("/"):
                factors.append(self.node("/", [self.factor()], start))
            elif self.accept("⊙"):
                factors[-1] = self.node("⊙", [factors[-1], self.factor()], start)
            elif self.accept("·") or factors[-1].operation != "/":
                factors.append(self.factor())
            else:
                raise self.error("brackets around a divisor of several factors")
        return self.node("·", factors, start) if factors[1:] else factors[0]

    def factor(self) -> Node:
        start = self.at
        node = self.atom()
        while True:
            if self.accept("ᵀ"):
                node = self.node("ᵀ", [node], start)
            elif self.accept("^"):
                node = self.node("^", [node, self.atom()], start)
            elif self.kind == "exponent":
                exponent = term(unicodedata.normalize("NFKC", self.take()))
                node = self.node("^", [node, exponent], start)
            elif self.next == "[" and [t[0] for t in self.tokens[self.at + 2 :][:1]] == ["←"]:
                node = self.node("←", [node, *self.bracketed(self.replacement)], start)
            else:
                return node

    def atom(self) -> Node:
        start, kind, first = self.at, self.kind, self.next
        if kind in ("name", "number"):
            return Node(kind, (), self.take())
        if kind == "function" or first == "√":
            self.take()
            parts = self.bracketed(self.sum) if self.next in ("(", "[") else [self.factor()]
            return self.node(first, parts, start)
        if self.accept("∂"):
            function = self.factor()
            self.expect("/")
            self.expect("∂")
            return self.node("∂", [function, self.name()], start)
        if first not in _CLOSING:
            raise self.error("a letter, a number or a bracket")
        parts = self.bracketed(self.sum)
        if first in "‖|⟨":
            return self.node(first, parts, start)
        return self.node(",", parts, start) if parts[1:] else parts[0]

    def replacement(self) -> Node:
        start, name = self.at, self.name()
        self.expect("←")
        return self.node("replacement", [name, self.sum()], start)

    def name(self) -> Node:
        if self.kind != "name":
            raise self.error("a letter")
        return self.atom()

    def bracketed(self, item: Callable[[], Node]) -> list[Node]:
        self.closing.append(_CLOSING[self.take()])
        items = [item()]
        while self.accept(","):
            items.append(item())
        self.expect(self.closing.pop())
        return items

    @property
    def next(self) -> str:
        return self.tokens[self.at][0] if self.at < len(self.tokens) else ""

    @property
    def kind(self) -> str | None:
        return self.tokens[self.at].lastgroup if self.next else None

    def take(self) -> str:
        self.at += 1
        return self.tokens[self.at - 1][0]

    def accept(self, sign: str) -> bool:
        return self.next == sign and bool(self.take())

    def expect(self, sign: str) -> None:
        if self.next != sign:
            raise self.error(sign or "the end")
        self.accept(sign or "the end")

    def node(self, operation: str, parts: list[Node], start: int) -> Node:
        typed = self.text[self.tokens[start].start() : self.tokens[self.at - 1].end()]
        return Node(operation, tuple(parts), typed)

    def error(self, wanted: str) -> FormulaError:
        found = self.next or "its end"
        return FormulaError(f"cannot read `{self.text.strip()}`: expected {wanted} at {found}")
