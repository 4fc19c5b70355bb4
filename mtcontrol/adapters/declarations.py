"""What a learner says of itself, and how its methods are called without trusting them."""

from __future__ import annotations

import math
import numbers
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol.adapters import is_built_in
from mtcontrol.descent import Descent
from mtcontrol.labels import Labels
from mtcontrol.linear_systems import LinearSystem, state_vector, with_vector
from mtcontrol.rules import Rule
from mtcontrol.states import check, copied, for_each_run, map_leaves, parts, select, stack


class DeclaredLearner:
    """Any learner, with a default for each member that it leaves out.

    The methods call the learner's own for all runs, on copies, and check what comes back.
    """

    def __init__(self, learner: Any) -> None:
        self.learner, self._name = learner, type(learner).__name__
        self.descent: Descent | None = getattr(learner, "_descent", None)
        self.members: tuple[Any, ...] = getattr(learner, "_members", ())
        descent = self.descent
        self.batched: bool = getattr(learner, "batched", descent is None or descent.batched)
        self.label_kinds = getattr(learner, "label_kinds", descent and descent.label_kinds)
        self.built_in = is_built_in(type(learner)) and (descent is None or descent.built_in)
        self.rule: Rule | None = getattr(learner, "_rule", None) if self.built_in else None
        self.needs_answer = self.rule is not None and self.rule.needs_answer
        self.has_dynamics = hasattr(learner, "dynamics")
        self.batch_size: int = getattr(learner, "_batch_size", 1)
        self.layers: Any = descent and descent.layers
        own_output = descent.output if descent and descent.layers else None
        self._compute_output: Any = getattr(learner, "compute_output", own_output)
        self.has_output = self._compute_output is not None
        self._count_weights = getattr(learner, "count_weights", None) if self.has_output else None
        rate = getattr(learner, "rate", None)
        self.rate = rate if isinstance(rate, numbers.Real) else None

    def target_shape(self, dim: int, labels: Labels) -> tuple[int, ...]:
        """The shape of one learner's weights, or of one member's: (d,), (classes, d) or (n,)."""
        if self.layers:
            return (self.layers.count(dim, math.prod(labels.shape)),)
        if self._count_weights is None:
            return (*labels.shape, dim)
        return (
            checks.integer(f"the value of {self._name}.count_weights", self._count_weights(dim)),
        )

    def weights_shape(self, dim: int, labels: Labels) -> tuple[int, ...]:
        """The same, but with a row for each member of a classroom."""
        return (len(self.members), dim) if self.members else self.target_shape(dim, labels)

    def init(self, weights: Array) -> Any:
        """The learners at these weights."""
        own = np.array(weights, dtype=float)
        if self.batched:
            state = self.learner.init(own)
        else:
            state = self._stack([self.learner.init(row) for row in own])
        return copied(self._check(state, own.shape, "init"))

    def step(self, state: Any, x: Array, y: Array) -> Any:
        """The learners after these examples. The learner may change its copies in place."""
        own, x, y = copied(state), np.array(x), np.array(y)
        if self.batched:
            after = self.learner.step(own, x, y)
        else:
            after = self._stack([self.learner.step(*each) for each in _each_run(own, x, y)])
        return self._check(after, state.weights.shape, "step")

    def output(self, labels: Labels, weights: Array, x: Array) -> Array:
        """The outputs that the learner computes itself, shape (runs,) or (runs, classes)."""
        compute, arrays = self._compute_output, (np.array(weights), np.array(x))
        found = compute(*arrays) if self.batched else list(map(compute, *arrays))
        outputs = checks.numeric(f"the value of {self._name}.compute_output", found)
        if outputs.shape != (shape := (len(x), *labels.shape)):
            raise ShapeError(
                f"{self._name}.compute_output must return shape {shape}, got {outputs.shape}"
            )
        return outputs

    def outputs_on(self, labels: Labels, weights: Array, X: Any) -> Array:
        """Each run's outputs on all rows of X, shape (runs, N) or (runs, N, classes)."""
        X = checks.dense(X)
        return np.array([self.output(labels, for_each_run(w, len(X)), X) for w in weights])

    def system(self, state: Any, x: Array) -> LinearSystem | None:
        """The F, B and c of its ``dynamics``, or None if that method says that there are none."""
        state, x = counters_of(state), np.array(x)
        if self.batched:
            declared = self.learner.dynamics(state, x)
        else:
            each = [self.learner.dynamics(*run) for run in _each_run(state, x)]
            declared = each[0] and [np.array(part) for part in zip(*each, strict=True)]
        if declared is None:
            return None
        runs, n = state_vector(state).shape
        shapes = [(runs, n, n), (runs, n), (runs, n)]
        for name, part, shape in zip("FBc", declared, shapes, strict=False):
            if np.shape(part) not in (shape, shape[1:]):
                raise ShapeError(
                    f"{name} must have shape {shape}, for the {n} floating-point entries of the "
                    f"state, and has {np.shape(part)}; a counter should be an integer"
                )
        return LinearSystem(*map(np.broadcast_to, (*declared, 0.0), shapes))

    def _stack(self, states: list[Any]) -> Any:
        """Every number becomes an array, as a probe can make it differ between the runs."""
        return stack(f"{self._name}'s state", [map_leaves(np.asarray, each) for each in states])

    def _check(self, state: Any, shape: tuple[int, ...], method: str) -> Any:
        weights = getattr(state, "weights", None)
        if not isinstance(weights, np.ndarray) or weights.shape != shape or parts(state) is None:
            raise ShapeError(
                f"{self._name}.{method} must return a LearnerState, or another dataclass, with "
                f"weights of shape {shape}, a row for each run"
            )
        check(f"{self._name}'s state", state, shape[0])
        return state


def counters_of(state: Any) -> Any:
    """The state with z = 0. Dynamics that depend on z, which they must not, then fail a trial."""
    return with_vector(state, np.zeros(state_vector(state).shape))


def _each_run(state: Any, *arrays: Array) -> list[tuple[Any, ...]]:
    return [select((state, *arrays), run) for run in range(len(arrays[0]))]
