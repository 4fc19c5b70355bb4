"""Keeping compiled code on disk, in the user's cache folder or under ``NUMBA_CACHE_DIR``."""

from __future__ import annotations

import hashlib
import logging
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import event


def cached(dispatcher: Any, signature: tuple[Any, ...]) -> Any:
    """A numba function with its code for this signature loaded, or else compiled and saved."""
    usual = numba.config.CACHE_DIR
    folder = Path(usual or platformdirs.user_cache_path("mtcontrol"), f"compiled-{_digest()}")
    numba.config.CACHE_DIR = str(folder)
    # Where numba can write nowhere it raises, and each process has to compile.
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    numba.config.CACHE_DIR = usual
    with event.install_listener("numba:compile", _Announcer()):
        dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher


@cache
def _digest() -> str:
    """Of all files with compiled code. numba would miss a change to a callee in another file."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return hashlib.sha256(b"".join(code for code in sources if b"@compil" in code)).hexdigest()[:16]


class _Announcer(event.Listener):
    def on_start(self, _: Any) -> None:
        _announce()

    def on_end(self, _: Any) -> None:
        pass


@cache
def _announce() -> None:
    logging.getLogger("mtcontrol").warning(
        "mtcontrol is compiling its solvers for their first use, which takes some seconds"
    )
