"""The controller of both papers: look one step ahead."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers import least_squares
from mtcontrol.controllers.candidates import Candidates
from mtcontrol.controllers.fall import Fall, Sum
from mtcontrol.controllers.lookahead import Lookahead
from mtcontrol.controllers.polynomial import Polynomial
from mtcontrol.controllers.protocol import BatchController, as_batch, require_weights, vouched
from mtcontrol.learners.model import Model
from mtcontrol.search.improvement import Terms, terms
from mtcontrol.signals import Belief, Context, Example, Examples, Gaussian
from mtcontrol.signals.state import for_each_run, leaves


@dataclass(frozen=True)
class Greedy(BatchController):
    """Shows the example that most lowers the expected squared error in one step, (3.1). ::

        (x, y) = argmax T,    E‖θ̂₊ − θ‖² = E‖θ̂ − θ‖² − τT

    The expectation is exact for a linear learner. Any other is taught as if the belief's mean were
    exact, which on the logistic learners is IMT, JEDI and AMT's Algorithm 1. A rate that the
    observer estimates is taken as exact too. For a classroom the members' errors are summed.

    The choice is deterministic, and of examples that tie it is the first row and the first label.
    It is the global maximum on a pool. For the quadratic loss with SGD and binary labels it is so
    on a ball too, and on a box with up to two free coordinates. Elsewhere it is the best of several
    ascents.

    See Also
    --------
    Planner : Looks as far as a horizon.

    Examples
    --------
    >>> problem = mt.Problem(mt.QuadraticLearner(0.5), [1, 0], mt.Pool([[0, 1], [-1, 0]]))
    >>> mt.teachers.omniscient().start(problem, initial=[0, 0]).ask()
    Example(x=array([-1.,  0.]), y=-1.0, index=1, probe=False)
    """

    def terms(self, belief: Belief | Gaussian, context: Context, example: Example) -> Terms:
        """Lemma 3.1's exploration, exploitation and regularisation for one example."""
        beliefs, contexts = as_batch(belief, context)
        require_weights("controller Greedy", beliefs)
        if (rate := Model.of(contexts).rate) is None or example.y is None:
            raise ValueError(
                "Lemma 3.1's terms need a plain quadratic learner and a labelled example"
            )
        x = checks.array("example.x", example.x, (context.space.dim,))
        mean, C = beliefs.mean[0], beliefs.covariance[0]
        rate = rate if beliefs.rate is None else float(beliefs.rate[0])
        parts = terms(rate, x @ x, x @ C @ x, (mean - context.target) @ x, mean @ x - example.y)
        return Terms(*map(float, parts))

    def candidates(self, belief: Belief | Gaussian, context: Context) -> Candidates:
        """The score of every row of a pool, with the label and the scale that earn it."""
        beliefs, contexts = as_batch(belief, context)
        memory = self.init(beliefs, contexts)
        if not context.space.has_rows:
            raise ValueError(
                f"only a pool has candidates to list, but the space is {context.space}"
            )
        return self._candidates(beliefs, memory, contexts).select(0)

    def init(self, belief: Belief, context: Context) -> Array | None:
        """For the plain learner on a pool, θᵀx for each row: it is worth computing only once."""
        require_weights("controller Greedy", belief)
        if not context.space.has_rows or Model.of(context).rate is None:
            return None
        return for_each_run(context.space.outputs(context.target), len(context.run))

    @vouched
    def step(
        self, belief: Belief, memory: Array | None, context: Context
    ) -> tuple[Examples, Array | None]:
        """The greedy example of each run."""
        if context.space.has_rows:
            return self._candidates(belief, memory, context).best(context.space), memory
        runs = len(context.run)
        if runs > 1 and _all_alike(belief):
            # Without feedback all runs hold one belief, and one search serves them.
            first = np.zeros(runs, dtype=int)
            return self._synthesised(belief.select(first[:1]), context).select(first), memory
        return self._synthesised(belief, context), memory

    def _candidates(self, belief: Belief, outputs: Array | None, context: Context) -> Candidates:
        if self._is_lemma_3_1(belief, context):
            return least_squares.score_pool(belief, outputs, context)
        return self._total_fall(belief, context).candidates(context)

    def _synthesised(self, belief: Belief, context: Context) -> Examples:
        if self._is_lemma_3_1(belief, context):
            return least_squares.synthesise(belief, context)
        return self._total_fall(belief, context).best_examples(context.space)

    def _is_lemma_3_1(self, belief: Belief, context: Context) -> bool:
        """Whether the closed form for one known least-squares learner applies."""
        return Model.of(context).least_squares and belief.rate is None

    def _total_fall(self, belief: Belief, context: Context) -> Fall:
        if not context.of_members:
            return self._fall(belief, context)
        members = zip(belief.members or _rows_of(belief), context.members, strict=True)
        falls: list[Any] = [self._fall(*member) for member in members]
        return Polynomial.sum(falls) if {*map(type, falls)} == {Polynomial} else Sum(falls)

    def _fall(self, belief: Belief, context: Context) -> Fall:
        """One learner's. A known one on a pool needs none of a polynomial's d × d forms."""
        known_on_pool = belief.certain and belief.rate is None and context.space.has_rows
        if Model.of(context).rate is None or known_on_pool:
            return Lookahead(belief, context)
        return Polynomial.of(belief, context)


def _rows_of(belief: Belief) -> list[Belief]:
    """The members of a belief that was made by hand, from a mean and a covariance."""
    rows = zip(belief.mean.swapaxes(0, 1), belief.covariance.swapaxes(0, 1), strict=True)
    return [Belief(*row, certain=belief.certain) for row in rows]


def _all_alike(belief: Belief) -> bool:
    parts = [
        (each.mean, each.covariance, each.state_covariance, each.learner_state, each.rate)
        for each in belief.members or [belief]
    ]
    return all(np.all(leaf == leaf[0]) for _, leaf in leaves(parts) if np.ndim(leaf))
