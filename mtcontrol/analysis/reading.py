"""Reading a run, and the model behind it, from a result alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, cast

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.linear_systems import LinearSystem
from mtcontrol.results import Result
from mtcontrol.results.dynamics import state_size, system_at

# An eigenvalue below this share of the matrix's scale is round-off.
NEGLIGIBLE = 1e-12
WHO_HAS_A_COVARIANCE = (
    "From an uncertain prior, the observer OpenLoop or Kalman keeps one for a learner with linear "
    "dynamics, and Probit keeps one for a learner that gives answers"
)


def single(result: Result) -> Result:
    """One teacher's result for one learner: no comparison, and no classroom."""
    checks.instance("result", result, Result, 'a single Result, such as comparison["SMTL"]')
    return result.of_one_learner()


def result_or_own(result: Any, name: str, own: Any) -> Any:
    """The first argument: a single result, or the user's own, which may come as ``name``."""
    if (result is None) == (own is None):
        raise TypeError(f"pass either a Result or your own {name}, as the first argument")
    if isinstance(result, Result | Mapping | str):
        return single(cast(Result, result))
    return own if result is None else result


def left_out(beside: str, **given: bool) -> None:
    """Refuse any of these arguments that was given, as it would have no effect."""
    for name, was_given in given.items():
        if was_given:
            raise TypeError(f"{name} does not go with {beside}")


def run_among(runs: int, run: int) -> int:
    """The index of one of so many runs."""
    if checks.integer("run", run, at_least=0) >= runs:
        raise ValueError(f"run must be below the result's {runs} runs, got {run}")
    return int(run)


def span(result: Result, run: int, start: int = 0, stop: int | None = None) -> slice:
    """The steps from ``start`` up to ``stop``, which must be among those that the run took."""
    run = run_among(single(result).runs, run)
    return within(int(result.lengths[run]), f"run {run}", start, stop)


def within(length: int, whose: str, start: int, stop: int | None) -> slice:
    """The steps from ``start`` up to ``stop``, of the ``length`` that were taken."""
    start = checks.integer("start", start, at_least=0)
    stop = length if stop is None else checks.integer("stop", stop, at_least=start)
    for name, step in (("start", start), ("stop", stop)):
        if step > length:
            raise ValueError(f"{name} must be at most the {length} steps of {whose}, got {step}")
    return slice(start, stop)


def taught(result: Result, runs: int | slice) -> Array:
    """The examples that moved the learner, (..., steps, d): 0 for a probe and after a stop."""
    return np.where(np.isnan(result.labels[runs])[..., None], 0.0, result.examples[runs])


def dynamics_of(result: Result, assumed: bool) -> dict[str, Array]:
    """The linear dynamics that the teacher assumed, or the true ones if its examples are known."""
    assumed, problem = checks.flag("assumed", assumed), result.settings["problem"]
    rotation, noise = problem["channel"]["rotation"], problem["channel"].get("example_noise")
    if not assumed and (result.translated or (rotation and rotation["variance"]) or np.any(noise)):
        remedy = "; pass assumed=True for the teacher's model of it"
        raise ValueError(
            "behind a noisy rotation, example noise or a paired pool the learner saw other "
            f"examples than the result holds{remedy if result.dynamics_of('assumed') else ''}"
        )
    if not (dynamics := result.dynamics_of("assumed" if assumed else "true")):
        learner = (result.settings["assumed"] if assumed else problem)["learner"]["type"]
        raise ValueError(
            f"{result.name} {'assumes' if assumed else 'taught'} a {learner}, and holds no linear "
            "dynamics for it: it declares none that its step obeys, or its own matrices F were "
            "behind a map or over 100 MB"
        )
    return dynamics


def systems(
    result: Result, run: int, steps: slice, assumed: bool
) -> tuple[int, Iterator[LinearSystem]]:
    """The size n of the state, and the system of each of these steps. A probe has F = I, B = 0."""
    dynamics = dynamics_of(result, assumed)
    n, probes = state_size(dynamics, result.target_shape[-1]), result.probes[run]
    idle = LinearSystem(np.eye(n), np.zeros(n), np.zeros(n))
    return n, (
        idle if probes[step] else system_at(dynamics, run, step, result.examples[run, step])
        for step in range(steps.start, steps.stop)
    )


def covariances_of(result: Result) -> Array:
    """The teacher's covariances, (runs, steps + 1, d, d)."""
    if single(result).covariances is not None:
        return result.covariances
    if result.covariance_trace is None or not result.covariance_trace.any():
        raise ValueError(f"{result.name} has no covariance. {WHO_HAS_A_COVARIANCE}")
    raise ValueError(f"{result.name} did not keep its covariances; pass keep_covariances=True")


def spectrum(matrix: Array) -> Array:
    """The eigenvalues of a positive semidefinite matrix, rising, with round-off set to 0."""
    values = np.linalg.eigvalsh(matrix)
    return np.where(values > NEGLIGIBLE * values[-1], values, 0.0)
