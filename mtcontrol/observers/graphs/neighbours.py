"""The graph that joins each row of a pool to its nearest neighbours."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.spaces import Pool

# An outlier keeps this much of a link to its neighbours, so that their answers still reach it.
_WEAKEST_LINK = 1e-6
# Squared distances that differ by less than this share of the largest ‖x‖² are equal.
_EQUALLY_FAR = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class NeighbourGraph:
    """A pool's rows ``X``, and Â = A + I: their similarities, as a symmetric CSR matrix."""

    X: Any
    similarities: Any

    @cached_property
    def degrees(self) -> Array:
        """The sums of Â's rows, shape (N,)."""
        return self.similarities.sum(axis=1)

    @cached_property
    def smoother(self) -> Any:
        """D^(−1/2) Â D^(−1/2), which averages over each row's neighbourhood."""
        from scipy.sparse import diags_array

        scale = diags_array(self.degrees**-0.5)
        return (scale @ self.similarities @ scale).tocsr()

    @cached_property
    def smoothed_rows(self) -> Any:
        """The smoother times X, in units that give X's rows a mean square length of 1."""
        mean_square = (self.X * self.X).sum() / self.X.shape[0]
        return self.smoother @ self.X / (np.sqrt(mean_square) or 1.0)


_BUILT: WeakKeyDictionary[Pool, dict[Any, NeighbourGraph]] = WeakKeyDictionary()


def neighbour_graph(pool: Pool, neighbours: int, bandwidth: float | None) -> NeighbourGraph:
    """The pool's graph, which is built once and then shared by all of its teachers and runs."""
    graphs = _BUILT.setdefault(pool, {})
    if (neighbours, bandwidth) not in graphs:
        similarities = _similarities(pool, neighbours, bandwidth)
        graphs[neighbours, bandwidth] = NeighbourGraph(pool.X, similarities)
    return graphs[neighbours, bandwidth]


def _similarities(pool: Pool, neighbours: int, bandwidth: float | None) -> Any:
    """exp(−‖xᵢ − xⱼ‖²/bandwidth²) where either row is among the other's nearest, and for i = j."""
    from scipy.sparse import csr_array, eye_array

    # A row of zeros tells nothing, yet among rows of length 1 it would be nearly everyone's
    # nearest neighbour. It is left without links.
    N, linked = len(pool), np.flatnonzero(pool.squared_norms)
    neighbours = min(neighbours, len(linked) - 1)
    if neighbours < 1:
        return eye_array(N, format="csr")
    distances, nearest = _nearest(Pool(pool.X[linked]), neighbours)
    bandwidth = bandwidth or np.sqrt(np.mean(distances**2)) or 1.0
    weights = np.maximum(np.exp(-((distances / bandwidth) ** 2)), _WEAKEST_LINK)
    rows = np.repeat(linked, neighbours)
    A = csr_array((weights.ravel(), (rows, linked[nearest.ravel()])), shape=(N, N))
    return (A.maximum(A.T) + eye_array(N)).tocsr()


def _nearest(pool: Pool, count: int) -> tuple[Array, Array]:
    """The distances to each row's nearest others, and those rows; of equals, the earliest."""
    from sklearn import config_context
    from sklearn.neighbors import NearestNeighbors

    # By default, the distances between sparse rows may fill a gigabyte at a time.
    with config_context(working_memory=64):
        search = NearestNeighbors(n_neighbors=min(count + 1, len(pool) - 1)).fit(pool.X)
        distances, nearest = search.kneighbors()
    slack = _EQUALLY_FAR * pool.max_squared_norm
    cut = np.square(distances[:, count - 1 :])
    for row in np.flatnonzero((np.diff(cut) <= slack).any(axis=1)).tolist():
        squared = pool.squared_norms + pool.squared_norms[row] - 2 * pool.outputs(pool.rows(row))
        squared[row] = np.inf
        within = np.flatnonzero(squared <= cut[row, 0] + slack)
        chosen = within[np.argsort(squared[within] >= cut[row, 0] - slack, kind="stable")[:count]]
        nearest[row, :count], distances[row, :count] = chosen, np.maximum(squared[chosen], 0) ** 0.5
    return distances[:, :count], nearest[:, :count]
