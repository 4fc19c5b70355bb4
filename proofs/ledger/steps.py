"""The steps that a derivation can take. Each formula is checked as it is displayed."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mtcontrol.symbolic import ShapeError, residual, text
from proofs.ledger import examples
from proofs.ledger.formulas import FormulaError, Link
from proofs.ledger.notation import (
    Notation,
    asserted,
    declaring,
    defining,
    formulas,
    relation,
    supposing,
)
from proofs.ledger.relations import Sign, fails, gap, holds, knowing, sign
from proofs.ledger.scope import NoValue

if TYPE_CHECKING:
    from proofs.ledger.claims import Claim


class StepError(Exception):
    """A step that does not check."""


class Kind(enum.Enum):
    IDENTITY = "identity"
    SIGN = "sign"
    EXAMPLE = "example"
    EXACT = "exact"
    REFUTATION = "refutation"
    SHAPE = "shape"
    TEXTBOOK = "textbook"
    NUMERICAL = "numerical"
    UNCHECKED = "not checked"
    CITATION = "uses"


@dataclass(frozen=True)
class Step:
    kind: Kind
    statement: str
    name: str = ""  # of a textbook step
    cited: Claim | None = None


class Statement(NamedTuple):
    """What a claim says, with its own declarations, definitions and hypotheses."""

    notation: Notation
    words: str
    letters: str
    where: str
    given: str


class Proof:
    """Checks and records a derivation. In a sentence, formulas stand between backticks."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.steps = statement, list[Step]()
        self.granted = set(formulas(statement.given))

    def begin(self, *, assuming: bool) -> None:
        """Read the claim's letters. A counterexample must meet the hypotheses, not assume them."""
        notation, _, letters, where, given = self.statement
        scope = replace(notation.scope, divisors=[], values={})
        scope = defining(where, declaring(letters, scope))
        self.scope = self.start = supposing(f"{notation.given} {given * assuming}", scope)

    def check(self, words: str) -> None:
        """Each relation follows from what is known, for every d or in the current example."""
        found = asserted(words)
        if not found:
            raise StepError(f"{words}: there is no relation to check")
        for formula in found:
            self._require(formula)
        equations = all(link.relation == "=" for each in found for link in relation(each))
        kind = Kind.EXACT if self.scope.example else Kind.IDENTITY if equations else Kind.SIGN
        self.steps.append(Step(kind, words))

    def identity(self, words: str, left: Any, right: Any) -> None:
        """Two expressions that were built in Python are equal. They are printed after the words."""
        if (difference := residual(left, right)) != 0:
            raise StepError(f"{words}: left − right = {text(difference)}")
        for formula in asserted(words):
            self._require(formula)
        self.steps.append(Step(Kind.IDENTITY, f"{words}: `{text(left)} = {text(right)}`"))

    def example(self, words: str) -> None:
        """Give letters exact values, or ranges. The steps that follow are about this example."""
        self.scope = examples.setting(words, self.scope, self.start)
        self.steps.append(Step(Kind.EXAMPLE, words))

    def refute(self) -> None:
        """The example meets every hypothesis, and each formula of the claim is false in it."""
        if not self.scope.example:
            raise StepError("a refutation needs an example")
        for formula in asserted(self.statement.notation.given):
            with contextlib.suppress(NoValue):  # The example need not use every shared letter.
                self._require(formula)
        for formula in asserted(self.statement.given):
            self._require(formula)
        readings = [self._false_link(formula) for formula in self._claimed()]
        words = f"The hypotheses hold, and the claim reads {' and '.join(readings)}"
        self.steps.append(Step(Kind.REFUTATION, words))

    def ill_shaped(self) -> None:
        """No formula of the claim can even be formed, because its shapes do not fit."""
        for formula in self._claimed():
            with contextlib.suppress(ShapeError):
                [gap(link, self.start) for link in relation(formula)]
                raise StepError(f"the shapes of `{formula}` do fit")
        self.steps.append(Step(Kind.SHAPE, "The shapes do not fit"))

    def value(self, term: str, case: Mapping[str, Any]) -> Any:
        """A term in floating point, where its letters have these values."""
        return examples.in_floats(term, case, self.start)

    def computes(self, what: str, term: str, shipped: Any, cases: Sequence[Mapping]) -> None:
        """What the library computed in each case is the value of a term."""
        expected = [self.value(term, case) for case in cases]
        self.numerical(f"{what}: `{term}`", shipped, expected, tolerance=1e-9)

    def numerical(self, words: str, computed: Any, expected: Any, *, tolerance: float) -> None:
        """Two arrays of floats agree, relative to the largest expected entry."""
        if np.shape(computed) != np.shape(expected):
            raise StepError(f"{words}: shapes {np.shape(computed)} and {np.shape(expected)}")
        largest = np.max(np.abs(np.subtract(computed, expected)))
        if not largest <= tolerance * np.max(np.abs(expected)):
            raise StepError(f"{words}: they differ by {largest:.3g}")
        self.steps.append(Step(Kind.NUMERICAL, words))

    def textbook(self, name: str, words: str) -> None:
        """A step that is argued and not checked. The ledger names it, and grants its formulas."""
        for formula in formulas(words):
            self.granted.add(formula)
            with contextlib.suppress(FormulaError):  # It may be about what has no value here.
                self.scope = knowing(relation(formula), self.scope)
        self.steps.append(Step(Kind.TEXTBOOK, words, name=name))

    def unchecked(self, reason: str) -> None:
        """Nothing could be established, for this reason."""
        self.steps.append(Step(Kind.UNCHECKED, reason))

    def uses(self, other: Claim) -> None:
        """Rely on a claim whose hypotheses hold here, and inherit what it leaves unchecked."""
        if not other.outcome.stands:
            verdict = other.outcome.verdict.value
            raise StepError(f"{other.title} cannot be relied on: its verdict is '{verdict}'")
        self._establish(other.statement.given)
        argued = [step.statement for step in other.outcome.steps if step.kind is Kind.TEXTBOOK]
        self.granted |= {*formulas(other.statement.words)} & {*formulas(" ".join(argued))}
        self.steps.append(Step(Kind.CITATION, other.title, cited=other))

    def conclude(self) -> None:
        """Each formula of the claim checks, or is word for word what a textbook step gave."""
        if self.scope.example:
            raise StepError("an example proves nothing: end it with refute()")
        if checked := self._establish(self.statement.words):
            self.check("So " + ", ".join(f"`{formula}`" for formula in checked))

    def assumed_divisors(self) -> tuple[str, ...]:
        """What was divided by or inverted, and is not known to be positive or invertible."""
        met = {node.text: (node, scope) for node, scope in self.start.divisors if not scope.example}
        return tuple(
            typed
            for typed, (node, scope) in met.items()
            if sign(node, replace(scope, facts=self.start.facts)) is not Sign.POSITIVE
        )

    def _claimed(self) -> list[str]:
        if not (found := asserted(self.statement.words)):
            raise StepError("the claim has no formula to refute")
        return found

    def _establish(self, words: str) -> list[str]:
        checked = [formula for formula in asserted(words) if formula not in self.granted]
        for formula in checked:
            self._require(formula)
        return checked

    def _require(self, formula: str) -> None:
        for link in relation(formula):
            if not holds(link, self.scope):
                raise StepError(f"`{link}` does not follow: {self._reason(link)}")
        self.scope = knowing(relation(formula), self.scope)

    def _reason(self, link: Link) -> str:
        difference = gap(link, self.scope)
        shown = examples.shown(difference) if self.scope.example else text(difference)
        return f"left − right = {shown}"

    def _false_link(self, formula: str) -> str:
        for link in relation(formula):
            if fails(link, self.scope):
                left, right = (examples.shown(self.scope.value(side)) for side in link[::2])
                return f"`{left} {link.relation} {right}`"
        raise StepError(f"`{formula}` is not false in the example")
