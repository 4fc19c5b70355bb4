"""Any controller as one that works on all runs at once, and whose examples are in the space."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol.adapters import is_built_in
from mtcontrol.example_space import Space
from mtcontrol.signals import Belief, Context, Example, Examples
from mtcontrol.states import check, copied, protected, select, stack


@dataclass(frozen=True, eq=False)
class AdaptedController:
    """A controller with every optional member of :class:`StatefulController` filled in.

    ``source`` is the space that its examples come from. ``candidates`` is its method of that name,
    or None.
    """

    init: Callable[[Belief, Context], Any]
    step: Callable[[Belief, Any, Context], tuple[Examples, Any]]
    source: Space
    feedback_while_teaching: bool
    max_steps: int | None
    candidates: Callable[..., Any] | None


def adapt_controller(controller: Any, space: Space) -> AdaptedController:
    """The controller on a problem's space. Its own ``choose`` beats an inherited ``step``."""
    chooses = hasattr(controller, "choose") and not is_built_in(controller.choose)
    batched = getattr(controller, "batched", False)
    # What a subclass with its own choose inherits was written for a step that is not called.
    offers = None if chooses and (batched or _has_other_init(controller)) else controller
    if not chooses and callable(source := getattr(controller, "source", None)):
        space = checks.instance("the controller's source", source(space), Space, "a Space")
    calls = controller
    if not (is_built_in(type(controller)) and is_built_in(type(space))):
        calls = _Checked(
            controller, getattr(offers, "init", None), chooses, batched and not chooses
        )
    return AdaptedController(
        calls.init,
        calls.step,
        space,
        getattr(offers, "feedback_while_teaching", True),
        None if chooses else getattr(controller, "max_steps", None),
        getattr(controller, "candidates", None),
    )


class _Checked:
    """Calls a controller, run by run if it is written so, and checks what it returns."""

    def __init__(self, controller: Any, init: Any, chooses: bool, batched: bool) -> None:
        self._controller, self._init = controller, init
        self._chooses, self._batched = chooses, batched
        self._name = f"{type(controller).__name__}.{'choose' if chooses else 'step'}"

    def init(self, belief: Belief, context: Context) -> Any:
        if not callable(self._init):
            return None
        if not self._batched:
            return self._stacked([self._init(*run) for run in _runs(belief, context)])
        memory = self._init(belief, context)
        check(f"the memory of {self._name}", memory, len(context.run))
        return memory

    def step(self, belief: Belief, memory: Any, context: Context) -> tuple[Examples, Any]:
        if not self._batched:
            return self._run_by_run(belief, memory, context)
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
        left: Any = context.available
        x = checks.array(f"the x of {self._name}", examples.x, (runs, space.dim))
        y, index = checks.numeric(f"the y of {self._name}", examples.y), np.asarray(examples.index)
        if y.shape != (runs,) or index.shape != (runs,) or index.dtype.kind != "i":
            raise ShapeError(f"{self._name} must give a label and a whole index for each run")
        examples = Examples(x, y, index)
        if space.holds(examples) and (space.labels.contains(y) | examples.probe).all():
            free = space.repeats or left[np.arange(runs), index]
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
            error.args = (f"{self._name}, at step {context.step}: {error}",)
            raise
        left: Any = context.available
        if not (context.space.repeats or example.probe or left[example.index]):
            raise ValueError(
                f"{self._name} repeats row {example.index}, which the pool forbids; "
                "where rows are equal, give the example's index"
            )
        return example


def _has_other_init(controller: Any) -> bool:
    """Whether its ``init`` is that of an observer, or takes no belief and context.

    The first release called no ``init``, so a controller may use that name for something else.
    """
    try:
        inspect.signature(getattr(controller, "init", lambda *_: None)).bind("belief", "context")
    except TypeError:
        return True
    return hasattr(controller, "measures")


def _runs(belief: Belief, context: Context) -> list[tuple[Belief, Context]]:
    frozen = belief.map(checks.read_only)
    return [(frozen.select(run), context.select(run)) for run in range(len(context.run))]
