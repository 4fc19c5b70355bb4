"""The L-BFGS direction for a descent within bounds, in the variables that are free to move.

scipy's L-BFGS-B cannot be called from compiled code, and an iteration of it costs several
of the planner's gradients.
"""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import Matrix, Vector, compilable

#: How many past steps shape the direction.
MEMORY = 10


@compilable
def free_variables(z: Vector, gradient: Vector, low: Vector, high: Vector) -> Array:
    """Those that the gradient does not press against a bound. Unsigned, they index faster."""
    free, count = np.empty(len(z), np.uint64), 0
    for i in range(len(z)):
        if not ((z[i] <= low[i] and gradient[i] >= 0) or (z[i] >= high[i] and gradient[i] <= 0)):
            free[count], count = i, count + 1
    return free[:count]


@compilable
def direction(gradient: Vector, free: Array, steps: Matrix, changes: Matrix, count: int) -> Vector:
    """−H·gradient, by the two-loop recursion; without a past, downhill at length 1.

    Row k mod ``MEMORY`` of ``steps`` and ``changes`` has the kth step s and the change y that it
    made to the gradient. A pair that shows no positive curvature in the free variables is left out.
    """
    p = np.zeros(len(gradient))
    _add(p, -1.0, gradient, free)
    squared_length, _, _ = _products(p, p, p, free)
    shares, curvatures, oldest = np.zeros(MEMORY), np.zeros(MEMORY), max(count - MEMORY, 0)
    scale, scaled = 1 / np.sqrt(squared_length), False
    for k in range(count - 1, oldest - 1, -1):
        row = k % MEMORY
        sy, yy, sp = _products(steps[row], changes[row], p, free)
        if sy > 1e-12 * yy:
            curvatures[row], shares[row] = sy, sp / sy
            _add(p, -shares[row], changes[row], free)
            if not scaled:
                scale, scaled = sy / yy, True
    for i in free:
        p[i] *= scale
    for k in range(oldest, count):
        row = k % MEMORY
        if curvatures[row]:
            _, _, yp = _products(changes[row], p, p, free)
            _add(p, shares[row] - yp / curvatures[row], steps[row], free)
    return p


@compilable
def _products(s: Vector, y: Vector, p: Vector, free: Array) -> tuple[float, float, float]:
    sy = yy = sp = np.float64(0.0)
    for i in free:
        sy, yy, sp = sy + s[i] * y[i], yy + y[i] * y[i], sp + s[i] * p[i]
    return sy, yy, sp


@compilable
def _add(p: Vector, multiple: float, vector: Vector, free: Array) -> None:
    for i in free:
        p[i] += multiple * vector[i]
