"""The observer of black-box JEDI."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.observers.graphs.answers import AnswerObserver
from mtcontrol.observers.graphs.neighbours import NeighbourGraph
from mtcontrol.signals import Context

_RELATIVE_RESIDUAL = 1e-6


@dataclass(frozen=True, kw_only=True)
class Harmonic(AnswerObserver):
    """Estimates the learner's answers by the harmonic function on a nearest-neighbour graph.

    The method is Zhu, Ghahramani and Lafferty's (2003). Each row that has been answered gets a copy
    in the graph, which has the row's links and is fixed at the latest answer a = ±1. The row itself
    is not fixed, so that it can be asked again. The expected answer f on every row is the weighted
    mean over its neighbours, those copies included. With the similarities Â and their row sums D::

        (D − Â + diag(Â·abs(a)))f = Â·a

    Conjugate gradients solve this, starting from the last f. On rows that no path links to an
    answer, f is 0.

    Parameters
    ----------
    neighbours : int
        Two rows are linked if either is among this many nearest to the other.
    bandwidth : float, optional
        A link has the weight exp(−‖xᵢ − xⱼ‖²/bandwidth²). The default is the root mean square of
        the distances to the neighbours.
    """

    def _first_fit(self, context: Context) -> Array:
        return np.zeros((len(context.run), len(context.space)))

    def _refit(self, fit: Array, answers: Array, graph: NeighbourGraph) -> tuple[Array, Array]:
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import cg

        links = graph.similarities
        system = diags_array(graph.degrees + links @ np.abs(answers)) - links
        diagonal = system.diagonal()
        jacobi = diags_array(1 / np.where(diagonal > 0, diagonal, 1.0))
        f, _ = cg(system.tocsr(), links @ answers, fit, rtol=_RELATIVE_RESIDUAL, M=jacobi.tocsr())
        # The answer is +1 with probability (1 + f)/2.
        return f, 2 * np.arctanh(np.clip(f, -1 + 1e-9, 1 - 1e-9))
