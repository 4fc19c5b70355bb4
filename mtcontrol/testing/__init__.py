"""Property tests for your own blocks, and Hypothesis strategies to write more with.

Each ``check_…`` call tries a block on seeded random cases, and raises :class:`ContractError` with
the smallest one that it found to fail.

Examples
--------
>>> mt.testing.check_loss(mt.losses.Logistic())
"""

from mtcontrol.testing.learning import check_learner, check_loss, check_optimiser
from mtcontrol.testing.search import ContractError
from mtcontrol.testing.strategies import beliefs, examples, problems, spaces
from mtcontrol.testing.teaching import check_controller, check_observer
from mtcontrol.testing.wires import check_sensor, check_space

__all__ = [
    "ContractError",
    "beliefs",
    "check_controller",
    "check_learner",
    "check_loss",
    "check_observer",
    "check_optimiser",
    "check_sensor",
    "check_space",
    "examples",
    "problems",
    "spaces",
]
