"""Machine teaching as feedback control.

The learner is the plant, and the teacher an observer with a controller. Importing this package
loads numpy alone; what needs a heavier library is imported on first use.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from mtcontrol import controllers, learners, observers, spaces, teachers
from mtcontrol._version import __version__
from mtcontrol.channel import Channel, NoisyRotation
from mtcontrol.learners import QuadraticLearner
from mtcontrol.problem import Problem, StabilityWarning
from mtcontrol.results import Comparison, Result
from mtcontrol.signals import Belief, Context, Example, Gaussian
from mtcontrol.simulation import compare, simulate
from mtcontrol.spaces import Ball, Box, LatentSpace, PairedPool, Pool, RescalablePool
from mtcontrol.teachers import Lesson, Teacher

if TYPE_CHECKING:
    from mtcontrol.results.storage import load

__all__ = [
    "Ball",
    "Belief",
    "Box",
    "Channel",
    "Comparison",
    "Context",
    "Example",
    "Gaussian",
    "LatentSpace",
    "Lesson",
    "NoisyRotation",
    "PairedPool",
    "Pool",
    "Problem",
    "QuadraticLearner",
    "RescalablePool",
    "Result",
    "StabilityWarning",
    "Teacher",
    "__version__",
    "compare",
    "controllers",
    "learners",
    "load",
    "observers",
    "simulate",
    "spaces",
    "teachers",
]

_LAZY_MODULES = ("analysis", "datasets", "interop", "plots", "symbolic")
_LAZY_NAMES = {"load": "results.storage"}


def __getattr__(name: str) -> Any:
    if name in _LAZY_MODULES:
        return importlib.import_module(f"{__name__}.{name}")
    if name in _LAZY_NAMES:
        return getattr(importlib.import_module(f"{__name__}.{_LAZY_NAMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, *_LAZY_MODULES})
