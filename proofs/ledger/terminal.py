"""The ledger as plain text."""

from __future__ import annotations

import collections
import itertools
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from mtcontrol.symbolic import text
from proofs.ledger.catalogue import Entry
from proofs.ledger.claims import Claim, Verdict
from proofs.ledger.steps import Kind, Step

# A shorter normal form repeats the statement, and a longer one overflows the line.
_FORM_LENGTHS = range(20, 70)


def report(entries: Sequence[Entry], *, verbose: bool) -> str:
    claims = [entry.claim for entry in entries]
    lines = [line for claim in claims for line in _derivation(claim)] if verbose else []
    return "\n".join([*lines, *_table(entries), "", tally(claims)])


def tally(claims: Sequence[Claim]) -> str:
    counts = collections.Counter(claim.outcome.verdict for claim in claims)
    parts = ", ".join(f"{counts[v]} {v.value}" for v in Verdict if counts[v])
    return f"{len(claims)} claim{'s' * (len(claims) != 1)}: {parts}."


def sentence(step: Step) -> str:
    return f"{step.statement} ({step.name})" if step.name else step.statement


def shown_form(step: Step) -> Any:
    """The normal form that the sides of a matrix identity share, where it is worth showing."""
    if step.kind is not Kind.IDENTITY:
        return None
    form = text(step.normal_form)
    return step.normal_form if "ᵀ" in form and len(form) in _FORM_LENGTHS else None


def _table(entries: Sequence[Entry]) -> Iterator[str]:
    width = max((len(entry.claim.title) for entry in entries), default=0)
    verdict_width = max(len(verdict.value) for verdict in Verdict)

    def row(title: str, verdict: str, method: str) -> str:
        return f"  {title:{width}}  {verdict:{verdict_width}}  {method.replace('`', '')}"

    yield row("Claim", "Verdict", "Method")
    for section, group in itertools.groupby(entries, key=lambda entry: entry.section):
        yield section
        for _, _, claim in group:
            yield row(claim.title, claim.outcome.verdict.value, claim.outcome.method)


def _derivation(claim: Claim) -> Iterator[str]:
    yield f"{claim.title}: {claim.outcome.verdict.value}"
    yield _labelled("claim", claim.statement)
    for step in claim.outcome.steps:
        yield _labelled(step.kind.value, sentence(step))
        if (form := shown_form(step)) is not None:
            yield _labelled("", f"both sides: {text(form)}")
    if claim.outcome.failure:
        yield _labelled("FAILED", claim.outcome.failure)
    elif claim.instead:
        yield _labelled("instead", claim.instead)
    yield ""


def _labelled(label: str, words: str) -> str:
    return textwrap.fill(
        words.replace("`", ""), 100, initial_indent=f"  {label:13}", subsequent_indent=" " * 15
    )
