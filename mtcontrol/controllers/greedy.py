"""The controller of both papers: look one step ahead."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.controllers.improvement import Improvement, Terms
from mtcontrol.controllers.protocol import BatchController, as_batch
from mtcontrol.controllers.search.ball import best_in_ball
from mtcontrol.controllers.search.box import best_in_box
from mtcontrol.controllers.search.latent import best_decoded
from mtcontrol.controllers.search.logistic import score_steps
from mtcontrol.controllers.search.pool import Candidates, score_pool
from mtcontrol.learners import QuadraticLearner
from mtcontrol.signals import Batch, Belief, Context, Example, Examples, Gaussian
from mtcontrol.signals.batch import for_each_run
from mtcontrol.spaces import Ball, Box, LatentSpace, Pool, RescalablePool

_LABELS = np.array([1.0, -1.0])


@dataclass(frozen=True, eq=False)
class _TargetOutputs(Batch):
    """θᵀx for each row of the pool, which is worth computing only once."""

    values: Array


@dataclass(frozen=True)
class Greedy(BatchController):
    """Shows the example that most lowers the expected squared error in one step, (3.1). ::

        (x, y) = argmax T,    E‖θ̂₊ − θ‖² = E‖θ̂ − θ‖² − τT

    The choice is deterministic. It is the global maximum on a ball, on a pool, and on a box with up
    to two free coordinates. On a larger box or a latent space it is the best of several ascents.

    Any learner but the quadratic one is taught from a pool of fixed rows, as if the belief's mean
    were exact: the example is the one that leaves it nearest the target. On the logistic learners
    that is IMT, JEDI and AMT's Algorithm 1.
    """

    def terms(self, belief: Belief | Gaussian, context: Context, example: Example) -> Terms:
        """Lemma 3.1's exploration, exploitation and regularisation for one example."""
        beliefs, contexts = as_batch(belief, context)
        self._init(beliefs, contexts)
        if not isinstance(context.learner, QuadraticLearner) or example.y is None:
            raise ValueError("Lemma 3.1's terms need a quadratic learner and a labelled example")
        x = _checks.array("example.x", example.x, (context.space.dim,))
        T = _improvement(beliefs, contexts, np.array([example.y]))
        return Terms(*(term.item() for term in T.terms(x[None, None])))

    def candidates(self, belief: Belief | Gaussian, context: Context) -> Candidates:
        """The score of every row of a pool, with the label and the scale that earn it."""
        beliefs, contexts = as_batch(belief, context)
        memory = self._init(beliefs, contexts)
        if not isinstance(context.space, Pool):
            raise ValueError(
                f"only a pool has candidates to list, but the space is {context.space}"
            )
        return self._score_pool(beliefs, memory, contexts).select(0)

    def _init(self, belief: Belief, context: Context) -> Batch:
        if belief.mean is None or belief.covariance is None:
            raise ValueError(
                "controller Greedy needs an observer that estimates the learner's weights, "
                "such as FullState, OpenLoop or Kalman"
            )
        if not isinstance(context.learner, QuadraticLearner):
            _require_fixed_rows(context)
            return Batch()
        if not isinstance(context.space, Pool):
            return Batch()
        return _TargetOutputs(for_each_run(context.space.outputs(context.target), len(context.run)))

    def _step(self, belief: Belief, memory: Batch, context: Context) -> tuple[Examples, Batch]:
        if isinstance(context.space, Pool):
            return self._score_pool(belief, memory, context).best(context.space), memory
        return _synthesise(belief, context), memory

    def _score_pool(self, belief: Belief, memory: Batch, context: Context) -> Candidates:
        if isinstance(memory, _TargetOutputs):
            return score_pool(belief, memory.values, context)
        return score_steps(belief, context)


def _require_fixed_rows(context: Context) -> None:
    if not isinstance(context.space, Pool) or isinstance(context.space, RescalablePool):
        raise ValueError(
            f"controller Greedy cannot teach {context.learner} from {context.space}: it can search "
            "a continuous range of examples for a QuadraticLearner only; use a Pool"
        )


def _synthesise(belief: Belief, context: Context) -> Examples:
    """Maximise T for each label, and keep the better one."""
    runs = len(belief.mean)
    if runs > 1 and all((part == part[0]).all() for part in (belief.mean, belief.covariance)):
        # Without feedback all runs hold one belief, and one search serves them.
        return _synthesise(belief.select(np.array([0])), context).select(np.zeros(runs, dtype=int))
    T, space = _improvement(belief, context, _LABELS), context.space
    if isinstance(space, Box):
        x = best_in_box(T, space)
    elif isinstance(space, Ball):
        x = best_in_ball(T, space)
    else:
        x = best_decoded(T, _checks.instance("examples", space, LatentSpace, "a built-in space"))
    better = T(x).reshape(-1, 2).argmax(axis=1)
    return Examples.synthesised(x[2 * np.arange(len(better)) + better, 0], _LABELS[better])


def _improvement(belief: Belief, context: Context, labels: Array) -> Improvement:
    """A problem for each run and label, the labels varying fastest."""
    runs = len(belief.mean)
    return Improvement(
        context.learner.rate,
        target=for_each_run(context.target, runs * len(labels)),
        error=np.repeat(belief.mean - context.target, len(labels), axis=0),
        covariance=np.repeat(belief.covariance, len(labels), axis=0),
        label=np.tile(labels, runs),
    )
