"""Learners: the plant of the loop."""

from mtcontrol.learners.attentive import AttentiveLearner
from mtcontrol.learners.logistic import LogisticLearner, MomentumLearner
from mtcontrol.learners.protocol import Learner
from mtcontrol.learners.quadratic import QuadraticLearner
from mtcontrol.signals import LearnerState

__all__ = [
    "AttentiveLearner",
    "Learner",
    "LearnerState",
    "LogisticLearner",
    "MomentumLearner",
    "QuadraticLearner",
]
