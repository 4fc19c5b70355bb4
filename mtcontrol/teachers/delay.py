"""Delayed feedback, for any observer.

The observer runs k steps behind, where each measurement meets the example that it belongs to. From
there it predicts over the k examples still pending, as if their feedback had been lost. For a
Kalman filter that is the posterior on all that has arrived. It is the idea of the Smith predictor.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Stream
from mtcontrol.signals import ON_LAST_FEEDBACK, Belief, Context, Examples, PerRun
from mtcontrol.states import protected


@dataclass(frozen=True, eq=False)
class DelayBuffer(PerRun):
    """The belief k steps ago with the rows that were available then, and the examples since.

    ``pending`` has axes (runs, k), the oldest first. Before step k its first places are blank.
    """

    belief: Belief
    available: Array | None
    pending: Examples

    _stored_as = "delay buffer"

    @staticmethod
    def at_start(belief: Belief, delay: int, context: Context) -> DelayBuffer:
        """Before the first example."""
        shape = (len(context.run), delay)
        x, index = np.zeros((*shape, context.space.dim)), np.zeros(shape, dtype=int)
        return DelayBuffer(belief, context.available, Examples(x, np.zeros(shape), index))

    @property
    def oldest(self) -> Examples:
        """The examples whose feedback comes next."""
        return _at(self.pending, 0)

    def at(self, place: int) -> Examples:
        """The pending examples at one of the k places."""
        return _at(self.pending, place)

    def step(
        self, observer: Any, examples: Examples, measurement: Array, context: Context
    ) -> tuple[Belief, DelayBuffer]:
        """The belief now, after these examples and the measurement on the oldest ones."""
        delay, run = self.pending.y.shape[1], context.run
        parts = zip(_parts(self.pending), _parts(examples), strict=True)
        pending = Examples(*(np.concatenate([old[:, 1:], new[:, None]], 1) for old, new in parts))
        then = context.at(max(context.step - delay, 0), run, self.available, Stream.OBSERVER)
        belief = self.belief
        if context.step >= delay:
            belief, then = _stepped(observer, belief, self.oldest, measurement, then)
        late, now = DelayBuffer(belief, then.available, pending), protected(belief)
        then = then.at(then.step, run, then.available, Stream.FORECAST)
        for place in range(max(delay - context.step - 1, 0), delay):
            now, then = _stepped(observer, now, _at(pending, place), np.nan * measurement, then)
        return now.replaced(**{name: vars(belief)[name] for name in ON_LAST_FEEDBACK}), late

    def caught_up(self, observer: Any, measurements: list[Array], context: Context) -> Belief:
        """The belief now, given a measurement on each of the pending examples, the oldest first."""
        delay, count = self.pending.y.shape[1], len(measurements)
        belief = protected(self.belief)
        then = context.at(context.step - count, context.run, self.available, Stream.OBSERVER)
        for place, measurement in enumerate(measurements, start=delay - count):
            belief, then = _stepped(observer, belief, self.at(place), measurement, then)
        return belief


def _stepped(
    observer: Any, belief: Belief, examples: Examples, measurement: Array, context: Context
) -> tuple[Belief, Context]:
    return observer.step(belief, examples, measurement, context), context.after(examples)


def _parts(examples: Examples) -> tuple[Array, ...]:
    return examples.x, examples.y, examples.index


def _at(pending: Examples, place: int) -> Examples:
    return Examples(*(part[:, place].copy() for part in _parts(pending)))
