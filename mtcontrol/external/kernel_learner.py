"""What the teacher assumes of a model whose weights it never sees."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.learners.losses import Softmax
from mtcontrol.signals import LearnerState


@dataclass(frozen=True, eq=False, repr=False)
class KernelLearner:
    """A learner whose state is its logits Z on N rows. An example is the number j of a row. ::

        Z₊ = Z − Σ gain·K[:, j]·eᵀ,    e = softmax(Z[j]) − (1 at the row's label)

    The sum is over the *kernels* K, each of which says how alike any two rows are. So a row moves
    the logits of like rows against its own error e. That is exact for a linear model under SGD,
    whose kernel is XXᵀ. The weights are the rows of Z, one after another.
    """

    kernels: Array
    gains: Array
    classes: int
    _batch_size: int

    def count_weights(self, dim: int) -> int:
        """N × classes."""
        return self.kernels.shape[-1] * self.classes

    def init(self, weights: Array) -> LearnerState:
        """The state at these logits, shape (runs, N × classes)."""
        return LearnerState(weights)

    def compute_output(self, weights: Array, x: Array) -> Array:
        """Each run's logits on its row."""
        return self.logits(weights)[np.arange(len(x)), x[:, 0].astype(int)]

    def step(self, state: LearnerState, x: Array, y: Array) -> LearnerState:
        """The state after each run's row, at the learner's own gains."""
        return LearnerState(state.weights + self.gains @ self.responses(state.weights, x, y))

    def responses(self, weights: Array, x: Array, y: Array) -> Array:
        """−K[:, j]·eᵀ for each kernel, shape (runs, kernels, N × classes)."""
        errors = Softmax().slope(self.compute_output(weights, x), y)
        alike = self.kernels[:, x[:, 0].astype(int)].swapaxes(0, 1)
        return (alike[..., None] * -errors[:, None, None]).reshape(*alike.shape[:2], -1)

    def logits(self, weights: Array) -> Array:
        """Z, shape (..., N, classes)."""
        return weights.reshape(*weights.shape[:-1], -1, self.classes)


def kernels_of(X: Any) -> Array:
    """A Gaussian and a linear kernel on the rows of X, shape (2, N, N). ::

        K = exp(−2‖x − x′‖² / the median of that square)
        K = (x − x̄)ᵀ(x′ − x̄) / the mean of ‖x − x̄‖²

    The first takes each column in units of its range, as the model may scale them itself.
    """
    if not checks.is_sparse(X):
        X = X - X.mean(axis=0)
    ranges = np.ravel(checks.dense(X.max(axis=0)) - checks.dense(X.min(axis=0)))
    kernels = np.stack(
        [_centred_products(X * (1 / np.where(ranges, ranges, 1))), _centred_products(X)]
    )
    gaussian, linear = kernels
    norms = gaussian.diagonal().copy()
    squares = np.maximum(norms[:, None] + norms - 2 * gaussian, 0)
    apart = squares[squares > checks.ROUND_OFF * norms.max()]
    np.exp(-2 * squares / (np.median(apart) if apart.size else 1), out=gaussian)
    linear /= linear.diagonal().mean() or 1
    return kernels


def _centred_products(X: Any) -> Array:
    """(x − x̄)ᵀ(x′ − x̄) for all pairs of rows, which leaves a sparse X sparse."""
    products = checks.dense(X @ X.T)
    means = products.mean(axis=0)
    return products - means - means[:, None] + means.mean()
