"""Refusing a result that would not fit, before any work is done."""

from __future__ import annotations

from pathlib import Path

# Anything smaller is taken to fit, which spares asking the operating system.
_SURELY_FITS = 2**27
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


class ResultTooLarge(MemoryError, ValueError):
    """A simulation would record more than the machine's memory holds."""


def check_fits(size: int, remedy: str) -> None:
    """Raise unless ``size`` bytes are free."""
    if size <= _SURELY_FITS:
        return
    free = free_memory()
    if size > free:
        raise ResultTooLarge(
            f"the result would take {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB are "
            f"free; {remedy}"
        )


def free_memory() -> int:
    """The bytes that are available, within a container's limit if there is one."""
    import psutil

    free = int(psutil.virtual_memory().available)
    try:
        return min(free, int(_CONTAINER_LIMIT.read_text()))
    except (OSError, ValueError):
        return free
