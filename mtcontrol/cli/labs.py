"""``mtcontrol labs``: the course's notebooks."""

from __future__ import annotations

import argparse
from pathlib import Path

from mtcontrol.course import notebooks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="where to write; no file there is overwritten")
    add(
        "--instructor",
        action="store_true",
        help="write the notebooks with their solutions, as a course folder for nbgrader",
    )
    add(
        "--manual",
        default=notebooks.MANUAL,
        metavar="ADDRESS",
        help="where the notebooks' links find the folder docs (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> None:
    """Write the notebooks, and say which files were there already."""
    written, kept = notebooks.write(
        arguments.folder, instructor=arguments.instructor, manual=arguments.manual
    )
    for path in sorted(written + kept):
        print("wrote" if path in written else "kept ", path)
    if kept:
        print("Files that were there are unchanged. For a fresh copy of one, move it away first.")
    if arguments.instructor:
        print("These hold the solutions. Without --instructor you get the students' notebooks.")
