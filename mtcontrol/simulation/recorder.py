"""Writing down what happens in each run."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.signals import Belief, Examples
from mtcontrol.signals.example import NO_ROW
from mtcontrol.spaces import Pool, RescalablePool, Space

# Full covariances are kept unasked while they take no more than this many bytes.
_SMALL = 10**8


class Recorder:
    """The arrays of a :class:`Result`, filled in step by step for the runs that are still going."""

    def __init__(
        self,
        shape: tuple[int, int],
        learner_dim: int,
        space: Space,
        belief: Belief,
        keep_covariances: bool | None,
    ) -> None:
        (self.runs, self.steps), d = shape, space.dim
        whole_rows = isinstance(space, Pool) and not isinstance(space, RescalablePool)
        self._pool: Any = space if whole_rows else None
        self._at_states: dict[str, tuple[int, ...]] = {"states": (learner_dim,), "error": ()}
        self._at_steps: dict[str, tuple[int, ...]] = dict.fromkeys(
            ("labels", "feedback", "innovations", "innovation_variances", "indices"), ()
        )
        if not whole_rows:
            self._at_steps["shown"] = (d,)
        if belief.mean is not None:
            self._at_states["means"] = (d,)
        if belief.covariance is not None:
            self._at_states["covariance_trace"] = ()
            small = 8 * self.runs * (self.steps + 1) * d * d <= _SMALL
            if not belief.certain and (small if keep_covariances is None else keep_covariances):
                self._at_states["covariances"] = (d, d)

    @property
    def size(self) -> int:
        """The bytes that the record will take."""
        entries = sum(map(math.prod, [*self._at_states.values(), *self._at_steps.values()]))
        return 8 * self.runs * (self.steps + 1) * entries

    def allocate(self) -> None:
        """Make the arrays."""
        self._arrays: dict[str, Array] = {
            name: np.full((self.runs, length, *axes), NO_ROW if name == "indices" else np.nan)
            for length, shapes in ((self.steps + 1, self._at_states), (self.steps, self._at_steps))
            for name, axes in shapes.items()
        }
        self._lengths = np.zeros(self.runs, dtype=int)

    def record_state(
        self, runs: Array, step: int, weights: Array, error: Array, belief: Belief
    ) -> None:
        """Note the learners and the beliefs after ``step`` examples."""
        self._lengths[runs] = step
        self._write(runs, step, states=weights, error=error, means=belief.mean)
        if belief.covariance is not None:
            trace = 0.0 if belief.certain else belief.covariance.trace(axis1=-2, axis2=-1)
            self._write(runs, step, covariances=belief.covariance, covariance_trace=trace)

    def record_step(
        self, runs: Array, step: int, examples: Examples, measurement: Any, belief: Belief
    ) -> None:
        """Note the examples of a step, and the feedback on them if that is a single number."""
        self._write(
            runs,
            step,
            shown=examples.x,
            labels=examples.y,
            indices=examples.index,
            feedback=measurement if np.ndim(measurement) == 1 else None,
            innovations=belief.innovation,
            innovation_variances=belief.innovation_variance,
        )

    def finish(self) -> dict[str, Any]:
        """The arrays by the names of a result's fields. A run that stopped holds its last state."""
        arrays = dict(self._arrays, lengths=self._lengths)
        for run in np.flatnonzero(self._lengths < self.steps):
            for name in self._at_states:
                arrays[name][run, self._lengths[run] :] = arrays[name][run, self._lengths[run]]
        if self._pool is not None:
            arrays["shown"] = self._pool.rows(np.unique(arrays["indices"][arrays["indices"] >= 0]))
        return arrays

    def _write(self, runs: Array, step: int, **values: Any) -> None:
        for name, value in values.items():
            if value is not None and name in self._arrays:
                self._arrays[name][runs, step] = value
