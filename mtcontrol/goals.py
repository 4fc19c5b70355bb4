"""Goals: what a teacher tries to lower, and what ``Result.error`` reports."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, dot, once_for_repeats, row_blocks
from mtcontrol.adapters.loss import adapt_loss

__all__ = ["Distance", "Loss"]


@dataclass(frozen=True, eq=False)
class Distance:
    """The distance of the learner's weights from the target. It is the goal of both papers. ::

        error = √(eᵀMe),    e = θ̂ − θ

    A greedy teacher lowers the expected square of this error. With several classes e has a row for
    each, and their squared errors are added.

    Parameters
    ----------
    metric : (d, d) array_like, optional
        The matrix M, symmetric and positive semidefinite, in the teacher's space. The default is
        the identity, for which the greedy choice has closed forms. With M = XᵀX/N for some data X,
        the error is the root mean square difference between the learner's and the target's outputs.

    Examples
    --------
    >>> mt.goals.Distance([[4, 0], [0, 0]]).error(np.array([[1.5, 7.0]]))
    array([3.])
    """

    metric: Array | None = None

    is_loss, is_quadratic = False, True

    def __post_init__(self) -> None:
        if self.metric is not None:
            checks.set_fields(self, metric=checks.covariance("metric", self.metric))

    @cached_property
    def is_euclidean(self) -> bool:
        """Whether the error is ‖θ̂ − θ‖, as the papers' formulas assume."""
        return self.metric is None

    def for_learner(self, model: Any) -> Distance:
        """The goal as the loop uses it for this learner.

        :meta private:
        """
        return self

    def offset(self, weights: Array, target: Array) -> Array:
        """The difference e = ``weights`` − ``target``, which the other methods take."""
        return weights - target

    def error(self, e: Array) -> Array:
        """The error of each run, for differences e = θ̂ − θ of shape (runs, ..., d)."""
        if self.metric is None:
            e = e.reshape(len(e), -1)
            return np.sqrt(np.vecdot(e, e))
        return np.sqrt(np.abs(np.vecdot(e @ self.metric, e).reshape(len(e), -1).sum(axis=1)))

    def error_decrease(self, e: Array, change: Array) -> Array:
        """By how much each run's squared error falls when its weights change by Δ. ::

            eᵀMe − (e + Δ)ᵀM(e + Δ) = −(2e + Δ)ᵀMΔ

        It computes the right side, which loses less to round-off when the change is small.
        """
        weighted = change if self.metric is None else change @ self.metric
        return -dot((2 * e + change).reshape(len(e), -1), weighted.reshape(len(e), -1))

    def spread(self, covariance: Array) -> Array:
        """tr MC, the part of the expected squared error that comes from the covariance C."""
        weighted = covariance if self.metric is None else covariance @ self.metric
        return weighted.trace(axis1=-2, axis2=-1)

    def spread_along(self, g: Array) -> Array:
        """The same for the covariance ggᵀ."""
        return self.error(g) ** 2


EUCLIDEAN = Distance()


@dataclass(frozen=True, eq=False, repr=False)
class Loss:
    """The learner's mean loss on a data set. It needs no target. ::

        error = Σ ℓ(output on xᵢ, yᵢ) / N

    A greedy teacher lowers this loss. It evaluates each example's step on all N rows, so it is much
    quicker if you pass a sample of a large data set. For a :class:`~mtcontrol.learners.Network` on
    a pool, it uses a first-order approximation of the step's effect instead.

    Parameters
    ----------
    X : (N, d) array_like or scipy.sparse matrix
        The examples, in the teacher's space. They need not be those that may be shown.
    y : (N,) array_like
        Their labels.
    loss : optional
        One of :mod:`mtcontrol.losses`, or your own with a ``value``. The default is the learner's.
    """

    X: Any
    y: Array
    _: KW_ONLY
    loss: Any = None

    is_loss, is_euclidean, metric = True, False, None

    def __post_init__(self) -> None:
        X = checks.rows("X", self.X)
        checks.set_fields(self, X=X, y=checks.array("y", self.y, X.shape[:1]))

    def __repr__(self) -> str:
        return f"<Loss on {len(self.y)} rows, d = {self.X.shape[1]}>"

    def for_learner(self, model: Any) -> MeanLoss:
        """The goal as the loop uses it for this learner.

        :meta private:
        """
        loss = model.loss if self.loss is None else adapt_loss(self.loss)
        if loss is None or loss.value is None:
            raise ValueError(
                f"the goal Loss needs a loss with a value, which {self.loss or model.learner} "
                "lacks; give it one, as in Loss(X, y, loss=mt.losses.Logistic())"
            )
        if model.labels.kind not in loss.label_kinds:
            raise ValueError(f"the goal's loss {self.loss} does not take {model.labels}")
        return MeanLoss(self.X, self.y, loss, model)


@dataclass(frozen=True, eq=False, repr=False)
class MeanLoss:
    """A :class:`Loss` for one learner, with the methods of a :class:`Distance`."""

    X: Any
    y: Array
    loss: Any
    model: Any

    is_loss, is_euclidean = True, False

    @property
    def is_quadratic(self) -> bool:
        """Whether it is a quadratic function of the weights."""
        return self.loss.is_quadratic and self.model.has_linear_output

    def offset(self, weights: Array, target: Array | None) -> Array:
        """The weights themselves."""
        return weights

    def error(self, weights: Array) -> Array:
        """The mean loss of each run."""
        return once_for_repeats(self._mean_losses, weights)

    def error_decrease(self, weights: Array, change: Array) -> Array:
        """By how much it falls when the weights change."""
        return self.error(weights) - self.error(weights + change)

    def spread(self, covariance: Array) -> Array:
        """What uncertain weights add to a quadratic loss. Any other is taken at their mean."""
        if not self.is_quadratic:
            return np.zeros(covariance.shape[:-2])
        return np.sum(covariance * self._curvature, axis=(-2, -1)) / 2

    def spread_along(self, g: Array) -> Array:
        """The same for the covariance ggᵀ."""
        return np.vecdot(g @ self._curvature, g) / 2 if self.is_quadratic else np.zeros(len(g))

    def gradient(self, weights: Array) -> Array:
        """∇L of a network, for each run."""
        X, y = checks.dense(self.X), self._labels(len(weights))
        layers = self.model.descent.layers
        return layers.gradient(weights, X, lambda outputs: self.loss.slope(outputs, y)) / len(X)

    def _mean_losses(self, weights: Array) -> Array:
        errors = np.empty(len(weights))
        for runs in row_blocks(len(weights), len(self.y) * len(self.model.labels.options)):
            outputs = self.model.outputs_on(weights[runs], self.X)
            errors[runs] = self.loss.value(outputs, self._labels(len(runs))).mean(axis=1)
        return errors

    @cached_property
    def _curvature(self) -> Array:
        return checks.dense(self.X.T @ self.X) / len(self.y)

    def _labels(self, runs: int) -> Array:
        return np.broadcast_to(self.y, (runs, len(self.y)))


def require_euclidean(who: str, goal: Any) -> None:
    """Refuse a loss or a metric, for a method whose formulas have neither."""
    if not goal.is_euclidean:
        raise ValueError(
            f"{who} is for the error ‖θ̂ − θ‖, but the problem's goal is a loss or has a metric; "
            "give the problem a target and no goal"
        )
