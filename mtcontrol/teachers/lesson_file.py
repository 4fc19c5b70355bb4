"""A lesson as a file.

Nothing in the file is code, so it cannot say what a state's classes are. They come from a
*template*: the first state of the same teacher on the same problem.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from mtcontrol._plumbing import settings
from mtcontrol._plumbing.archive import Archive
from mtcontrol._plumbing.files import PathLike
from mtcontrol._plumbing.settings import stored_name
from mtcontrol.states import parts, with_parts

LESSON = Archive("mtcontrol lesson", 2, "a lesson")

_CONTAINERS = {"tuple": tuple, "list": list, "dict": dict}
# Format 1 called each of the package's records by the name that its class had then.
_FORMAT_1_RECORDS = {
    "AdaptiveBelief": "adaptive belief",
    "AnswerBelief": "belief about answers",
    "Bank": "bank of filters",
    "Belief": "belief",
    "ClassState": "classroom state",
    "Examples": "examples",
    "FilterBelief": "filterpy filter's belief",
    "GaussianBelief": "Kalman filter's belief",
    "GradientState": "gradient learner state",
    "LastProducts": "last products",
    "Late": "delay buffer",
    "LearnerState": "learner state",
    "Moments": "moments",
    "TeacherState": "teacher state",
    "_Memory": "planner's memory",
    "_Phase": "probing phase",
}


class UnknownRecord(LookupError):
    """The saved state holds a kind of record that the template lacks."""


def write(
    path: PathLike, header: dict[str, Any], blocks: dict[str, Any], state: Any, template: Any
) -> None:
    """Write the settings of these named blocks and a state, unless it could not be read back."""
    arrays: dict[str, Any] = {}
    encoded = _encode(state, arrays, dict(_records(template)))
    flat = {name: _as_json(value) for name, value in _settings_of(blocks).items()}
    LESSON.write(path, header | {"state": encoded, "settings": flat}, arrays)


def why_different(header: dict[str, Any], blocks: dict[str, Any]) -> str | None:
    """How these blocks differ from those of a saved lesson, or None if they do not."""
    if header["format"] > 1:
        saved = {name: _from_json(value) for name, value in header["settings"].items()}
        return settings.first_difference(saved, _settings_of(blocks))
    from mtcontrol._plumbing.fingerprint import fingerprint

    # Format 1 has a digest of each part. That of a user's own part hashed code, and is of no use.
    for whose, block in blocks.items():
        for name, part in settings.fields_of(block).items():
            digest = fingerprint(part)
            if digest is not None and digest != header["digests"][f"the {whose}'s {name}"]:
                return f"{whose}.{name} differs, and a file of format 1 does not hold its old value"
    return None


def read_state(header: dict[str, Any], arrays: dict[str, Any], template: Any) -> Any:
    """The state that :func:`write` stored."""
    records = dict(_records(template))
    if header["format"] == 1:
        records = {old: records.get(new) for old, new in _FORMAT_1_RECORDS.items()} | records
    return _decode(header["state"], arrays, records)


def _decode(node: Any, arrays: dict[str, Any], records: dict[str, Any]) -> Any:
    """The value of a node of the header, given a record of each kind to copy."""
    if not isinstance(node, dict):
        return node
    if "array" in node:
        values, shape = arrays[node["array"]], tuple(node["shape"])
        return values if values.shape == shape else np.broadcast_to(values, shape)
    held = {name: _decode(part, arrays, records) for name, part in node["parts"]}
    if "container" in node:
        return (
            held if node["container"] == "dict" else _CONTAINERS[node["container"]](held.values())
        )
    if (like := records.get(node["record"])) is None:
        raise UnknownRecord(
            f"it was saved with another kind of block, whose state has a {node['record']}"
        )
    if isinstance(like, dict):
        (like := copy.copy(like)).clear()
    return with_parts(like, held)


def _settings_of(blocks: dict[str, Any]) -> dict[str, Any]:
    return dict(each for name, block in blocks.items() for each in settings.flatten(name, block))


def _as_json(setting: Any) -> Any:
    return setting.tolist() if isinstance(setting, np.ndarray) else setting


def _from_json(setting: Any) -> Any:
    return (
        setting if setting is None or isinstance(setting, str) else np.array(setting, dtype=float)
    )


def _encode(node: Any, arrays: dict[str, Any], records: dict[str, Any]) -> Any:
    if isinstance(node, np.ndarray) and not node.dtype.hasobject:
        # An axis that was broadcast, as all of a zero covariance is, is stored once.
        once = tuple(slice(None) if stride else slice(1) for stride in node.strides)
        arrays[name := str(len(arrays))] = node[once]
        return {"array": name, "shape": node.shape}
    if node is None or isinstance(node, str | int | float | np.number | np.bool_):
        return node.item() if isinstance(node, np.generic) else node
    held, kind = parts(node), stored_name(type(node))
    known = kind in records or type(node) in _CONTAINERS.values()
    if held is None or not known or not all(isinstance(name, str | int) for name in held):
        raise TypeError(
            f"the lesson cannot be saved: its state holds a {kind}. Expected arrays and numbers in "
            "tuples, lists, dictionaries with text for keys, or dataclasses that init returns too"
        )
    encoded = [[name, _encode(part, arrays, records)] for name, part in held.items()]
    return {"record" if kind in records else "container": kind, "parts": encoded}


def _records(template: Any) -> Iterator[tuple[str, Any]]:
    """An instance of each dataclass and named tuple in a state, by the name that files give it."""
    if (held := parts(template)) is not None:
        if type(template) not in _CONTAINERS.values():
            yield stored_name(type(template)), template
        for part in held.values():
            yield from _records(part)
