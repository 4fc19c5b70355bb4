"""What the loop needs of an observer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, runtime_checkable

from mtcontrol._plumbing.arrays import Array
from mtcontrol.signals import Belief, Context, Examples


@runtime_checkable
class Observer(Protocol):
    """An estimator of the learner. Every array has a leading axis of runs.

    One that says ``batched = False`` is written for one run: it gets an :class:`~mtcontrol.Example`
    and that run's measurement, and no array has that axis.

    Attributes
    ----------
    measures : str or Sensor
        All that the observer is handed after each example, with NaN where it was lost:

        - ``"nothing"``: None.
        - ``"score"``: the learner's noisy output on the example after its update, (runs,).
        - ``"answer"``: the label that the learner gave before it saw the true one, (runs,).
        - ``"outputs"``: the learner's output on every row of the pool, (runs, N).
        - ``"weights"``: the learner's weights in the teacher's space, (runs, d).
        - a :class:`~mtcontrol.sensors.Sensor` of your own: what that measures.
    """

    @property
    def measures(self) -> Any:
        """The sensor, or its name."""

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

    measures: ClassVar[str] = "nothing"

    def init(self, measurement: None, context: Context) -> Belief:
        """An empty belief."""
        return Belief()

    def step(
        self, belief: Belief, examples: Examples, measurement: None, context: Context
    ) -> Belief:
        """The same empty belief."""
        return belief


def assumed_process_noise(observer: Any) -> float | Array | None:
    """The Σ_v of an observer that offers to be a Kalman filter; None for any other."""
    return observer.process_noise if hasattr(observer, "kalman_filter") else None
