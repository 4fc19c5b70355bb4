"""``mtcontrol teach``: the order in which to show the rows of a labelled table."""

from __future__ import annotations

import argparse
from pathlib import Path

# An option that is not given is not passed on, so that its default stands once, in ``teach``.
_OPTIONS = {
    "positive": (str, "CLASS", "the class to teach against all others; needed with more than two"),
    "steps": (int, "N", "the most rows to put in order (default: all, up to 5,000)"),
    "held_out": (float, "SHARE", "the share of rows kept back to measure accuracy (default: 0.25)"),
    "ridge": (float, "LAMBDA", "the ridge penalty of the target (default: 0.1)"),
    "random_orders": (int, "N", "how many random orders to compare with (default: 20)"),
    "decimal": (str, "MARK", "the decimal mark, '.' or ',', where the table does not show it"),
    "encoding": (str, "NAME", "the encoding, if not UTF-8, UTF-16 or Windows-1252"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="a CSV or TSV file with a header")
    add("--label", required=True, metavar="COLUMN", help="the column that holds the classes")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder to write to")
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a column that is not to be a feature; repeat for several",
    )
    for name, (kind, metavar, text) in _OPTIONS.items():
        add("--" + name.replace("_", "-"), type=kind, metavar=metavar, help=text)
    add("--seed", type=int, default=0, help="for the held-out rows and random orders (default: 0)")


def run(arguments: argparse.Namespace) -> None:
    """Teach the table, write the folder and print the summary."""
    from mtcontrol import _checks
    from mtcontrol._files import check_folder
    from mtcontrol.curriculum import teach

    check_folder(arguments.out)
    given = {name: value for name in _OPTIONS if (value := getattr(arguments, name)) is not None}
    seed = _checks.integer("seed", arguments.seed, at_least=0)
    curriculum = teach(arguments.table, arguments.label, ignore=arguments.ignore, rng=seed, **given)
    written = curriculum.write(arguments.out)
    print(curriculum)
    print(f"\nWrote {', '.join(path.name for path in written)} to {arguments.out}")
