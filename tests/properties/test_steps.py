"""What one step does, over dimension, conditioning, rank and rate."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtcontrol as mt
from mtcontrol import analysis
from tests.properties.random_problems import random_covariance, random_problem
from tests.support.problems import orthonormal


@st.composite
def problems(draw, gains=(0.01, 2.0), dims=(1, 12)):
    dim = draw(st.integers(*dims))
    return random_problem(
        np.random.default_rng(draw(st.integers(0, 2**32))),
        dim,
        draw(st.floats(*gains)),
        decades=draw(st.floats(0, 10)),
        rank=draw(st.integers(1, dim)),
    )


@dataclass(frozen=True)
class Always:
    x: np.ndarray

    def choose(self, belief, context):
        return mt.Example(self.x, 1)


def filtered(controller=None, **options):
    return mt.Teacher(mt.observers.Kalman(**options), controller or mt.controllers.Random())


def spectral_radius(matrix):
    return np.abs(np.linalg.eigvals(matrix)).max()


@pytest.mark.filterwarnings("ignore::mtcontrol.StabilityWarning")
@given(problems(gains=(0.01, 6.0)))
def test_the_spectral_radius_of_f(problem):
    result = mt.simulate(problem, mt.teachers.random(), 2, rng=0)
    for F, x in zip(analysis.transitions(result), result.examples[0], strict=True):
        moving = abs(1 - problem.learner.rate * x @ x)
        assert spectral_radius(F) == pytest.approx(max(moving, 1) if problem.dim > 1 else moving)


@given(problems(), st.floats(1e-3, 10))
def test_the_spectrum_of_the_filters_correction(problem, variance):
    kf = replace(filtered(), noise_variance=variance).start(problem, rng=0).kalman_filter()
    kf.predict(u=1.0)
    kf.update(0.0)
    correction = np.eye(problem.dim) - kf.K @ kf.H
    expected = [variance / kf.S.item(), *[1] * (problem.dim - 1)]
    np.testing.assert_allclose(np.sort(np.linalg.eigvals(correction).real), expected, atol=1e-6)


@settings(max_examples=25)
@given(problems(), st.sampled_from(["filterpy", "rank-one"]))
def test_the_doubt_never_rises_while_the_gain_is_at_most_two(problem, method):
    result = mt.simulate(problem, filtered(method=method), 15, rng=0)
    norms = np.linalg.norm(result.covariances[0], 2, axis=(1, 2))
    assert (norms[1:] <= norms[:-1] * (1 + 1e-12)).all()
    check = analysis.monotonicity(result)
    assert check.monotone
    assert check.guaranteed.all()


@given(st.integers(0, 2**32), st.integers(1, 8), st.floats(2.05, 6))
def test_the_doubt_can_rise_at_any_gain_beyond_two(seed, dim, gain):
    C = random_covariance(np.random.default_rng(seed), dim, decades=6)
    variances, axes = np.linalg.eigh(C)
    # At this σ² the score takes back less than the unstable step adds.
    channel = mt.Channel(100 * variances[-1])
    with pytest.warns(mt.StabilityWarning):
        problem = mt.Problem(
            mt.QuadraticLearner(gain),
            np.ones(dim),
            mt.Ball(1, dim),
            mt.Gaussian(np.zeros(dim), C),
            channel,
        )
    check = analysis.monotonicity(mt.simulate(problem, filtered(Always(axes[:, -1])), 1, rng=0))
    assert check.rises.all()
    assert not check.guaranteed.any()


@settings(max_examples=10)
@given(problems(dims=(1, 3)), st.sampled_from([mt.teachers.smtl(), mt.teachers.smtl_f()]))
def test_a_map_that_the_teacher_never_sees_changes_nothing(problem, teacher):
    # Two steps only: the choice is discontinuous, and may later magnify the map's round-off.
    mapped = mt.simulate(problem, teacher, 2, rng=0)
    plain = replace(problem, channel=replace(problem.channel, map=None))
    plain = mt.simulate(plain, teacher, 2, rng=0)
    np.testing.assert_allclose(mapped.error, plain.error, rtol=1e-4, atol=1e-7)
    np.testing.assert_allclose(mapped.states[:, 1], plain.states[:, 1] @ problem.channel.map.T)


@settings(max_examples=15)
@given(problems(dims=(1, 5)))
def test_turning_a_whole_problem_on_a_ball_keeps_the_greedy_improvement(problem):
    G, prior = orthonormal(problem.dim), problem.prior
    ball = mt.Ball(problem.examples.max_squared_norm**0.5, problem.dim)
    upright = mt.Problem(problem.learner, problem.target, ball, prior)
    turned_prior = mt.Gaussian(G @ prior.mean, G @ prior.covariance @ G.T)
    turned = mt.Problem(problem.learner, G @ problem.target, ball, turned_prior)
    first, second = (mt.teachers.smtl().start(p).terms().total for p in (upright, turned))
    assert first == pytest.approx(second, rel=1e-6)


@settings(max_examples=20)
@given(problems(dims=(1, 6)))
def test_the_predicted_fall_in_squared_error_is_the_mean_over_learners(problem):
    lesson, rate, prior = mt.teachers.smtl().start(problem), problem.learner.rate, problem.prior
    example, rng = lesson.ask(), np.random.default_rng(0)
    before = rng.multivariate_normal(prior.mean, prior.covariance, 20_000)
    after = before - rate * np.outer(before @ example.x - example.y, example.x)
    falls = np.square(before - problem.target).sum(1) - np.square(after - problem.target).sum(1)
    standard_error = falls.std() / len(falls) ** 0.5
    assert abs(falls.mean() - rate * lesson.terms().total) <= 4 * standard_error + 1e-12
