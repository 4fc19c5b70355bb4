"""A claim, and the verdict that its steps earn. A script cannot choose its own verdict."""

from __future__ import annotations

import enum
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from proofs.ledger.formulas import FormulaError
from proofs.ledger.notation import Notation
from proofs.ledger.steps import Kind, Proof, Statement, Step, StepError


class Verdict(enum.Enum):
    PROVED = "proved for every d"
    TEXTBOOK = "proved but for a textbook step"
    REFUTED = "refuted"
    NUMERICAL = "checked numerically only"
    UNCHECKED = "not checked"
    FAILED = "CHECK FAILED"


# The first kind here that a derivation holds decides its verdict.
_VERDICTS = {
    Kind.UNCHECKED: Verdict.UNCHECKED,
    Kind.NUMERICAL: Verdict.NUMERICAL,
    Kind.REFUTATION: Verdict.REFUTED,
    Kind.SHAPE: Verdict.REFUTED,
    Kind.EXACT: Verdict.NUMERICAL,
    Kind.TEXTBOOK: Verdict.TEXTBOOK,
    Kind.IDENTITY: Verdict.PROVED,
    Kind.SIGN: Verdict.PROVED,
}
_METHODS = {
    Kind.IDENTITY: "normal form",
    Kind.SIGN: "signs of factors",
    Kind.SHAPE: "shape check",
    Kind.EXACT: "exact arithmetic",
    Kind.REFUTATION: "exact arithmetic",
    Kind.NUMERICAL: "floating point",
}


@dataclass(frozen=True)
class Outcome:
    """The steps that checked, the failure that ended them, and what they assumed not to be 0."""

    steps: tuple[Step, ...]
    failure: str = ""
    divisors: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        if self.failure:
            return Verdict.FAILED
        kinds = {step.kind for step in self._with_cited()}
        return next(verdict for kind, verdict in _VERDICTS.items() if kind in kinds)

    @property
    def stands(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TEXTBOOK, Verdict.NUMERICAL)

    @property
    def method(self) -> str:
        """How the verdict was reached, with every textbook step that it rests on."""
        if self.failure:
            return self.failure
        steps = list(self._with_cited())
        kinds = {step.kind for step in steps}
        checks = dict.fromkeys(words for kind, words in _METHODS.items() if kind in kinds)
        named = dict.fromkeys(step.name for step in steps if step.kind is Kind.TEXTBOOK)
        reasons = [step.statement for step in steps if step.kind is Kind.UNCHECKED]
        textbook = "textbook: " + ", ".join(named) if named else ""
        return "; ".join(filter(None, [", ".join(checks), textbook, *reasons]))

    def _with_cited(self) -> Iterator[Step]:
        for step in self.steps:
            yield from step.cited.outcome._with_cited() if step.cited else [step]


@dataclass(frozen=True)
class Claim:
    """A statement with its derivation. ``instead`` says what holds where it is refuted."""

    title: str
    statement: Statement
    instead: str
    derive: Callable[[Proof], None]

    @functools.cached_property
    def outcome(self) -> Outcome:
        proof = Proof(self.statement)
        try:
            proof.begin(assuming=not self.instead)
            self.derive(proof)
            self._finish(proof)
            return Outcome(tuple(proof.steps), divisors=proof.assumed_divisors())
        except (StepError, FormulaError) as error:
            return Outcome(tuple(proof.steps), str(error))
        except Exception as error:  # A broken script fails its own row, and the rest still run.
            return Outcome(tuple(proof.steps), f"{type(error).__name__}: {error}")

    def _finish(self, proof: Proof) -> None:
        kinds = {step.kind for step in proof.steps}
        if bool(kinds & {Kind.REFUTATION, Kind.SHAPE}) != bool(self.instead):
            raise StepError("a claim has instead= if, and only if, its derivation refutes it")
        if not self.instead and Kind.UNCHECKED not in kinds:
            proof.conclude()
        if all(step.kind in (Kind.TEXTBOOK, Kind.EXAMPLE) for step in proof.steps):
            raise StepError("the derivation checks nothing")


def claim(
    title: str,
    statement: str,
    *,
    notation: Notation | None = None,
    letters: str = "",
    where: str = "",
    given: str = "",
    instead: str = "",
) -> Callable[[Callable[[Proof], None]], Claim]:
    """Make a function of a `Proof` into the derivation of a row of the ledger.

    The notation is the SMTL paper's unless another is named.
    """
    from proofs.smtl_model import SMTL

    *sentences, instead = (" ".join(s.split()) for s in (statement, letters, where, given, instead))
    return functools.partial(Claim, title, Statement(notation or SMTL, *sentences), instead)
