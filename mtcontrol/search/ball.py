"""The greedy example in a ball of any dimension, found globally.

At a fixed n = ‖x‖², T = 2U − nV is a quadratic on a sphere, whose global maximum is known. What is
left is a search over the radius. Both work in a frame with one direction across the margin, so
that only one coordinate changes r.
"""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import Matrix, Stack, Vector, compilable, compiled
from mtcontrol.search.objective import Ball
from mtcontrol.search.quartic import Quartic, margin_frame
from mtcontrol.search.radius import Chart, search_shell
from mtcontrol.search.ties import principal_axes, signed

# What a few steps of a filter and an eigendecomposition leave of an exact symmetry.
_ROUND_OFF = 1e-11
# The innermost sphere, as a share of the outermost's n. On a single point λ would be infinite.
_INNERMOST = 1e-120


def best_in_ball(T: Quartic, ball: Ball) -> Array:
    """The maximiser of each function, shape (B·L, d), with two or more free coordinates."""
    frame = margin_frame(T.target.tobytes(), ball.bias)
    slope, pinned = float(frame[1, :-1] @ T.target), frame[0, :-1] @ T.target
    if ball.free_dim > 2:
        frame = _diagonalising(frame, T.U)
    U, V = frame @ T.U @ frame.mT, frame @ T.V @ frame.mT
    points = _best_of_each(U, V, slope, T.labels - pinned, ball.bias, ball.free_radius)
    return (points @ frame[..., :-1, :-1]).reshape(len(T), -1)


def _diagonalising(frame: Array, U: Array) -> Array:
    """A frame for each problem, in which U is diagonal along the margin."""
    along, frames = frame[2:-1], np.tile(frame, (len(U), 1, 1))
    frames[:, 2:-1] = signed(principal_axes(along @ U @ along.T)[1].mT) @ along
    return frames


@compiled
def _best_of_each(
    U: Stack, V: Stack, slope: float, levels: Vector, bias: bool, radius: float
) -> Stack:
    """The best (1, δ, z) for forms in (1, δ, z, r), and each margin slope·δ = level."""
    best = np.zeros((len(U), len(levels), U.shape[1] - 1))
    for k in range(len(U)):
        clean_U, clean_V, diagonal = _without_round_off(U[k], V[k])
        for j in range(len(levels)):
            best[k, j, 0] = 1
            _search(clean_U, clean_V, diagonal, slope, levels[j], bias, radius, best[k, j, 1:])
    return best


@compilable
def _search(
    U: Matrix,
    V: Matrix,
    diagonal: bool,
    slope: float,
    level: float,
    bias: bool,
    radius: float,
    best: Vector,
) -> None:
    """Write the best (δ, z) into ``best``.

    As the error vanishes, T keeps its digits only about the anchor of a chart, and it can peak on
    the margin and near the centre. So the outer spheres are anchored at the *foot*, the point of
    the margin nearest the centre, and the inner ones at the centre.
    """
    reached = abs(level) < abs(slope) * radius
    foot = level / slope if reached else np.copysign(radius, level * slope)
    innermost, squared = _INNERMOST * (radius * radius), foot * foot
    top, anchor = -np.inf, 0.0
    for offset, miss, inner, outer in (
        (foot, 0.0, 0.0 if foot else innermost, radius * radius - squared),
        (foot, 0.0 if reached else slope * foot - level, -0.75 * squared, 0.0),
        (0.0, -level, innermost, squared / 4),
    ):
        if inner < outer:
            forms = _anchored(U, offset, miss, slope), _anchored(V, offset, miss, slope)
            chart = Chart(forms[0], forms[1], diagonal, offset, bias + offset * offset)
            found = search_shell(chart, inner, outer, best, top)
            anchor, top = offset if found > top else anchor, found
    best[0] += anchor


@compilable
def _anchored(M: Matrix, offset: float, miss: float, slope: float) -> Matrix:
    """A form in (1, δ, z, r) as one in (1, δ, z), with δ from the anchor and r = miss + slope·δ."""
    M = M.copy()
    for i in range(len(M)):
        M[i, 0], M[i, 1] = M[i, 0] + offset * M[i, 1] + miss * M[i, -1], M[i, 1] + slope * M[i, -1]
    for j in range(len(M)):
        M[0, j], M[1, j] = M[0, j] + offset * M[1, j] + miss * M[-1, j], M[1, j] + slope * M[-1, j]
    return M[:-1, :-1]


@compilable
def _without_round_off(U: Matrix, V: Matrix) -> tuple[Matrix, Matrix, bool]:
    """The forms with zeros where symmetry puts them, and whether V too is diagonal in z.

    An isotropic belief has a whole ring of maxima, among which round-off would choose. Without it,
    the first direction of the frame is taken.
    """
    U, V, diagonal, size_U, size_V = U.copy(), V.copy(), True, 0.0, 1e-300
    for i in range(len(U) - 1):
        size_U, size_V = size_U + abs(U[i, i]), size_V + abs(V[i, i])
    for i in range(len(U)):
        for j in range(i):
            noise = _ROUND_OFF * np.sqrt(abs(V[i, i])) * np.sqrt(abs(V[j, j]))
            if abs(U[i, j]) < noise * size_U / size_V:
                U[i, j] = U[j, i] = 0
            if abs(V[i, j]) < noise:
                V[i, j] = V[j, i] = 0
            if j >= 2 and i < len(U) - 1 and abs(V[i, j]) > _ROUND_OFF * size_V:
                diagonal = False
    return U, V, diagonal
