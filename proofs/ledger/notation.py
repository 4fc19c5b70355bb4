"""The sentences of a claim: what they declare, define and assume, and what they may not say."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import sympy

from mtcontrol import symbolic
from proofs.ledger.formulas import NAME, FormulaError, Link, chain
from proofs.ledger.relations import knowing
from proofs.ledger.scope import Law, Scope

_NUMBERS = {
    "": {"real": True},
    "positive": {"positive": True},
    "nonnegative": {"nonnegative": True},
    "whole": {"integer": True, "nonnegative": True},
}
_DECLARATION = re.compile(
    r"(?P<words>[a-z ]*?) ?(`(?P<rows>\w)( × (?P<columns>\w))?`[ -])?"
    r"(?P<kind>number|vector|matri)(s|x|ces)? (?P<names>`.*`)"
)
_REFERENCE = re.compile(
    r"\(\d+(\.\d+)?\)|§\w+(\.\d+)*|\bR\d|(Theorem|Lemma|Corollary|Algorithm|[Ll]ine) \d(\.\d)?"
)
_NOT_PROSE = re.compile(r"[^A-Za-z\s.,:;'\"()–-]")


def formulas(words: str) -> list[str]:
    """What stands between backticks."""
    return words.split("`")[1::2]


def asserted(words: str) -> list[str]:
    """The formulas of a sentence that is checked, but for letters that are merely mentioned."""
    prose = _REFERENCE.sub("", " ".join(words.split("`")[::2]))
    if words.count("`") % 2 or _NOT_PROSE.search(prose):
        raise FormulaError(f"numbers and signs must stand in a formula, between backticks: {words}")
    return [formula for formula in formulas(words) if not re.fullmatch(NAME, formula)]


def relation(formula: str) -> tuple[Link, ...]:
    if not (links := chain(formula)):
        raise FormulaError(f"`{formula}` would go unchecked: make it a side of a relation")
    return links


def declaring(words: str, scope: Scope) -> Scope:
    """Read such as "vectors `k`, `v`; positive number `c`; symmetric `m × m` matrix `R`"."""
    for phrase in filter(None, words.split("; ")):
        if not (found := _DECLARATION.fullmatch(phrase)):
            raise FormulaError(f"cannot read the declaration {phrase!r}")
        scope = scope.where({name: _letter(name, found) for name in formulas(found["names"])})
    return scope


def _letter(name: str, found: re.Match[str]) -> Any:
    rows = found["rows"] or "d"
    if found["kind"] == "number":
        return sympy.Symbol(name, **_NUMBERS[found["words"]])
    properties = dict.fromkeys(found["words"].split(), True)
    if found["kind"] == "vector":
        return symbolic.vector(name, dim=rows, **properties)
    if found["words"] == "identity":
        return symbolic.identity(dim=rows)
    return symbolic.matrix(name, rows=rows, columns=found["columns"], **properties)


def defining(words: str, scope: Scope) -> Scope:
    """``q = …`` defines q, ``z ∼ (m, P)`` gives z its moments, and ``z ∼ N`` is standard normal."""
    for formula in asserted(words):
        (name, sign, meaning), *rest = relation(formula)
        if rest or name.operation != "name" or sign not in "=∼":
            raise FormulaError(f"`{formula}` must define one letter")
        if sign == "=":
            scope = scope.where({name.text: meaning})
        elif meaning.text == "N" or (meaning.operation, len(meaning.parts)) == (",", 2):
            law = Law(scope.known(name.text), meaning.parts)
            scope = replace(scope, laws=(*scope.laws, law), values={})
        else:
            raise FormulaError(f"`{formula}` must give a mean and a covariance, or N")
    return scope


def supposing(words: str, scope: Scope) -> Scope:
    """Take each inequality as given."""
    for formula in asserted(words):
        scope = knowing(relation(formula), scope)
    return scope


@dataclass(frozen=True, eq=False)
class Notation:
    """Letters that many claims share: each declaration or definition, with what it stands for."""

    title: str
    rows: dict[str, str]
    given: str = ""

    @cached_property
    def scope(self) -> Scope:
        unit = symbolic.identity()
        scope = Scope({"I": unit, "d": symbolic.trace(unit)})
        for row in self.rows:
            scope = defining(row, scope) if row.startswith("`") else declaring(row, scope)
        return scope

    def values(self, terms: str) -> list[Any]:
        """The expressions that some terms, with spaces between them, stand for."""
        return [self.scope[term] for term in terms.split()]


NO_NOTATION = Notation("", {})
