"""What the loop needs of an observer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol, runtime_checkable

from mtcontrol.signals import Belief, Context, Examples

Measure = Literal["nothing", "score", "answer", "outputs", "weights"]


@runtime_checkable
class Observer(Protocol):
    """An estimator of the learner. Every array has a leading axis of runs.

    Attributes
    ----------
    measures : str
        All that the observer is handed after each example, with NaN where it was lost:

        - ``"nothing"``: None.
        - ``"score"``: the learner's noisy output on the example after its update, (runs,).
        - ``"answer"``: the label that the learner gave before it saw the true one, (runs,).
        - ``"outputs"``: the learner's output on every row of the pool, (runs, N).
        - ``"weights"``: the learner's weights in the teacher's space, (runs, d).
    """

    measures: ClassVar[Measure]

    def init(self, measurement: Any, context: Context) -> Belief:
        """The first belief; a ValueError, with the reason, if the observer does not fit.

        Outputs and weights are measured before the first example too. Otherwise ``measurement``
        is None, and ``len(context.run)`` gives the number of runs.
        """

    def step(
        self, belief: Belief, examples: Examples, measurement: Any, context: Context
    ) -> Belief:
        """The belief after these examples and the measurement that followed."""


@dataclass(frozen=True)
class NoObserver:
    """The observer of a teacher that keeps no track of the learner."""

    measures: ClassVar[Measure] = "nothing"

    def init(self, measurement: None, context: Context) -> Belief:
        """An empty belief."""
        return Belief()

    def step(
        self, belief: Belief, examples: Examples, measurement: None, context: Context
    ) -> Belief:
        """The same empty belief."""
        return belief
