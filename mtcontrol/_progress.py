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
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not (watched if show is None else show):
        return items
    from tqdm import tqdm

    delay = 0 if show else _PATIENCE_SECONDS
    return tqdm(items, desc=name, unit=unit, total=total, delay=delay, leave=False)
