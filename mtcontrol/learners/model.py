"""What a learner declares of itself, as far as its ``step`` bears that out.

A subclass inherits declarations that its own step may not obey. So each is compared with the step
on a few trial examples before a filter, a controller or a certificate relies on it.
"""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.learners.dynamics import LinearSystem, Recursion, in_vector, state_vector
from mtcontrol.learners.gains import gain
from mtcontrol.learners.protocol import believed_state, first_state, next_state
from mtcontrol.signals import Belief, Context
from mtcontrol.signals.labels import BINARY, Labels
from mtcontrol.signals.state import leaves, map_leaves, select, with_parts
from mtcontrol.spaces import Pool

_AGREE = 1e-9
_TRIALS = 3
# A step may change late in a lesson, so the trials are repeated with the counters moved on.
_LATER = (7, 90, 900, 10**6)
# What an inherited declaration raises on a state that it does not know, or a schedule past its end.
_MISFIT = (AttributeError, LookupError, TypeError, ValueError)


class Trial(NamedTuple):
    """A batch of states, an example for each, and where the learner's step took them."""

    state: Any
    x: Array
    y: Array
    after: Any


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
        return (*self.labels.shape, self.dim)

    @cached_property
    def has_memory(self) -> bool:
        """Whether the state is more than the weights."""
        return len(list(leaves(self.fresh))) > 1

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
        return -float(b[0, 0]) if constant and self.size == self.dim and A[0, 0, 0] == 1 else None

    @cached_property
    def why_not_linear(self) -> str | None:
        """Why the learner is no linear system, or None if it is one."""
        return None if self.least_squares else self._objection("dynamics", self._dense_system)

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

    def state(self, belief: Belief, weights: Array | None = None) -> Any:
        """The learners at a belief's mean, or at ``weights``, with the believed memory."""
        weights = belief.mean if weights is None else weights
        if self.has_memory:
            return believed_state(self.learner, belief, weights, self.fresh)
        return with_parts(self.fresh, {"weights": weights})

    def recursion(self, state: Any) -> Recursion:
        """A and b of a least-squares learner's next step, with a leading axis of runs."""
        return Recursion(*self.learner.least_squares(state)).of_runs(len(state.weights))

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
        if not hasattr(self.learner, "gains"):
            return False
        with suppress(*_MISFIT), np.errstate(all="ignore"):
            return all(map(self._gains_agree, self._trials))
        return False

    @cached_property
    def follows_outputs(self) -> bool:
        """Whether a step depends on the weights through wᵀx alone, unlike weight decay."""
        for state, x, y, after in self._trials[:_TRIALS]:
            n = np.square(x).sum(axis=-1, keepdims=True)
            along = (state.weights * x).sum(axis=-1, keepdims=True) / n * x
            with np.errstate(all="ignore"):
                moved = next_state(self.learner, with_parts(state, {"weights": along}), x, y)
                expected = moved.weights + state.weights - along
            finite = np.isfinite(after.weights).all(axis=-1)
            if not _close(expected[finite], after.weights[finite]):
                return False
        return True

    def _least_squares_system(self, state: Any, x: Array) -> LinearSystem:
        return self.recursion(state).on_example(x)

    def _dense_system(self, state: Any, x: Array) -> LinearSystem:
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
        undeclared = f"{self.learner} declares no linear dynamics"
        if not hasattr(self.learner, method) or self.labels.shape:
            return undeclared
        try:
            batched = getattr(self.learner, "batched", True)
            arguments = (self.fresh, self.fresh.weights)[: 1 + (method == "dynamics")]
            if batched and getattr(self.learner, method)(*arguments) is None:
                return undeclared
            with np.errstate(all="ignore"):
                agreeing = all(
                    _close(system(state, x).advance(state_vector(state), y), state_vector(after))
                    for state, x, y, after in self._trials
                )
        except _MISFIT as error:
            return f"the dynamics that {self.learner} declares do not fit it: {error}"
        return None if agreeing else f"the step of {self.learner} is not the one that it declares"

    def _gains_agree(self, trial: Trial) -> bool:
        state, x, y, after = trial
        w, pool, runs = state.weights, Pool(x), len(x)
        error = w - np.cos(np.arange(w[0].size)).reshape(self.shape)
        slopes = self.learner.slopes(np.moveaxis(pool.outputs(w), -1, 1), np.tile(y, (runs, 1)))
        declared = self.learner.gains(state, error, pool)(slopes).diagonal()
        error, change = error.reshape(runs, -1), (after.weights - w).reshape(runs, -1)
        size = np.square(error).sum(axis=1) + np.square(change).sum(axis=1)
        agree = np.abs(declared - gain(error, change)) <= 1e-12 * size
        # A steep loss may overflow at the largest trial weights, which says nothing either way.
        return bool(agree.any() and (agree | ~np.isfinite(size)).all())

    @cached_property
    def _trials(self) -> list[Trial]:
        rng = np.random.default_rng(0)
        with np.errstate(all="ignore"):
            trials = list(self._tried(self.fresh, rng))
            counted = not all(in_vector(leaf) for _, leaf in leaves(self.fresh))
            for steps in _LATER if counted else ():
                with suppress(*_MISFIT, ArithmeticError):
                    trials += self._tried(_moved_on(trials[-1].after, steps), rng)
        return trials

    def _tried(self, state: Any, rng: np.random.Generator) -> Iterator[Trial]:
        """Steps from weights of all sizes, on long and short examples; one is nearly fitted."""
        runs = len(state.weights)
        for _ in range(_TRIALS):
            x = rng.standard_normal((runs, self.dim))
            lengths = (self.squared_norm or 1.0) ** 0.5 * rng.permutation(
                np.geomspace(0.03, 1, runs)
            )
            x *= (lengths / np.linalg.norm(x, axis=1))[:, None]
            y = rng.permutation(np.resize(self.labels.options, runs))
            weights = (np.geomspace(1e-3, 1e3, runs) * rng.standard_normal(state.weights.T.shape)).T
            weights[0] += (y[0] - weights[0] @ x[0] - 1e-4)[..., None] * x[0] / (x[0] @ x[0])
            before = with_parts(state, {"weights": weights})
            state = next_state(self.learner, before, x, y)
            yield Trial(before, x, y, state)


def _moved_on(state: Any, steps: int) -> Any:
    def later(leaf: Any) -> Any:
        return leaf if in_vector(leaf) or np.asarray(leaf).dtype == bool else leaf + steps

    return map_leaves(later, state)


def _close(first: Array, second: Array) -> bool:
    """Whether two batches of vectors agree, each to a share of its own size."""
    size = np.abs(second).max(axis=-1, keepdims=True)
    return first.shape == second.shape and bool((np.abs(first - second) <= _AGREE * size).all())
