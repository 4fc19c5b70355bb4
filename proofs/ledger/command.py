"""The command line of ``python -m proofs``, and of each script alone."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from mtcontrol._plumbing import files
from proofs.ledger import catalogue, documents, terminal
from proofs.ledger.catalogue import Entry

STANDARD_OUTPUT = "-"


def main(
    script: str | None = None,
    *,
    arguments: Sequence[str] | None = None,
    program: str = "python -m proofs",
) -> NoReturn:
    """Check every claim, or those of the module named ``script``. Exit with 1 if a check fails."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows defaults to a code page that has no τ.
        sys.stdout.reconfigure(encoding="utf-8")
    parser = _parser(script, program)
    options = parser.parse_args(arguments)
    entries = _own(script) if script else _chosen(parser, options.names)

    failed = [entry for entry in entries if entry.claim.outcome.failure]
    target = options.latex or options.markdown
    if target != STANDARD_OUTPUT or failed:
        report = terminal.report(entries, verbose=options.verbose or bool(script))
        print(report, file=sys.stderr if target == STANDARD_OUTPUT else sys.stdout)
    if target and not failed:
        write = documents.as_latex if options.latex else documents.as_markdown
        try:
            _deliver(write(entries), target)
        except OSError as error:
            parser.error(str(error))
    sys.exit(1 if failed else 0)


def _parser(script: str | None, program: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=None if script else program,
        description="Check the claims, and print the verdict and the method of each.",
    )
    if not script:
        parser.add_argument(
            "names", nargs="*", metavar="NAME", help=f"only these: {', '.join(catalogue.SCRIPTS)}"
        )
    parser.add_argument("-v", "--verbose", action="store_true", help="show statements and steps")
    formats = parser.add_mutually_exclusive_group()
    for flag, suffix, what in (
        ("--latex", ".tex", "the statements and steps as a LaTeX document"),
        ("--markdown", ".md", "the ledger as a page of the manual"),
    ):
        formats.add_argument(
            flag,
            nargs="?",
            const=STANDARD_OUTPUT,
            type=_ending_in(suffix),
            metavar=f"FILE{suffix}",
            help=f"write {what}; to standard output if no file is given",
        )
    return parser


def _ending_in(suffix: str) -> Callable[[str], str]:
    """Refuse other endings, so that a script's name after the flag is not taken for a file."""

    def file_name(name: str) -> str:
        if name != STANDARD_OUTPUT and not name.endswith(suffix):
            raise argparse.ArgumentTypeError(
                f"expected a file name ending in {suffix}, got {name!r}; name scripts first"
            )
        return name

    return file_name


def _own(script: str) -> list[Entry]:
    module = sys.modules[script]
    name = Path(str(module.__file__)).stem
    return [Entry(name, name, claim) for claim in catalogue.claims_in(module)]


def _chosen(parser: argparse.ArgumentParser, names: list[str]) -> list[Entry]:
    names = [Path(name).name.removesuffix(".py") for name in names]
    for name in names:
        if name not in catalogue.SCRIPTS:
            parser.error(f"no proof is named {name!r}; choose from {', '.join(catalogue.SCRIPTS)}")
    return catalogue.entries(names or catalogue.SCRIPTS)


def _deliver(document: str, target: str) -> None:
    if target == STANDARD_OUTPUT:
        print(document, end="")
        return
    with files.replacing(target) as scratch:
        scratch.write_text(document, encoding="utf-8", newline="\n")
