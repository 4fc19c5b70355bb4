"""What the greedy teacher would show without further feedback: the sequence to beat."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from mtcontrol.controllers.greedy import Greedy
from mtcontrol.observers.full_state import FullState
from mtcontrol.observers.gaussian_belief import GaussianBelief
from mtcontrol.observers.kalman import GaussianObserver, OpenLoop
from mtcontrol.signals import Belief, Context, Examples


def greedy_steps(belief: Belief, context: Context) -> Iterator[tuple[Examples, Belief]]:
    """The greedy examples of a batch of runs, step after step, each with the belief after it.

    The teacher's own observer predicts, so that without feedback these are the very examples of the
    greedy teacher, down to how round-off breaks a tie.
    """
    greedy, (observer, belief) = Greedy(), _predictor(belief, context)
    memory, nothing = greedy._init(belief, context), np.full(len(context.run), np.nan)
    lost = nothing[:, None] if belief.certain else nothing
    for step in count(context.step + 1):
        examples, memory = greedy._step(belief, memory, context)
        belief = observer.step(belief, examples, lost, context)
        context = replace(context, step=step, available=context.left_after(examples))
        yield examples, belief


def sequence_of(run: int, steps: Sequence[Examples]) -> Examples:
    """One run's examples from each step's batch; the leading axis becomes time."""
    return Examples.stack([examples.of_run(run) for examples in steps])


def _predictor(belief: Belief, context: Context) -> tuple[Any, Belief]:
    """An observer that can step this belief, and the belief in the form that it needs."""
    if belief.certain:
        return FullState(), Belief.exactly(belief.learner_state)
    if not isinstance(belief, GaussianBelief):
        trace = belief.covariance.trace(axis1=-2, axis2=-1)
        belief = GaussianBelief(belief.mean, belief.covariance, peak_trace=trace)
    own = isinstance(context.observer, GaussianObserver)
    return context.observer if own else OpenLoop(), belief
