"""Writing files: whole or not at all, and with text that a spreadsheet keeps as text."""

from __future__ import annotations

import contextlib
import csv
import itertools
import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]

_FORMULA_STARTS = ("=", "+", "-", "@")
_PLAIN_NUMBER = re.compile(r"[+-]?[\d.,]*\d[\d.,]*([eE][+-]?\d+)?")


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of ``path`` only if the block succeeds."""
    path = Path(path)
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder; expected a file name")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: the folder {path.parent} does not exist")
    scratch = path.with_name(f".{os.urandom(16).hex()}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def check_folder(path: PathLike) -> None:
    """Refuse, before any long work, an output folder that could not be made or written to."""
    folder = Path(path)
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not nearest.is_dir():
        raise NotADirectoryError(f"{nearest} is a file; expected a folder to write to")
    if not os.access(nearest, os.W_OK):
        raise PermissionError(f"cannot write to the folder {nearest}")


def make_folder(path: PathLike) -> Path:
    """Create an output folder, with its parents."""
    check_folder(path)
    Path(path).mkdir(parents=True, exist_ok=True)
    return Path(path)


def write_csv(path: PathLike, header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> None:
    """Write a UTF-8 table. NaN and None become empty cells.

    A file with more than ASCII in it starts with a byte-order mark, without which spreadsheets
    guess another encoding.
    """
    import shutil
    from tempfile import TemporaryFile

    with replacing(path) as scratch, TemporaryFile("w+", encoding="utf-8", newline="") as draft:
        csv.writer(draft).writerows(map(_cell, row) for row in itertools.chain([header], rows))
        draft.seek(0)
        encoding = "utf-8" if all(map(str.isascii, draft)) else "utf-8-sig"
        draft.seek(0)
        with scratch.open("w", encoding=encoding, newline="") as file:
            shutil.copyfileobj(draft, file)


def _cell(value: Any) -> Any:
    """An apostrophe goes before text that a spreadsheet would run as a formula."""
    if isinstance(value, str):
        text = value.strip()
        runs = text.startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(text)
        return "'" + value if runs else value
    return None if isinstance(value, float) and math.isnan(value) else value
