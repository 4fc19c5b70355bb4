import warnings
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mtcontrol as mt
from tests.support import problems

METHODS = ["textbook", "filterpy", "rank-one"]


def untouched(vastness, noise_variance, turn=None):
    """A problem with a fourth direction, in which the prior is vast and no example lies."""
    small = problems.problem(problems.pool(), noise_variance=noise_variance)
    G, covariance = np.eye(4) if turn is None else turn, np.pad(small.prior.covariance, (0, 1))
    covariance[3, 3] = vastness
    prior = mt.Gaussian(G @ np.append(small.prior.mean, 0), G @ covariance @ G.T)
    pool = mt.Pool(np.pad(small.examples.X, ((0, 0), (0, 1))) @ G.T)
    return small, replace(small, target=G @ np.append(small.target, 0), examples=pool, prior=prior)


def filtered(problem, method):
    teacher = mt.Teacher(mt.observers.Kalman(method=method), mt.controllers.Random())
    return mt.simulate(problem, teacher, 40, runs=3, rng=0, initial=np.zeros(problem.dim))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("noise_variance", [1e-3, 0])
@pytest.mark.parametrize("vastness", [1e12, 1e20, 1e40])
def test_a_vast_direction_that_no_example_touches_changes_nothing(vastness, noise_variance, method):
    small, large = (filtered(each, method) for each in untouched(vastness, noise_variance))
    assert_allclose(large.innovations, small.innovations, atol=1e-9)
    assert_allclose(large.means[..., :3], small.means, atol=1e-9)
    assert mt.analysis.nis(large).mean == pytest.approx(mt.analysis.nis(small).mean)
    starts = [mt.analysis.smoothed_start(each).mean[:, :3] for each in (small, large)]
    assert_allclose(*starts, atol=1e-8)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
def test_nor_does_an_oblique_one_while_the_digits_last(method):
    G = problems.orthonormal(4)
    small, large = (filtered(each, method) for each in untouched(1e11, 1e-3, G))
    assert_allclose(large.innovations, small.innovations, atol=1e-2)


@pytest.mark.parametrize("method", METHODS)
def test_a_dropped_score_is_announced(method):
    with pytest.warns(mt.observers.RoundOffWarning, match="dropped a score"):
        result = filtered(untouched(1e18, 1e-3, problems.orthonormal(4))[1], method)
    assert np.isnan(result.innovations).any()


def test_an_exact_score_is_dropped_quietly_only_if_it_was_predicted():
    problem = problems.problem(problems.pool(), noise_variance=0)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert np.isnan(mt.simulate(problem, mt.teachers.smtl_f(), 30, rng=0).innovations).any()
    with pytest.warns(mt.observers.RoundOffWarning):
        mt.simulate(problem, mt.teachers.smtl_f(learner=mt.QuadraticLearner(0.1)), 30, rng=0)


MIXTURES = {
    "rate": (mt.observers.Adaptive(rate=(0.005, 0.06)), 0.0),
    "process noise": (mt.observers.Adaptive(process_noise=(0, 0.1)), 0.0),
    "robust": (mt.observers.Robust(), np.diag([0, 0.1, 0.1, 0])),
}


def mixed(problem, observer, example_noise=0.0):
    problem = replace(problem, channel=replace(problem.channel, example_noise=example_noise))
    teacher = mt.Teacher(observer, mt.controllers.Cautious())
    return mt.simulate(problem, teacher, 60, runs=3, rng=0, initial=np.zeros(problem.dim))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", MIXTURES)
@pytest.mark.parametrize("noise_variance", [1e-3, 0])
def test_an_untouched_direction_does_not_change_a_mixture_of_filters(name, noise_variance):
    small, large = (mixed(untouched(v, noise_variance)[1], *MIXTURES[name]) for v in (1, 1e20))
    assert_allclose(large.means, small.means, atol=1e-9)


def test_nor_the_filter_on_answers():
    small, large = (mixed(untouched(v, 0)[1], mt.observers.Probit()) for v in (1, 1e20))
    assert_allclose(large.means, small.means, atol=1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("vastness", [1e11, 1e20])
def test_a_vague_prior_does_not_hide_the_rate(vastness):
    problem = problems.problem(problems.pool(), noise_variance=1e-3)
    problem = replace(problem, prior=mt.Gaussian(np.zeros(3), vastness * np.eye(3)))
    result = mixed(problem, MIXTURES["rate"][0])
    assert_allclose(result.estimates["rate"][:, -1], 0.05, rtol=0.1)


@pytest.mark.parametrize("name", ["rate", "robust"])
def test_a_blurred_score_is_announced(name):
    (observer, noise), G = MIXTURES[name], problems.orthonormal(4)
    noise = G @ noise @ G.T if np.ndim(noise) else noise
    with pytest.warns(mt.observers.RoundOffWarning, match="noisier than it is"):
        mixed(untouched(1e15, 1e-3, G)[1], observer, noise)
