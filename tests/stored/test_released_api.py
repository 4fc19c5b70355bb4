"""Every name on the API page of a release still exists, and takes the arguments that it took.

A line of the list has a name and its parameters. A star marks one that is a keyword alone.
"""

import inspect
import pkgutil
from pathlib import Path

LINES = Path(__file__).with_name("released-api.txt").read_text(encoding="utf-8").splitlines()


def breaks(line):
    name, *parameters = line.split()
    try:
        value = pkgutil.resolve_name(f"mtcontrol.{name}")
    except AttributeError:
        return True
    if not parameters:
        return False
    now = {
        key: each
        for key, each in inspect.signature(value).parameters.items()
        if key != "self" and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }
    positional = [key for key, each in now.items() if each.kind is not each.KEYWORD_ONLY]
    before = [each for each in parameters if not each.startswith("*")]
    names = {each.lstrip("*") for each in parameters}
    required = {key for key, each in now.items() if each.default is each.empty}
    return positional[: len(before)] != before or not required <= names <= now.keys()


def test_no_released_name_has_gone_or_changed_its_arguments():
    assert len(LINES) > 300
    assert [line for line in LINES if breaks(line)] == []
