"""``mtcontrol fit``: fit a learner to a table of trials, and check the fit."""

from __future__ import annotations

import argparse
from pathlib import Path

from mtcontrol.cli import teach
from mtcontrol.rules import RULES

_COLUMNS = {
    "subject": "the subject of each trial (default: there is one)",
    "session": "the session of each trial (default: there is one)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add, response = parser.add_argument, parser.add_mutually_exclusive_group(required=True)
    add("log", type=Path, metavar="LOG", help="a row for each trial, as text or a workbook (.xlsx)")
    add("--label", required=True, metavar="COLUMN", help="what the subject was told is right")
    response.add_argument("--answer", metavar="COLUMN", help="the class that the subject chose")
    response.add_argument("--score", metavar="COLUMN", help="in place of an answer, its score")
    for name, text in _COLUMNS.items():
        add(f"--{name}", metavar="COLUMN", help=text)
    add("--out", required=True, type=Path, metavar="DIR", help="the folder to write to")
    add("--rule", choices=RULES, default=RULES[0], help="the learning rule (default: gradient)")
    add(
        "--estimate",
        type=lambda text: text.replace(",", " ").split(),
        metavar="NAMES",
        help="some of rate, forgetting, drift, session_drift, prior_std, and lapse or "
        "noise_variance, with commas between them (default: rate,drift, and any noise_variance)",
    )
    add(
        "--fix",
        type=_assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="the value of a parameter that is not estimated; repeat for several",
    )
    add(
        "--held-out",
        choices=["trials", "subjects"],
        help="what the rules are compared on (default: subjects, if there are four or more)",
    )
    add(
        "--standardise",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="whether each column of numbers gets mean 0 and variance 1 (default: it does)",
    )
    teach.add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    """Read the log, fit it, write the folder and print the summary."""
    from mtcontrol.identification import fit
    from mtcontrol.identification.parameters import checked_parameters
    from mtcontrol.trials import read_log
    from mtcontrol.trials.report import check_destination, report

    check_destination(arguments.out, arguments.log)
    names = ["label", "answer", "score", "standardise", *_COLUMNS, *teach.READING]
    log = read_log(arguments.log, **teach.given(arguments, names))
    print(f"Read {log.describe()}. Fitting ...", flush=True)
    # This keeps a name such as "rule" from reaching fit as an argument of its own.
    checked_parameters(log, arguments.estimate, fixed := dict(arguments.fix))
    fitted = fit(log, arguments.estimate, rule=arguments.rule, **fixed)
    outcome = report(fitted, arguments.held_out)
    written = outcome.write(arguments.out)
    print(f"\n{outcome}\n\nWrote {', '.join(path.name for path in written)} to {arguments.out}")


def _assignment(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected NAME=VALUE, as in prior_std=2; got {text!r}"
        ) from None
