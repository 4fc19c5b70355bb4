"""System identification: fitting a learner to a log of its trials."""

from mtcontrol.identification.comparison import RuleComparison
from mtcontrol.identification.fitted import Fit, fit

__all__ = ["Fit", "RuleComparison", "fit"]
