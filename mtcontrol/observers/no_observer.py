"""The observer that stands in where a teacher has none."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from mtcontrol.signals import Belief, Context, Examples


@dataclass(frozen=True)
class NoObserver:
    """The observer of a teacher that keeps no track of the learner."""

    measures: ClassVar[str] = "nothing"
    _stored_as = "teacher without an observer"

    def init(self, measurement: None, context: Context) -> Belief:
        """An empty belief."""
        return Belief()

    def step(
        self, belief: Belief, examples: Examples, measurement: None, context: Context
    ) -> Belief:
        """The same empty belief."""
        return belief
