"""Machine teaching as feedback control.

The learner is the plant, and the teacher an observer with a controller. Importing this package
loads numpy alone; what needs a heavier library is imported on first use.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from mtcontrol import (
    controllers,
    goals,
    labels,
    learners,
    losses,
    observers,
    optimisers,
    sensors,
    spaces,
    teachers,
)
from mtcontrol._version import __version__
from mtcontrol.channel import Channel, NoisyRotation
from mtcontrol.learners import (
    AttentiveLearner,
    Classroom,
    GradientLearner,
    LogisticLearner,
    MomentumLearner,
    QuadraticLearner,
)
from mtcontrol.log import Log
from mtcontrol.problem import Problem, StabilityWarning
from mtcontrol.results import Comparison, Result
from mtcontrol.signals import Belief, Context, Example, Examples, Gaussian
from mtcontrol.simulation import compare, replay, simulate
from mtcontrol.spaces import Ball, Box, LatentSpace, PairedPool, Pool, RescalablePool
from mtcontrol.teachers import Lesson, Teacher

if TYPE_CHECKING:
    from mtcontrol import (
        analysis,
        curriculum,
        datasets,
        experiments,
        identification,
        interop,
        measures,
        plots,
        sweeps,
        symbolic,
        testing,
    )
    from mtcontrol.curriculum import teach
    from mtcontrol.explorer import explore
    from mtcontrol.external import batches
    from mtcontrol.identification import fit
    from mtcontrol.results.loading import load
    from mtcontrol.simulation.minimum_time import minimum_time
    from mtcontrol.sweeps import sweep
    from mtcontrol.trials import read_log

__all__ = [
    "AttentiveLearner",
    "Ball",
    "Belief",
    "Box",
    "Channel",
    "Classroom",
    "Comparison",
    "Context",
    "Example",
    "Examples",
    "Gaussian",
    "GradientLearner",
    "LatentSpace",
    "Lesson",
    "Log",
    "LogisticLearner",
    "MomentumLearner",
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
    "analysis",
    "batches",
    "compare",
    "controllers",
    "curriculum",
    "datasets",
    "experiments",
    "explore",
    "fit",
    "goals",
    "identification",
    "interop",
    "labels",
    "learners",
    "load",
    "losses",
    "measures",
    "minimum_time",
    "observers",
    "optimisers",
    "plots",
    "read_log",
    "replay",
    "sensors",
    "simulate",
    "spaces",
    "sweep",
    "sweeps",
    "symbolic",
    "teach",
    "teachers",
    "testing",
]

_LAZY_NAMES = {
    "batches": "external",
    "explore": "explorer",
    "fit": "identification",
    "load": "results.loading",
    "minimum_time": "simulation.minimum_time",
    "read_log": "trials",
    "sweep": "sweeps",
    "teach": "curriculum",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY_NAMES:
        return getattr(importlib.import_module(f"{__name__}.{_LAZY_NAMES[name]}"), name)
    if name in __all__:
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
