"""The closed loop: a teacher, a channel and a simulated learner."""

from mtcontrol.simulation.driver import compare, simulate
from mtcontrol.simulation.replaying import replay

__all__ = ["compare", "replay", "simulate"]
