"""What the loop needs of a controller, and how it runs one without trusting it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Protocol, TypeVar, runtime_checkable

import numpy as np

from mtcontrol import _checks
from mtcontrol.signals import Belief, Context, Example, Examples, Gaussian
from mtcontrol.signals.state import check, copied, map_leaves, select, stack
from mtcontrol.spaces import Space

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
    return _checks.instance("controller", controller, (Controller, StatefulController), expected)


class CheckedController:
    """Any controller as one for all runs, whose examples are in the space.

    A ``choose`` of its own is obeyed, also where it inherits a ``step``.
    """

    def __init__(self, controller: Any) -> None:
        chooses = hasattr(controller, "choose") and not hasattr(controller.choose, "from_step")
        batched = getattr(controller, "batched", False)
        self._controller, self._chooses, self._batched = (
            controller,
            chooses,
            batched and not chooses,
        )
        self._name = f"{type(controller).__name__}.{'choose' if chooses else 'step'}"
        # What a subclass with its own choose inherits was written for a step that is not called.
        # Nor is an init that belongs to the same object's work as an observer meant for this.
        foreign = chooses and (batched or hasattr(controller, "measures"))
        self._offers = None if foreign else controller
        self.feedback_while_teaching = getattr(self._offers, "feedback_while_teaching", True)
        self.max_steps = None if chooses else getattr(controller, "max_steps", None)

    def source(self, space: Space) -> Space:
        """Where the examples come from, given the problem's space."""
        source = getattr(self._offers, "source", None)
        return source(space) if callable(source) and not self._chooses else space

    def init(self, belief: Belief, context: Context) -> Any:
        """Each run's first memory."""
        if not callable(init := getattr(self._offers, "init", None)):
            return None
        if self._batched:
            memory = init(belief, context)
        else:
            memory = self._stacked([init(*run) for run in _runs(belief, context)])
        check(f"the memory of {self._name}", memory, len(context.run))
        return memory

    def step(self, belief: Belief, memory: Any, context: Context) -> tuple[Examples, Any]:
        """Each run's next example and next memory."""
        if self._batched and hasattr(self._controller.step, "vouched"):
            examples, memory = self._controller.step(belief, memory, context)
            if context.space.admits_own_rows or context.space.holds(examples):
                return examples, memory
            return self._all_admitted(examples, context), memory
        if self._batched:
            frozen, own = belief.map(_checks.read_only), map_leaves(_own_copy, memory)
            examples, memory = self._pair(self._controller.step(frozen, own, context))
            check(f"the memory of {self._name}", memory, len(context.run))
            return self._all_admitted(examples, context), memory
        runs = _runs(belief, context)
        if self._chooses:
            chosen = [self._controller.choose(*run) for run in runs]
        else:
            pairs = [
                self._pair(self._controller.step(own, copied(select(memory, k)), place))
                for k, (own, place) in enumerate(runs)
            ]
            chosen, memory = [pair[0] for pair in pairs], self._stacked([pair[1] for pair in pairs])
        admitted = [self._admitted(each, run[1]) for each, run in zip(chosen, runs, strict=True)]
        return Examples.stack(admitted), memory

    def _pair(self, outcome: Any) -> tuple[Any, Any]:
        if not (isinstance(outcome, tuple) and len(outcome) == 2):
            raise TypeError(f"{self._name} must return a pair: the example, and the next memory")
        return outcome

    def _stacked(self, memories: list[Any]) -> Any:
        memory = stack(f"the memory of {self._name}", memories)
        check(f"the memory of {self._name}", memory, len(memories))
        return memory

    def _all_admitted(self, examples: Examples, context: Context) -> Examples:
        _checks.instance(f"the examples of {self._name}", examples, Examples, "Examples")
        runs, space = len(context.run), context.space
        x = _checks.array(f"the x of {self._name}", examples.x, (runs, space.dim))
        y, index = _checks.numeric(f"the y of {self._name}", examples.y), np.asarray(examples.index)
        if y.shape != (runs,) or index.shape != (runs,) or index.dtype.kind != "i":
            raise ValueError(f"{self._name} must give a label and a whole index for each run")
        examples = Examples(x, y, index)
        if space.holds(examples) and (space.labels.contains(y) | examples.probe).all():
            free = context.available is None or context.available[np.arange(runs), index]
            if np.all(free | examples.probe):
                return examples
        each = [self._admitted(examples.of_run(k), context.select(k)) for k in range(runs)]
        return Examples.stack(each)

    def _admitted(self, example: Example, context: Context) -> Example:
        _checks.instance(f"the value of {self._name}", example, Example, "an Example")
        try:
            example = context.space.admit(example)
            _checks.instance("the value of the space's admit", example, Example, "an Example")
            _checks.array("x", example.x, (context.space.dim,))
            if not example.probe:
                context.space.labels.checked("y", example.y)
        except ValueError as error:
            raise ValueError(f"{self._name}, at step {context.step}: {error}") from None
        if not (context.available is None or example.probe or context.available[example.index]):
            raise ValueError(
                f"{self._name} repeats row {example.index}, which the pool forbids; "
                "where rows are equal, give the example's index"
            )
        return example


def _own_copy(leaf: Any) -> Any:
    return leaf.copy() if isinstance(leaf, np.ndarray) and leaf.flags.writeable else leaf


def _runs(belief: Belief, context: Context) -> list[tuple[Belief, Context]]:
    frozen = belief.map(_checks.read_only)
    return [(frozen.select(run), context.select(run)) for run in range(len(context.run))]


def as_batch(belief: Belief | Gaussian, context: Context) -> tuple[Belief, Context]:
    """The belief and the context of one run, as a batch of one."""
    if isinstance(belief, Gaussian):
        belief = Belief(belief.mean, belief.covariance)
    _checks.instance("belief", belief, Belief, "a Belief or a Gaussian")
    _checks.instance("context", context, Context, "a Context, such as lesson.context")
    shape = (*context.space.labels.shape, context.space.dim)
    if belief.mean is not None:
        belief = replace(belief, mean=_checks.array("the belief's mean", belief.mean, shape))
    if belief.covariance is not None and not belief.certain:
        matrix = _checks.array("the belief's covariance", belief.covariance, (*shape, shape[-1]))
        belief = replace(belief, covariance=matrix)
    return belief.as_batch(), context.select(None)


def require_weights(who: str, belief: Belief) -> None:
    """Refuse an observer that has no mean and covariance."""
    if belief.mean is None or belief.covariance is None:
        raise ValueError(
            f"{who} needs an observer that estimates the learner's weights, "
            "such as FullState, OpenLoop or Kalman"
        )
