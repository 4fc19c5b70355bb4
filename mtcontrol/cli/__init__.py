"""The command line: ``mtcontrol`` with list, run, teach, fit, labs, explore or prove."""

from __future__ import annotations

import argparse
import io
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from mtcontrol._version import __version__
from mtcontrol.cli import experiments, explore, fit, labs, prove, teach

_USAGE_ERROR, _FAILURE, _INTERRUPTED = 2, 1, 130


class _Parser(argparse.ArgumentParser):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(*args, **{**kwargs, "allow_abbrev": False})

    def error(self, message: str) -> NoReturn:
        self.exit(_USAGE_ERROR, f"mtcontrol: error: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. A mistake is reported in one line."""
    argv = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        if argv[:1] == ["prove"]:
            return prove.run(argv[1:])
        arguments = _parser(argv).parse_args(argv)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _say("warning", message)
            arguments.handler(arguments)
    except (ValueError, TypeError, OSError, MemoryError, ImportError) as error:
        _say("error", error)
        return _FAILURE
    except KeyboardInterrupt:
        _say("error", "interrupted")
        return _INTERRUPTED
    return 0


def _parser(argv: Sequence[str]) -> _Parser:
    parser = _Parser(prog="mtcontrol", description="Machine teaching as feedback control.")
    parser.add_argument("--version", action="version", version=f"mtcontrol {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    listing = commands.add_parser("list", help="list the experiments")
    listing.set_defaults(handler=experiments.list_experiments)
    experiments.add_arguments(commands.add_parser("run", help="run an experiment"), argv)
    for name, module, purpose in [
        ("teach", teach, "order the rows of a labelled table for teaching"),
        ("fit", fit, "fit a learner to a log of real answers"),
        ("labs", labs, "write the course's notebooks"),
        ("explore", explore, "show the loop with sliders, in a browser"),
    ]:
        command = commands.add_parser(name, help=purpose)
        module.add_arguments(command)
        command.set_defaults(handler=module.run)
    commands.add_parser("prove", help="check the papers' mathematics")
    return parser


def _say(kind: str, message: object) -> None:
    print(f"mtcontrol: {kind}: {' '.join(str(message).splitlines())}", file=sys.stderr)
