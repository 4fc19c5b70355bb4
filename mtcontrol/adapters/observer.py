"""Any observer as one that works on all runs at once, and whose beliefs can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol.adapters import is_built_in
from mtcontrol.model import Model, naming_member
from mtcontrol.signals import ON_LAST_FEEDBACK, Belief, Context, Examples, LearnerState
from mtcontrol.states import copied, filled, given_parts, stack


def adapt_observer(observer: Any, model: Model) -> Any:
    """An object with the ``init`` and the ``step`` of an observer of this learner."""
    if model.members:
        return _EachMember([adapt_observer(observer, member) for member in model.members])
    batched = getattr(observer, "batched", True)
    adapted = observer if batched and is_built_in(type(observer)) else _Checked(observer, batched)
    # A batched observer puts the memory of a LearnerState into its belief itself, or leaves it 0.
    if model.has_memory and not (batched and type(model.template) is LearnerState):
        return _KeepingMemory(adapted)
    return adapted


def revised_context(context: Context) -> Context:
    """The context that the observer wants all blocks to see, without what it is to estimate."""
    revise = getattr(context.observer, "revised_context", None)
    return revise(context) if callable(revise) else context


def forecast_of(observer: Any) -> Any:
    """The observer's method ``forecast``, or None."""
    return getattr(observer, "forecast", None)


def is_kalman_filter(observer: Any) -> bool:
    """Whether the observer has a ``kalman_filter`` and a ``process_noise``, as ``Kalman`` has."""
    return hasattr(observer, "kalman_filter")


def assumed_process_noise(observer: Any) -> float | Array | None:
    """The Σ_v of a Kalman filter, and None for any other observer."""
    return observer.process_noise if is_kalman_filter(observer) else None


class _KeepingMemory:
    """Keeps the learner's memory for an observer that estimates its weights alone.

    It does so by stepping the assumed learner along from each estimate.
    """

    def __init__(self, observer: Any) -> None:
        self._observer, self._is_needed = observer, False

    def init(self, measurement: Any, context: Context) -> Belief:
        belief = self._observer.init(measurement, context)
        memory = (belief.memory, belief.velocity, belief.information)
        self._is_needed = belief.mean is not None and all(part is None for part in memory)
        return belief.with_memory(context.model.init(belief.mean)) if self._is_needed else belief

    def step(
        self, belief: Belief, examples: Examples, measurement: Any, context: Context
    ) -> Belief:
        if not self._is_needed:
            return self._observer.step(belief, examples, measurement, context)
        learners = context.model.learn(belief.learner_state, examples.x, examples.y)
        return self._observer.step(belief, examples, measurement, context).with_memory(learners)


class _Checked:
    """Calls a user's observer, run by run if it is written so, and checks its beliefs."""

    def __init__(self, observer: Any, batched: bool) -> None:
        self._observer, self._batched = observer, batched
        self._name = f"observer {type(observer).__name__}"

    def init(self, measurement: Any, context: Context) -> Belief:
        if self._batched:
            return self._check(self._observer.init(measurement, context), context)
        beliefs = [self._observer.init(*run) for run in _runs(measurement, context)]
        return self._check(self._stacked(beliefs), context)

    def step(
        self, belief: Belief, examples: Examples, measurement: Any, context: Context
    ) -> Belief:
        if self._batched:
            return self._check(self._observer.step(belief, examples, measurement, context), context)
        beliefs = [
            self._observer.step(copied(belief.select(k)), examples.of_run(k), *run)
            for k, run in enumerate(_runs(measurement, context))
        ]
        return self._check(self._stacked(beliefs), context)

    def _stacked(self, beliefs: list[Belief]) -> Belief:
        whose = f"the belief of {self._name}"
        beliefs = [_with_arrays(checks.instance(whose, b, Belief, "a Belief")) for b in beliefs]
        return stack(whose, beliefs).replaced(certain=all(belief.certain for belief in beliefs))

    def _check(self, belief: Belief, context: Context) -> Belief:
        """Refuse a belief that would be broadcast over the runs."""
        checks.instance(f"the belief of {self._name}", belief, Belief, "a Belief")
        runs, weights = len(context.run), context.model.shape
        expected = [
            ("mean", belief.mean, weights),
            ("covariance", belief.covariance, (*weights, weights[-1])),
            (
                "answer_probabilities",
                belief.answer_probabilities,
                (len(context.space.labels.options),),
            ),
        ]
        if belief.estimates:
            named = checks.named("estimates", belief.estimates).items()
            expected += [(f"estimate {name!r}", each, np.shape(each)[1:]) for name, each in named]
        for name, values, shape in expected:
            if values is not None and np.shape(values) != (runs, *shape):
                raise ShapeError(
                    f"the {name} of {self._name} must have shape {(runs, *shape)}, with a "
                    f"leading axis of runs; got {np.shape(values)}"
                )
        return belief


def _runs(measurement: Array | None, context: Context) -> list[tuple[Any, Context]]:
    return [
        (None if measurement is None else measurement[run].copy(), context.select(run))
        for run in range(len(context.run))
    ]


def _with_arrays(belief: Belief) -> Belief:
    """What is recorded differs from run to run, even while it is a plain number or a list."""
    names, fields = ("mean", "covariance", *ON_LAST_FEEDBACK), given_parts(belief)
    arrays: dict[str, Any] = {
        name: checks.numeric(name, fields[name]) for name in names if name in fields
    }
    if belief.estimates:
        named = checks.named("estimates", belief.estimates)
        arrays["estimates"] = {name: checks.numeric(name, named[name]) for name in named}
    return belief.replaced(**arrays)


class _EachMember:
    """Observes a classroom. Given the examples its members are independent, as are the beliefs."""

    def __init__(self, observers: list[Any]) -> None:
        self._observers = observers

    def init(self, measurement: Array | None, context: Context) -> Belief:
        """The first beliefs, from a measurement with an axis of members after that of runs."""
        beliefs = []
        for place, (observer, own) in enumerate(zip(self._observers, context.members, strict=True)):
            with naming_member(place):
                beliefs.append(observer.init(_part(measurement, place), own))
        return _together(beliefs)

    def step(
        self, belief: Belief, examples: Examples, measurement: Array | None, context: Context
    ) -> Belief:
        """The beliefs after these examples."""
        members = enumerate(zip(self._observers, belief.members, context.members, strict=True))
        return _together(
            [
                observer.step(before, examples, _part(measurement, place), own)
                for place, (observer, before, own) in members
            ]
        )


def _part(measurement: Array | None, place: int) -> Array | None:
    return None if measurement is None else measurement[:, place]


def _together(beliefs: list[Belief]) -> Belief:
    first, mean = beliefs[0], _stacked([each.mean for each in beliefs])
    certain = mean is not None and all(belief.certain for belief in beliefs)
    return Belief(
        mean,
        filled(0.0, (*mean.shape, mean.shape[-1]))
        if certain
        else _stacked([each.covariance for each in beliefs]),
        certain=certain,
        **{name: _stacked([vars(each)[name] for each in beliefs]) for name in ON_LAST_FEEDBACK},
        rate=_stacked([each.rate for each in beliefs]),
        members=tuple(beliefs),
        estimates=first.estimates
        and {name: _stacked([b.estimates[name] for b in beliefs]) for name in first.estimates},
    )


def _stacked(parts: Sequence[Any]) -> Any:
    """On an axis of members, with NaN for a member that lacks it."""
    given = [part for part in parts if part is not None]
    if not given:
        return None
    return np.stack([np.nan * given[0] if part is None else part for part in parts], axis=1)
