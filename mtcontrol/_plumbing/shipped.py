"""Where the labs and the proofs are: inside an installed package, or beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def folder(name: str) -> Path:
    """The repository's top-level folder ``examples`` or ``proofs``."""
    installed = _PACKAGE / "shipped"
    return (installed if installed.is_dir() else _PACKAGE.parent) / name
