"""What the built-in controllers share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from mtcontrol._plumbing import checks
from mtcontrol.signals import Belief, Context, Example, Examples, Gaussian


class BuiltInController(ABC):
    """The base of the built-in controllers, which gives them ``choose``."""

    batched: ClassVar[bool] = True

    def choose(self, belief: Belief | Gaussian, context: Context) -> Example:
        """The next example for one run, chosen from this belief with no memory of past steps."""
        beliefs, contexts = with_run_axis(belief, context)
        examples, _ = self.step(beliefs, self.init(beliefs, contexts), contexts)
        return examples.of_run(0)

    def init(self, belief: Belief, context: Context) -> Any:
        """The first memory; a ValueError, with the reason, if the controller does not fit."""
        return None

    @abstractmethod
    def step(self, belief: Belief, memory: Any, context: Context) -> tuple[Examples, Any]:
        """An example for each run, and the next memory."""


def with_run_axis(belief: Belief | Gaussian, context: Context) -> tuple[Belief, Context]:
    """The belief and the context of one run, checked, and with a leading axis of runs."""
    if isinstance(belief, Gaussian):
        belief = Belief(belief.mean, belief.covariance)
    checks.instance("belief", belief, Belief, "a Belief or a Gaussian")
    checks.instance("context", context, Context, "a Context, such as lesson.context")
    shape = context.model.shape
    if belief.mean is not None:
        belief = belief.replaced(mean=checks.array("the belief's mean", belief.mean, shape))
    if belief.covariance is not None and not belief.certain:
        matrix = checks.array("the belief's covariance", belief.covariance, (*shape, shape[-1]))
        belief = belief.replaced(covariance=matrix)
    return belief.as_batch(), context.select(None)


def require_one_learner(who: str, context: Context) -> None:
    """Refuse a classroom."""
    if context.of_members:
        raise ValueError(
            f"{who} does not serve a classroom, only one learner; the controllers Greedy and "
            "Random do, as in the teachers omniscient and random"
        )


def require_weights(who: str, belief: Belief) -> None:
    """Refuse an observer that has no mean and covariance."""
    if belief.mean is None or belief.covariance is None:
        raise ValueError(
            f"{who} needs an observer that estimates the learner's weights, "
            "such as FullState or, for a linear learner, OpenLoop and Kalman"
        )
