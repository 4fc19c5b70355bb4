"""Running any controller for all runs at once, without trusting what it returns."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol.signals import Belief, Context, Example, Examples
from mtcontrol.signals.state import check, copied, protected, select, stack
from mtcontrol.spaces import Space


class CheckedController:
    """Any controller as one for all runs, whose examples are in the space.

    A ``choose`` of its own is obeyed, also where it inherits a ``step``.
    """

    def __init__(self, controller: Any) -> None:
        chooses = hasattr(controller, "choose") and not hasattr(controller.choose, "from_step")
        batched = getattr(controller, "batched", False)
        self._controller, self._chooses = controller, chooses
        self._batched = batched and not chooses
        self._name = f"{type(controller).__name__}.{'choose' if chooses else 'step'}"
        # What a subclass with its own choose inherits was written for a step that is not called.
        foreign = chooses and (batched or _has_other_init(controller))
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
        if not self._batched:
            return self._run_by_run(belief, memory, context)
        if hasattr(self._controller.step, "vouched"):
            examples, memory = self._controller.step(belief, memory, context)
            if context.space.admits_own_rows or context.space.holds(examples):
                return examples, memory
        else:
            frozen, own = belief.map(checks.read_only), protected(memory)
            examples, memory = self._pair(self._controller.step(frozen, own, context))
            check(f"the memory of {self._name}", memory, len(context.run))
        return self._all_admitted(examples, context), memory

    def _run_by_run(self, belief: Belief, memory: Any, context: Context) -> tuple[Examples, Any]:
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
        checks.instance(f"the examples of {self._name}", examples, Examples, "Examples")
        runs, space = len(context.run), context.space
        x = checks.array(f"the x of {self._name}", examples.x, (runs, space.dim))
        y, index = checks.numeric(f"the y of {self._name}", examples.y), np.asarray(examples.index)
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
        checks.instance(f"the value of {self._name}", example, Example, "an Example")
        try:
            example = context.space.admit(example)
            checks.instance("the value of the space's admit", example, Example, "an Example")
            checks.array("x", example.x, (context.space.dim,))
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


def _has_other_init(controller: Any) -> bool:
    """Whether its ``init`` is that of an observer, or takes no belief and context."""
    try:
        inspect.signature(getattr(controller, "init", lambda *_: None)).bind("belief", "context")
    except TypeError:
        return True
    return hasattr(controller, "measures")


def _runs(belief: Belief, context: Context) -> list[tuple[Belief, Context]]:
    frozen = belief.map(checks.read_only)
    return [(frozen.select(run), context.select(run)) for run in range(len(context.run))]
