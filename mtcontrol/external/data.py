"""A user's training data as the teacher needs them, and the check of a model's predictions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.checks import ShapeError

# A smaller probability counts as this. The model is as good as sure there, and its logit is wild.
_LEAST_PROBABILITY = 1e-4
# Probabilities in half precision may miss the sum 1 by this much.
_SUM_SLACK = 1e-2


class TrainingData:
    """The rows X in the form that the user gave, their ``classes``, and the ``labels`` 0, 1, …"""

    def __init__(self, X: Any, y: Any) -> None:
        import pandas as pd

        X = (
            X.tocsr()
            if checks.is_sparse(X)
            else np.asarray(X)
            if isinstance(X, list | tuple)
            else X
        )
        self._X, self._is_frame = X, isinstance(X, pd.DataFrame)
        if len(np.shape(X)) < 2:
            raise ShapeError(f"X must have a row of features for each example, got {np.shape(X)}")
        if np.shape(y) != np.shape(X)[:1]:
            raise ShapeError(
                f"y must have shape ({X.shape[0]},), with a class for each row of X; "
                f"got {np.shape(y)}"
            )
        self.labels, self.classes = pd.factorize(np.asarray(y), sort=True)
        if (self.labels < 0).any():
            raise ValueError(
                f"y must have a class for every row, but has none at row {self.labels.argmin()}"
            )
        if not 2 <= len(self.classes) <= max(2, len(self) / 2):
            raise ValueError(
                f"y must hold two or more classes that recur, but has {len(self.classes):,} "
                f"different values in {len(self):,} rows"
            )
        numbers = self._X.select_dtypes("number", "timedelta") if self._is_frame else self._X
        if np.shape(numbers)[1]:
            checks.rows("X", _flat(numbers))

    def __len__(self) -> int:
        return len(self.labels)

    def features(self, rows: Array) -> Any:
        """These rows as a matrix of numbers. Text becomes indicators, and dates are left out."""
        import pandas as pd

        X = self._rows(rows)
        if self._is_frame:
            X = X.select_dtypes(exclude=["datetime", "datetimetz", "timedelta"])
            X = pd.get_dummies(X).astype(float)
        return checks.rows("X", _flat(X))

    def logits_on(self, rows: Array, predict: Any) -> Callable[[], Array]:
        """A function that gives the model's logits on these rows as they are now, in one vector."""
        X, shape = self._rows(rows), (len(rows), len(self.classes))

        def measure() -> Array:
            logs = np.log(np.maximum(_probabilities(predict(X), shape), _LEAST_PROBABILITY))
            return (logs - logs.mean(axis=1, keepdims=True)).ravel()

        return measure

    def _rows(self, rows: Array) -> Any:
        return self._X.iloc[rows] if self._is_frame else self._X[rows]


def _flat(X: Any) -> Any:
    return X if checks.is_sparse(X) else np.asarray(X).reshape(len(X), -1)


def _probabilities(predictions: Any, shape: tuple[int, int]) -> Array:
    p = checks.numeric("the value of predict, such as model.predict_proba,", predictions)
    if p.shape != shape:
        raise ShapeError(
            f"predict must return shape {shape}, with a probability for each row that it is given "
            f"and each class of y, as predict_proba does; got {p.shape}"
        )
    if not np.isfinite(p).all():
        raise ValueError("predict returned NaN or infinity; the model may have diverged")
    if p.min() < 0 or np.abs(p.sum(axis=1) - 1).max() > _SUM_SLACK:
        raise ValueError(
            "predict must return probabilities, which are at least 0 and sum to 1 in each row; "
            "apply a softmax to logits"
        )
    return p
