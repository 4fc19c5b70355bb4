"""The arrays of a saved result. The array ``field`` of the k-th result is the entry ``k/field``."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mtcontrol._plumbing.archive import Archive
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.files import PathLike
from mtcontrol.results.arrays import ResultArrays

RESULTS = Archive("mtcontrol results", 3, "results")
_PLAIN_FIELDS = {"name": str, "seed": int, "settings": dict, "version": str}
# Dictionaries of arrays. The header has their keys, and the i-th array is the entry k/field/i.
_NAMED_ARRAYS = ("estimates", "dynamics")

# Each array's kind of number and its allowed shapes. R is the runs, T the steps and S = T + 1.
# d and D count the weights in the teacher's and in the learner's space. x is the length of an
# example, and K the number of distinct rows that were shown. C is the axis of classes and P that of
# a classroom's members, where there is one. M is any axes that a sensor's measurement has, and L
# counts the labels that an answer can be.
_ARRAYS: dict[str, tuple[str, tuple[str | None, ...]]] = {
    "states": ("f", ("RSPCD",)),
    "error": ("f", ("RS",)),
    "labels": ("f", ("RT",)),
    "indices": ("i", ("RT",)),
    "feedback": ("f", ("RTM",)),
    "innovations": ("f", ("RTP",)),
    "innovation_variances": ("f", ("RTP",)),
    "lengths": ("i", ("R",)),
    "diverged": ("b", ("R",)),
    "target": ("f", ("Cd", None)),
    "learner_target": ("f", ("RCD", None)),
    "shown": ("f", ("RTx", "Kx")),
    "means": ("f", ("RSPCd", None)),
    "covariances": ("f", ("RSPCdd", None)),
    "covariance_trace": ("f", ("RS", None)),
    "example_variances": ("f", ("RT", None)),
    "answers": ("f", ("RTP", None)),
    "answer_probabilities": ("f", ("RTPL", None)),
    "metric": ("f", ("dd", None)),
    "maps": ("f", ("Rdd", None)),
    "prior_covariance": ("f", ("dd", None)),
    "process_noise": ("f", ("", "dd", None)),
}


def save(kind: str, results: Sequence[ResultArrays], path: PathLike) -> None:
    """Write a result or the results of a comparison to exactly this path."""
    arrays: dict[str, Array] = {}
    described = []
    for k, result in enumerate(results):
        found = {name: vars(result)[name] for name in _ARRAYS}
        for name in _NAMED_ARRAYS:
            found |= {f"{name}/{i}": a for i, a in enumerate(vars(result)[name].values())}
        arrays |= {f"{k}/{name}": a for name, a in found.items() if a is not None}
        described.append(
            {name: vars(result)[name] for name in _PLAIN_FIELDS}
            | {name: list(vars(result)[name]) for name in _NAMED_ARRAYS}
        )
    RESULTS.write(path, {"kind": kind, "results": described}, arrays)


def fields_of(k: int, header: dict[str, Any], entries: dict[str, Any]) -> dict[str, Any]:
    """The checked fields of the k-th result. Format 1 has no dictionaries of arrays."""
    plain = header["results"][k]
    for name, kind in _PLAIN_FIELDS.items():
        if not isinstance(plain.get(name), kind):
            raise ValueError(f"its {name} is missing")
    fields: dict[str, Any] = {name: entries.get(f"{k}/{name}") for name in _ARRAYS}
    _check_arrays(fields)
    for name in _NAMED_ARRAYS if header["format"] > 1 else ():
        fields[name] = {key: entries[f"{k}/{name}/{i}"] for i, key in enumerate(plain[name])}
        if any(values.dtype.kind != "f" for values in fields[name].values()):
            raise ValueError(f"its {name} are of the wrong type")
    if any(a.shape[:2] != fields["error"].shape for a in fields.get("estimates", {}).values()):
        raise ValueError("its estimates do not have a value for each run and step")
    return fields | {name: plain[name] for name in _PLAIN_FIELDS}


def _check_arrays(arrays: dict[str, Array | None]) -> None:
    for name, (kind, shapes) in _ARRAYS.items():
        values = arrays[name]
        if values is None and None not in shapes:
            raise ValueError(f"its {name} are missing")
        if values is not None and np.asarray(values).dtype.kind != kind:
            raise ValueError(f"its {name} are of the wrong type")
    found: dict[str, Array] = {name: a for name, a in arrays.items() if a is not None}
    R, S, *rows, D = found["states"].shape
    *C, d = found["target"].shape if "target" in found else (*rows, D)
    K, M = len(np.unique(found["indices"][found["indices"] >= 0])), found["feedback"].shape[2:]
    axes = {"R": [R], "S": [S], "T": [S - 1], "C": C, "D": [D], "d": [d], "K": [K], "M": M}
    axes |= {"P": [] if C else rows[:1], "x": found["shown"].shape[-1:]}
    axes["L"] = found["answer_probabilities"].shape[-1:] if "answer_probabilities" in found else []
    for name, values in found.items():
        shapes = tuple(shape for shape in _ARRAYS[name][1] if shape is not None)
        allowed = [tuple(n for letter in shape or "" for n in axes[letter]) for shape in shapes]
        if values.shape not in allowed:
            raise ValueError(f"its {name} have shape {values.shape}, and not {allowed[0]}")
