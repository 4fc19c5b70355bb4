"""Observing a classroom: any observer of one learner, on each member."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.learners.classroom import naming_member
from mtcontrol.observers.checked import CheckedObserver
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.signals.state import filled


class EachMember:
    """Given the examples, the members are independent, and so are the beliefs about them."""

    def __init__(self, observer: Any, members: int) -> None:
        self._observers = [CheckedObserver(observer) for _ in range(members)]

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
    def stacked(name: str) -> Any:
        return _stacked([getattr(belief, name) for belief in beliefs])

    first, mean = beliefs[0], stacked("mean")
    certain = mean is not None and all(belief.certain for belief in beliefs)
    return Belief(
        mean,
        filled(0.0, (*mean.shape, mean.shape[-1])) if certain else stacked("covariance"),
        certain=certain,
        innovation=stacked("innovation"),
        innovation_variance=stacked("innovation_variance"),
        rate=stacked("rate"),
        members=tuple(beliefs),
        estimates=first.estimates
        and {name: _stacked([b.estimates[name] for b in beliefs]) for name in first.estimates},
    )


def _stacked(parts: Sequence[Any]) -> Array | None:
    """On an axis of members, with NaN for a member that lacks it."""
    given = [part for part in parts if part is not None]
    if not given:
        return None
    return np.stack([np.nan * given[0] if part is None else part for part in parts], axis=1)
