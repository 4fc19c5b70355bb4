"""A local minimum of log M, by projected quasi-Newton steps on the adjoint gradient."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mtcontrol._plumbing.compiling import Indices, Matrix, Vector, compilable, compiled_at_once
from mtcontrol.search.planning.adjoint import PlanModel, final_error
from mtcontrol.search.planning.coordinates import Coordinates, examples, pull_back
from mtcontrol.search.planning.quasi_newton import MEMORY, direction, free_variables

_TRIALS = 20
# Wolfe's conditions: a step must bring this share of the fall that the slope promises, and is
# lengthened while that share of the slope is left at its end.
_ENOUGH, _STILL_STEEP = 1e-3, 0.9


class Arcs(NamedTuple):
    """A plan made of arcs, each of which repeats one example. ``arc_of`` has each step's.

    The variables are the arcs' coordinates, each followed by its label, from ``low`` to ``high``.
    """

    model: PlanModel
    coordinates: Coordinates
    arc_of: Indices
    low: Vector
    high: Vector


class Point(NamedTuple):
    """The variables, log M there, and its gradient."""

    z: Vector
    cost: float
    gradient: Vector


@compiled_at_once
def descend(
    rate: float,
    target: Vector,
    columns: Matrix,
    noise: Matrix,
    centre: Vector,
    half: Vector,
    polar: bool,
    arc_of: Indices,
    low: Vector,
    high: Vector,
    start: Vector,
    goal: float,
    iterations: int,
    stalled: float,
) -> tuple[Matrix, Vector]:
    """The x and y at the end of a descent: at M ≤ ``goal``, or once log M has ``stalled``."""
    model, coordinates = PlanModel(rate, target, columns, noise), Coordinates(centre, half, polar)
    arcs = Arcs(model, coordinates, arc_of, low, high)
    steps, changes = np.empty((MEMORY, len(start))), np.empty((MEMORY, len(start)))
    here, count = _evaluated(arcs, start.copy()), 0
    for _ in range(iterations):
        free = free_variables(here.z, here.gradient, low, high)
        if not (np.log(goal) < here.cost < np.inf and len(free)):
            break
        there = _line_search(arcs, here, direction(here.gradient, free, steps, changes, count))
        for i in range(len(start)):
            steps[count % MEMORY, i] = there.z[i] - here.z[i]
            changes[count % MEMORY, i] = there.gradient[i] - here.gradient[i]
        slow = here.cost - there.cost <= stalled * max(abs(there.cost), 1.0)
        if slow and count == 0:
            break
        # A slow step may be the fault of the memory, so the next one does without.
        here, count = there, 0 if slow else count + 1
    return _sequence(arcs, here.z)


@compilable
def _line_search(arcs: Arcs, here: Point, p: Vector) -> Point:
    """A lower point on the path z + t·p, bent back into the bounds; ``here`` if there is none."""
    best, t = here, 1.0
    for _ in range(_TRIALS):
        z = np.empty(len(p))
        for i in range(len(p)):
            z[i] = min(max(here.z[i] + t * p[i], arcs.low[i]), arcs.high[i])
        there, promised, left = _evaluated(arcs, z), 0.0, 0.0
        for i in range(len(p)):
            promised += here.gradient[i] * (z[i] - here.z[i])
            left += (
                there.gradient[i] * (z[i] - here.z[i]) if arcs.low[i] < z[i] < arcs.high[i] else 0
            )
        if there.cost < min(best.cost, here.cost + _ENOUGH * promised):
            best = there
            if t < 1 or left >= _STILL_STEEP * promised:
                break
            t *= 4
        elif t > 1:
            break
        else:
            t /= 3
    return best


@compilable
def _evaluated(arcs: Arcs, z: Vector) -> Point:
    x, y = _sequence(arcs, z)
    cost, in_x, in_y = final_error(arcs.model, x, y)
    rows = z.reshape(arcs.arc_of[-1] + 1, -1)
    by_arc = np.zeros((len(rows), x.shape[1]))
    for step, arc in enumerate(arcs.arc_of):
        for i in range(x.shape[1]):
            by_arc[arc, i] += in_x[step, i] / cost
    gradient = pull_back(arcs.coordinates, rows, by_arc)
    for step, arc in enumerate(arcs.arc_of):
        gradient[arc, -1] += in_y[step] / cost
    return Point(z, np.log(cost), gradient.ravel())


@compilable
def _sequence(arcs: Arcs, z: Vector) -> tuple[Matrix, Vector]:
    rows = z.reshape(arcs.arc_of[-1] + 1, -1)
    held = examples(arcs.coordinates, rows)
    x, y = np.empty((len(arcs.arc_of), held.shape[1])), np.empty(len(arcs.arc_of))
    for step, arc in enumerate(arcs.arc_of):
        y[step] = rows[arc, -1]
        for i in range(x.shape[1]):
            x[step, i] = held[arc, i]
    return x, y
