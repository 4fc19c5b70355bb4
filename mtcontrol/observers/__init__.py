"""Observers: how a teacher keeps track of the learner."""

import importlib
from typing import TYPE_CHECKING, Any

from mtcontrol.observers.adaptive import Adaptive, RangeWarning
from mtcontrol.observers.full_state import FullState
from mtcontrol.observers.imitation import Imitation
from mtcontrol.observers.kalman import Kalman, OpenLoop
from mtcontrol.observers.outputs import Outputs
from mtcontrol.observers.probit import Probit
from mtcontrol.observers.rate_bank import RateBank
from mtcontrol.observers.robust import Robust
from mtcontrol.observers.round_off import RoundOffWarning
from mtcontrol.protocols import Observer

if TYPE_CHECKING:
    from mtcontrol.observers.graphs.graph import Graph
    from mtcontrol.observers.graphs.harmonic import Harmonic
    from mtcontrol.observers.own_filter import FilterPy

__all__ = [
    "Adaptive",
    "FilterPy",
    "FullState",
    "Graph",
    "Harmonic",
    "Imitation",
    "Kalman",
    "Observer",
    "OpenLoop",
    "Outputs",
    "Probit",
    "RangeWarning",
    "RateBank",
    "Robust",
    "RoundOffWarning",
]

_LAZY_NAMES = {"FilterPy": "own_filter", "Graph": "graphs.graph", "Harmonic": "graphs.harmonic"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_LAZY_NAMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
