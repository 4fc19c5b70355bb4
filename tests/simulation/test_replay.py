from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.observers import FullState, Harmonic, Kalman, OpenLoop, Outputs
from tests.support import problems
from tests.support.learners import LINEAR, SometimesProbing

PROBLEM = problems.problem(
    problems.pool(), rate=0.3, loss_probability=0.2, map=problems.orthonormal(3)
)


def recorded(observer, problem=PROBLEM, **assumptions):
    teacher = mt.Teacher(observer, SometimesProbing(), **assumptions)
    return mt.simulate(problem, teacher, 20, runs=4, rng=0, tolerance=1.6)


@pytest.mark.parametrize(
    "observer", [Kalman(0.01, method="rank-one"), OpenLoop(), FullState(), Outputs()], ids=repr
)
def test_it_equals_a_simulation_with_that_observer_on_the_same_examples(observer, tmp_path):
    recorded(Kalman()).save(tmp_path / "result")
    replayed, direct = (
        mt.replay(mt.load(tmp_path / "result"), PROBLEM, observer),
        recorded(observer),
    )
    assert len(set(direct.lengths)) > 1
    for field in (
        "states",
        "means",
        "covariances",
        "innovations",
        "feedback",
        "lengths",
        "examples",
        "process_noise",
    ):
        np.testing.assert_equal(getattr(replayed, field) is None, getattr(direct, field) is None)
        if getattr(direct, field) is not None:
            assert_allclose(getattr(replayed, field), getattr(direct, field), atol=1e-12)


def test_the_problem_sets_the_assumptions_and_the_analysis_follows():
    wrong = replace(PROBLEM, learner=LINEAR["heavy"])
    replayed, direct = (
        mt.replay(recorded(Kalman()), wrong, Kalman()),
        recorded(Kalman(), learner=wrong.learner),
    )
    assert_allclose(*(mt.analysis.smoothed_start(each).means for each in (replayed, direct)))
    assert_array_equal(*(mt.analysis.transitions(each) for each in (replayed, direct)))


@pytest.mark.parametrize(
    ("problem", "observer", "message"),
    [
        (PROBLEM, Harmonic(), "measures the answer, but.*recorded 'score'"),
        (replace(PROBLEM, target=np.ones(3)), Kalman(), "the target"),
        (
            replace(PROBLEM, examples=problems.pool(seed=1)),
            Kalman(),
            "the pool that the result showed",
        ),
        (replace(PROBLEM, learner=mt.LogisticLearner(0.1)), Kalman(), "linear dynamics"),
        (PROBLEM, Kalman, "observer must be"),
    ],
)
def test_what_does_not_fit_is_refused(problem, observer, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mt.replay(recorded(Kalman()), problem, observer)
