"""Running any observer for all runs at once, without trusting what it returns."""

from __future__ import annotations

from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.learners.model import Model
from mtcontrol.learners.protocol import first_state, learn
from mtcontrol.signals import Belief, Context, Examples, LearnerState
from mtcontrol.signals.state import copied, stack


class CheckedObserver:
    """Any observer as one for all runs, whose beliefs have the right shapes.

    Where it estimates the weights alone, the assumed learner's memory is kept for it, by stepping
    that learner along from each estimate. The exception is a :class:`LearnerState` under an
    observer of all runs, whose velocity and information are the belief's to give or leave at 0.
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
            and not (self._batched and type(Model.of(context).fresh) is LearnerState)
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
        beliefs = [_with_arrays(checks.instance(whose, b, Belief, "a Belief")) for b in beliefs]
        return stack(whose, beliefs).replaced(certain=all(belief.certain for belief in beliefs))

    def _check(self, belief: Belief, context: Context) -> None:
        """Refuse a belief that would be broadcast over the runs."""
        checks.instance(f"the belief of {self._name}", belief, Belief, "a Belief")
        runs, weights = len(context.run), context.target.shape
        expected = [
            ("mean", belief.mean, weights),
            ("covariance", belief.covariance, (*weights, weights[-1])),
        ]
        if belief.estimates:
            named = checks.named("estimates", belief.estimates).items()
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
        name: checks.numeric(name, value)
        for name in names
        if (value := getattr(belief, name)) is not None
    }
    if belief.estimates:
        named = checks.named("estimates", belief.estimates)
        arrays["estimates"] = {name: checks.numeric(name, named[name]) for name in named}
    return belief.replaced(**arrays)
