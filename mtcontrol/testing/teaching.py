"""The contracts of a controller and an observer, which are tested at work in the loop."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol.controllers import Random
from mtcontrol.observers import Kalman
from mtcontrol.problem import Problem
from mtcontrol.results import Result
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.simulation.loop import Loop
from mtcontrol.simulation.options import Options
from mtcontrol.states import copied, select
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
        watched = _watched(own, given={"init": [0], "step": [0], "choose": [0]})
        _test_teacher(own, Teacher(observer or Kalman(), watched), problem, seed)

    search(controller, test, _cases(problem, Teacher(observer or Kalman(), controller)), cases)


def check_observer(
    observer: Any, *, problem: Any = None, consistent: bool = True, cases: int = 20
) -> None:
    """Test an observer over a few steps of the loop, on random examples and probes.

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
        # An observer of one run gets copies of the belief and the measurement, which are its own.
        given = {"init": [0], "step": [0, 1, 2]}
        if not getattr(own, "batched", True):
            given = {"init": [], "step": [1]}
        _test_teacher(own, Teacher(_watched(own, given), Random()), problem, seed)
        _test_probe(own, problem, seed)

    def test_consistency(own: Any, problem: Problem, seed: int) -> None:
        _require_consistent(_loop(problem, Teacher(own, _Probing()), seed, _MANY_RUNS).run(""))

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
        result = _loop(problem, teacher, seed, len(starts), starts).run(name)
        _require_covariances(name, result)
        kept = ("examples", "labels", "means", "covariances", "estimates")
        return copied({each: getattr(result, each) for each in kept})

    first = record(starts)
    require(agree(first, record(starts), 0), "repeatability", f"{name} {REPEATS}")
    alone, among_others = record(starts[:1]), record(np.concatenate([-starts[:-1], starts[-1:]]))
    for run, other in ((0, alone), (-1, among_others)):
        apart = agree(select(first, run), select(other, run), 1e-5)
        require(apart, "independence", f"{name} {APART}")


def _test_probe(observer: Any, problem: Problem, seed: int) -> None:
    """A probe whose feedback is lost tells nothing and teaches nothing, so the mean must stay."""
    deaf = replace(problem, channel=replace(problem.channel, loss_probability=1))
    result = _loop(deaf, Teacher(observer, _Probing()), seed, 2).run("")
    if result.means is None or result.diverged.any():
        return
    moved = np.diff(result.means, axis=1)[result.probes].reshape(result.probes.sum(), -1)
    # A filter that draws samples may move by a part of its uncertainty.
    trace = result.covariance_trace
    variance = 0.0 if trace is None else trace[:, 1:][result.probes]
    stays = np.linalg.norm(moved, axis=1) <= 1e-6 + np.sqrt(np.abs(variance)) / 4
    words = "moves its mean on a probe without feedback, but a probe leaves the learner as it was"
    require(stays.all(), "consistency", f"{type(observer).__name__} {words}")


class _Probing:
    """Random examples, of which every other one is a probe."""

    batched = True

    def step(self, belief: Belief, memory: None, context: Context) -> tuple[Examples, None]:
        examples, _ = Random().step(belief, None, context)
        probe = (context.step + context.run) % 2 == 0
        return examples.replaced(y=np.where(probe, np.nan, examples.y)), None


def _loop(problem: Problem, teacher: Teacher, seed: int, runs: int, starts: Any = None) -> Loop:
    steps = min(_STEPS, getattr(teacher.controller, "max_steps", None) or _STEPS)
    try:
        return Loop(problem, teacher, Options.checked(steps, runs, seed, starts, None, True, False))
    except ShapeError:
        raise
    except ValueError as refusal:
        raise Unfit(refusal) from None


def _watched(block: Any, given: dict[str, list[int]]) -> Any:
    """A stand-in whose methods must not change the context, or the arguments at these places."""
    name = type(block).__name__
    members: dict[str, Any] = {
        key: getattr(block, key, None) for key in dir(block) if not key.startswith("_")
    }
    for key in given.keys() & members.keys():
        members[key] = _unchanging(f"{name}.{key}", members[key], given[key])
    return type(name, (SimpleNamespace,), {})(**members)


def _unchanging(name: str, method: Callable[..., Any], places: list[int]) -> Any:
    """The method on copies that it could write to, as the loop's own arrays may be read-only."""

    @functools.wraps(method)
    def call(*arguments: Any) -> Any:
        *signals, context = arguments
        own, own_context = copied(signals), copy.copy(context)
        checks.set_fields(own_context, target=copied(context.target), prior=copied(context.prior))
        value = method(*own, own_context)
        before = [signals[k] for k in places], context.target, context.prior
        after = [own[k] for k in places], own_context.target, own_context.prior
        words = "changed the belief, the examples, the measurement or the context that it was given"
        require(agree(before, after, 0), "mutation", f"{name} {words}")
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
