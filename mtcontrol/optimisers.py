"""The optimisers of a :class:`~mtcontrol.GradientLearner`."""

from mtcontrol.learners.attention import Attention
from mtcontrol.learners.optimisers import SGD, Adam, Optimiser
from mtcontrol.linear_systems import Recursion

__all__ = ["SGD", "Adam", "Attention", "Optimiser", "Recursion"]
