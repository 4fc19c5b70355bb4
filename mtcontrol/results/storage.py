"""Saving and loading results, as one versioned ``.npz`` without pickle.

The entry ``header`` is JSON text. The array ``field`` of the k-th result is the entry ``k/field``.
"""

from __future__ import annotations

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from mtcontrol._checks import Array
from mtcontrol._files import PathLike, replacing
from mtcontrol.results.comparison import Comparison
from mtcontrol.results.record import Record
from mtcontrol.results.result import Result

FORMAT = 1
_MARK = "mtcontrol results"
_PLAIN_FIELDS = {"name": str, "seed": int, "settings": dict, "version": str}

# Each array's kind of number and its allowed shapes. R is the runs, T the steps, S = T + 1, d the
# teacher's dimension, D the learner's, and K the number of distinct rows that were shown.
_ARRAYS: dict[str, tuple[str, tuple[str | None, ...]]] = {
    "states": ("f", ("RSD",)),
    "error": ("f", ("RS",)),
    "labels": ("f", ("RT",)),
    "indices": ("i", ("RT",)),
    "feedback": ("f", ("RT",)),
    "innovations": ("f", ("RT",)),
    "innovation_variances": ("f", ("RT",)),
    "lengths": ("i", ("R",)),
    "diverged": ("b", ("R",)),
    "target": ("f", ("d",)),
    "learner_target": ("f", ("RD",)),
    "shown": ("f", ("RTd", "Kd")),
    "means": ("f", ("RSd", None)),
    "covariances": ("f", ("RSdd", None)),
    "covariance_trace": ("f", ("RS", None)),
    "maps": ("f", ("Rdd", None)),
    "prior_covariance": ("f", ("dd", None)),
    "process_noise": ("f", ("", "dd", None)),
}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, RuntimeError)


def save(record: Record, path: PathLike) -> None:
    """Write a result or a comparison to exactly this path."""
    results = list(record._named().values())
    arrays: dict[str, Any] = {
        f"{k}/{name}": getattr(result, name)
        for k, result in enumerate(results)
        for name in _ARRAYS
        if getattr(result, name) is not None
    }
    header = {
        "mark": _MARK,
        "format": FORMAT,
        "kind": "result" if isinstance(record, Result) else "comparison",
        "results": [{name: getattr(r, name) for name in _PLAIN_FIELDS} for r in results],
        "arrays": list(arrays),
    }
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, header=np.array(json.dumps(header)), **arrays)


def load(path: PathLike) -> Any:
    """Read what :meth:`Result.save` or :meth:`Comparison.save` wrote. Nothing is unpickled.

    Returns
    -------
    Result or Comparison

    Raises
    ------
    ValueError
        If the file is truncated, damaged, not of mtcontrol's, or of a newer format.
    """
    entries = _entries(Path(path))
    header = _header(Path(path), entries)
    try:
        if missing := sorted(set(header["arrays"]) - set(entries)):
            raise ValueError(f"it lacks the entry {missing[0]}")
        results = [_result(k, plain, entries) for k, plain in enumerate(header["results"])]
        if header["kind"] == "result":
            return results[0]
        return Comparison({result.name: result for result in results})
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def _entries(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        start = file.read(2)
        if start != b"PK":
            what = "is no .npz file" if len(start) == 2 else "is empty or truncated"
            raise ValueError(f"{path} {what}; expected results saved by mtcontrol")
        file.seek(0)
        try:
            with np.load(file, allow_pickle=False) as archive:
                return dict(archive) if "header" in archive else {}
        except (*_DAMAGE, ValueError) as error:
            if "allow_pickle" in str(error):
                return {}
            raise ValueError(f"{path} is truncated or damaged: {error}") from None


def _header(path: Path, entries: dict[str, Any]) -> dict[str, Any]:
    try:
        header = json.loads(str(entries.get("header")))
    except ValueError:
        header = None
    if not isinstance(header, dict) or header.get("mark") != _MARK:
        raise ValueError(f"{path} does not hold results saved by mtcontrol")
    if not isinstance(header.get("format"), int) or header["format"] < 1:
        raise ValueError(f"{path} is damaged: it names no format")
    if header["format"] > FORMAT:
        raise ValueError(
            f"{path} has format {header['format']}, which is newer than the format {FORMAT} that "
            "this mtcontrol reads; upgrade mtcontrol"
        )
    return header


def _result(k: int, plain: dict[str, Any], entries: dict[str, Any]) -> Result:
    for name, kind in _PLAIN_FIELDS.items():
        if not isinstance(plain.get(name), kind):
            raise ValueError(f"its {name} is missing")
    arrays: dict[str, Any] = {name: entries.get(f"{k}/{name}") for name in _ARRAYS}
    _check_arrays(arrays)
    return Result(**arrays, **{name: plain[name] for name in _PLAIN_FIELDS})


def _check_arrays(arrays: dict[str, Array | None]) -> None:
    for name, (kind, shapes) in _ARRAYS.items():
        values = arrays[name]
        if values is None and None not in shapes:
            raise ValueError(f"its {name} are missing")
        if values is not None and getattr(values, "dtype", np.dtype(object)).kind != kind:
            raise ValueError(f"its {name} are of the wrong type")
    found: dict[str, Array] = {name: a for name, a in arrays.items() if a is not None}
    sizes = dict(zip("RSD", found["states"].shape, strict=True))
    rows = np.unique(found["indices"][found["indices"] >= 0])
    sizes |= {"T": sizes["S"] - 1, "d": found["target"].size, "K": len(rows)}
    for name, values in found.items():
        allowed = [tuple(map(sizes.get, shape)) for shape in _ARRAYS[name][1] if shape is not None]
        if values.shape not in allowed:
            raise ValueError(f"its {name} have shape {values.shape}, and not {allowed[0]}")
