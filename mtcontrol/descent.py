"""One step of a gradient learner, and what that step would do for each row of a pool."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array, row_blocks
from mtcontrol.goals import EUCLIDEAN
from mtcontrol.linear_systems import Recursion, state_vector
from mtcontrol.states import copied, select


@dataclass(frozen=True, eq=False, kw_only=True)
class Descent:
    """A loss and an optimiser, each with all of its optional parts filled in. ::

        g = ℓ′(wᵀx, y)·x,    w₊ = w + update(g)

    Attributes
    ----------
    slope, value, label_kinds, is_quadratic
        The loss's; see :class:`~mtcontrol.losses.Loss`. ``value`` is None where it has none.
    update, recursion, rate_at
        The optimiser's, as functions of its own state. ``recursion`` is None unless the optimiser
        is linear, and ``rate_at`` returns None where it has no rate.
    error_decreases
        The optimiser's quick way to try every row of a pool, or None.
    memory_of, state_of
        These take the optimiser's state out of the learner's, and put it back beside the weights.
    layers
        Those of a network, whose output and gradient take the place of wᵀx and g; or None.
    batched, built_in
        Whether the loss and the optimiser both work on all runs at once, and both are ours.
    """

    slope: Callable[[Array, Array], Array]
    value: Callable[[Array, Array], Array] | None
    label_kinds: tuple[str, ...]
    is_quadratic: bool
    update: Callable[[Array, Any, Array], tuple[Array, Any]]
    recursion: Callable[[Any], Recursion] | None
    rate_at: Callable[[Any], Any]
    error_decreases: Callable[..., Array] | None
    memory_of: Callable[[Any], Any]
    state_of: Callable[[Array, Any], Any]
    layers: Any
    batched: bool
    built_in: bool

    @property
    def has_class_rows(self) -> bool:
        """Whether the weights have a row for each class. Those of a network are one vector."""
        return "classes" in self.label_kinds and self.layers is None

    @property
    def is_least_squares(self) -> bool:
        """Whether it is a linear optimiser on the quadratic loss of a linear model."""
        return self.is_quadratic and self.recursion is not None and self.layers is None

    def output(self, w: Array, x: Array) -> Array:
        """The output on the examples ``x``, shape (..., d)."""
        if self.layers is None:
            return np.vecdot(w, x[..., None, :] if self.has_class_rows else x)
        return self.layers.outputs(w, x[..., None, :]).squeeze(-1 - self.layers.has_classes)

    def step(self, state: Any, x: Array, y: Array) -> Any:
        """The state after the examples ``x``, shape (..., d), with the labels ``y``."""
        w, gradient = state.weights, self._gradient(state.weights, x, y)
        change, memory = self.update(self.flatten(gradient), self.memory_of(state), self.flatten(w))
        return self.state_of(w + change.reshape(gradient.shape), memory)

    def _gradient(self, w: Array, x: Array, y: Array) -> Array:
        if self.layers is None:
            x = x[..., None, :] if self.has_class_rows else x
            return self.slope(np.vecdot(w, x), y)[..., None] * x
        # A network takes a set of examples, which here holds one.
        axis = -1 - self.layers.has_classes
        return self.layers.gradient(
            w, x[..., None, :], lambda o: np.expand_dims(self.slope(o.squeeze(axis), y), axis)
        )

    def flatten(self, weights: Array) -> Array:
        """The weights as an optimiser sees them, with the rows of all classes in one vector."""
        return weights.reshape(*weights.shape[:-2], -1) if self.has_class_rows else weights

    def next_recursion(self, state: Any) -> Recursion:
        """A and b of a linear optimiser's next step, with a leading axis of runs."""
        assert self.recursion is not None
        return Recursion(*self.recursion(self.memory_of(state))).of_runs(len(state.weights))

    def on_rows(self, state: Any, e: Array, pool: Any) -> Callable[[Array], Array]:
        """A function from the loss's slope on each row of a pool to the decrease in ‖e‖².

        e is the weights less the target. The slopes have shape (runs, N), or (runs, N, classes),
        and the decreases (runs, N).
        """
        if self.recursion is not None:
            recursion = self.next_recursion(state)
            drift = recursion.drift(state_vector(state)).reshape(e.shape)
            return _linear_decreases(-recursion.b[:, :1], drift, e, pool)
        return lambda slopes: np.array(
            [self._try_rows(state, run, each, e[run], pool) for run, each in enumerate(slopes)]
        )

    def _try_rows(self, state: Any, run: int, slopes: Array, e: Array, pool: Any) -> Array:
        """Try every row's gradient on copies of one run's optimiser."""
        if self.error_decreases is not None and not self.has_class_rows:
            return self.error_decreases(select(self.memory_of(state), run), slopes, e, pool.X)
        decreases, before = (
            np.empty(len(pool)),
            (self.memory_of(state), self.flatten(state.weights)),
        )
        for rows in row_blocks(len(pool), e.size):
            gradients = slopes[rows].reshape(len(rows), -1, 1) * pool.rows(rows)[:, None]
            copies = copied(select(before, np.full(len(rows), run)))
            change, _ = self.update(gradients.reshape(len(rows), -1), *copies)
            decreases[rows] = EUCLIDEAN.error_decrease(
                np.broadcast_to(e.ravel(), change.shape), change
            )
        return decreases


def _linear_decreases(rate: Array, drift: Array, e: Array, pool: Any) -> Callable[[Array], Array]:
    """For a step Δ = drift − η·s·x with the slope s, one product with the pool gives all of::

    −⟨2e + drift, drift⟩ + ηs·(2⟨e + drift, x⟩ − ηs‖x‖²)
    """
    runs, free_response = len(e), EUCLIDEAN.error_decrease(e, drift)[:, None]
    pull = pool.outputs(2 * (e + drift)).reshape(runs, -1, len(pool))

    def decreases(slopes: Array) -> Array:
        # The arrays are as long as the pool, so they are reused in place.
        step = rate[..., None] * slopes.reshape(runs, len(pool), -1).mT
        each = step * pool.squared_norms
        np.subtract(pull, each, out=each)
        each *= step
        total = each[:, 0] if each.shape[1] == 1 else each.sum(axis=1)
        return np.add(free_response, total, out=each[:, 0])

    return decreases
