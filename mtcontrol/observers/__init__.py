"""Observers: how a teacher keeps track of the learner."""

from mtcontrol.observers.full_state import FullState
from mtcontrol.observers.graph import Graph
from mtcontrol.observers.harmonic import Harmonic
from mtcontrol.observers.imitation import Imitation
from mtcontrol.observers.kalman import Kalman, OpenLoop
from mtcontrol.observers.outputs import Outputs
from mtcontrol.observers.protocol import Observer

__all__ = [
    "FullState",
    "Graph",
    "Harmonic",
    "Imitation",
    "Kalman",
    "Observer",
    "OpenLoop",
    "Outputs",
]
