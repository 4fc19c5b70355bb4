"""Progress bars, which appear only on long work."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

_PATIENCE_SECONDS = 2.0


def progress_bar(
    items: Iterable[T], name: str, unit: str, show: bool | None, total: int | None = None
) -> Iterable[T]:
    """Iterate with a bar: always, never, or (None) after a while where someone watches."""
    if not (_watched() if show is None else show):
        return items
    from tqdm import tqdm

    delay = 0 if show else _PATIENCE_SECONDS
    return tqdm(items, desc=name, unit=unit, total=total, delay=delay, leave=False)


class Progress:
    """A bar, after a while and where someone watches, for work that comes in several lots."""

    def __init__(self, name: str, unit: str) -> None:
        from tqdm import tqdm

        options = {"delay": _PATIENCE_SECONDS, "leave": False, "disable": not _watched()}
        self._bar = tqdm(desc=name, unit=unit, total=0, **options)
        self.advance, self.clear = self._bar.update, self._bar.clear

    def expect(self, count: int) -> None:
        """Add a lot to the total."""
        self._bar.total += count

    def close(self) -> None:
        """Take the bar off the screen."""
        self._bar.close()


def _watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
