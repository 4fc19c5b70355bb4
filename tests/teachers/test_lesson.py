import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from tests.support import problems

TEACHERS = {
    "random": mt.teachers.random(),
    "omniscient": mt.teachers.omniscient(),
    "smtl": mt.teachers.smtl(),
    "smtl_f": mt.teachers.smtl_f(1e-4),
    "lfo": mt.teachers.lfo(0.01),
}


@pytest.mark.parametrize("name", TEACHERS)
def test_stepping_by_hand_equals_the_simulation(name):
    problem = problems.problem(loss_probability=0.2, map=problems.orthonormal(3))
    result = mt.simulate(problem, TEACHERS[name], 12, rng=3)
    initial = result.states[0, 0] if name == "omniscient" else None
    lesson = TEACHERS[name].start(problem, initial=initial, rng=3)
    for step in range(12):
        assert lesson.ask() is lesson.ask()
        assert_array_equal(lesson.ask().x, result.examples[0, step])
        reads_weights = lesson.expects == "weights"
        lesson.tell(result.states[0, step + 1] if reads_weights else result.feedback[0, step])
    assert lesson.step == 12


def test_lfo_expects_scores_only_while_it_probes():
    lesson, seen = mt.teachers.lfo(0.01).start(problems.problem()), []
    for _ in range(8):
        seen.append((lesson.expects, lesson.ask().probe))
        lesson.tell(0.3)
    assert set(seen) == {("score", True), ("nothing", False)}


@pytest.mark.parametrize("lost", [None, np.nan, np.ma.masked, np.ma.array(0.3, mask=True)])
def test_lost_feedback_leaves_the_prediction(lost):
    problem = problems.problem()
    deaf, open_loop = mt.teachers.smtl_f().start(problem), mt.teachers.smtl().start(problem)
    for lesson in (deaf, open_loop):
        lesson.ask()
        lesson.tell(lost)
    assert_array_equal(deaf.belief.mean, open_loop.belief.mean)
    assert_array_equal(deaf.belief.covariance, open_loop.belief.covariance)
    assert np.isnan(deaf.belief.innovation)


@pytest.mark.parametrize("lost", [None, np.ma.masked, np.ma.masked_all(3)])
def test_without_new_weights_the_omniscient_teacher_follows_its_model(lost):
    lesson = mt.teachers.omniscient().start(problems.problem(), initial=[1, 0, 0])
    example = lesson.ask()
    lesson.tell(lost)
    assert_allclose(lesson.belief.mean, [1, 0, 0] - 0.05 * (1 - example.y) * example.x)


@pytest.mark.parametrize("method", ["filterpy", "rank-one"])
def test_the_filterpy_snapshot_takes_the_lessons_next_step_and_is_a_copy(method):
    from filterpy.kalman import KalmanFilter

    teacher = mt.Teacher(mt.observers.Kalman(0.01, method=method), mt.controllers.Greedy())
    lesson = teacher.start(problems.problem())
    example, kf, before = lesson.ask(), lesson.kalman_filter(), lesson.belief.mean.copy()
    assert isinstance(kf, KalmanFilter) and "KalmanFilter" in repr(kf)
    assert_array_equal(kf.Q, 0.01 * np.eye(3))
    kf.predict(u=example.y)
    kf.update(0.4)
    assert_array_equal(lesson.belief.mean, before)
    lesson.tell(0.4)
    assert_allclose(kf.x, lesson.belief.mean)
    assert_allclose(kf.P, lesson.belief.covariance)
    assert kf.mahalanobis**2 == pytest.approx(
        lesson.belief.innovation**2 / lesson.belief.innovation_variance
    )


def test_tell_needs_an_ask_each_time():
    lesson = mt.teachers.smtl_f().start(problems.problem())
    with pytest.raises(RuntimeError, match="before ask"):
        lesson.tell(0.1)
    lesson.ask()
    lesson.tell(0.1)
    with pytest.raises(RuntimeError, match="before ask"):
        lesson.tell(0.1)


@pytest.mark.parametrize("feedback", [np.inf, [0.1, 0.2], "0.1", 1j, True])
def test_bad_feedback_is_refused_and_the_lesson_goes_on(feedback):
    lesson = mt.teachers.smtl_f().start(problems.problem())
    example = lesson.ask()
    with pytest.raises((ValueError, TypeError), match="feedback"):
        lesson.tell(feedback)
    assert lesson.ask() is example
    lesson.tell(1)
    assert lesson.step == 1


def test_the_belief_cannot_be_changed_from_outside():
    lesson = mt.teachers.smtl_f().start(problems.problem())
    lesson.ask()
    lesson.tell(0.1)
    with pytest.raises(ValueError, match="read-only"):
        lesson.belief.covariance[0, 0] = 5


def test_a_used_up_pool_says_so():
    lesson = mt.teachers.smtl().start(problems.problem(problems.pool(2, repeats=False)))
    for _ in range(2):
        index = lesson.ask().index
        lesson.tell()
        assert lesson.candidates().scores[index] == -np.inf
    with pytest.raises(ValueError, match="forbids repeats"):
        lesson.ask()
