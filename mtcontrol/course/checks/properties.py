"""Lab 13: testing a controller by its properties."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

import mtcontrol as mt
from mtcontrol._plumbing.arrays import Array
from mtcontrol.course.marking import block, check, close, function, require

# What a faulty correction may do, as the student is told when their test lets it pass.
_FAULTS = {
    "sign": "moves the mean the wrong way",
    "deviation": "takes the variance for a standard deviation",
    "diagonal": "ignores correlations",
    "stale": "leaves the covariance as it was",
}


@check
def keeps_the_contract(mended: Any, hasty: Any) -> None:
    """It must pass the contract, and choose as the faulty one does alone."""
    controller, problems = block("mended", mended, "step", "choose"), mt.testing.problems
    problem = mt.Problem(mt.QuadraticLearner(0.1), np.array([1, -2, 0.5]), mt.Box(-0.8, 2, dim=3))
    ours, theirs = (
        mt.simulate(problem, mt.Teacher(mt.observers.Kalman(), each), 5, rng=0)
        for each in (controller, hasty())
    )
    same = close(ours.states, theirs.states)
    require(same, "in a single run it shows other examples than Hasty")
    try:
        mt.testing.check_controller(controller, problem=problems(kinds=["ball", "box"]), cases=8)
    except mt.testing.ContractError as failure:
        require(False, str(failure))


def _correct(
    variant: str, mean: Array, C: Array, x: Array, score: float, variance: float
) -> tuple[Array, Array]:
    mean, C, x = (np.asarray(each, dtype=float) for each in (mean, C, x))
    variance = variance**2 if variant == "deviation" else variance
    spread = (np.diag(C) * x) if variant == "diagonal" else C @ x
    K = spread / (x @ spread + variance)
    mean = mean + (-K if variant == "sign" else K) * (score - x @ mean)
    rest = np.eye(len(x)) - np.outer(K, x)
    if variant in ("Joseph", "diagonal"):
        return mean, rest @ C @ rest.T + variance * np.outer(K, K)
    return mean, C if variant == "stale" else rest @ C


@check
def finds_the_planted_faults(test_correction: Any) -> None:
    """The test is run on two right corrections, and on four faulty ones."""
    test = function("test_correction", test_correction)

    def objects_to(variant: str) -> bool:
        try:
            test(partial(_correct, variant))
        except (AssertionError, ExceptionGroup):  # Hypothesis groups failures of several asserts.
            return True
        return False

    for variant in ("plain", "Joseph"):
        require(not objects_to(variant), "your test fails a right filter. Does it allow round-off?")
    for variant, fault in _FAULTS.items():
        require(objects_to(variant), f"your test passes a filter that {fault}")


@check
def is_a_counterexample(harmful: Any) -> None:
    """The greedy teacher takes its first step."""
    require(isinstance(harmful, mt.Problem), "harmful must be a Problem")
    learner = harmful.learner
    require(isinstance(learner, mt.QuadraticLearner), "the learner must be an mt.QuadraticLearner")
    require(learner.rate * harmful.examples.max_squared_norm <= 2 + 1e-9, "τ‖x‖² exceeds 2")
    errors = mt.simulate(harmful, mt.teachers.smtl(), 1, rng=0).expected_squared_error
    require(errors[0, 1] > errors[0, 0] + 1e-9, "the first example does not raise the error")
