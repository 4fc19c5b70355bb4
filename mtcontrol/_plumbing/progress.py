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
    """A bar for work that comes in several lots. ``show`` is as for :func:`progress_bar`."""

    def __init__(self, name: str, unit: str, show: bool | None = None) -> None:
        from tqdm import tqdm

        delay, hidden = 0 if show else _PATIENCE_SECONDS, not (_watched() if show is None else show)
        self._bar = tqdm(desc=name, unit=unit, total=0, delay=delay, leave=False, disable=hidden)
        self.advance, self.clear = self._bar.update, self._bar.clear

    def expect(self, count: int) -> None:
        """Add a lot to the total."""
        self._bar.total += count

    def close(self) -> None:
        """Take the bar off the screen."""
        self._bar.close()


def _watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
