"""One versioned ``.npz`` without pickle: arrays, and JSON text in the entry ``header``."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mtcontrol._plumbing.files import PathLike, replacing

_DAMAGE = (EOFError, OSError, NotImplementedError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Archive:
    """A kind of file: its mark, the newest format, and in words what it holds."""

    mark: str
    format: int
    holds: str

    def write(self, path: PathLike, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
        """Write to exactly this path, whole or not at all."""
        text = json.dumps({"mark": self.mark, "format": self.format, **header, "arrays": [*arrays]})
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, header=np.array(text), **arrays)

    def read(self, path: PathLike) -> tuple[dict[str, Any], dict[str, Any]]:
        """The header and the arrays; a ValueError that names a damaged, foreign or newer file."""
        entries = self._entries(Path(path))
        header = self._header(Path(path), entries)
        listed = header.get("arrays")
        if not isinstance(listed, list):
            raise ValueError(f"{path} is damaged: it does not list its arrays")
        if missing := sorted(set(map(str, listed)) - set(entries)):
            raise ValueError(f"{path} is damaged: it lacks the entry {missing[0]}")
        return header, entries

    def _entries(self, path: Path) -> dict[str, Any]:
        import zipfile
        import zlib

        with path.open("rb") as file:
            start = file.read(2)
            if start != b"PK":
                what = "is no .npz file" if len(start) == 2 else "is empty or truncated"
                raise ValueError(f"{path} {what}; expected {self.holds} saved by mtcontrol")
            file.seek(0)
            try:
                with np.load(file, allow_pickle=False) as archive:
                    return _arrays_of(archive) if "header" in archive else {}
            except (*_DAMAGE, zipfile.BadZipFile, zlib.error) as error:
                raise ValueError(f"{path} is truncated or damaged: {error}") from None

    def _header(self, path: Path, entries: dict[str, Any]) -> dict[str, Any]:
        try:
            header = json.loads(str(entries.get("header")))
        except ValueError:
            header = None
        if not isinstance(header, dict) or header.get("mark") != self.mark:
            raise ValueError(f"{path} does not hold {self.holds} saved by mtcontrol")
        if not isinstance(header.get("format"), int) or header["format"] < 1:
            raise ValueError(f"{path} is damaged: it names no format")
        if header["format"] > self.format:
            raise ValueError(
                f"{path} has format {header['format']}, which is newer than the format "
                f"{self.format} that this mtcontrol reads; upgrade mtcontrol"
            )
        return header


def _arrays_of(archive: Any) -> dict[str, Any]:
    """The arrays, or none if an intact file holds what mtcontrol never writes, such as a pickle."""
    try:
        return dict(archive)
    except ValueError:
        if archive.zip.testzip() is None:  # Every entry has its right checksum.
            return {}
        raise
