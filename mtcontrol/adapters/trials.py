"""A few steps of a user's learner, with which its declarations are compared.

They find mistakes, and are no proof. :mod:`mtcontrol.testing` tries a learner more thoroughly.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array, row_blocks
from mtcontrol.adapters import is_built_in
from mtcontrol.adapters.declarations import DeclaredLearner, counters_of
from mtcontrol.descent import Descent
from mtcontrol.linear_systems import in_vector, state_vector, with_vector
from mtcontrol.model import LMS, LeastSquares, linear_output
from mtcontrol.states import copied, leaves, map_leaves, select, with_parts

#: What a method raises on a state that it does not know, or a schedule beyond its end.
MISFIT = (AttributeError, LookupError, TypeError, ValueError)
# A learner may also refuse the trial examples, which need not lie in its space.
_REFUSAL = (*MISFIT, ArithmeticError, AssertionError)
_AGREE = 1e-9
_MANY = 300
# A norm that is wrongly taken over all runs may pass a threshold only among this many weights.
_CROWD = 2**13
# A step may change late in a lesson, so the trials are repeated with the counters moved on.
_LATER = (7, 90, 900, 10**6)


class Trial(NamedTuple):
    """Some states, an example for each, and where the learner's step took them."""

    state: Any
    x: Array
    y: Array
    after: Any


class Trials:
    """Steps from the state ``fresh``, which are taken only when a question needs them."""

    def __init__(self, learner: Any, fresh: Any, space: Any) -> None:
        # The learner may keep a generator or a log on itself, which the trials must leave alone.
        with suppress(TypeError, copy.Error):
            learner = copy.deepcopy(learner)
        self._learner, self._fresh, self._space = DeclaredLearner(learner), fresh, space
        self._rng = np.random.default_rng(0)

    @cached_property
    def full_state(self) -> Any:
        """A state with all its fields, which some learners fill in only at their first step."""
        with suppress(*_REFUSAL):
            return self._first.after
        return self._fresh

    def obey_dynamics(self, dynamics: Any) -> bool:
        """Whether the step is z₊ = Fz + By + c."""
        # The same system, without a d × d matrix.
        linear = LeastSquares(dynamics.recursion) if isinstance(dynamics, LMS) else dynamics

        def holds(state: Any, x: Array, y: Array, after: Any) -> bool:
            declared = linear.system(state, x).advance(state_vector(state), y)
            return _close(declared, state_vector(after))

        return self._all(holds)

    def count_steps_alone(self) -> bool:
        """Whether the counters move as they would from another z, and on another label."""

        def holds(state: Any, x: Array, y: Array, after: Any) -> bool:
            others = with_vector(state, -np.roll(state_vector(state), 1, axis=0))
            moved = self._learner.step(others, x, np.roll(y, 1))
            pairs = zip(leaves(moved), leaves(after), strict=True)
            return all(in_vector(a) or np.array_equal(a, b) for (_, a), (_, b) in pairs)

        return self._all(holds)

    def obey(self, descent: Descent) -> bool:
        """Whether the step is this loss's and this optimiser's, and the loss takes a whole pool."""

        def holds(state: Any, x: Array, y: Array, after: Any) -> bool:
            outputs = linear_output(state.weights, x)
            twice = descent.slope(np.stack([outputs] * 2, axis=1), np.stack([y] * 2, axis=1))
            stepped = descent.step(copied(state), x.copy(), y.copy()).weights
            return _close_where_finite(stepped, after.weights) and _close_where_finite(
                twice[:, 1], descent.slope(outputs, y)
            )

        with suppress(*MISFIT):
            return self._all(holds)
        return False

    def obey_recursion(self, descent: Descent) -> bool:
        """Whether the step is z₊ = (A ⊗ I)z + (b ⊗ I)g, for the gradient g."""

        def holds(state: Any, x: Array, y: Array, after: Any) -> bool:
            A, b, _ = descent.next_recursion(counters_of(state))
            slopes = descent.slope(linear_output(state.weights, x), y).reshape(len(x), -1, 1)
            gradient = (slopes * x[:, None]).reshape(len(x), 1, -1)
            declared = A @ state_vector(state).reshape(*b.shape, -1) + b[..., None] * gradient
            return _close_where_finite(declared, state_vector(after))

        with suppress(*MISFIT):
            return self._all(holds)
        return False

    @cached_property
    def reads_output_alone(self) -> bool:
        """Whether other weights with the same output wᵀx move just as far."""

        def holds(state: Any, x: Array, y: Array, after: Any) -> bool:
            n = np.maximum(np.vecdot(x, x), 1e-300)
            along = (np.vecdot(state.weights, x) / n)[:, None] * x
            moved = self._learner.step(with_parts(state, {"weights": along}), x, y)
            return _close_where_finite(moved.weights + state.weights - along, after.weights)

        return self._all(holds)

    @cached_property
    def mixes_runs(self) -> bool:
        """Whether a run steps otherwise in a crowd than alone. A random step is not judged."""
        if self._learner.batched:
            with suppress(*_REFUSAL), np.errstate(all="ignore"):
                return self._mixes_runs(self._next(self._first.after))
        return False

    @cached_property
    def lms_rate(self) -> float | None:
        """τ, if F = I − τxxᵀ, B = τx and c = 0 on many examples. It is B's entry at (1, 0, …)."""
        dim = self._space.dim
        rate = float(self._system(np.eye(1, dim)).B[0, 0])
        examples = np.vstack([self._examples(_MANY), self._examples_of_space()])
        for rows in row_blocks(len(examples), dim * dim):
            lms = LMS(rate).system(None, examples[rows]).dense()
            if not all(
                map(
                    partial(np.allclose, rtol=_AGREE, atol=1e-15), self._system(examples[rows]), lms
                )
            ):
                return None
        return rate if rate > 0 else None

    def _system(self, x: Array) -> Any:
        return self._learner.system(select(self._fresh, np.zeros(len(x), dtype=int)), x)

    def _examples_of_space(self) -> Array:
        """A pool's rows; or samples of one of our regions, and points on its boundary."""
        space, rng = self._space, self._rng
        if space.has_rows:
            return space.rows(rng.permutation(len(space))[: 10 * _MANY])
        points = [space.sample(rng) for _ in range(_MANY if is_built_in(type(space)) else 0)]
        if space._can_project:
            points += list(space.project(10 * self._examples(_MANY)))
        return np.reshape(points, (-1, space.dim))

    def _mixes_runs(self, trial: Trial) -> bool:
        def step(rows: Array) -> Array:
            after = self._learner.step(select(trial.state, rows), trial.x[rows], trial.y[rows])
            return after.weights.reshape(len(rows), -1)

        def step_alone() -> Array:
            return np.vstack([step(np.array([run])) for run in (0, 2, 4)])

        crowd = np.resize(np.arange(len(trial.x)), max(8, _CROWD // trial.after.weights[0].size))
        alone = step_alone()
        return not _close(step(crowd)[:5:2], alone) and _close(step_alone(), alone)

    def _all(self, holds: Callable[..., bool]) -> bool:
        with np.errstate(all="ignore"):
            return all(holds(*trial) for trial in self._trials)

    @cached_property
    def _first(self) -> Trial:
        return self._next(self._fresh)

    @cached_property
    def _trials(self) -> list[Trial]:
        made, has_counters = [self._first], not all(in_vector(a) for _, a in leaves(self._fresh))
        with suppress(*MISFIT):
            made += self._go_on(made[-1].after)
        for steps in _LATER if has_counters else ():
            with suppress(*MISFIT, ArithmeticError):
                made += self._go_on(_move_counters_on(made[-1].after, steps))
        return made

    def _go_on(self, state: Any) -> Iterator[Trial]:
        for _ in range(3):
            yield (trial := self._next(state))
            state = trial.after

    def _next(self, state: Any) -> Trial:
        """A step from weights of all sizes. The first run nearly fits its example already."""
        rng, (runs, *shape) = self._rng, state.weights.shape
        x, y = self._examples(runs), rng.permutation(self._labels(runs))
        weights = (np.geomspace(1e-3, 1e3, runs) * rng.standard_normal((*shape[::-1], runs))).T
        if shape[-1] == x.shape[-1]:
            weights[0] += (y[0] - weights[0] @ x[0] - 1e-4)[..., None] * x[0] / (x[0] @ x[0])
        before = with_parts(state, {"weights": weights})
        with np.errstate(all="ignore"):
            return Trial(before, x, y, self._learner.step(before, x, y))

    def _examples(self, runs: int) -> Array:
        """Examples up to the length of the space's longest, of which every other one is sparse."""
        x, longest = (
            self._rng.standard_normal((runs, self._space.dim)),
            self._space.max_squared_norm,
        )
        x[1::2] *= x[1::2] ** 2 >= np.median(x[1::2] ** 2, axis=1, keepdims=True)
        lengths = (longest or 1.0) ** 0.5 * self._rng.permutation(np.geomspace(0.03, 1, runs))
        return x * (lengths / np.linalg.norm(x, axis=1))[:, None]

    def _labels(self, runs: int) -> Array:
        labels = self._space.labels
        y = np.resize(labels.options, runs)
        if labels.kind == "real":
            y[2:] = labels.predict(np.array([0.0, 0.1, *self._rng.uniform(y[1], y[0], runs - 4)]))
        return y


def _move_counters_on(state: Any, steps: int) -> Any:
    def later(leaf: Any) -> Any:
        return leaf if in_vector(leaf) or np.asarray(leaf).dtype == bool else leaf + steps

    return map_leaves(later, state)


def _close(first: Array, second: Array) -> bool:
    """Whether two arrays agree, each row to a share of its own size."""
    size = np.abs(second).max(axis=-1, keepdims=True)
    return first.shape == second.shape and bool((np.abs(first - second) <= _AGREE * size).all())


def _close_where_finite(first: Array, second: Array) -> bool:
    """The same, but for the runs in which a steep loss overflows, which say nothing either way."""
    first, second = first.reshape(len(second), -1), second.reshape(len(second), -1)
    finite = np.isfinite(second).all(axis=-1)
    return bool(finite.any()) and _close(first[finite], second[finite])
