"""The optimisers of a :class:`~mtcontrol.GradientLearner`."""

from mtcontrol.learners.attentive import Attention
from mtcontrol.learners.dynamics import Recursion
from mtcontrol.learners.optimisers import SGD, Adam, Optimiser

__all__ = ["SGD", "Adam", "Attention", "Optimiser", "Recursion"]
