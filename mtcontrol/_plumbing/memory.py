"""Refusing a result that would not fit, before any work is done."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Anything smaller is taken to fit, which spares asking the operating system.
_SURELY_FITS = 2**27
_LINUX_MEMORY = Path("/proc/meminfo")
_CONTAINER_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)


class ResultTooLarge(MemoryError, ValueError):
    """A simulation would record more than the machine's memory holds."""


def check_fits(size: int, remedy: str, what: str = "the result") -> None:
    """Raise unless ``size`` bytes are free."""
    if size <= _SURELY_FITS:
        return
    free = free_memory()
    if size > free:
        raise ResultTooLarge(
            f"{what} would take {size / 1e9:,.1f} GB of memory, and at most "
            f"{free / 1e9:,.1f} GB are free; {remedy}"
        )


@contextmanager
def refusing_too_large(remedy: str) -> Iterator[None]:
    """Give the same refusal for an array that no estimate foresaw."""
    try:
        yield
    except ResultTooLarge:
        raise
    except MemoryError as error:
        raise ResultTooLarge(f"the memory does not suffice ({error}); {remedy}") from None


def free_memory() -> int:
    """The most bytes that can be had: the least of the limits that this system states.

    Linux states its available memory and a container's limit, and macOS the size of its memory.
    Windows states none here, but it raises a MemoryError at once for an array that does not fit.
    """
    limits = [sys.maxsize]
    with suppress(AttributeError, OSError, ValueError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    with suppress(OSError):
        available = re.findall(r"MemAvailable: *(\d+) kB", _LINUX_MEMORY.read_text())
        limits += [1024 * int(kilobytes) for kilobytes in available]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # Without a limit, the file says "max".
            limits.append(int(path.read_text()))
    return min(limit for limit in limits if limit >= 0)
