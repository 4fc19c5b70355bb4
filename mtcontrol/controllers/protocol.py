"""What the loop needs of a controller, and what the built-in ones share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Protocol, TypeVar, runtime_checkable

from mtcontrol._plumbing import checks
from mtcontrol.learners.protocol import weights_shape
from mtcontrol.signals import Belief, Context, Example, Examples, Gaussian

Step = TypeVar("Step", bound=Callable[..., Any])


@runtime_checkable
class Controller(Protocol):
    """Any object with a ``choose`` method. For a memory, see :class:`StatefulController`."""

    def choose(self, belief: Belief, context: Context) -> Example:
        """The next example for one run. It must lie in ``context.space``."""


@runtime_checkable
class StatefulController(Protocol):
    """A controller with ``step``, and usually ``init``, as the built-in ones are.

    Its memory is its own: numbers and arrays, nested in dataclasses, tuples, lists or dictionaries.
    It may also have any of these:

    - ``batched = True``: it chooses for all runs at once. Every array then has a leading axis of
      runs, and it returns :class:`~mtcontrol.Examples`.
    - ``source(space)``: where its examples come from, given the problem's space.
    - ``feedback_while_teaching = False``: the observer gets the scores of probes alone.
    - ``max_steps``: how many examples it has to show.
    """

    def step(self, belief: Belief, memory: Any, context: Context) -> tuple[Any, Any]:
        """The next example, and the next memory.

        The first memory is ``init(belief, context)``, or None without that method. ``init`` is the
        place to refuse a problem, by a ValueError with the reason.
        """


def vouched(step: Step) -> Step:
    """Mark a ``step`` that changes no argument and shows only what the space gave it.

    The mark is on the function, so that a subclass with a step of its own is checked again.
    """
    vars(step)["vouched"] = True
    return step


class BatchController(ABC):
    """The base of the built-in controllers, which gives them ``choose``."""

    batched: ClassVar[bool] = True

    def choose(self, belief: Belief | Gaussian, context: Context) -> Example:
        """The next example for one run, from this belief and no memory of earlier steps."""
        beliefs, contexts = as_batch(belief, context)
        examples, _ = self.step(beliefs, self.init(beliefs, contexts), contexts)
        return examples.of_run(0)

    choose.from_step = True  # type: ignore[attr-defined]

    def init(self, belief: Belief, context: Context) -> Any:
        """The first memory; a ValueError, with the reason, if the controller does not fit."""
        return None

    @abstractmethod
    def step(self, belief: Belief, memory: Any, context: Context) -> tuple[Examples, Any]:
        """An example for each run, and the next memory."""


def checked_controller(controller: Any) -> Any:
    """A controller of either kind."""
    expected = "an object with choose() or step()"
    return checks.instance("controller", controller, (Controller, StatefulController), expected)


def as_batch(belief: Belief | Gaussian, context: Context) -> tuple[Belief, Context]:
    """The belief and the context of one run, as a batch of one."""
    if isinstance(belief, Gaussian):
        belief = Belief(belief.mean, belief.covariance)
    checks.instance("belief", belief, Belief, "a Belief or a Gaussian")
    checks.instance("context", context, Context, "a Context, such as lesson.context")
    shape = weights_shape(context.learner, context.space.labels, context.space.dim)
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
            "Random do, as in the teachers omniscient, smtl_f and random"
        )


def require_weights(who: str, belief: Belief) -> None:
    """Refuse an observer that has no mean and covariance."""
    if belief.mean is None or belief.covariance is None:
        raise ValueError(
            f"{who} needs an observer that estimates the learner's weights, "
            "such as FullState, OpenLoop or Kalman"
        )
