"""Observers: how a teacher keeps track of the learner."""

from mtcontrol.observers.full_state import FullState
from mtcontrol.observers.kalman import Kalman, OpenLoop
from mtcontrol.observers.protocol import Observer

__all__ = ["FullState", "Kalman", "Observer", "OpenLoop"]
