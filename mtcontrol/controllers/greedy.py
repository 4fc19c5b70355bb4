"""The controller of both papers: look one step ahead."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol.controllers.base import BuiltInController, require_weights, with_run_axis
from mtcontrol.controllers.candidates import Candidates
from mtcontrol.controllers.cost import LessCost
from mtcontrol.controllers.first_order import FirstOrder
from mtcontrol.controllers.improvement import ExpectedImprovement, WeightedSum, warn_if_indifferent
from mtcontrol.controllers.least_squares import LeastSquaresImprovement, Polynomial, Terms, terms
from mtcontrol.controllers.lookahead import Lookahead
from mtcontrol.goals import require_euclidean
from mtcontrol.search.objective import Objective
from mtcontrol.signals import Belief, Context, Example, Examples, Gaussian
from mtcontrol.states import leaves


@dataclass(frozen=True)
class Greedy(BuiltInController):
    """Shows the example that most lowers the expected squared error in one step. ::

        (x, y) = argmax T,    E‖θ̂₊ − θ‖² = E‖θ̂ − θ‖² − τT

    T is the *expected improvement*, and the rule is equation (3.1) of the SMTL paper. If the goal
    is a loss, the controller lowers that loss in place of the squared error. For a learner with
    mini-batches the step is the pending update: the batch so far with this example.

    The expectation is exact for a linear learner. Any other learner is taught as if the belief's
    mean were exact. On the logistic, the momentum and the attentive learner, that gives iterative
    machine teaching (IMT), JEDI, and Algorithm 1 of attentive machine teaching (AMT). A rate that
    the observer estimates is taken as exact too, unless the belief is a mixture over several rates.
    For a classroom the members' errors are summed.

    The choice is deterministic, and a tie goes to the first row and the first label. On a pool it
    is the global maximum. For the quadratic loss with ``SGD``, binary labels and a goal without a
    metric, it is also the global maximum on a ball, and on a box with up to two free coordinates.
    Elsewhere it is the best of several local searches.

    Parameters
    ----------
    cost : callable, optional
        ``cost(x, y)`` gives a number for one example, of shape (d,), with its label. That number is
        subtracted from the example's improvement, and so is in units of the squared error, or of
        the loss. With a cost, the choice in any space but a pool is the best of several local
        searches.

    Warns
    -----
    UserWarning
        If no example changes the goal in one step, so that there is nothing to choose by.

    See Also
    --------
    Planner : Looks several examples ahead.

    Examples
    --------
    >>> problem = mt.Problem(mt.QuadraticLearner(0.5), [1, 0], mt.Pool([[0, 1], [-1, 0]]))
    >>> mt.teachers.omniscient().start(problem, initial=[0, 0]).ask()
    Example(x=array([-1.,  0.]), y=-1.0, index=1, probe=False)
    """

    cost: Callable[[Array, float], float] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.cost is not None:
            checks.instance("cost", self.cost, Callable, "a function of an example's x and y")

    def init(self, belief: Belief, context: Context) -> None:
        """Refuse an observer or a learner that does not fit. This controller has no memory."""
        require_weights("controller Greedy", belief)
        context.model.require_runs_apart()

    def step(self, belief: Belief, memory: Any, context: Context) -> tuple[Examples, Any]:
        """The greedy example of each run: build the objective, and let the space maximise it."""
        space, runs = context.space, len(belief.mean)
        if runs > 1 and not space.has_rows and _all_alike(belief):
            # Without feedback all runs hold one belief, and one search serves them.
            first = np.zeros(runs, dtype=int)
            return Greedy.step(self, belief.select(first[:1]), None, context)[0].select(
                first
            ), memory
        improvement = self._net_improvement(belief, context)
        if space.has_rows:
            candidates = improvement.candidates(context)
            warn_if_indifferent(candidates.scores)
            return candidates.best(space), memory
        x = maximise(space, improvement.objective(space))
        return improvement.best_examples(x, space.labels), memory

    def candidates(self, belief: Belief | Gaussian, context: Context) -> Candidates:
        """The expected improvement of every row of a pool, with its best label and scale."""
        beliefs, contexts = with_run_axis(belief, context)
        self.init(beliefs, contexts)
        if not context.space.has_rows:
            raise ValueError(
                f"only a pool has candidates to list, but the space is {context.space}"
            )
        return self._net_improvement(beliefs, contexts).candidates(contexts).select(0)

    def terms(self, belief: Belief | Gaussian, context: Context, example: Example) -> Terms:
        """The exploration, exploitation and regularisation of one example; see :class:`Terms`."""
        beliefs, _ = with_run_axis(belief, context)
        require_weights("controller Greedy", beliefs)
        require_euclidean("Lemma 3.1", context.goal)
        if (rate := context.model.rate) is None or example.y is None:
            raise ValueError("Lemma 3.1's terms need the LMS learner and a labelled example")
        x = checks.array("example.x", example.x, (context.space.dim,))
        mean, C = beliefs.mean[0], beliefs.covariance[0]
        rate = rate if beliefs.rate is None else float(beliefs.rate[0])
        parts = terms(rate, x @ x, x @ C @ x, (mean - context.target) @ x, mean @ x - example.y)
        return Terms(*map(float, parts))

    def _net_improvement(self, belief: Belief, context: Context) -> ExpectedImprovement:
        improvement = self._expected_improvement(belief, context)
        return improvement if self.cost is None else LessCost(improvement, self.cost, context)

    def _expected_improvement(self, belief: Belief, context: Context) -> ExpectedImprovement:
        if context.of_members:
            return self._sum_over_members(belief, context)
        if belief.mixture is not None:
            return self._mean_over_rates(belief.mixture, context)
        return self._of_one_learner(_at_end_of_batch(belief, context), context)

    def _of_one_learner(self, belief: Belief, context: Context) -> ExpectedImprovement:
        """Lemma 3.1 where it holds, and otherwise the learner's own step."""
        if context.model.is_least_squares and context.goal.is_euclidean:
            return LeastSquaresImprovement(belief, context)
        descent = context.model.descent
        if descent and descent.layers and context.goal.is_loss:
            return FirstOrder(belief, context)
        return Lookahead(belief, context)

    def _mean_over_rates(self, mixture: Any, context: Context) -> ExpectedImprovement:
        """Each rate η has the weight P(η)/η², as the effect of a step on the error grows as η².

        With P(η) alone, the fear of a high rate would lead to examples that move the learner too
        little either to teach it or to show its rate.
        """
        pairs = zip(mixture.beliefs, mixture.rates[0].tolist(), strict=True)
        each = [self._expected_improvement(belief, context.at_rate(rate)) for belief, rate in pairs]
        weights = mixture.probabilities / mixture.rates**2
        return WeightedSum(each, weights / weights.sum(axis=1, keepdims=True))

    def _sum_over_members(self, belief: Belief, context: Context) -> ExpectedImprovement:
        members = zip(belief.members or _rows_of(belief), context.members, strict=True)
        each: list[Any] = [self._expected_improvement(*member) for member in members]
        # Known learners on a pool are quicker to score one by one than through d × d matrices.
        one_by_one = belief.certain and context.space.has_rows
        if one_by_one or not all(isinstance(member, Polynomial) for member in each):
            return WeightedSum(each)
        return Polynomial.sum(each)


def maximise(space: Any, objective: Objective) -> Array:
    """The space's best x for each of the objective's functions."""
    x = np.asarray(space.maximise(objective), dtype=float)
    if x.shape != (shape := (len(objective.guesses), space.dim)):
        name = type(space).__name__
        raise ShapeError(f"the value of {name}.maximise must have shape {shape}, got {x.shape}")
    return x


def _at_end_of_batch(belief: Belief, context: Context) -> Belief:
    """The belief about a learner whose next example fills its batch, and so brings the update."""
    if context.model.batch_size == 1:
        return belief
    return belief.with_memory(context.model.at_end_of_batch(context.believed_state(belief)))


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
