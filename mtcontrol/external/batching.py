"""Choosing the batches of a model that is trained elsewhere."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.memory import check_fits
from mtcontrol._plumbing.streams import Seed, as_seed
from mtcontrol.external.data import TrainingData
from mtcontrol.external.kernel_learner import KernelLearner, kernels_of
from mtcontrol.external.regulator import KernelGreedy, Regression, SelfTuning
from mtcontrol.goals import Loss
from mtcontrol.labels import Classes
from mtcontrol.learners.losses import Softmax
from mtcontrol.problem import Problem
from mtcontrol.spaces import Pool
from mtcontrol.teachers import Teacher

# The teacher looks at so many rows at a time, or at so many batches' worth if that is more.
_SAMPLE, _BATCHES_IN_SAMPLE = 2000, 4
# The gains of the two kernels, until the first batch that is chosen has shown them.
_FIRST_GAINS = (0.1, 0.0)


def batches(
    X: Any, y: ArrayLike, predict: Callable[[Any], Any], *, size: int, count: int, rng: Seed = None
) -> Iterator[Array]:
    """Yield the row numbers of each batch on which to train a model of your own.

    The teacher sees only the model's predictions. From how they change after each batch, it
    estimates how the model responds to a row, and picks the rows that should lower the model's
    cross-entropy most. The first batch is random. Choosing the batches saves updates and examples,
    but costs computing time.

    Parameters
    ----------
    X : (N, ...) array_like, DataFrame or scipy.sparse matrix
        The examples. If there are more than 2,000, the teacher looks at a sample, which it renews
        as it goes.
    y : (N,) array_like
        Their classes, under any names.
    predict : callable
        ``predict(X)`` gives the model's probabilities on some rows, with a column for each class in
        sorted order, as scikit-learn's ``predict_proba`` does. It is called after each batch, so
        train on one batch before you ask for the next.
    size : int
        The number of rows in a batch, which are all different.
    count : int
        The number of batches.
    rng : int or numpy.random.Generator, optional

    Examples
    --------
    >>> from sklearn.linear_model import SGDClassifier
    >>> X, y = np.array([[0, 1], [1, 0], [0, 2], [3, 0]]), np.array(["a", "b", "a", "b"])
    >>> model = SGDClassifier("log_loss", random_state=0)
    >>> for rows in mt.batches(X, y, model.predict_proba, size=2, count=5, rng=0):
    ...     _ = model.partial_fit(X[rows], y[rows], classes=["a", "b"])
    >>> model.score(X, y)
    1.0
    """
    checks.instance("predict", predict, Callable, "a function, such as model.predict_proba")
    size, count = checks.integer("size", size), checks.integer("count", count, at_least=0)
    data, generator = TrainingData(X, y), np.random.default_rng(as_seed(rng))
    if size > len(data):
        raise ValueError(f"size must be at most the {len(data)} rows of X, got {size}")
    sampled = min(len(data), max(_SAMPLE, _BATCHES_IN_SAMPLE * size))
    check_fits(48 * sampled**2, "use smaller batches", "comparing the rows of the sample")
    return _Counted(islice(_endless_batches(data, predict, size, sampled, generator), count), count)


class _Counted(Iterator[Array]):
    """An iterator with a length, which a data loader and a progress bar ask for."""

    def __init__(self, items: Iterator[Array], count: int) -> None:
        self._items, self._count = items, count

    def __next__(self) -> Array:
        return next(self._items)

    def __len__(self) -> int:
        return self._count


def _endless_batches(
    data: TrainingData, predict: Any, size: int, sampled: int, rng: np.random.Generator
) -> Iterator[Array]:
    """A lesson for each sample. It ends when it has shown half as many rows as the sample has."""
    yield rng.choice(len(data), size, replace=False)
    earlier: Regression | None = None
    while True:
        rows = np.sort(rng.choice(len(data), sampled, replace=False))
        measure = data.logits_on(rows, predict)
        teacher = Teacher(SelfTuning(earlier), KernelGreedy())
        lesson = teacher.start(_problem(data, rows, size), initial=measure(), rng=rng)
        while sampled == len(data) or 2 * lesson.step < sampled:
            batch = [lesson.ask().index]
            while len(batch) < size:
                lesson.tell(None)
                batch.append(lesson.ask().index)
            yield rows[np.array(batch)]
            lesson.tell(measure())
        earlier = vars(lesson.belief)["regression"]


def _problem(data: TrainingData, rows: Array, size: int) -> Problem:
    """Lowering the cross-entropy on these rows, each of which is known by its place among them."""
    places, y, classes = np.arange(len(rows))[:, None], data.labels[rows], len(data.classes)
    learner = KernelLearner(kernels_of(data.features(rows)), np.array(_FIRST_GAINS), classes, size)
    pool = Pool(places, y, labels=Classes(classes))
    return Problem(learner, None, pool, goal=Loss(places, y, loss=Softmax()))
