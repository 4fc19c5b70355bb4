"""One cell's work: what is sent to a worker, and what comes back."""

from __future__ import annotations

import copy
import functools
import hashlib
import importlib
import pickle
import sys
import traceback
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mtcontrol._plumbing.processes import one_thread
from mtcontrol._plumbing.snapshot import Snapshot
from mtcontrol.problem import StabilityWarning
from mtcontrol.results import Result
from mtcontrol.simulation import simulate

_ALWAYS_USED = ("mtcontrol", "numpy", "scipy")
#: What ends a cell and not the sweep. A call of ``sys.exit`` in a block is no different.
FAILURES = (Exception, SystemExit)


@dataclass(frozen=True)
class Attempt:
    """The result or else the traceback, the warnings, and the digest of the libraries that ran."""

    result: Result | None = None
    error: str | None = None
    warned: list[tuple[type[Warning], str]] = field(default_factory=list)
    libraries: str = ""


def attempt(sent: Snapshot, seed: int) -> Attempt:
    """Simulate a snapshot of (problem, teacher, options)."""
    return _simulated(lambda: pickle.loads(sent.content), sent.packages, seed)


def attempt_here(arguments: tuple[Any, ...], seed: int) -> Attempt:
    """The same without a snapshot. A block that keeps state must not carry it to the next cell."""
    return _simulated(lambda: copy.deepcopy(arguments), frozenset(), seed)


def libraries(packages: frozenset[str]) -> str:
    """A digest of the installed code that a snapshot names, as this process first saw it."""
    parts = [str(sys.version_info[:2]), *map(_installed, sorted({*packages, *_ALWAYS_USED}))]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def check_unchanged(packages: frozenset[str]) -> None:
    """A ValueError if a package was edited or upgraded while this process has been running."""
    for package in sorted({*packages, *_ALWAYS_USED}):
        if _installed(package) != source_now(package):
            raise ValueError(f"{package} has changed on disk since it was loaded; restart Python")


def _simulated(arguments: Any, packages: frozenset[str], seed: int) -> Attempt:
    try:
        with one_thread(), warnings.catch_warnings(record=True) as caught:
            # The sweep reports divergence once, from the results.
            warnings.simplefilter("ignore", StabilityWarning)
            problem, teacher, options = arguments()
            result = simulate(problem, teacher, rng=seed, progress=False, **options)
        warned = [(each.category, str(each.message)) for each in caught]
        return Attempt(result, None, warned, libraries(packages))
    except FAILURES:
        return Attempt(error=traceback.format_exc())


@functools.cache
def _installed(package: str) -> str:
    return source_now(package)


@functools.cache
def source_now(package: str) -> str:
    """A package's version and source. A sweep clears this cache when it starts."""
    if package in sys.stdlib_module_names:
        return ""
    module = importlib.import_module(package)
    folders = [] if package in ("numpy", "scipy") else getattr(module, "__path__", [])
    files = {file for folder in folders for file in Path(folder).rglob("*.py")}
    files |= {Path(file) for file in [getattr(module, "__file__", None)] if file}
    source = b"".join(file.read_bytes() for file in sorted(files))
    return f"{getattr(module, '__version__', '')} {hashlib.sha256(source).hexdigest()}"
