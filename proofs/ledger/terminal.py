"""The ledger as plain text."""

from __future__ import annotations

import collections
import itertools
import textwrap
from collections.abc import Iterator, Sequence

from proofs.ledger.catalogue import Entry
from proofs.ledger.claims import Claim, Verdict
from proofs.ledger.notation import Notation
from proofs.ledger.steps import Step


def report(entries: Sequence[Entry], *, verbose: bool) -> str:
    claims = [entry.claim for entry in entries]
    lines = [line for each in notations(entries) for line in _notation(each)] if verbose else []
    lines += [line for claim in claims for line in _derivation(claim)] if verbose else []
    return "\n".join([*lines, *_table(entries), "", tally(claims)])


def tally(claims: Sequence[Claim]) -> str:
    counts = collections.Counter(claim.outcome.verdict for claim in claims)
    parts = ", ".join(f"{counts[v]} {v.value}" for v in Verdict if counts[v])
    return f"{len(claims)} claim{'s' * (len(claims) != 1)}: {parts}."


def notations(entries: Sequence[Entry]) -> list[Notation]:
    found = dict.fromkeys(entry.claim.statement.notation for entry in entries)
    return [notation for notation in found if notation.rows]


def sentence(step: Step) -> str:
    return f"{step.statement} ({step.name})" if step.name else step.statement


def premises(claim: Claim) -> Iterator[tuple[str, str]]:
    """What a claim declares, defines and assumes, each under its heading."""
    divisors = ", ".join(f"`{each}`" for each in claim.outcome.divisors)
    statement = claim.statement
    for heading, words in (
        ("letters", statement.letters),
        ("where", statement.where),
        ("given", statement.given),
        ("divides by", divisors),
    ):
        if words:
            yield heading, words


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


def _notation(notation: Notation) -> Iterator[str]:
    yield notation.title
    for row, meaning in notation.rows.items():
        yield _labelled("notation", f"{row}: {meaning}")
    if notation.given:
        yield _labelled("given", notation.given)
    yield ""


def _derivation(claim: Claim) -> Iterator[str]:
    yield f"{claim.title}: {claim.outcome.verdict.value}"
    yield _labelled("claim", claim.statement.words)
    yield from itertools.starmap(_labelled, premises(claim))
    for step in claim.outcome.steps:
        yield _labelled(step.kind.value, sentence(step))
    if claim.outcome.failure:
        yield _labelled("FAILED", claim.outcome.failure)
    elif claim.instead:
        yield _labelled("instead", claim.instead)
    yield ""


def _labelled(label: str, words: str) -> str:
    return textwrap.fill(
        words.replace("`", ""), 100, initial_indent=f"  {label:13}", subsequent_indent=" " * 15
    )
