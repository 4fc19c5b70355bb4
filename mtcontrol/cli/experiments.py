"""``mtcontrol list`` and ``mtcontrol run``. An experiment's flags are its function's keywords."""

from __future__ import annotations

import argparse
import inspect
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mtcontrol._plumbing.files import check_folder
from mtcontrol.experiments import EXPERIMENTS, runner
from mtcontrol.experiments.workers import working

_TYPES: dict[str, Callable[[str], Any]] = {"int": int, "float": float, "str": str, "Path": Path}


def list_experiments(arguments: argparse.Namespace) -> None:
    """Print each experiment's name and subject."""
    width = max(map(len, EXPERIMENTS))
    for name, subject in EXPERIMENTS.items():
        print(f"{name:{width}}  {subject}")


def add_arguments(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    """Add a subcommand for each experiment. Only one that ``argv`` names is imported."""
    names = parser.add_subparsers(dest="experiment", required=True, metavar="EXPERIMENT")
    for name, subject in EXPERIMENTS.items():
        command = names.add_parser(name, help=subject, description=subject)
        command.set_defaults(handler=_run)
        if list(argv[:2]) == ["run", name]:
            _add_options(command, runner(name))
        where = "The folder for the figures and tables. Default: %(default)s."
        command.add_argument("--out", type=Path, default=Path("results", name), help=where)
        cores = "How many processes, which changes no number. Default: -1, one for each core."
        command.add_argument("--jobs", type=int, default=-1, help=cores)


def _add_options(command: argparse.ArgumentParser, function: Callable[..., Any]) -> None:
    for name, parameter in inspect.signature(function).parameters.items():
        kind = str(parameter.annotation).split("|")[0].strip()
        text = _documented(function, name).replace("%", "%%")
        flag = "--" + name.replace("_", "-")
        if kind == "bool":
            action = argparse.BooleanOptionalAction
            command.add_argument(flag, action=action, default=parameter.default, help=text)
        else:
            text += "" if parameter.default is None else " Default: %(default)s."
            command.add_argument(flag, type=_TYPES[kind], default=parameter.default, help=text)


def _documented(function: Callable[..., Any], name: str) -> str:
    """What the function's numpydoc says of a parameter."""
    entry = rf"^(?:\w+, )*{name}(?:, \w+)*(?: :.*)?\n((?: +.*\n?)+)"
    found = re.search(entry, inspect.getdoc(function) or "", re.MULTILINE)
    return " ".join(found[1].replace("``", "").split()) if found else ""


def _run(arguments: argparse.Namespace) -> None:
    function = runner(arguments.experiment)
    check_folder(arguments.out)
    options = {name: getattr(arguments, name) for name in inspect.signature(function).parameters}
    with working(arguments.jobs, arguments.experiment):
        report = function(**options)
        print(report.summary, flush=True)
        written = report.write(arguments.out)
    print(f"\nWrote {', '.join(path.name for path in written)} to {arguments.out}")
