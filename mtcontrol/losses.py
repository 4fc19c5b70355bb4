"""The losses of a :class:`~mtcontrol.GradientLearner`, for its output o and the label y."""

from mtcontrol.learners.losses import Hinge, Logistic, Loss, Quadratic, Softmax

__all__ = ["Hinge", "Logistic", "Loss", "Quadratic", "Softmax"]
