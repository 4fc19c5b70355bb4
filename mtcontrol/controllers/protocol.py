"""What the loop needs of a controller, and how it serves many runs at once."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Protocol, runtime_checkable

from mtcontrol import _checks
from mtcontrol.signals import Batch, Belief, Context, Example, Examples, Gaussian
from mtcontrol.spaces import Space


@runtime_checkable
class Controller(Protocol):
    """Any object with a ``choose`` method."""

    def choose(self, belief: Belief, context: Context) -> Example:
        """The next example for one run. It must lie in ``context.space``."""


class BatchController(ABC):
    """A controller that chooses for all runs at once, and may keep a memory between steps."""

    # Whether the observer gets feedback on examples that teach, or only on probes.
    _listens_while_teaching: ClassVar[bool] = True

    def choose(self, belief: Belief | Gaussian, context: Context) -> Example:
        """The next example for one run, from this belief and no memory of earlier steps."""
        beliefs, contexts = as_batch(belief, context)
        examples, _ = self._step(beliefs, self._init(beliefs, contexts), contexts)
        return examples.of_run(0)

    def _space(self, space: Space) -> Space:
        """Where the examples come from, given the problem's space."""
        return space

    def _init(self, belief: Belief, context: Context) -> Batch:
        """The first memory; a ValueError, with the reason, if the controller does not fit."""
        return Batch()

    @abstractmethod
    def _step(self, belief: Belief, memory: Any, context: Context) -> tuple[Examples, Batch]:
        """An example for each run, and the next memory."""


@dataclass(frozen=True)
class _OneRunAtATime(BatchController):
    controller: Controller

    def _step(self, belief: Belief, memory: Batch, context: Context) -> tuple[Examples, Batch]:
        frozen = belief.map(_checks.read_only)
        runs = range(len(context.run))
        chosen = [self._admitted(frozen.select(run), context.select(run)) for run in runs]
        return Examples.stack(chosen), memory

    def _admitted(self, belief: Belief, context: Context) -> Example:
        name = f"{type(self.controller).__name__}.choose"
        example = self.controller.choose(belief, context)
        _checks.instance(f"the value of {name}", example, Example, "an Example")
        try:
            example = context.space.admit(example)
        except ValueError as error:
            raise ValueError(f"{name}, at step {context.step}: {error}") from None
        if not (context.available is None or example.probe or context.available[example.index]):
            raise ValueError(
                f"{name} repeats row {example.index}, which the pool forbids; "
                "where rows are equal, give the example's index"
            )
        return example


def batched(controller: Controller) -> BatchController:
    """The controller as the driver runs it. A subclass that overrides ``choose`` is obeyed."""
    if isinstance(controller, BatchController) and (
        type(controller).choose is BatchController.choose
    ):
        return controller
    return _OneRunAtATime(controller)


def as_batch(belief: Belief | Gaussian, context: Context) -> tuple[Belief, Context]:
    """The belief and the context of one run, as a batch of one."""
    if isinstance(belief, Gaussian):
        belief = Belief(belief.mean, belief.covariance)
    _checks.instance("belief", belief, Belief, "a Belief or a Gaussian")
    _checks.instance("context", context, Context, "a Context, such as lesson.context")
    if belief.mean is not None:
        belief = replace(
            belief, mean=_checks.array("the belief's mean", belief.mean, (context.space.dim,))
        )
    if belief.covariance is not None and not belief.certain:
        matrix = _checks.square("the belief's covariance", belief.covariance, context.space.dim)
        belief = replace(belief, covariance=matrix)
    return belief.as_batch(), context.select(None)
