"""A self-tuning regulator: an observer that estimates a model's gains, and a controller on those.

Over one batch, the logits Z of a :class:`KernelLearner` are taken to change as in an ARX model::

    ΔZ = Σ gain·(the batch's responses under that kernel) + momentum·(the previous ΔZ)
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array, square_root
from mtcontrol.controllers.base import BuiltInController
from mtcontrol.learners.losses import Softmax, one_hot
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.states import for_each_run

# Each batch counts this much less than the next, as a model's response changes while it learns.
_FORGETTING = 0.9
# Each pick is the best of so many random rows. That is quick, and keeps a few from taking over.
_CANDIDATES = 32


class Regression(NamedTuple):
    """The sums Σ φφᵀ and Σ φ·ΔZ of least squares, over the regressors φ of the batches so far."""

    squares: Array
    products: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class TunedBelief(Belief):
    """The mean is Z as it is predicted after the batch so far, and ``start`` is Z before it.

    ``regressors`` has a row for each kernel, and the previous ΔZ as its last. ``gains`` has their
    estimated factors.
    """

    start: Array = field(repr=False)
    regressors: Array = field(repr=False)
    regression: Regression = field(repr=False)
    gains: Array


@dataclass(frozen=True, eq=False)
class SelfTuning:
    """Predicts the logits within a batch, and corrects its gains by the logits that follow it.

    That is recursive least squares with forgetting. ``earlier`` is the regression of a lesson that
    this one takes over from.
    """

    earlier: Regression | None = None

    measures: ClassVar[str] = "weights"

    def init(self, measurement: Array, context: Context) -> Belief:
        """The belief at the first logits, shape (runs, N × classes)."""
        count = len(context.learner.kernels) + 1
        sums = self.earlier or Regression(np.zeros((count, count)), np.zeros(count))
        regression = Regression(*(for_each_run(each, len(measurement)) for each in sums))
        return _new_batch(measurement, np.zeros_like(measurement), regression, context)

    def step(
        self, belief: Belief, examples: Examples, measurement: Array, context: Context
    ) -> Belief:
        """Add a row to the batch. The measurement is NaN until the model has learned from it."""
        assert isinstance(belief, TunedBelief)
        regressors = belief.regressors.copy()
        regressors[:, :-1] += context.learner.responses(belief.start, examples.x, examples.y)
        if np.isnan(measurement[0, 0]):
            mean = belief.start + (belief.gains[:, None] @ regressors)[:, 0]
            return belief.replaced(mean=mean, regressors=regressors)
        change, (squares, products) = measurement - belief.start, belief.regression
        regression = Regression(
            _FORGETTING * squares + regressors @ regressors.mT,
            _FORGETTING * products + np.vecdot(regressors, change[:, None]),
        )
        return _new_batch(measurement, change, regression, context)


def _new_batch(Z: Array, change: Array, regression: Regression, context: Context) -> TunedBelief:
    gains = np.array([_gains(*own, context.learner.gains) for own in zip(*regression, strict=True)])
    regressors = np.zeros((*gains.shape, Z.shape[1]))
    regressors[:, -1] = change
    mean = Z + gains[:, -1:] * change
    return TunedBelief(mean, start=Z, regressors=regressors, regression=regression, gains=gains)


def _gains(squares: Array, products: Array, assumed: Array) -> Array:
    """Least squares with no negative gain, and with a momentum of at most 1.

    Until the batches show that rows move the model, the gains are the assumed learner's.
    """
    from scipy.optimize import nnls

    root = square_root(squares)
    gains = nnls(root, np.linalg.lstsq(root, products)[0])[0]
    return np.r_[gains[:-1] if gains[:-1].any() else assumed, min(gains[-1], 1)]


@dataclass(frozen=True)
class KernelGreedy(BuiltInController):
    """Picks the row that most lowers the predicted cross-entropy of the *other* rows.

    Let row i have the probabilities p and the error E, and let row j have the error e. With k for
    the sum of the kernels at (i, j), each times its gain, that fall is to second order::

        Σᵢ k·Eᵀe − ½k²·eᵀ(diag p − ppᵀ)e

    The second term is divided by the number of places that are left in the batch, as later picks
    can undo an overshoot. In full, it would make a model with a high rate get only harmless rows.
    Leaving the row itself out keeps one with a wrong label from earning its own pick.
    """

    def step(self, belief: Belief, memory: None, context: Context) -> tuple[Examples, None]:
        """The best of a few random rows for each run."""
        runs = range(len(belief.mean))
        rows = np.array([_best_row(belief.select(run), context.select(run)) for run in runs])
        return Examples(context.space.rows(rows), context.space.y[rows], rows), memory


def _best_row(belief: Any, context: Context) -> int:
    learner, y = context.learner, context.space.y
    left = np.arange(len(y)) if context.available is None else np.flatnonzero(context.available)
    rows = context.rng.choice(left, min(_CANDIDATES, len(left)), replace=False)
    E = Softmax().slope(learner.logits(belief.mean), y)
    e, p = Softmax().slope(learner.logits(belief.start)[rows], y[rows]), E + one_hot(y, E.shape[1])
    k = np.tensordot(belief.gains[:-1], learner.kernels[:, rows], 1)
    k[np.arange(len(rows)), rows] = 0
    curvature = np.vecdot(k * k @ p, e * e) - np.vecdot(k * k, np.square(e @ p.T))
    places_left = learner._batch_size - (len(y) - len(left))
    return int(rows[np.argmax(np.vecdot(k @ E, e) - curvature / (2 * places_left))])
