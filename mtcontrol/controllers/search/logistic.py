"""Scoring every row of a pool for the logistic learners.

A learner steps to w₊ = w − ηd. For a vector u, the *gain* of an example is 2⟨u, d⟩ − η‖d‖². With
u = w − w* that is the fall in ‖w − w*‖², over η. The surrogate teacher knows no w, and uses u = 0.

Arrays over examples have the shape (labels, runs, N): one label a row, or both.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.controllers.improvement import dot
from mtcontrol.controllers.search.attentive import attentive_gains, row_blocks
from mtcontrol.controllers.search.pool import Candidates
from mtcontrol.learners import AttentiveLearner, LogisticLearner, MomentumLearner
from mtcontrol.learners.logistic import slope
from mtcontrol.signals import Belief, Context, LearnerState
from mtcontrol.spaces import Pool


def is_logistic(learner: Any) -> bool:
    """Whether the formulas here describe this learner, which a subclass's own step may not obey."""
    return isinstance(learner, LogisticLearner) and type(learner).step is LogisticLearner.step


def score_steps(belief: Belief, context: Context) -> Candidates:
    """How far each row would bring the learner towards the target, if it were at the mean."""
    pool, learner = context.space, context.learner
    labels, state = possible_labels(pool), believed_state(belief, belief.mean, context)
    if not is_logistic(learner):
        return with_better_label(_by_trial(state, labels, context), labels, context)
    slopes = slope(pool.outputs(belief.mean), labels)
    scores = gains(learner, state, slopes, belief.mean - context.target, pool)
    return with_better_label(scores, labels, context)


def gains(
    learner: LogisticLearner, state: LearnerState, slopes: Array, u: Array, pool: Pool
) -> Array:
    """The gain of each example, whose gradient is its slope s times x, for u of shape (runs, d).

    Without attention d = m + sx, where m = γv, and one product with the pool gives all of::

        2⟨u, m⟩ − η‖m‖² + s·(2⟨u − ηm, x⟩ − ηs‖x‖²)
    """
    if isinstance(learner, AttentiveLearner):
        return attentive_gains(learner, state, slopes, u, pool)
    rate, m = learner.rate, np.zeros_like(u)
    if isinstance(learner, MomentumLearner):
        m = learner._velocity(state.velocity, 0.0)
    coasting = dot(2 * u - rate * m, m)[:, None]
    pull = pool.outputs(2 * (u - rate * m))
    return coasting + slopes * (pull - rate * slopes * pool.squared_norms)


def possible_labels(pool: Pool) -> Array:
    """The labels that each row may be shown with, shape (labels, 1, N)."""
    if pool.y is not None:
        return pool.y[None, None]
    return np.broadcast_to(np.array([1.0, -1.0])[:, None, None], (2, 1, len(pool)))


def with_better_label(scores: Array, labels: Array, context: Context) -> Candidates:
    """Each row with the label that scores more, and with +1 in a tie."""
    if len(labels) == 1:
        return Candidates.of(scores[0], labels[0], context)
    better = np.where(scores[0] >= scores[1], labels[0], labels[1])
    return Candidates.of(scores.max(axis=0), better, context)


def believed_state(belief: Belief, weights: Array, context: Context) -> LearnerState:
    """The assumed learner at these weights. Memory that the belief lacks is taken to be fresh."""
    fresh = context.learner.init(weights)
    return LearnerState(
        weights,
        fresh.velocity if belief.velocity is None else belief.velocity,
        fresh.information if belief.information is None else belief.information,
    )


def _by_trial(state: LearnerState, labels: Array, context: Context) -> Array:
    """For a learner without a formula here: step a copy of it on every example."""
    pool, learner = context.space, context.learner
    error = state.weights - context.target
    fall = np.empty((len(labels), len(error), len(pool)))
    for rows in row_blocks(np.arange(len(pool)), pool.dim):
        for label, run in np.ndindex(fall.shape[:2]):
            copies = state.select(np.full(len(rows), run))
            after = learner.step(copies, pool.rows(rows), labels[label, 0, rows])
            move = state.weights[run] - after.weights
            fall[label, run, rows] = dot(2 * error[run] - move, move)
    return fall / getattr(learner, "rate", 1.0)
