"""The greedy example in a ball of any dimension, found globally.

With r = y − θᵀx, A = C + eeᵀ and n = ‖x‖², Lemma 3.1 also reads::

    T = (2 − τn)·xᵀAx − 2(1 − τn)·r·eᵀx − τn·r²

At a fixed n that is a quadratic on a sphere, whose global maximum is known. What is left is a
search over the radius, in which every local maximum is followed up.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mtcontrol.search.arrays import Array, Stacked, dot
from mtcontrol.search.domains import Ball
from mtcontrol.search.improvement import Improvement, margin_frame
from mtcontrol.search.origin import near_origin
from mtcontrol.search.sphere import SphereProblem
from mtcontrol.search.ties import principal_axes, signed
from mtcontrol.search.zoom import around, by_problem, peaks_of, zoom

# What a few steps of a filter and an eigendecomposition leave of an exact symmetry.
_ROUND_OFF = 1e-11
_CELLS = 28
# The last two cells are sampled finely, as a peak there can hide under the rise to the surface. The
# samples just inside each end tell whether the profile still rises there.
_RADII = (
    np.sort([*range(_CELLS - 2), *np.linspace(_CELLS - 2, _CELLS, 21), 3e-4, _CELLS - 3e-5])
    / _CELLS
)


def best_in_ball(T: Improvement, ball: Ball) -> Array:
    """The maximiser for each problem, shape (B, 1, d), with two or more free coordinates."""
    spheres = _Spheres.of(T, ball)
    grid = spheres.innermost + (spheres.outermost - spheres.innermost) * _RADII
    values, points = spheres.maxima(grid)
    sampled = T.best_of(points)
    peaks = by_problem(sampled, *_local_maxima(spheres, grid, values))
    return T.best_of(sampled, peaks, *([] if ball.bias else [near_origin(T, ball)]))


def _local_maxima(spheres: _Spheres, grid: Array, values: Array) -> tuple[Array, Array]:
    """The peaks over the radius: each one's problem, and its point.

    Where the best point jumps across its sphere, two peaks can stand close enough to look like one.
    So each is first sampled again, finely and two cells to either side.
    """
    problem, column = peaks_of(values)
    if not problem.size:
        return problem, np.empty((0, spheres.ball.dim))
    cell = (spheres.outermost - spheres.innermost)[problem] / _CELLS
    fine = grid[problem, column][:, None] + cell * np.linspace(-2, 2, 41)
    fine = np.clip(fine, spheres.innermost[problem], spheres.outermost[problem])
    values, points = spheres.select(problem).maxima(fine)
    row, column = peaks_of(values)
    tops = zoom(
        lambda peaks, positions: spheres.select(problem[row[peaks]]).maxima(positions),
        around(fine, row, column),
        around(values, row, column),
        points[row, column],
        rounds=40,
        flat=1e-10,
    )
    return problem[row], tops


@dataclass(frozen=True, eq=False)
class _Spheres(Stacked):
    """The problems in coordinates x = foot + δ·across + Σ zⱼ·alongⱼ.

    The foot is the point of the margin r = 0 nearest the centre, and the directions along the
    margin diagonalise A there. Only δ then changes r, so that every sphere has an arrowhead matrix
    and one eigendecomposition serves them all.
    """

    ball: Ball
    T: Improvement
    frame: Array  # (B, m + 1, d): the foot, across, then the directions along
    moment: Array  # (B, m + 1, m + 1): A in that frame
    error: Array  # (B, m + 1): e in that frame
    offset: Array  # (B, 1): the foot's signed distance from the centre
    miss: Array  # (B, 1): r at the foot, which is 0 unless the margin is out of reach

    @staticmethod
    def of(T: Improvement, ball: Ball) -> _Spheres:
        across, along = margin_frame(ball, T.target[0])
        centre, A = ball.embed(np.zeros(ball.free_dim)), T.second_moment()
        slope, level = T.target[0] @ across, T.label[:, None] - T.target[0] @ centre
        reached = np.abs(level) < abs(slope) * ball.free_radius
        offset = np.where(
            reached, level / (slope or 1), np.copysign(ball.free_radius, level * slope)
        )
        directions = signed(principal_axes(along @ A @ along.T)[1].mT) @ along
        first = np.stack(np.broadcast_arrays(centre + offset * across, across), axis=1)
        frame = np.concatenate([first, directions], axis=1)
        miss = np.where(reached, 0.0, level - slope * offset)
        return _Spheres(ball, T, frame, *_in_frame(frame, A, T.error), offset, miss)

    @property
    def unit(self) -> Array:
        """The foot's length, which sets the scale on which T changes."""
        return np.sqrt(self.ball.bias + self.offset**2)

    @property
    def innermost(self) -> Array:
        return -np.abs(self.offset) / self.unit

    @property
    def outermost(self) -> Array:
        beyond = np.sqrt(np.maximum(self.ball.free_radius**2 - self.offset**2, 0))
        return np.arcsinh(beyond / self.unit)

    def maxima(self, positions: Array) -> tuple[Array, Array]:
        """The greatest T on each sphere, (B, K), and its point.

        A negative position is a sphere short of the margin, by its radius. A positive one is a
        sphere that cuts the margin, by the radius of the cut, in which T is smooth.
        """
        short = self.unit * np.minimum(positions, 0)
        cut = self.unit * np.sinh(np.maximum(positions, 0))
        delta, z = self._solved(short * (2 * np.abs(self.offset) + short) + cut**2)
        steps = np.stack([delta, *z], axis=-1)
        x = self.ball.project(self.frame[:, :1] + steps @ self.frame[:, 1:])
        return self.T(x), x

    def _solved(self, excess: Array) -> tuple[Array, Array]:
        """δ and z on these spheres. A term 2xᵀDx costs an eigendecomposition for each of them."""
        plain = self._problem(excess)
        if self.T.cross is None:
            return plain.solve()
        D = 2 * (self.frame @ self.T.cross @ self.frame.mT)[:, None]
        diagonal = np.moveaxis(plain.d, 0, -1)[..., None] * np.eye(len(plain.d))
        d, axes = np.linalg.eigh(diagonal + D[..., 2:, 2:])
        g, h = (
            np.einsum("...jk,j...->k...", axes, own + np.moveaxis(D[..., 2:, column], -1, 0))
            for column, own in enumerate((plain.g, plain.h))
        )
        g0, h0, d = plain.g0 + D[..., 1, 0], plain.h0 + D[..., 1, 1], np.moveaxis(d, -1, 0)
        delta, z = SphereProblem(g0, g, h0, h, d, plain.a, excess).solve()
        return delta, np.einsum("...jk,k...->j...", axes, z)

    def _problem(self, excess: Array) -> SphereProblem:
        """Expand T in δ and z, with r = miss − slope·δ, on the spheres n = unit² + excess."""
        gain = self.T.rate * (self.unit**2 + excess)
        A = self.moment.transpose(1, 2, 0)[..., None]
        e = self.error.T[..., None]
        slope, r = dot(self.frame[:, 1], self.T.target)[:, None], self.miss
        return SphereProblem(
            g0=(2 - gain) * A[1, 0] - (1 - gain) * (r * e[1] - slope * e[0]) + gain * r * slope,
            g=(2 - gain) * A[2:, 0] - (1 - gain) * r * e[2:],
            h0=(2 - gain) * A[1, 1] + 2 * (1 - gain) * slope * e[1] - gain * slope**2,
            h=(2 - gain) * A[2:, 1] + (1 - gain) * slope * e[2:],
            d=(2 - gain) * np.einsum("jj...->j...", A)[2:],
            a=self.offset,
            excess=excess,
        )


def _in_frame(frame: Array, A: Array, error: Array) -> tuple[Array, Array]:
    """A and e in the frame, with the round-off taken out of what symmetry makes 0 or equal.

    An isotropic belief has a whole ring of maxima, among which that round-off would choose. Without
    it, the first direction of the frame is taken.
    """
    moment, e = frame @ A @ frame.mT, dot(frame, error[:, None])
    diagonal = np.einsum("bjj->bj", moment)
    size = np.sqrt(np.abs(diagonal))
    moment[np.abs(moment) < _ROUND_OFF * size[:, :, None] * size[:, None, :]] = 0
    along, top = diagonal[:, 2:], diagonal[:, 2:].max(axis=1, keepdims=True)
    along[:] = np.where(along > (1 - _ROUND_OFF) * top, top, along)
    return moment, np.where(np.abs(e) < _ROUND_OFF * size, 0.0, e)
