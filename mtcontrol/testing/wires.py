"""The contracts of what a teacher may send, and of what comes back: a space and a sensor."""

from __future__ import annotations

from typing import Any

import numpy as np
from hypothesis import strategies as st

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.adapters.sensor import checked_measure
from mtcontrol.sensors import Sensor
from mtcontrol.signals import Example
from mtcontrol.spaces import Space
from mtcontrol.testing.calls import agree, called, require_runs_apart, require_shape
from mtcontrol.testing.search import Case, require, search
from mtcontrol.testing.strategies import SEEDS, arrays, dimensions


def check_sensor(sensor: Sensor, *, dim: int | None = None, cases: int = 30) -> None:
    """Test a sensor.

    Parameters
    ----------
    sensor : Sensor
    dim, cases
        As for :func:`check_learner`.
    """
    checks.instance("sensor", sensor, Sensor, "an object with measure()")
    search(sensor, _test_sensor, _updates(dim), cases)


def check_space(space: Space, *, cases: int = 30) -> None:
    """Test a space. Its samples must be in it, and ``project`` must give a nearest point.

    Parameters
    ----------
    space : Space
    cases : int
        How many random cases to try.
    """
    checks.instance("space", space, Space, "an object that derives from Space or Region")
    runs = 3 if space.dim == 2 else 2
    points = st.builds(np.multiply, arrays(runs, space.dim), st.sampled_from([1, 0.25, 10]))
    search(space, _test_space, st.fixed_dictionaries({"x": points, "seed": SEEDS}), cases)


@st.composite
def _updates(draw: st.DrawFn, dim: int | None) -> Case:
    d = draw(dimensions(dim))
    runs = 3 if d == 2 else 2
    case = {name: draw(arrays(runs, d)) for name in ("before", "after", "x")}
    return case | {"noise": draw(arrays(runs))}


def _test_sensor(sensor: Any, **case: Array) -> None:
    def measure(*signals: Array) -> Array:
        values = checks.with_gaps(f"the value of {name}", sensor.measure(*signals))
        return np.where(np.isnan(values), -1e9, values)  # NaN is lost feedback.

    name = f"{type(sensor).__name__}.measure"
    called(name, measure, may_change=(), **case)
    checked_measure(sensor, *case.values())
    require_runs_apart(name, measure, len(case["x"]), *case.values())


def _test_space(space: Any, x: Array, seed: int) -> None:
    name, inside, row = type(space).__name__, [], None
    if type(space).sample is not Space.sample or space.has_rows:
        point, row = called(f"{name}.sample", lambda: space.draw(np.random.default_rng(seed), None))
        require_shape(f"the value of {name}.sample", point, (space.dim,))
        inside = [point]
    if hasattr(space, "project"):
        nearest = called(f"{name}.project", space.project, x=x)
        require_shape(f"the value of {name}.project", nearest, x.shape)
        require_runs_apart(f"{name}.project", space.project, len(x), x)
        fixed = agree(space.project(nearest.copy()), nearest)
        require(fixed, "values", f"{name}.project moves a point that it has itself returned")
        inside += list(nearest)
        distances = np.linalg.norm(x[:, None] - np.array(inside), axis=-1).min(axis=1)
        closest = agree(distances, np.linalg.norm(x - nearest, axis=-1))
        require(closest, "values", f"{name}.project gives a point that is not the nearest")
    # This comes last, as admit may call project, whose faults then have their own names.
    for place, point in enumerate(inside):
        _require_admitted(space, point, row if space.has_rows and place == 0 else None)


def _require_admitted(space: Any, point: Array, row: int | None) -> None:
    short = space.norm_is_estimated or point @ point <= space.max_squared_norm * (1 + 1e-9)
    require(short, "values", f"its own point {point} is longer than max_squared_norm allows")
    example = Example(point, index=row, probe=True)
    checks.set_fields(example, x=point.copy())
    try:
        space.admit(example)
    except ValueError as refusal:
        require(False, "values", f"it does not admit its own point: {refusal}")
    require(agree(example.x, point, 0), "mutation", "admit changed the example that it was given")
