"""Learners: the plant of the loop."""

from mtcontrol.learners.protocol import Learner
from mtcontrol.learners.quadratic import QuadraticLearner
from mtcontrol.signals import LearnerState

__all__ = ["Learner", "LearnerState", "QuadraticLearner"]
