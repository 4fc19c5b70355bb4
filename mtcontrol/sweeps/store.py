"""Where a sweep's results are kept: in its folder, and the first few in memory too."""

from __future__ import annotations

import copy
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from mtcontrol._plumbing.files import PathLike, make_folder
from mtcontrol.results import Result
from mtcontrol.results.loading import load

MEMORY_BYTES, MEMORY_CELLS = 200_000_000, 500


@dataclass(frozen=True, slots=True)
class OnDisk:
    """A result that is read when it is used. It keeps its store, and so its folder, alive."""

    store: Store
    file: str
    teacher: str

    def read(self) -> Result:
        """The result, under its teacher's name."""
        return replace(load(self.store.path(self.file)), name=self.teacher)

    def __reduce__(self) -> tuple[Any, ...]:
        return copy.copy, (self.read(),)


class Store:
    """A cell's file is ``PLACE-DIGEST-SEED.npz``. Without a folder, a temporary one is used."""

    def __init__(self, folder: PathLike | None) -> None:
        self.saves = folder is not None
        self._folder = None if folder is None else make_folder(folder).resolve()
        self._bytes = self._cells = 0
        names = (
            [path.stem.split("-") for path in self._folder.glob("*.npz")] if self._folder else []
        )
        self.has_format_1 = any(len(name) == 2 for name in names)
        self._earlier = {f"{name[0]}-{name[2]}" for name in names if len(name) == 3}

    def path(self, file: str) -> Path:
        """Where a file of that name is."""
        if self._folder is None:
            self._temporary = TemporaryDirectory(prefix="mtcontrol-", ignore_cleanup_errors=True)
            self._folder = Path(self._temporary.name)
        return self._folder / f"{file}.npz"

    def saved(self, file: str) -> Result | None:
        """A result from an earlier call, if it opens."""
        try:
            return load(self.path(file))
        except (ValueError, FileNotFoundError):
            return None

    def why_not_saved(self, file: str) -> str | None:
        """Why a cell must run though the folder has seen it; None for a new one."""
        place, _, seed = file.split("-")
        if self.path(file).exists():
            return "its file is damaged"
        if f"{place}-{seed}" in self._earlier:
            return "its problem, teacher, options, code or libraries have changed"
        return "no cell of format 1 is provably the same" if self.has_format_1 else None

    def keep(self, file: str, result: Result, teacher: str, *, new: bool) -> Result | OnDisk:
        """Save a new result where that is needed, and return what its cell is to hold."""
        size = sum(part.nbytes for part in vars(result).values() if isinstance(part, np.ndarray))
        fits = self._bytes + size <= MEMORY_BYTES and self._cells < MEMORY_CELLS
        result = replace(result, name=teacher)
        if new and (self.saves or not fits):
            result.save(self.path(file))
        if not fits:
            return OnDisk(self, file, teacher)
        self._bytes, self._cells = self._bytes + size, self._cells + 1
        return result
