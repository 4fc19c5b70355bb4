"""What a search for a plan is given, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.learners import QuadraticLearner
from mtcontrol.observers.kalman import GaussianObserver
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.spaces import Ball, Box, Pool


class Plan(NamedTuple):
    """The expected squared error after a sequence of examples, whose leading axis is time."""

    cost: float
    examples: Examples


def cheapest(*plans: Plan) -> Plan:
    """The first of the plans with the least cost."""
    return min(plans, key=lambda plan: plan.cost)


@dataclass(frozen=True, eq=False)
class Task:
    """One run's open-loop problem. A covariance or a process noise that is zero is None."""

    rate: float
    space: Any
    target: Array
    mean: Array
    covariance: Array | None
    process_noise: Array | None
    available: Array | None

    @staticmethod
    def of(belief: Belief, context: Context) -> Task:
        """The task of a run with this belief and this context."""
        observer, noise = context.observer, None
        if isinstance(observer, GaussianObserver) and np.any(observer.process_noise):
            noise = np.dot(observer.process_noise, np.eye(context.space.dim))
        known = belief.certain or (noise is None and not belief.covariance.any())
        return Task(
            context.learner.rate,
            context.space,
            context.target,
            np.array(belief.mean),
            None if known else np.array(belief.covariance),
            noise,
            context.available,
        )

    @property
    def first_cost(self) -> float:
        """M = ‖μ − θ‖² + tr C before any example."""
        doubt = 0.0 if self.covariance is None else np.trace(self.covariance)
        return float(np.square(self.mean - self.target).sum() + doubt)

    def key(self) -> bytes:
        """What two runs must have in common to share a plan."""
        parts = (self.mean, self.covariance, self.available)
        return b"".join(part.tobytes() for part in parts if part is not None)


def require_plannable(who: str, belief: Belief, context: Context) -> None:
    """Refuse, with the reason, a learner, a space or an observer that allows no plan."""
    if not isinstance(context.learner, QuadraticLearner):
        raise ValueError(
            f"{who} needs a learner with linear dynamics, a QuadraticLearner, "
            f"but the teacher assumes {context.learner}"
        )
    if not isinstance(context.space, Ball | Box | Pool):
        raise ValueError(
            f"{who} needs a Box, a Ball or a Pool: a {type(context.space).__name__} has neither "
            "gradients to follow nor rows to score"
        )
    if belief.mean is None or belief.covariance is None:
        raise ValueError(
            f"{who} needs an observer that estimates the learner's weights, "
            "such as FullState, OpenLoop or Kalman"
        )
