"""What a learner declares of itself, as far as its ``step`` bears that out.

A subclass inherits declarations that its own step may not obey. So each is compared with the step
on a few trial examples before a filter, a controller or a certificate relies on it.
"""

from __future__ import annotations

import copy
import numbers
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.learners.dynamics import LinearSystem, Recursion, state_vector, with_vector
from mtcontrol.learners.protocol import believed_state, first_state, weights_shape
from mtcontrol.learners.trials import MISFIT, Trial, trials
from mtcontrol.signals import Belief, Context
from mtcontrol.signals.labels import BINARY, Labels
from mtcontrol.signals.state import leaves, select, with_parts


@dataclass(frozen=True, eq=False)
class Model:
    """A learner on examples of dimension ``dim``, whose ‖x‖² is up to ``squared_norm``."""

    learner: Any
    dim: int
    squared_norm: float
    labels: Labels = BINARY

    @staticmethod
    def on(learner: Any, space: Any) -> Model:
        """The learner on the examples of a space."""
        return Model(learner, space.dim, space.max_squared_norm, space.labels)

    @staticmethod
    def of(context: Context) -> Model:
        """The learner that a teacher assumes. Its checks are made once for the whole lesson."""
        if context.model is not None and context.model.learner is context.learner:
            return context.model
        return Model.on(context.learner, context.space)

    @cached_property
    def fresh(self) -> Any:
        """A few learners at zero. There are never d of them, so that a missing axis shows."""
        return first_state(self.learner, np.zeros((6 + (self.dim == 6), *self.shape)))

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one learner's weights."""
        return weights_shape(self.learner, self.labels, self.dim)

    @cached_property
    def has_memory(self) -> bool:
        """Whether the state is more than the weights."""
        return len(list(leaves(self._grown))) > 1

    @cached_property
    def size(self) -> int:
        """The length n of the state vector z."""
        return state_vector(self.fresh).shape[1]

    @cached_property
    def least_squares(self) -> bool:
        """Whether this is a linear optimiser on the quadratic loss."""
        return self._objection("least_squares", self._least_squares_system) is None

    @cached_property
    def rate(self) -> float | None:
        """τ, if the step is θ̂₊ = θ̂ − τ(θ̂ᵀx − y)x with a constant τ: the paper's plain learner."""
        if not self.least_squares:
            return None
        A, b, constant = self.recursion(self.fresh)
        if not (constant and self.size == self.dim and A[0, 0, 0] == 1):
            return None
        plain = Recursion(A[0], b[0])
        obeyed = self._in_all_trials(lambda trial: trial.obeys(lambda _, x: plain.on_example(x)))
        return -float(b[0, 0]) if obeyed else None

    @cached_property
    def why_not_linear(self) -> str | None:
        """Why the learner is no linear system, or None if it is one."""
        return None if self.least_squares else self._objection("dynamics", self._dense_system)

    @property
    def declares_dynamics(self) -> bool:
        """Whether it says that it is a linear system, rightly or not."""
        return self.least_squares or any(
            self._objection(method, system) != self._undeclared
            for method, system in (
                ("least_squares", self._least_squares_system),
                ("dynamics", self._dense_system),
            )
        )

    @property
    def _undeclared(self) -> str:
        return f"{self.learner} declares no linear dynamics"

    @property
    def why_not_plain(self) -> str | None:
        """Why the learner is not the paper's plain one, or None if it is."""
        if self.rate is not None:
            return None
        return self.why_not_linear or (
            f"{self.learner} is linear, but does not declare the step F = I − τxxᵀ with a constant "
            "τ, as momentum, weight decay and a schedule change that"
        )

    def require_linear(self, who: str) -> None:
        """Refuse, with the reason, a learner that is no linear system."""
        if self.why_not_linear:
            raise ValueError(
                f"{who} needs a learner with linear dynamics, such as a QuadraticLearner, but "
                + self.why_not_linear
            )

    def require_plain(self, who: str) -> float:
        """τ; a ValueError with the reason for any learner but the plain one."""
        if self.rate is None:
            raise ValueError(
                f"{who} needs the linear dynamics of a QuadraticLearner, but {self.why_not_plain}"
            )
        return self.rate

    def require_runs_apart(self) -> None:
        """Refuse a learner whose step on one run depends on the others in its batch."""
        if not self._keeps_runs_apart:
            raise ValueError(
                f"the step of {self.learner} mixes the rows of a batch, which are separate runs; "
                "reduce over the last axis alone, or say batched = False"
            )

    def state(self, belief: Belief, weights: Array | None = None) -> Any:
        """The learners at a belief's mean, or at ``weights``, with the believed memory."""
        weights = belief.mean if weights is None else weights
        if self.has_memory:
            return believed_state(self.learner, belief, weights, self._grown)
        return with_parts(self.fresh, {"weights": weights})

    def recursion(self, state: Any) -> Recursion:
        """A and b of a least-squares learner's next step, with a leading axis of runs."""
        declared = self.learner.least_squares(self._counters(state) if self.has_memory else state)
        return Recursion(*declared).of_runs(len(state.weights))

    def system(self, state: Any, x: Array) -> LinearSystem:
        """F, B and c of a linear learner's next step, on examples of shape (runs, d)."""
        return (self._least_squares_system if self.least_squares else self._dense_system)(state, x)

    def rate_at(self, state: Any) -> Any:
        """The rate of the next step, a number or (runs, 1); None where the learner names none."""
        rate = getattr(self.learner, "rate", None)
        if not isinstance(rate, numbers.Real) and self.has_gains:
            rate = self.learner.rate_at(state)
        return rate if isinstance(rate, numbers.Real | np.ndarray) else None

    @cached_property
    def has_gains(self) -> bool:
        """Whether the learner's ``slopes`` and ``gains`` say what each row of a pool would do."""
        if not (hasattr(self.learner, "gains") and getattr(self.learner, "batched", True)):
            return False
        with suppress(*MISFIT):
            return self._in_all_trials(lambda trial: trial.obeys_gains(self.learner))
        return False

    @cached_property
    def has_linear_optimiser(self) -> bool:
        """Whether the step is linear in the state and the gradient, whatever the loss."""
        with suppress(*MISFIT):
            return getattr(self.learner, "batched", True) and self._in_all_trials(
                lambda trial: trial.obeys_recursion(self.learner, self.optimiser(trial.state))
            )
        return False

    def optimiser(self, state: Any) -> Recursion:
        """A and b of a linear optimiser's next step, with a leading axis of runs."""
        declared = self.learner.optimiser_recursion(self._counters(state))
        return Recursion(*declared).of_runs(len(state.weights))

    @cached_property
    def follows_outputs(self) -> bool:
        """Whether a step depends on the weights through wᵀx alone, unlike weight decay."""
        return self._in_all_trials(lambda trial: trial.follows_outputs(self._twin))

    def _least_squares_system(self, state: Any, x: Array) -> LinearSystem:
        return self.recursion(state).on_example(x)

    def _counters(self, state: Any) -> Any:
        """The state with z = 0. A declaration that depends on z then fails its trials."""
        return with_vector(state, np.zeros((len(state.weights), self.size)))

    def _dense_system(self, state: Any, x: Array) -> LinearSystem:
        state, x = self._counters(state), np.array(x)
        if getattr(self.learner, "batched", True):
            declared = self.learner.dynamics(state, x)
        else:
            each = (self.learner.dynamics(select(state, run), x[run]) for run in range(len(x)))
            declared = [np.array(part) for part in zip(*each, strict=True)]
        runs, n = len(x), self.size
        shapes = [(runs, n, n), (runs, n), (runs, n)]
        for name, part, shape in zip("FBc", declared, shapes, strict=False):
            if np.shape(part) not in (shape, shape[1:]):
                raise ValueError(
                    f"{name} must have shape {shape}, for the {n} floating-point entries of the "
                    f"state, and has {np.shape(part)}; a counter should be an integer"
                )
        return LinearSystem(*map(np.broadcast_to, (*declared, 0.0), shapes))

    def _objection(self, method: str, system: Callable[[Any, Array], LinearSystem]) -> str | None:
        """Why the declaration in this method cannot be used, or None if it can."""
        if not hasattr(self.learner, method) or self.labels.shape:
            return self._undeclared
        declare, fresh = getattr(self.learner, method), self.fresh
        arguments = (fresh, np.zeros(fresh.weights.shape)) if method == "dynamics" else (fresh,)
        try:
            if not getattr(self.learner, "batched", True):
                arguments = select(arguments, 0)
            if declare(*arguments) is None:
                return self._undeclared
            obeyed = self._in_all_trials(lambda trial: trial.obeys(system))
            if self.has_memory and not self._in_all_trials(lambda t: t.counts_blindly(self._twin)):
                return f"a counter of {self.learner} depends on its weights or on the label"
        except MISFIT as error:
            return f"the dynamics that {self.learner} declares do not fit it: {error}"
        return None if obeyed else f"the step of {self.learner} is not the one that it declares"

    def _in_all_trials(self, holds: Callable[[Trial], bool]) -> bool:
        with np.errstate(all="ignore"):
            return all(map(holds, self._trials))

    @cached_property
    def _keeps_runs_apart(self) -> bool:
        """A learner that refuses the trial examples, as not of its space, is not judged."""
        if getattr(self.learner, "batched", True):
            with suppress(*MISFIT, ArithmeticError, AssertionError), np.errstate(all="ignore"):
                return all(trial.keeps_runs_apart(self._twin) for trial in self._trials[:2])
        return True

    @cached_property
    def _grown(self) -> Any:
        """A state with all its fields, which some learners fill in only at their first step."""
        with suppress(*MISFIT, ArithmeticError, AssertionError), np.errstate(all="ignore"):
            return self._trials[0].after
        return self.fresh

    @cached_property
    def _twin(self) -> Any:
        """A copy to try steps on, in case the learner keeps a generator or a log on itself."""
        with suppress(TypeError, copy.Error):
            return copy.deepcopy(self.learner)
        return self.learner

    @cached_property
    def _trials(self) -> list[Trial]:
        return trials(self._twin, self.fresh, (self.squared_norm or 1.0) ** 0.5, self.labels)
