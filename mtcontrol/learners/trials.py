"""A few steps of a learner, and whether what it declares agrees with them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.learners.dynamics import (
    LinearSystem,
    Recursion,
    in_vector,
    state_vector,
    with_vector,
)
from mtcontrol.learners.gains import gain
from mtcontrol.learners.protocol import next_state
from mtcontrol.signals.labels import Labels
from mtcontrol.signals.state import leaves, map_leaves, select, with_parts
from mtcontrol.spaces import Pool

#: What an inherited declaration raises on a state that it does not know, or a finite schedule.
MISFIT = (AttributeError, LookupError, TypeError, ValueError)
_AGREE = 1e-9
_STEPS = 3
_CROWD = 2**13
# A step may change late in a lesson, so the trials are repeated with the counters moved on.
_LATER = (7, 90, 900, 10**6)


class Trial(NamedTuple):
    """A batch of states, an example for each, and where the learner's step took them."""

    state: Any
    x: Array
    y: Array
    after: Any

    def obeys(self, system: Callable[[Any, Array], LinearSystem]) -> bool:
        """Whether the step is z₊ = Fz + By + c."""
        declared = system(self.state, self.x).advance(state_vector(self.state), self.y)
        return _close(declared, state_vector(self.after))

    def obeys_recursion(self, learner: Any, recursion: Recursion) -> bool:
        """Whether the step is z₊ = (A ⊗ I)z + (b ⊗ x)ℓ′, with the learner's ``slopes``."""
        slopes = learner.slopes(np.vecdot(self.state.weights, self.x), self.y)
        z = state_vector(self.state).reshape(*recursion.b.shape, -1)
        declared = recursion.A @ z + recursion.b[..., None] * (slopes[:, None] * self.x)[:, None]
        after = state_vector(self.after)
        finite = np.isfinite(after).all(axis=-1)
        return _close(declared.reshape(after.shape)[finite], after[finite])

    def counts_blindly(self, learner: Any) -> bool:
        """Whether the counters move as they would from another z, and on another label."""
        others = with_vector(self.state, -np.roll(state_vector(self.state), 1, axis=0))
        after = next_state(learner, others, self.x, np.roll(self.y, 1))
        pairs = zip(leaves(after), leaves(self.after), strict=True)
        return all(in_vector(a) or np.array_equal(a, b) for (_, a), (_, b) in pairs)

    def keeps_runs_apart(self, learner: Any) -> bool:
        """Whether a run steps alone as it does in a crowd. A step that is random is not judged."""

        def stepped(rows: Array) -> Array:
            after = next_state(learner, select(self.state, rows), self.x[rows], self.y[rows])
            return after.weights.reshape(len(rows), -1)

        crowd = stepped(
            np.resize(np.arange(len(self.x)), max(8, _CROWD // self.after.weights[0].size))
        )
        alone, again = (np.vstack([stepped(np.array([k])) for k in (0, 2, 4)]) for _ in range(2))
        return not _close(alone, again) or _close(crowd[:5:2], alone)

    def obeys_gains(self, learner: Any) -> bool:
        """Whether the learner's ``gains`` are the true fall in the distance from some target."""
        w, pool, runs = self.state.weights, Pool(self.x), len(self.x)
        error = w - np.cos(np.arange(w[0].size)).reshape(w[0].shape)
        slopes = learner.slopes(pool.outputs(w).swapaxes(1, -1), np.tile(self.y, (runs, 1)))
        declared = learner.gains(self.state, error, pool)(slopes).diagonal()
        error, change = error.reshape(runs, -1), (self.after.weights - w).reshape(runs, -1)
        size = np.square(error).sum(axis=1) + np.square(change).sum(axis=1)
        agree = np.abs(declared - gain(error, change)) <= 1e-12 * size
        # A steep loss may overflow at the largest weights, which says nothing either way.
        return bool(agree.any() and (agree | ~np.isfinite(size)).all())

    def follows_outputs(self, learner: Any) -> bool:
        """Whether other weights with the same output wᵀx move just as far."""
        state, x, y, after = self
        along = (np.vecdot(state.weights, x) / np.vecdot(x, x))[:, None] * x
        moved = next_state(learner, with_parts(state, {"weights": along}), x, y)
        finite = np.isfinite(after.weights).all(axis=-1)
        return _close((moved.weights + state.weights - along)[finite], after.weights[finite])


def trials(learner: Any, fresh: Any, length: float, labels: Labels) -> list[Trial]:
    """Trials from a fresh state, on examples that are up to ``length`` long."""
    rng = np.random.default_rng(0)
    first = _steps(learner, fresh, length, labels, rng)
    made = [next(first)]
    with suppress(*MISFIT):
        made += first
    counted = not all(in_vector(leaf) for _, leaf in leaves(fresh))
    for steps in _LATER if counted else ():
        with suppress(*MISFIT, ArithmeticError):
            made += _steps(learner, _moved_on(made[-1].after, steps), length, labels, rng)
    return made


def _steps(
    learner: Any, state: Any, length: float, labels: Labels, rng: np.random.Generator
) -> Iterator[Trial]:
    """Steps from weights of all sizes, on long, short and sparse examples; one is nearly fitted."""
    shape = state.weights.shape
    runs, options = shape[0], np.resize(labels.options, shape[0])
    if labels.kind == "real":
        inside = [0.0, 0.1, *rng.uniform(options[1], options[0], runs - 4)]
        options[2:] = labels.predict(np.array(inside))
    for _ in range(_STEPS):
        x, y = rng.standard_normal((runs, shape[-1])), rng.permutation(options)
        x[1::2] *= x[1::2] ** 2 >= np.median(x[1::2] ** 2, axis=1, keepdims=True)
        lengths = length * rng.permutation(np.geomspace(0.03, 1, runs))
        x *= (lengths / np.linalg.norm(x, axis=1))[:, None]
        weights = (np.geomspace(1e-3, 1e3, runs) * rng.standard_normal(shape[::-1])).T
        weights[0] += (y[0] - weights[0] @ x[0] - 1e-4)[..., None] * x[0] / (x[0] @ x[0])
        before = with_parts(state, {"weights": weights})
        state = next_state(learner, before, x, y)
        yield Trial(before, x, y, state)


def _moved_on(state: Any, steps: int) -> Any:
    def later(leaf: Any) -> Any:
        return leaf if in_vector(leaf) or np.asarray(leaf).dtype == bool else leaf + steps

    return map_leaves(later, state)


def _close(first: Array, second: Array) -> bool:
    """Whether two batches of vectors agree, each to a share of its own size."""
    size = np.abs(second).max(axis=-1, keepdims=True)
    return first.shape == second.shape and bool((np.abs(first - second) <= _AGREE * size).all())
