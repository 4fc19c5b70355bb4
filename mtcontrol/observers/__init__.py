"""Observers: how a teacher keeps track of the learner."""

from mtcontrol.observers.full_state import FullState
from mtcontrol.observers.graphs.graph import Graph
from mtcontrol.observers.graphs.harmonic import Harmonic
from mtcontrol.observers.imitation import Imitation
from mtcontrol.observers.kalman import Kalman, OpenLoop
from mtcontrol.observers.outputs import Outputs
from mtcontrol.observers.own_filter import FilterPy
from mtcontrol.observers.protocol import Observer
from mtcontrol.observers.round_off import RoundOffWarning

__all__ = [
    "FilterPy",
    "FullState",
    "Graph",
    "Harmonic",
    "Imitation",
    "Kalman",
    "Observer",
    "OpenLoop",
    "Outputs",
    "RoundOffWarning",
]
