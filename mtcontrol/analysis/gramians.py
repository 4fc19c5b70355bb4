"""Finite-horizon Gramians. A frozen learner has neither property for d > 1: both need x to vary."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis import matrices, reading
from mtcontrol.drawing import system
from mtcontrol.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each step's A, with its B or its C.
Pairs = Iterable[tuple[Any, Array]]


@dataclass(frozen=True, eq=False, repr=False)
class Gramian:
    """A matrix W that measures how observable or controllable a system is over some steps.

    Attributes
    ----------
    kind : {"observability", "controllability"}
    matrix : (n, n) array
        W over the whole horizon. A learner's state is its d weights, and then any memory.
    eigenvalues : (horizon + 1, n) array
        Row k has the eigenvalues of W over the first k steps, in increasing order. Any below 1e-12
        of the largest is set to 0.
    start : int
        The step at which the horizon begins.
    keeps_rank : bool
        Whether the rank cannot fall as the horizon grows.
    """

    kind: str
    matrix: Array
    eigenvalues: Array
    start: int
    keeps_rank: bool = False

    @property
    def rank(self) -> int:
        """The rank of W. The system is observable, or controllable, if it is n.

        If ``keeps_rank`` is true, this is the greatest rank over the horizon. A growing mode could
        otherwise hide the other modes in round-off.
        """
        ranks = np.count_nonzero(self.eigenvalues, axis=1)
        return int(ranks.max() if self.keeps_rank else ranks[-1])

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the eigenvalues as the horizon grows."""
        return system.gramian(self.kind, self.eigenvalues, self.start, ax)

    def __repr__(self) -> str:
        least, greatest = self.eigenvalues[-1, [0, -1]]
        return (
            f"{self.kind.capitalize()} Gramian of {len(self.eigenvalues) - 1} steps: rank "
            f"{self.rank} of {len(self.matrix)}, eigenvalues from {least:.3g} to {greatest:.3g}"
        )


def observability(
    result: Result | ArrayLike | None = None,
    C: ArrayLike | None = None,
    steps: int | None = None,
    *,
    A: ArrayLike | None = None,
    run: int = 0,
    start: int = 0,
    stop: int | None = None,
    assumed: bool = False,
    every_step: bool = False,
) -> Gramian:
    """The observability Gramian W of the system x₊ = Aₖx, y = Cₖx. ::

        W = Σₖ Φₖᵀ CₖᵀCₖ Φₖ,    Φ_start = I,    Φₖ₊₁ = AₖΦₖ,    k = start … stop − 1

    W measures what the outputs reveal of the state at ``start``. Call it as
    ``observability(A, C, steps)``, with sequences as ``observability(A, C)``, or as
    ``observability(result)``. A score measures the learner after its update, so a result has
    Aₖ = Fₖ and Cₖ = xₖᵀFₖ. W is not divided by σ², which may be 0. Without process noise, the
    Kalman filter's covariance goes from P to Φ(P⁻¹ + W/σ²)⁻¹Φᵀ.

    Parameters
    ----------
    result, A, steps, run, start, stop, assumed
        As for :func:`state_transition`.
    C : (p, n) or (steps, p, n) array_like
        One matrix for all steps, or one for each. A vector (n,) is one row for all steps.
    every_step : bool
        By default a result's sum is over the steps whose score reached the teacher. True counts
        every step, to ask what scores would have revealed.

    Examples
    --------
    >>> mt.analysis.observability([[1, 1], [0, 1]], [1, 0], steps=3).matrix
    array([[3., 3.],
           [3., 5.]])
    """
    source = reading.result_or_own(result, "A", A)
    if isinstance(source, Result):
        reading.left_out("a Result", C=C is not None, steps=steps is not None)
        span = reading.span(source, run, start, stop)
        n, systems = reading.systems(source, run, span, assumed)
        scored = zip(systems, _scored(source, run, span, every_step), strict=True)
        pairs: Pairs = ((each.F, x[None] @ each.dense().F[: len(x)]) for each, x in scored)
    else:
        reading.left_out("your own matrices", run=run != 0, assumed=assumed, every_step=every_step)
        each_A, each_C = matrices.sequences(source, steps, start, stop, C=C)
        n, pairs = each_A.shape[-1], zip(each_A, each_C, strict=True)
    return _gramian("observability", _observed(n, pairs), start, keeps_rank=True)


def controllability(
    result: Result | ArrayLike | None = None,
    B: ArrayLike | None = None,
    steps: int | None = None,
    *,
    A: ArrayLike | None = None,
    run: int = 0,
    start: int = 0,
    stop: int | None = None,
    assumed: bool = False,
) -> Gramian:
    """The controllability Gramian W of the system x₊ = Aₖx + Bₖu. ::

        W₊ = AₖWAₖᵀ + BₖBₖᵀ,    from W = 0,    k = start … stop − 1

    W measures where the inputs can take the state by ``stop``, from 0 at ``start``. Some books call
    it the reachability Gramian. Call it as ``controllability(A, B, steps)``, with sequences as
    ``controllability(A, B)``, or as ``controllability(result)``, whose inputs are the labels as
    real numbers.

    Parameters
    ----------
    result, A, steps, run, start, stop, assumed
        As for :func:`state_transition`.
    B : (n, m) or (steps, n, m) array_like
        One matrix for all steps, or one for each. A vector (n,) is one column for all steps.
    """
    source = reading.result_or_own(result, "A", A)
    if isinstance(source, Result):
        reading.left_out("a Result", B=B is not None, steps=steps is not None)
        n, systems = reading.systems(source, run, reading.span(source, run, start, stop), assumed)
        pairs: Pairs = ((F, b[:, None]) for F, b, _ in systems)
        constant = False
    else:
        reading.left_out("your own matrices", run=run != 0, assumed=assumed)
        each_A, each_B = matrices.sequences(source, steps, start, stop, B=B)
        n, pairs = each_A.shape[-1], zip(each_A, each_B, strict=True)
        constant = bool((each_A == each_A[:1]).all() and (each_B == each_B[:1]).all())
    return _gramian("controllability", _reached(n, pairs), start, keeps_rank=constant)


def _scored(result: Result, run: int, span: slice, every_step: bool) -> Array:
    """The examples along which the learner was measured, and 0 where it was not."""
    if checks.flag("every_step", every_step):
        return result.examples[run, span]
    if result.settings["measures"] != "score":
        raise ValueError(
            f"{result.name} receives no scores; pass every_step=True to ask what scores "
            "would have revealed"
        )
    return result.examples[run, span] * ~np.isnan(result.feedback[run, span, None])


def _observed(n: int, pairs: Pairs) -> Iterator[Array]:
    Phi = np.eye(n)
    yield (W := np.zeros((n, n)))
    for A, C in pairs:
        rows, Phi = C @ Phi, A @ Phi
        yield (W := W + rows.T @ rows)


def _reached(n: int, pairs: Pairs) -> Iterator[Array]:
    yield (W := np.zeros((n, n)))
    for A, B in pairs:
        yield (W := A @ (A @ W).T + B @ B.T)


def _gramian(kind: str, growth: Iterator[Array], start: int, *, keeps_rank: bool) -> Gramian:
    eigenvalues = []
    with np.errstate(over="ignore", invalid="ignore"):
        for W in growth:
            eigenvalues.append(reading.spectrum(matrices.without_overflow(W)))
    return Gramian(kind, (W + W.T) / 2, np.array(eigenvalues), int(start), keeps_rank)
