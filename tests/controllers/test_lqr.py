from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.controllers import LQR
from mtcontrol.observers import FullState, Kalman
from tests.support import problems
from tests.support.learners import LINEAR, weights_after

WIDE = mt.labels.Real(-1e3, 1e3)
BOX = mt.Box(-2, 2.5, 3, True, labels=WIDE)
X = np.array([BOX.sample(rng) for rng in np.random.default_rng(0).spawn(8)])
Q, FINAL = problems.covariance(3, seed=1), 20 * problems.covariance(3, seed=2)
REGULATOR = LQR(X, error_weight=Q, label_weight=0.003, final_weight=FINAL)


def least_squares(problem, start, x):
    """The labels that minimise the whole cost, as one linear system."""
    free = weights_after(problem.learner, start, x, np.zeros(len(x)))[1:]
    forced = np.stack(
        [weights_after(problem.learner, start, x, e)[1:] - free for e in np.eye(len(x))], -1
    )
    roots = np.linalg.cholesky([Q] * (len(x) - 1) + [FINAL]).mT
    A = np.vstack([*(roots @ forced), 0.003**0.5 * np.eye(len(x))])
    b = np.append(roots @ (problem.target - free)[..., None], np.zeros(len(x)))
    return np.linalg.lstsq(A, b)[0]


@pytest.mark.parametrize("name", [*LINEAR, "plain"])
def test_the_labels_solve_one_least_squares_system(name):
    problem = problems.problem(BOX, learner=LINEAR.get(name))
    result = mt.simulate(problem, mt.Teacher(FullState(), REGULATOR), 8, runs=2, rng=0)
    for run in range(2):
        assert_array_equal(result.examples[run], X)
        assert_allclose(
            result.labels[run], least_squares(problem, result.states[run, 0], X), atol=1e-9
        )


def test_with_a_kalman_filter_each_label_is_the_best_for_the_mean():
    problem = problems.problem(BOX, process_noise=1e-3)
    result = mt.simulate(problem, mt.Teacher(Kalman(1e-3), REGULATOR), 8, runs=2, rng=0)
    for step in range(8):
        best = least_squares(problem, result.means[1, step], X[step:])[0]
        assert result.labels[1, step] == pytest.approx(best)
    assert_allclose(result.covariances[0], result.covariances[1])


def test_rows_of_a_pool_a_lesson_and_python_control():
    problem = problems.problem(mt.Pool(X[::-1], labels=WIDE))
    teacher = mt.Teacher(Kalman(), replace(REGULATOR, examples=range(7, -1, -1)))
    result = mt.simulate(problem, teacher, 8, rng=0)
    by_value = mt.simulate(problem, mt.Teacher(Kalman(), REGULATOR), 8, rng=0)
    assert_array_equal(result.labels, by_value.labels)
    response = mt.interop.closed_loop(problem, teacher, rng=0).response(8)
    assert_allclose(response.outputs["y"][:-1], result.labels[0])
    lesson = teacher.start(problem)
    K, j = REGULATOR.gains(lesson.context)
    assert_allclose(j - (K * result.means[0, :-1]).sum(axis=1), result.labels[0])
    for score in result.feedback[0]:
        lesson.ask()
        lesson.tell(score)
    with pytest.raises(ValueError, match="all of its 8 examples"):
        lesson.ask()


def test_a_label_out_of_range_is_clipped_with_a_warning():
    problem = problems.problem(replace(BOX, labels=mt.labels.Real(-0.1, 0.2)))
    with pytest.warns(mt.controllers.SaturationWarning):
        labels = mt.simulate(problem, mt.Teacher(FullState(), REGULATOR), 8, rng=0).labels
    assert (labels.min(), labels.max()) == (-0.1, 0.2)


@pytest.mark.parametrize(
    ("changes", "regulator", "message"),
    [
        ({"examples": mt.Box(-2, 2.5, 3, True)}, REGULATOR, "chooses real labels"),
        ({"examples": mt.Pool(X, np.ones(8), labels=WIDE)}, REGULATOR, "chooses real labels"),
        ({"examples": mt.Pool(X, repeats=False, labels=WIDE)}, LQR([0] * 8), "repeat a row"),
        (
            {"learner": mt.GradientLearner(mt.losses.Quadratic(), mt.optimisers.Adam(0.1))},
            REGULATOR,
            "linear",
        ),
        ({}, LQR(3 * X), "must be in the space"),
        ({}, LQR(range(8)), "row numbers of a pool"),
        ({}, LQR(X, error_weight=np.eye(2)), "error_weight"),
        ({}, LQR(X[:5]), "at most the controller's 5 examples"),
    ],
)
def test_what_does_not_fit_is_refused_at_the_start(changes, regulator, message):
    with pytest.raises(ValueError, match=message):
        mt.simulate(
            replace(problems.problem(BOX), **changes), mt.Teacher(FullState(), regulator), 8
        )
