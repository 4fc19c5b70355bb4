"""Memory grows no faster than the job."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.channel import Noise
from tests.support import problems


def peak(work):
    work()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("teacher", [mt.teachers.omniscient(), mt.teachers.random()])
@pytest.mark.parametrize("learner", [mt.AttentiveLearner(0.1, 0.9, 0.9), mt.QuadraticLearner(0.1)])
def test_a_teacher_without_a_covariance_makes_no_square_matrix(learner, teacher):
    pool = problems.pool(10, dim=4000)
    used = peak(lambda: mt.simulate(mt.Problem(learner, pool.X[0], pool), teacher, 3, rng=0))
    assert used < 8 * 4000**2 / 4


def test_the_default_prior_is_the_standard_normal():
    prior = mt.Problem(mt.QuadraticLearner(0.1), np.ones(4), mt.Ball(1, 4)).prior
    assert_array_equal(prior.covariance, np.eye(4))
    assert_array_equal(prior.mean, 0)
    assert not prior.covariance.flags.writeable
    assert_array_equal(
        prior.sample(np.random.default_rng(0)), np.random.default_rng(0).normal(size=4)
    )


def test_a_diagonal_prior_is_checked_and_drawn_from_like_any_other():
    with pytest.raises(ValueError, match="positive semidefinite"):
        mt.Gaussian([0, 0], np.diag([1, -1]))
    drawn = mt.Gaussian([1, 2, 3], np.diag([4, 0, 9])).sample(np.random.default_rng(0))
    assert_allclose(drawn, [1, 2, 3] + [2, 0, 3] * np.random.default_rng(0).normal(size=3))


CHANNEL = mt.Channel(
    0.1,
    loss_probability=0.3,
    process_noise=problems.covariance(3),
    rotation=mt.NoisyRotation(0.2),
    example_noise=0.1,
    flip_probability=0.2,
    temperature=1,
)


def test_noise_in_blocks_is_the_noise_of_one_draw():
    whole = Noise(CHANNEL, 7, 2, (3,), mt.Ball(1, dim=3)).draw(2500)._asdict()
    steps = [
        step._asdict() for step in Noise(CHANNEL, 7, 2, (3,), mt.Ball(1, dim=3)).each_step(2500)
    ]
    for name, values in whole.items():
        assert_allclose(np.stack([step[name] for step in steps], axis=1), values, atol=1e-14)


def test_the_noise_of_a_longer_run_needs_no_more_memory():
    def used(steps):
        return peak(lambda: all(Noise(CHANNEL, 7, 2, (3,), mt.Ball(1, dim=3)).each_step(steps)))

    assert used(30_000) < 1.2 * used(3000)


def test_a_lesson_and_a_sweep_leave_the_default_prior_as_it_is(tmp_path):
    pool = problems.pool(10, dim=4000)
    problem, teacher = (
        mt.Problem(mt.QuadraticLearner(0.1), pool.X[0], pool),
        mt.teachers.omniscient(),
    )

    def work():
        teacher.start(problem, initial=pool.X[1]).save(tmp_path / "lesson")
        teacher.resume(problem, tmp_path / "lesson")
        mt.sweep(problem, {"omniscient": teacher}, steps=2, seeds=[0])

    assert peak(work) < 8 * 4000**2 / 4


def test_beliefs_that_cannot_fit_are_refused_before_the_first_step():
    problem = mt.Problem(mt.QuadraticLearner(0.1), np.ones(2000), mt.Ball(1, 2000))
    with pytest.raises(ValueError, match=r"the beliefs.*would take.*fewer runs"):
        mt.simulate(problem, mt.teachers.smtl_f(), 1, runs=20_000, initial=np.ones(2000))


def test_any_other_array_that_cannot_fit_gets_our_refusal_too():
    class Hoarding:
        def choose(self, belief, context):
            return np.empty(2**55)

    with pytest.raises(ValueError, match=r"memory does not suffice.*fewer runs"):
        mt.simulate(problems.problem(), mt.Teacher(controller=Hoarding()), 1)
