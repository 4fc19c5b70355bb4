"""The ledger as a page of the manual, and the derivations as lecture notes."""

from __future__ import annotations

import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from mtcontrol.symbolic import latex
from proofs.ledger.catalogue import Entry
from proofs.ledger.claims import Claim
from proofs.ledger.notation import Notation
from proofs.ledger.steps import Kind
from proofs.ledger.terminal import notations, premises, sentence, tally

_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath}
\usepackage[margin=25mm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\emergencystretch}{6em}
\begin{document}"""
_TEXT_ESCAPES = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{"\\": r"$\backslash$", "^": r"\^{}", "~": r"\~{}", "§": r"$\mathsection$", "–": "--"},
}


def as_markdown(entries: Sequence[Entry]) -> str:
    introduction = Path(__file__).with_name("introduction.md").read_text(encoding="utf-8")
    blocks = [introduction.strip().replace("{tally}", tally([entry.claim for entry in entries]))]
    for notation in notations(entries):
        blocks += [f"## {notation.title}", "\n".join(_markdown_notation(notation))]
    for section, group in itertools.groupby(entries, key=lambda entry: entry.section):
        members = list(group)
        blocks += [f"## {section}", "\n".join(_markdown_table(members))]
        for _, _, claim in members:
            blocks += [f"### {claim.title}", *map(_wrapped, _markdown_statement(claim))]
    return "\n\n".join(blocks) + "\n"


def as_latex(entries: Sequence[Entry]) -> str:
    lines = [_PREAMBLE]
    for notation in notations(entries):
        lines.append(rf"\section*{{{_typeset(notation.title)}}}")
        lines += [rf"{_typeset(f'{row}: {words}')}.\par" for row, words in _rows(notation)]
    for section, group in itertools.groupby(entries, key=lambda entry: entry.section):
        lines.append(rf"\section*{{{_typeset(section)}}}")
        for _, _, claim in group:
            lines += _latex_derivation(claim)
    return "\n".join([*lines, r"\end{document}", ""])


def _markdown_table(entries: Sequence[Entry]) -> Iterator[str]:
    yield "| Claim | Verdict | Method | Script |"
    yield "|---|---|---|---|"
    for _, script, claim in entries:
        cells = (claim.title, claim.outcome.verdict.value, claim.outcome.method, f"`{script}`")
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _rows(notation: Notation) -> list[tuple[str, str]]:
    return [*notation.rows.items(), *[(notation.given, "Given throughout")] * bool(notation.given)]


def _markdown_notation(notation: Notation) -> Iterator[str]:
    yield "| Letters | Meaning |"
    yield "|---|---|"
    yield from (f"| {row} | {meaning} |" for row, meaning in _rows(notation))


def _markdown_statement(claim: Claim) -> Iterator[str]:
    steps = claim.outcome.steps
    yield f"**Claim** ({claim.outcome.verdict.value}). {claim.statement.words}"
    if parts := [f"*{heading.capitalize()}* {words}." for heading, words in premises(claim)]:
        yield " ".join(parts)
    for heading, kinds in (
        ("Why not", (Kind.SHAPE, Kind.EXAMPLE, Kind.EXACT, Kind.REFUTATION)),
        ("Compared", (Kind.NUMERICAL,)),
        ("Argued, and not checked", (Kind.TEXTBOOK,)),
        ("Rests on", (Kind.CITATION,)),
    ):
        if sentences := [sentence(step) + "." for step in steps if step.kind in kinds]:
            yield f"**{heading}.** {' '.join(sentences)}"
    if claim.instead:
        yield f"**Instead.** {claim.instead}"


def _wrapped(paragraph: str) -> str:
    """Break lines between formulas only: one that began with a + would start a list."""
    glued = re.sub(r"`[^`]*`", lambda formula: formula[0].replace(" ", "\0"), paragraph)
    lines = textwrap.fill(glued, 100, break_long_words=False, break_on_hyphens=False)
    return lines.replace("\0", " ")


def _latex_derivation(claim: Claim) -> Iterator[str]:
    yield rf"\subsection*{{{_typeset(claim.title)}}}"
    yield rf"\textbf{{Claim}} ({claim.outcome.verdict.value}). {_typeset(claim.statement.words)}"
    for heading, words in premises(claim):
        yield rf"\par\textbf{{{heading.capitalize()}}} {_typeset(words)}."
    yield r"\begin{enumerate}"
    for step in claim.outcome.steps:
        yield rf"\item \emph{{{step.kind.value.capitalize()}.}} {_typeset(sentence(step))}."
    yield r"\end{enumerate}"
    if claim.instead:
        yield rf"\textbf{{Instead.}} {_typeset(claim.instead)}"


def _typeset(words: str) -> str:
    """Prose with formulas between backticks, for pdflatex."""
    return "".join(
        f"${latex(part)}$" if i % 2 else part.translate(str.maketrans(_TEXT_ESCAPES))
        for i, part in enumerate(words.split("`"))
    )
