"""Finite sets of examples."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, row_blocks
from mtcontrol._plumbing.compiling import compiles
from mtcontrol.example_space import SLACK, Space
from mtcontrol.labels import BINARY, Labels, checked_labels
from mtcontrol.search.interval import best_in_interval
from mtcontrol.search.objective import Objective
from mtcontrol.search.planning.plans import PlanningProblem, Search
from mtcontrol.search.products import sparse_quadratic_forms, two_products
from mtcontrol.search.ties import first_best
from mtcontrol.signals import Example, Examples

# Work on a whole pool goes through blocks of about this many entries, to bound its memory.
_BLOCK_ENTRIES = 2**21
# From so many entries a pool is too large for a core's own cache.
_LARGE = 500_000
# Below this share of entries, a row's own pairs are fewer than a matrix product's work.
_VERY_SPARSE = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class Pool(Space):
    """A fixed set of examples, given as the rows of a matrix.

    Parameters
    ----------
    X : (N, d) array_like or scipy.sparse matrix
        The examples. They are used as they are, so a bias needs a column of ones.
    y : (N,) array_like, optional
        The label that each row must be shown with. Without it, the teacher chooses the label too.
    repeats : bool
        Whether a row may be taught more than once. A probe does not use a row up.
    labels : Labels
        The labels that an example may have; by default −1 and +1.
    """

    X: Any
    y: Array | None = None
    _: KW_ONLY
    repeats: bool = True
    labels: Labels = BINARY

    has_rows = fixed_rows = True
    scales = (1.0, 1.0)

    def __post_init__(self) -> None:
        checked_labels(self.labels)
        X = checks.rows("X", self.X)
        checks.set_fields(self, X=X, dim=X.shape[1], repeats=checks.flag("repeats", self.repeats))
        if self.y is not None:
            checks.set_fields(self, y=self.labels.checked("y", self.y, len(self)))

    def __len__(self) -> int:
        return int(self.X.shape[0])

    def __repr__(self) -> str:
        labels = "unlabelled" if self.y is None else "labelled"
        return f"<{type(self).__name__} of {len(self)} {labels} rows, d = {self.dim}>"

    @cached_property
    def squared_norms(self) -> Array:
        """‖x‖² for each row, shape (N,)."""
        return checks.read_only(_row_products(self.X, self.X))

    @cached_property
    def max_squared_norm(self) -> float:
        """Pₓ, the largest ‖x‖² among the rows."""
        return float(self.squared_norms.max())

    def rows(self, index: int | Array) -> Array:
        """These rows as a dense array: shape (..., d) for an index of shape (...)."""
        if not checks.is_sparse(self.X):
            return self.X[index]
        return self.X[np.ravel(index)].toarray().reshape(*np.shape(index), self.dim)

    def outputs(self, weights: Array) -> Array:
        """wᵀx for each row: shape (..., N) for weights of shape (..., d), in one pass over it."""
        flat = weights.reshape(-1, weights.shape[-1])
        return _products(flat, self.X).reshape(*weights.shape[:-1], len(self))

    def quadratic_forms(self, matrix: Array) -> Array:
        """xᵀAx for each row, shape (N,), for a (d, d) matrix A. It costs O(Nd²)."""
        matrix, X = np.ascontiguousarray(matrix), self.X
        very_sparse = checks.is_sparse(X) and X.nnz < _VERY_SPARSE * len(self) * self.dim
        if very_sparse and matrix.shape == (self.dim, self.dim) and compiles():
            return sparse_quadratic_forms(X.indptr, X.indices, X.data, matrix)
        size = max(1, _BLOCK_ENTRIES // self.dim)
        blocks = (self.X[start : start + size] for start in range(0, len(self), size))
        return np.concatenate([_row_products(block, block @ matrix) for block in blocks])

    def example(self, index: int, y: float | None = None) -> Example:
        """The example in a row, with the pool's label, or with ``y`` where the pool has none."""
        index = self._checked_row(index)
        label = self.y[index] if y is None and self.y is not None else y
        return self.admit(Example(self.rows(index), label, index=index))

    def admit(self, example: Example) -> Example:
        """Check an example, and return it with its row's index.

        It raises a ValueError if the pool lacks the example, or gives it another label.
        """
        x = checks.array("x", example.x, (self.dim,))
        index = self._find(example) if example.index is None else self._checked_row(example.index)
        if np.linalg.norm(self._nearest_use(index, x) - x) > SLACK * self.max_squared_norm**0.5:
            raise ValueError(f"the example x = {x} is not row {index}, or any use of it, in {self}")
        if self.y is not None and not example.probe and example.y != self.y[index]:
            raise ValueError(f"y must be {self.y[index]:+g}, the label of row {index} in the pool")
        return replace(self._labelled(example), index=index)

    def holds(self, examples: Examples) -> bool:
        """Whether every run's example is the row that it names, with that row's label."""
        index = examples.index
        if index.min() < 0 or index.max() >= len(self):
            return False
        if self.y is not None and not ((examples.y == self.y[index]) | examples.probe).all():
            return False
        miss = np.abs(self._nearest_use(index, examples.x) - examples.x).max()
        return bool(miss <= SLACK * (self.max_squared_norm / self.dim) ** 0.5)

    def draw(self, rng: np.random.Generator, available: Array | None) -> tuple[Array, int]:
        """A uniform draw from the available rows, at a uniform scale, and its index."""
        if available is None:
            index = int(rng.integers(len(self)))
        else:
            index = int(rng.choice(np.flatnonzero(available)))
        return self.rows(index) * (1.0 if self.fixed_rows else rng.uniform(*self.scales)), index

    def sample(self, rng: np.random.Generator) -> Array:
        """One uniform draw, shape (d,)."""
        return self.draw(rng, None)[0]

    def plan_search(self, problem: PlanningProblem, goal: float, thorough: bool = False) -> Search:
        """The planner's search, which stops at a plan whose cost is at most ``goal``."""
        from mtcontrol.search.planning.pool import PoolSearch

        return PoolSearch(problem, goal)

    def _search(self, objective: Objective) -> Array:
        """The best row, at its best scale."""
        values, scales = np.empty((2, len(objective), len(self)))
        for rows in row_blocks(len(self), self.dim):
            values[:, rows], scales[:, rows] = self._best_scales(objective, self.rows(rows))
        best = first_best(values)
        return scales[np.arange(len(best)), best, None] * self.rows(best)

    def _best_scales(self, objective: Objective, x: Array) -> tuple[Array, Array | float]:
        def values(scales: Array) -> Array:
            points = (scales[..., None] * x[:, None]).reshape(len(objective), -1, self.dim)
            return objective(points).reshape(scales.shape)

        if self.fixed_rows:
            return objective(x), 1.0
        return best_in_interval(values, *self.scales, (len(objective), len(x)))

    def _checked_row(self, index: int) -> int:
        if checks.integer("index", index, at_least=0) >= len(self):
            raise ValueError(f"index must be below the pool's {len(self)} rows, got {index}")
        return int(index)

    def _find(self, example: Example) -> int:
        distance = self.squared_norms - 2 * self.outputs(example.x)
        if self.y is not None and not example.probe:
            distance += (self.y != example.y) * SLACK * self.max_squared_norm
        return int(distance.argmin())

    def _nearest_use(self, index: int | Array, x: Array) -> Array:
        return self.rows(index)


@dataclass(frozen=True, eq=False, repr=False)
class RescalablePool(Pool):
    """A pool whose rows may be stretched: the teacher shows s·x for any s within ``scales``.

    Parameters
    ----------
    X, y, repeats, labels
        As for :class:`Pool`.
    scales : (float, float)
        The least and the greatest scale s. A negative scale reverses the row but keeps its label,
        so the default allows none.
    """

    _: KW_ONLY
    scales: tuple[float, float] = (0.0, 1.0)

    fixed_rows = False

    def __post_init__(self) -> None:
        super().__post_init__()
        low, high = checks.array("scales", self.scales, (2,)).tolist()
        if low >= high:
            raise ValueError(f"scales must be (least, greatest), got {(low, high)}")
        checks.set_fields(self, scales=(low, high))

    @cached_property
    def max_squared_norm(self) -> float:
        """Pₓ, the largest ‖x‖², which is that of the longest row at the largest scale."""
        return float(self.squared_norms.max() * np.square(self.scales).max())

    def _find(self, example: Example) -> int:
        raise ValueError("index must be given for an example from a rescalable pool")

    def _nearest_use(self, index: int | Array, x: Array) -> Array:
        row = self.rows(index)
        n = self.squared_norms[index]
        scale = (row * x).sum(axis=-1) / np.where(n > 0, n, 1.0)
        return np.clip(scale, *self.scales)[..., None] * row


@dataclass(frozen=True, eq=False, repr=False, init=False)
class PairedPool(Pool):
    """A pool in two languages: the teacher picks a row of ``X``, the learner sees its translation.

    No map leads from one space to the other. So the problem needs a ``learner_target``, and no
    teacher can read the learner's weights.

    Parameters
    ----------
    X : (N, d) array_like or scipy.sparse matrix
        The examples in the teacher's space.
    translations : (N, d′) array_like or scipy.sparse matrix
        The same examples, row for row, in the learner's space. The teacher never reads them.
    y, repeats, labels
        As for :class:`Pool`.
    """

    translations: Any = None

    def __init__(
        self,
        X: Any,
        translations: Any,
        y: Any = None,
        *,
        repeats: bool = True,
        labels: Labels = BINARY,
    ) -> None:
        super().__init__(X, y, repeats=repeats, labels=labels)
        checks.set_fields(self, translations=checks.rows("translations", translations))
        if self.translations.shape[0] != len(self):
            raise ValueError(
                f"translations must have a row for each of the {len(self)} rows of X, "
                f"got {self.translations.shape[0]}"
            )

    @cached_property
    def translated(self) -> Pool:
        """The pool as the learner sees it."""
        return Pool(self.translations, self.y, labels=self.labels)

    @cached_property
    def untranslated(self) -> Pool:
        """The pool as the teacher sees it."""
        return Pool(self.X, self.y, repeats=self.repeats, labels=self.labels)


def _products(vectors: Array, X: Any) -> Array:
    """vectors @ Xᵀ. A matrix product first copies X, which does not pay for 2 or 3 vectors."""
    if checks.is_sparse(X):
        return (X @ vectors.T).T
    few = len(vectors) in (2, 3) and vectors.shape[1] == X.shape[1]
    if not (few and X.size >= _LARGE and compiles()):
        return vectors @ X.T
    pair = two_products(X, vectors[0], vectors[1])
    return pair if len(vectors) == 2 else np.vstack([pair, X @ vectors[2]])


def _row_products(left: Any, right: Any) -> Array:
    if checks.is_sparse(left):
        return np.asarray(left.multiply(right).sum(axis=1)).ravel()
    return np.einsum("ij,ij->i", left, right)
