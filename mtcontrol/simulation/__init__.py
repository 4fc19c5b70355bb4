"""The closed loop: a teacher, a channel and a simulated learner."""

from mtcontrol.simulation.driver import compare, simulate

__all__ = ["compare", "simulate"]
