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

from mtcontrol._snapshot import Snapshot
from mtcontrol._threads import one_thread
from mtcontrol.problem import StabilityWarning
from mtcontrol.results import Result
from mtcontrol.simulation import simulate

_ALWAYS_USED = ("mtcontrol", "numpy", "scipy")


@dataclass(frozen=True)
class Attempt:
    """The result or else the traceback, the warnings, and the digest of the libraries that ran."""

    result: Result | None = None
    error: str | None = None
    warned: list[tuple[type[Warning], str]] = field(default_factory=list)
    libraries: str = ""


def attempt(sent: Snapshot, seed: int) -> Attempt:
    """Simulate a snapshot of (problem, teacher, options)."""
    return _simulated(lambda: pickle.loads(sent.content), sent.modules, seed)


def attempt_here(arguments: tuple[Any, ...], seed: int) -> Attempt:
    """The same without a snapshot. A block that keeps state must not carry it to the next cell."""
    return _simulated(lambda: copy.deepcopy(arguments), frozenset(), seed)


def libraries(modules: frozenset[str]) -> str:
    """A digest of the installed code that a snapshot names, as this process first saw it."""
    parts = [str(sys.version_info[:2]), *map(_installed, sorted({*modules, *_ALWAYS_USED}))]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def _simulated(arguments: Any, modules: frozenset[str], seed: int) -> Attempt:
    try:
        with one_thread(), warnings.catch_warnings(record=True) as caught:
            # The sweep reports divergence once, from the results.
            warnings.simplefilter("ignore", StabilityWarning)
            problem, teacher, options = arguments()
            result = simulate(problem, teacher, rng=seed, progress=False, **options)
        warned = [(each.category, str(each.message)) for each in caught]
        return Attempt(result, None, warned, libraries(modules))
    except Exception:
        return Attempt(error=traceback.format_exc())


@functools.cache
def _installed(name: str) -> str:
    """A module's version and source. mtcontrol's is edited in clones, so all of it counts."""
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or (top == "mtcontrol" and name != top):
        return ""
    files = [Path(getattr(importlib.import_module(name), "__file__", None) or "")]
    files = sorted(files[0].parent.rglob("*.py")) if top == "mtcontrol" else files
    source = b"".join(file.read_bytes() for file in files if file.suffix == ".py")
    return f"{getattr(sys.modules[top], '__version__', '')} {hashlib.sha256(source).hexdigest()}"
