"""A linear learner's dynamics as arrays, so that a result can be analysed without the learner.

The LMS learner is its ``rate``, a least-squares one its recursion ``A`` and ``b``, and any other
its ``F``, ``B`` and ``c``. All have axes of runs and steps, but a rate that was not estimated. A
filtered learner with memory also has the prior of its whole state, ``mean`` and ``covariance``.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.linear_systems import LinearSystem, Recursion, with_vector
from mtcontrol.model import Model

#: The arrays of each learner, under "true" or "assumed"; a classroom's as "true 0", and so on.
Dynamics = dict[str, dict[str, Array]]
# Dense transition matrices are kept while they take no more than this many bytes.
_SMALL = 10**8


def along_runs(model: Model, result: Any) -> dict[str, Array]:
    """The dynamics on a result's examples; nothing if there are none, or if they are too large."""
    if model.rate is not None:
        return {"rate": np.array(model.rate)}
    runs, steps, n = result.runs, result.steps, model.size
    if model.dynamics is None or (not model.is_least_squares and 8 * runs * steps * n * n > _SMALL):
        return {}
    k = n // model.dim
    shapes = (
        {"A": (k, k), "b": (k,)} if model.is_least_squares else {"F": (n, n), "B": (n,), "c": (n,)}
    )
    arrays = {name: np.empty((runs, steps, *shape)) for name, shape in shapes.items()}
    state = model.init(np.zeros((runs, model.dim)))
    for step in range(steps):
        x, y = np.nan_to_num(result.examples[:, step]), result.labels[:, step]
        dynamics = model.dynamics
        parts = dynamics.recursion(state) if model.is_least_squares else dynamics.system(state, x)
        for values, part in zip(arrays.values(), parts, strict=False):
            values[:, step] = part
        # Only the counters matter here. Those of a run that has stopped may as well go on.
        y = np.where(step < result.lengths, y, model.labels.options[0])
        state = with_vector(model.learn(state, x, y), np.zeros((runs, n)))
    return arrays


def at_rates(arrays: Mapping[str, Array], rates: Array) -> dict[str, Array]:
    """The arrays that change where the rate was estimated, for rates of shape (runs, steps)."""
    if "A" not in arrays:
        return {"rate": rates}
    A, b, _ = Recursion(arrays["A"], arrays["b"]).at_rate(rates)
    return {"A": A, "b": b}


def system_at(arrays: Mapping[str, Array], runs: Any, step: int, x: Array) -> LinearSystem:
    """The system of a step whose examples were ``x``, for a run or a slice of runs."""
    if "rate" in arrays:
        return Recursion(np.ones((1, 1)), -rate_at(arrays, runs, step)[..., None]).on_example(x)
    if "A" in arrays:
        return Recursion(arrays["A"][runs, step], arrays["b"][runs, step]).on_example(x)
    return LinearSystem(*(arrays[name][runs, step] for name in "FBc"))


def rate_at(arrays: Mapping[str, Array], runs: Any, steps: Any) -> Array:
    """The LMS learner's τ, which differs by run and step where it was estimated."""
    return arrays["rate"][runs, steps] if arrays["rate"].ndim else arrays["rate"]


def state_size(arrays: Mapping[str, Array], dim: int) -> int:
    """The length n of the state vector."""
    if "rate" in arrays:
        return dim
    return int(arrays["b"].shape[-1] * dim if "b" in arrays else arrays["B"].shape[-1])


def of_format_1(settings: Mapping[str, Any]) -> dict[str, Array]:
    """The dynamics of a result that names its learners alone, when one class was linear."""
    whose = {"true": settings.get("problem", {}), "assumed": settings.get("assumed", {})}
    return {
        f"{name}/rate": np.array(float(blocks["learner"]["rate"]))
        for name, blocks in whose.items()
        if blocks.get("learner", {}).get("type") == "QuadraticLearner"
    }
