from dataclasses import replace

import numpy as np
import pytest

import mtcontrol as mt
from tests.support.logistic import MOMENTUM, PLAIN, pool_problem


def test_the_copy_follows_the_least_mean_squares_rule():
    result = mt.simulate(pool_problem(PLAIN), mt.teachers.imitation(rate=0.1), 10, rng=0)
    copy = np.zeros(6)
    for x, w in zip(result.examples[0], result.states[0, 1:], strict=True):
        copy = copy - 0.1 * (copy @ x - w @ x) * x
    np.testing.assert_allclose(result.means[0, -1], copy)


def test_by_default_the_copy_never_gets_further_from_the_learner():
    result = mt.simulate(pool_problem(PLAIN), mt.teachers.imitation(), 30, runs=4, rng=0)
    gap = np.linalg.norm(result.means - result.states, axis=-1)
    assert (np.diff(gap) <= 1e-12).all() and (gap[:, -1] < 0.9 * gap[:, 0]).all()


def test_from_a_known_start_it_is_omniscient_even_when_scores_are_lost():
    known = mt.Gaussian(np.linspace(-1, 1, 6), np.zeros((6, 6)))
    problem = replace(pool_problem(PLAIN), prior=known)
    result = mt.simulate(problem, mt.teachers.omniscient(), 10, rng=0)
    lesson = mt.teachers.imitation().start(problem)
    for index, weights in zip(result.indices[0], result.states[0, 1:], strict=True):
        assert lesson.ask().index == index
        lesson.tell(None if lesson.step % 3 == 0 else weights @ lesson.ask().x)


def test_a_learner_with_memory_must_be_assumed_plain():
    problem = pool_problem(MOMENTUM)
    with pytest.raises(ValueError, match="assume learner=LogisticLearner"):
        mt.simulate(problem, mt.teachers.imitation(), 1)
    assert mt.simulate(problem, mt.teachers.imitation(learner=PLAIN), 3).lengths == [3]
