"""Learners: the systems that are taught, which control theory calls the plant."""

from mtcontrol.learners.classroom import Classroom
from mtcontrol.learners.gradient import GradientLearner
from mtcontrol.learners.mini_batch import MiniBatch
from mtcontrol.learners.network import Network
from mtcontrol.learners.published import (
    AttentiveLearner,
    LogisticLearner,
    MomentumLearner,
    QuadraticLearner,
)
from mtcontrol.learners.trial import TrialLearner
from mtcontrol.protocols import Learner
from mtcontrol.signals import LearnerState

__all__ = [
    "AttentiveLearner",
    "Classroom",
    "GradientLearner",
    "Learner",
    "LearnerState",
    "LogisticLearner",
    "MiniBatch",
    "MomentumLearner",
    "Network",
    "QuadraticLearner",
    "TrialLearner",
]
