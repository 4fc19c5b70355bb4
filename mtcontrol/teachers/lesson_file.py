"""A lesson as a file.

Nothing in the file is code, so it cannot say what a state's classes are. They come from a
*template*: the first state of the same teacher on the same problem.
"""

from __future__ import annotations

import copy
import dataclasses
import pickle
from collections.abc import Iterator
from typing import Any

import numpy as np

from mtcontrol._plumbing.archive import Archive
from mtcontrol._plumbing.files import PathLike
from mtcontrol.signals.state import parts, with_parts

LESSON = Archive("mtcontrol lesson", 1, "a lesson")
_CONTAINERS = {"tuple": tuple, "list": list, "dict": dict}


def digests(problem: Any, teacher: Any) -> dict[str, str]:
    """A digest of each part of the problem and the teacher, so that a change can be named."""
    from mtcontrol._plumbing.fingerprint import fingerprint
    from mtcontrol._plumbing.snapshot import digest

    found = {}
    for whose, block in (("problem", problem), ("teacher", teacher)):
        for field in dataclasses.fields(block):
            name = f"the {whose}'s {field.name}"
            try:
                found[name] = fingerprint(getattr(block, field.name), foreign=digest)
            except (TypeError, ValueError, RecursionError, pickle.PicklingError) as error:
                raise TypeError(
                    f"{name} cannot be inspected, so a saved lesson could not recognise it: {error}"
                ) from None
    return found


def write(path: PathLike, header: dict[str, Any], state: Any, template: Any) -> None:
    """Write a state, unless it could not be read back."""
    arrays: dict[str, Any] = {}
    encoded = _encoded(state, arrays, dict(_records(template)))
    LESSON.write(path, header | {"state": encoded}, arrays)


def decoded(node: Any, arrays: dict[str, Any], template: Any) -> Any:
    """The state that :func:`write` stored as ``node``."""
    records = dict(_records(template))

    def decode(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        if "array" in node:
            values, shape = arrays[node["array"]], tuple(node["shape"])
            return values if values.shape == shape else np.broadcast_to(values, shape)
        held = {name: decode(part) for name, part in node["parts"]}
        if "container" in node:
            return (
                held
                if node["container"] == "dict"
                else _CONTAINERS[node["container"]](held.values())
            )
        like = records[node["record"]]
        if isinstance(like, dict):
            (like := copy.copy(like)).clear()
        return with_parts(like, held)

    return decode(node)


def _encoded(node: Any, arrays: dict[str, Any], records: dict[str, Any]) -> Any:
    if isinstance(node, np.ndarray) and not node.dtype.hasobject:
        # An axis that was broadcast, as all of a zero covariance is, is stored once.
        once = tuple(slice(None) if stride else slice(1) for stride in node.strides)
        arrays[name := str(len(arrays))] = node[once]
        return {"array": name, "shape": node.shape}
    if node is None or isinstance(node, str | int | float | np.number | np.bool_):
        return node.item() if isinstance(node, np.generic) else node
    held, kind = parts(node), type(node).__qualname__
    known = kind in records or type(node) in _CONTAINERS.values()
    if held is None or not known or not all(isinstance(name, str | int) for name in held):
        raise TypeError(
            f"the lesson cannot be saved: its state holds a {kind}. Expected arrays and numbers in "
            "tuples, lists, dictionaries with text for keys, or dataclasses that init returns too"
        )
    encoded = [[name, _encoded(part, arrays, records)] for name, part in held.items()]
    return {"record" if kind in records else "container": kind, "parts": encoded}


def _records(template: Any) -> Iterator[tuple[str, Any]]:
    """An instance of each dataclass and named tuple in a state, by the name of its class."""
    if (held := parts(template)) is not None:
        if type(template) not in _CONTAINERS.values():
            yield type(template).__qualname__, template
        for part in held.values():
            yield from _records(part)
