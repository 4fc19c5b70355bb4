"""``mtcontrol teach``: the order in which to show the rows of a labelled table."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

# An option that is not given is not passed on, so that its default stands once, in ``teach``.
_OPTIONS = {
    "positive": (str, "CLASS", "a class to teach against all others (default: teach every class)"),
    "steps": (int, "N", "the most rows to put in order (default: all, up to 5,000)"),
    "held_out": (float, "SHARE", "the share of rows kept back to measure accuracy (default: 0.25)"),
    "ridge": (float, "LAMBDA", "the ridge penalty of the target (default: 0.1)"),
    "random_orders": (int, "N", "how many random orders to compare with (default: 20)"),
}
_FORMS = {
    "decimal": ("MARK", "the decimal mark, '.' or ',', where the table does not show it"),
    "encoding": ("NAME", "the encoding, if not UTF-8, UTF-16 or Windows-1252"),
    "separator": ("MARK", "what parts the cells: a character, or the word tab or space"),
    "sheet": ("NAME", "the sheet of a workbook (default: the first that is not hidden)"),
}
_COLUMNS = {
    "ignore": "a column that is not to be a feature",
    "keep": "a column to use, though it looks like an identifier, a date, text or measurements",
}
#: The options that say how a table is read.
READING = [*_COLUMNS, "header", *_FORMS]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="a table as text, or a workbook (.xlsx)")
    add(
        "--label", required=True, metavar="COLUMN", help="the classes: a name, or a position from 1"
    )
    add("--out", required=True, type=Path, metavar="DIR", help="the folder to write to")
    for name, (kind, metavar, text) in _OPTIONS.items():
        add("--" + name.replace("_", "-"), type=kind, metavar=metavar, help=text)
    add("--seed", type=int, default=0, help="for the held-out rows and the shuffles (default: 0)")
    add_reading_arguments(parser)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options of :data:`READING`."""
    add = parser.add_argument
    for name, text in _COLUMNS.items():
        add(f"--{name}", action="append", metavar="COLUMN", help=f"{text}; repeat for several")
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns (default: as the cells show)",
    )
    for name, (metavar, text) in _FORMS.items():
        add(f"--{name}", metavar=metavar, help=text)


def given(arguments: argparse.Namespace, names: list[str]) -> dict[str, Any]:
    """Those of these options that have a value."""
    return {name: value for name in names if (value := vars(arguments)[name]) is not None}


def run(arguments: argparse.Namespace) -> None:
    """Teach the table, write the folder and print the summary."""
    from mtcontrol._plumbing import checks
    from mtcontrol._plumbing.files import check_folder
    from mtcontrol.curriculum import teach

    check_folder(arguments.out)
    seed = checks.integer("seed", arguments.seed, at_least=0)
    options = given(arguments, [*_OPTIONS, *READING])
    curriculum = teach(arguments.table, arguments.label, rng=seed, **options)
    written = curriculum.write(arguments.out)
    print(curriculum)
    print(f"\nWrote {', '.join(path.name for path in written)} to {arguments.out}")
