import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import mtcontrol as mt
from tests.support import problems


def draws(problem, teacher=None, steps=200, runs=3):
    return mt.simulate(problem, teacher or mt.teachers.random(), steps, runs=runs, rng=0)


def test_a_box_is_drawn_uniformly_and_labelled_by_the_target():
    problem = problems.problem(mt.Box([-1, 0], [2, 1], 3, True))
    result = draws(problem)
    assert (result.examples[..., 0] == 1).all()
    assert stats.kstest(result.examples[..., 1].ravel(), stats.uniform(-1, 3).cdf).pvalue > 0.001
    assert_array_equal(result.labels, np.sign(result.examples @ problem.target))


def test_a_ball_is_drawn_uniformly():
    free = draws(problems.problem(mt.Ball(2, 4, True))).examples[..., 1:]
    volume_share = (np.linalg.norm(free, axis=-1).ravel() / np.sqrt(3)) ** 3
    assert stats.kstest(volume_share, "uniform").pvalue > 0.001


@pytest.mark.parametrize("form", [lambda pool: pool, lambda pool: (pool.X, pool.y)])
def test_a_data_set_gives_its_rows_with_its_own_labels(form):
    data = problems.pool(labelled=True)
    result = draws(problems.problem(), mt.teachers.random(form(data)))
    assert_array_equal(result.examples, data.X[result.indices])
    assert_array_equal(result.labels, data.y[result.indices])
    assert len(np.unique(result.indices)) == len(data)


@pytest.mark.parametrize("teacher", [mt.teachers.random(), mt.teachers.smtl_f()])
def test_a_pool_without_repeats_is_shown_once_through(teacher):
    result = draws(problems.problem(problems.pool(repeats=False)), teacher, steps=40)
    assert_array_equal(np.sort(result.indices), np.tile(np.arange(40), (3, 1)))
