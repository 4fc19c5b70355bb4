"""The contracts of a controller and an observer, which are tested at work in the loop."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from hypothesis import strategies as st

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers import Random
from mtcontrol.observers import Kalman
from mtcontrol.problem import Problem
from mtcontrol.results import Result
from mtcontrol.signals.state import copied, select
from mtcontrol.simulation.loop import Loop, Options
from mtcontrol.teachers import Teacher
from mtcontrol.testing.calls import APART, REPEATS, agree
from mtcontrol.testing.search import Unfit, require, search
from mtcontrol.testing.strategies import SEEDS, problems

_STEPS = 4
_MANY_RUNS = 400
_FALSE_ALARM = 1e-7


def check_controller(
    controller: Any, *, problem: Any = None, observer: Any = None, cases: int = 20
) -> None:
    """Test a controller over a few steps of the loop.

    Parameters
    ----------
    controller : Controller or StatefulController
    problem : Problem, or a strategy of them, optional
        By default, :func:`problems`. One that ``init`` refuses is passed over.
    observer : Observer, optional
        By default, the Kalman filter.
    cases : int
        How many random cases to try.
    """

    def test(own: Any, problem: Problem, seed: int) -> None:
        _test_teacher(own, Teacher(observer or Kalman(), own), problem, seed)

    search(controller, test, _cases(problem, Teacher(observer or Kalman(), controller)), cases)


def check_observer(
    observer: Any, *, problem: Any = None, consistent: bool = True, cases: int = 20
) -> None:
    """Test an observer over a few steps of the loop, on random examples.

    Parameters
    ----------
    observer : Observer
    problem, cases
        As for :func:`check_controller`.
    consistent : bool
        Whether its errors and innovations must be as large as its own variances say, over 400
        runs. Turn it off for a filter that only approximates.
    """

    def test(own: Any, problem: Problem, seed: int) -> None:
        _test_teacher(own, Teacher(own, Random()), problem, seed)

    def test_consistency(own: Any, problem: Problem, seed: int) -> None:
        _require_consistent(_loop(problem, Teacher(own, Random()), seed, _MANY_RUNS).run(""))

    inputs = _cases(problem, Teacher(observer, Random()))
    search(observer, test, inputs, cases)
    if checks.flag("consistent", consistent):
        search(observer, test_consistency, inputs, max(cases // 4, 1))


def _cases(problem: Any, teacher: Teacher) -> Any:
    if isinstance(problem, Problem):
        problem = st.just(problem)
    elif problem is not None:
        checks.instance("problem", problem, st.SearchStrategy, "a Problem or a strategy of them")
    kinds = ["pool"] if teacher.observer.measures == "outputs" else ["ball", "box", "pool"]
    drawn = problems(kinds=kinds) if problem is None else problem
    return st.fixed_dictionaries({"problem": drawn, "seed": SEEDS})


def _test_teacher(block: Any, teacher: Teacher, problem: Problem, seed: int) -> None:
    name, runs = type(block).__name__, 3 + (problem.dim == 3)
    starts = np.random.default_rng(seed).normal(size=(runs, *problem.learner_shape))

    def record(starts: Array) -> dict[str, Any]:
        loop = _loop(problem, teacher, seed, len(starts), starts)
        teaching: Any = loop.compensator
        teaching.ask, teaching.tell = _guarded(name, teaching.ask), _guarded(name, teaching.tell)
        result = loop.run(name)
        _require_covariances(name, result)
        kept = ("examples", "labels", "means", "covariances", "estimates")
        return copied({each: getattr(result, each) for each in kept})

    first = record(starts)
    require(agree(first, record(starts), 0), "repeatability", f"{name} {REPEATS}")
    alone, among_others = record(starts[:1]), record(np.concatenate([-starts[:-1], starts[-1:]]))
    for run, other in ((0, alone), (-1, among_others)):
        apart = agree(select(first, run), select(other, run), 1e-5)
        require(apart, "independence", f"{name} {APART}")


def _loop(problem: Problem, teacher: Teacher, seed: int, runs: int, starts: Any = None) -> Loop:
    steps = min(_STEPS, getattr(teacher.controller, "max_steps", None) or _STEPS)
    try:
        return Loop(problem, teacher, Options.checked(steps, runs, seed, starts, None, True, False))
    except ValueError as refusal:
        if "shape" in str(refusal) or "read-only" in str(refusal):
            raise
        raise Unfit(refusal) from None


def _guarded(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    """A half-step of the teacher that must leave the belief and the examples as they were."""

    def call(state: Any, *signals: Any) -> Any:
        before = copied((state.belief, *signals))
        value = method(state, *signals)
        words = f"{name} changed the belief, the examples or the measurement that it was given"
        require(agree(before, (state.belief, *signals), 0), "mutation", words)
        return value

    return call


def _require_covariances(name: str, result: Result) -> None:
    if result.covariances is None or result.diverged.any():
        return
    C = result.covariances
    slack = 1e-8 * np.abs(C).max()
    require(np.isfinite(C).all(), "values", f"a covariance of {name} is not finite")
    require(np.abs(C - C.mT).max() <= slack, "values", f"a covariance of {name} is not symmetric")
    least = np.linalg.eigvalsh(C).min()
    require(least >= -slack, "values", f"a covariance of {name} has the eigenvalue {least:.3g}")


def _require_consistent(result: Result) -> None:
    """Under a right filter eᵀC⁻¹e is χ² with d degrees of freedom, and ι²/S with one."""
    if result.covariances is not None and result.covariances.any():
        C, error = result.covariances[:, -1], (result.teacher_states - result.means)[:, -1]
        squares = np.vecdot(error, (np.linalg.pinv(C, hermitian=True) @ error[..., None])[..., 0])
        _require_chi_squared("error", "covariance", squares, np.linalg.matrix_rank(C).sum())
    if result.innovations is not None and result.innovation_variances is not None:
        squares = result.innovations**2 / result.innovation_variances
        squares = squares[np.isfinite(squares)]
        _require_chi_squared("innovation", "variance", squares, squares.size)


def _require_chi_squared(what: str, claimed: str, squares: Array, freedom: int) -> None:
    from scipy.stats import chi2

    if freedom:
        low, high = chi2.ppf([_FALSE_ALARM, 1 - _FALSE_ALARM], freedom) / freedom
        ratio = squares.sum() / freedom
        verdict = "too sure" if ratio > 1 else "too unsure"
        require(
            low <= ratio <= high,
            "consistency",
            f"the filter is {verdict}: over {_MANY_RUNS} runs its squared {what} is {ratio:.3g} "
            f"times what its {claimed} says, where chance allows {low:.2f} to {high:.2f}",
        )
