"""The learner along one run, as the time-varying system z₊ = Fz + By in the teacher's space.

The state z, of length n, is the d weights, followed by any memory such as a velocity.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis import matrices, reading
from mtcontrol.drawing import system
from mtcontrol.results import Result
from mtcontrol.results.dynamics import rate_at

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Poles:
    """The eigenvalues of each step's F: one pole that moves, and d − 1 that stay at 1.

    Attributes
    ----------
    values : (length, d) array
        Column 0 is the pole 1 − τ‖x‖² along the example. A probe has all its poles at 1.
    """

    values: Array

    @property
    def moving(self) -> Array:
        """The pole along each example, shape (length,)."""
        return self.values[:, 0]

    @property
    def stable(self) -> bool:
        """Whether every pole lies in [−1, 1], which is stability in Lyapunov's sense alone.

        The poles of single steps do not in general decide whether a time-varying system is stable.
        Here each F is symmetric, so poles in [−1, 1] give ‖F‖₂ ≤ 1, and the same bound holds for
        any product of such matrices.
        """
        return bool((self.moving >= -1 - 2 * checks.ROUND_OFF).all())

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the moving pole, step by step, against the stable interval."""
        return system.poles(self.values, ax)

    def __repr__(self) -> str:
        verdict = "Lyapunov stable" if self.stable else "not stable"
        lowest = self.moving.min(initial=1.0)
        return f"Poles of {len(self.values)} steps: {verdict}, the lowest at {lowest:.3g}"


def transitions(result: Result, *, run: int = 0, assumed: bool = False) -> Array:
    """The matrix F of each step of one run, shape (length, n, n).

    F is I for a probe. It is I − τxxᵀ for the LMS (least mean squares) learner, which has the
    quadratic loss and a constant rate τ.

    Parameters
    ----------
    result : Result
    run : int
        Which run. Only the steps that it took are returned.
    assumed : bool
        Whether to use the learner that the teacher assumed, in place of the true one.
    """
    n, systems = reading.systems(result, run, reading.span(result, run), assumed)
    return np.reshape([each.dense().F for each in systems], (-1, n, n))


def state_transition(
    result: Result | ArrayLike | None = None,
    steps: int | None = None,
    *,
    A: ArrayLike | None = None,
    run: int = 0,
    start: int = 0,
    stop: int | None = None,
    assumed: bool = False,
) -> Array:
    """The state-transition matrix Φ = A_{stop−1} … A_start, shape (n, n).

    Φ turns a change of the state at ``start`` into the change at ``stop``. Call it as
    ``state_transition(result)``, where Aₖ is the learner's F, or for your own system x₊ = Aₖx as
    ``state_transition(A)``.

    Parameters
    ----------
    result, run, assumed
        As for :func:`transitions`.
    A : (steps, n, n) or (n, n) array_like
        One matrix for each step, or one for all. A discrete ``control.StateSpace`` also serves.
    steps : int, optional
        The number of steps, which is needed where no matrix is a sequence.
    start, stop : int
        The first step, and the one after the last. The default is all steps.
    """
    source = reading.result_or_own(result, "A", A)
    each_A: Iterable[Any]
    if isinstance(source, Result):
        reading.left_out("a Result, which takes start= and stop=", steps=steps is not None)
        n, systems = reading.systems(source, run, reading.span(source, run, start, stop), assumed)
        each_A = (each.F for each in systems)
    else:
        reading.left_out("your own matrices", run=run != 0, assumed=assumed)
        (each_A,) = matrices.sequences(source, steps, start, stop)
        n = each_A.shape[-1]
    with np.errstate(over="ignore", invalid="ignore"):
        return matrices.without_overflow(reduce(lambda Phi, Ak: Ak @ Phi, each_A, np.eye(n)))


def poles(result: Result, *, run: int = 0, assumed: bool = False) -> Poles:
    """The poles of the LMS learner at each step of one run, which are the eigenvalues of F.

    They are the subject of the SMTL paper's Lemma 3.8, on stability. The arguments are as for
    :func:`transitions`.
    """
    steps = reading.span(result, run)
    x = reading.taught(result, run)[steps]
    if "rate" not in (dynamics := reading.dynamics_of(result, assumed)):
        raise ValueError(
            "only the LMS learner (the quadratic loss at a constant rate) has one real pole that "
            "moves; for another, take the eigenvalues of transitions(result)"
        )
    values = np.ones(x.shape)
    values[:, 0] -= rate_at(dynamics, run, steps) * np.square(x).sum(axis=-1)
    return Poles(values)
