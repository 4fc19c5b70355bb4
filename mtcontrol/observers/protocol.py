"""What the loop needs of an observer, and how it runs one without trusting it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, runtime_checkable

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.learners.model import Model
from mtcontrol.learners.protocol import first_state, learn
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.signals.state import copied, stack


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


class CheckedObserver:
    """Any observer as one for all runs, whose beliefs have the right shapes.

    Where it estimates the weights alone, the assumed learner's memory is kept for it, by stepping
    that learner along from each estimate.
    """

    def __init__(self, observer: Any) -> None:
        self._observer, self._name = observer, f"observer {type(observer).__name__}"
        self._batched, self._lacks_memory = getattr(observer, "batched", True), False

    def init(self, measurement: Any, context: Context) -> Belief:
        """The first belief of each run."""
        if self._batched:
            belief = self._observer.init(measurement, context)
        else:
            belief = self._stacked(
                [self._observer.init(*run) for run in _runs(measurement, context)]
            )
        self._check(belief, context)
        held = (belief.memory, belief.velocity, belief.information)
        self._lacks_memory = (
            belief.mean is not None
            and all(part is None for part in held)
            and Model.of(context).has_memory
        )
        if self._lacks_memory:
            return belief.with_memory(first_state(context.learner, belief.mean))
        return belief

    def step(
        self, belief: Belief, examples: Examples, measurement: Any, context: Context
    ) -> Belief:
        """Each run's belief after these examples."""
        learners = self._lacks_memory and learn(context.learner, belief.learner_state, examples)
        if self._batched:
            after = self._observer.step(belief, examples, measurement, context)
        else:
            after = self._stacked(
                [
                    self._observer.step(copied(belief.select(k)), examples.of_run(k), *run)
                    for k, run in enumerate(_runs(measurement, context))
                ]
            )
        self._check(after, context)
        return after.with_memory(learners) if self._lacks_memory else after

    def _stacked(self, beliefs: list[Belief]) -> Belief:
        whose = f"the belief of {self._name}"
        beliefs = [_with_arrays(_checks.instance(whose, b, Belief, "a Belief")) for b in beliefs]
        return stack(whose, beliefs).replaced(certain=all(belief.certain for belief in beliefs))

    def _check(self, belief: Belief, context: Context) -> None:
        """Refuse a belief that would be broadcast over the runs."""
        _checks.instance(f"the belief of {self._name}", belief, Belief, "a Belief")
        runs, weights = len(context.run), context.target.shape
        expected = [
            ("mean", belief.mean, weights),
            ("covariance", belief.covariance, (*weights, weights[-1])),
            ("innovation", belief.innovation, ()),
        ]
        if belief.estimates:
            named = _checks.named("estimates", belief.estimates).items()
            expected += [(f"estimate {name!r}", each, np.shape(each)[1:]) for name, each in named]
        for name, values, shape in expected:
            if values is not None and np.shape(values) != (runs, *shape):
                raise ValueError(
                    f"the {name} of {self._name} must have shape {(runs, *shape)}, with a "
                    f"leading axis of runs; got {np.shape(values)}"
                )


def _runs(measurement: Array | None, context: Context) -> list[tuple[Any, Context]]:
    return [
        (None if measurement is None else measurement[run].copy(), context.select(run))
        for run in range(len(context.run))
    ]


def _with_arrays(belief: Belief) -> Belief:
    """What is recorded differs from run to run, even while it is a plain number or a list."""
    names = ("mean", "covariance", "innovation", "innovation_variance")
    arrays: dict[str, Any] = {
        name: _checks.numeric(name, value)
        for name in names
        if (value := getattr(belief, name)) is not None
    }
    if belief.estimates:
        named = _checks.named("estimates", belief.estimates)
        arrays["estimates"] = {name: _checks.numeric(name, named[name]) for name in named}
    return belief.replaced(**arrays)
