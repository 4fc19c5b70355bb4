"""The losses of a :class:`~mtcontrol.GradientLearner`."""

from mtcontrol.learners.losses import Hinge, Logistic, Loss, Quadratic, Softmax

__all__ = ["Hinge", "Logistic", "Loss", "Quadratic", "Softmax"]
