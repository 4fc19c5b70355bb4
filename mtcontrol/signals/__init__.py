"""What travels along the wires of the block diagram: examples, beliefs and the context."""

from mtcontrol.signals.batch import Batch
from mtcontrol.signals.belief import Belief, LearnerState
from mtcontrol.signals.context import Context
from mtcontrol.signals.example import Example, Examples
from mtcontrol.signals.gaussian import Gaussian

__all__ = ["Batch", "Belief", "Context", "Example", "Examples", "Gaussian", "LearnerState"]
