import numpy as np
import pytest
from scipy.linalg import block_diag

import mtcontrol as mt
from mtcontrol import analysis
from tests.analysis.runs import Shows, filtered, stopping_early
from tests.support import problems


def conditioned(result, run, rate, noise, variance):
    """θ̂₀ given the scores, from the dense joint Gaussian of the start and every disturbance."""
    d, length = len(result.target), result.lengths[run]
    joint = block_diag(result.prior_covariance, *[np.dot(np.eye(d), noise)] * length)
    mean, loading = result.means[run, 0], np.eye(d, len(joint))
    rows, surprises = np.empty((0, len(joint))), []
    for k in range(length):
        x, y, score = result.examples[run, k], result.labels[run, k], result.feedback[run, k]
        if not np.isnan(y):
            F = np.eye(d) - rate * np.outer(x, x)
            mean, loading = (
                F @ mean + rate * y * x,
                F @ loading + np.eye(d, len(joint), d * (k + 1)),
            )
        if not np.isnan(score):
            rows, surprises = np.vstack([rows, x @ loading]), [*surprises, score - x @ mean]
    cross = (joint @ rows.T)[:d]
    gain = cross @ np.linalg.inv(rows @ joint @ rows.T + variance * np.eye(len(rows)))
    return result.means[run, 0] + gain @ surprises, result.prior_covariance - gain @ cross.T


@pytest.mark.parametrize("noise", [0.0, 0.01, problems.covariance(3, seed=2) / 20])
def test_it_is_the_conditional_gaussian_under_the_teachers_assumptions(noise):
    assumes = {
        "learner": mt.QuadraticLearner(0.06),
        "noise_variance": 0.03,
        "prior": mt.Gaussian([0.3, 0, -0.2], problems.covariance(3, seed=7)),
    }
    result = filtered(12, 2, Shows(probes=True), assumes, noise, loss_probability=0.3)
    smoothed = analysis.smoothed_start(result)
    for run in range(2):
        mean, covariance = conditioned(result, run, 0.06, noise, 0.03)
        np.testing.assert_allclose(smoothed.mean[run], mean)
        np.testing.assert_allclose(smoothed.covariance[run], covariance)
        np.testing.assert_allclose(smoothed.variances[run, -1], np.diag(covariance))
    np.testing.assert_array_equal(smoothed.means[:, 0], result.means[:, 0])


def test_runs_that_stop_early_on_a_pool_use_the_steps_that_they_took():
    result = stopping_early()
    expected = [conditioned(result, run, 0.3, 0.0, 0.01)[0] for run in range(3)]
    np.testing.assert_allclose(analysis.smoothed_start(result).mean, expected)


def test_exact_scores_give_the_exact_start_in_the_teachers_space():
    result = filtered(30, 5, noise_variance=0.0, map=problems.orthonormal(3))
    smoothed = analysis.smoothed_start(result)
    np.testing.assert_allclose(smoothed.mean, result.states[:, 0] @ result.maps[0], atol=1e-8)
    np.testing.assert_allclose(smoothed.truth, smoothed.mean, atol=1e-8)


def test_it_needs_no_inverse_of_a_covariance_that_has_become_singular():
    result = filtered(150, rate=0.14)
    assert np.linalg.cond(result.covariances[0, -1]) > 1e12
    expected, _ = conditioned(result, 0, 0.14, 0.0, 0.01)
    np.testing.assert_allclose(analysis.smoothed_start(result).mean[0], expected, rtol=1e-6)


def test_what_a_singular_step_erased_stays_unknown():
    result = filtered(5, shows=Shows((1.2, 1.6)), examples=mt.Ball(2, 2), rate=0.25)
    np.testing.assert_allclose(
        analysis.smoothed_start(result).covariance[0], result.prior_covariance
    )


def test_a_paired_pool_has_an_estimate_but_no_truth():
    result = mt.simulate(problems.paired_problem(2), mt.teachers.smtl_f(), 4, initial=[0, 1], rng=0)
    smoothed = analysis.smoothed_start(result)
    np.testing.assert_allclose(smoothed.mean[0], conditioned(result, 0, 0.05, 0.0, 0.01)[0])
    assert smoothed.truth is None


def test_a_teacher_without_scores_is_refused():
    with pytest.raises(ValueError, match="no scores"):
        analysis.smoothed_start(mt.simulate(problems.problem(), mt.teachers.smtl(), 1))


@pytest.mark.parametrize("teacher", [mt.teachers.adaptive((0.01, 0.1)), mt.teachers.robust()])
def test_the_scores_of_another_observer_are_smoothed_in_a_replay(teacher):
    result = mt.simulate(problem := problems.problem(), teacher, 5, rng=0)
    with pytest.raises(ValueError, match=r"single Kalman filter.*mt\.replay"):
        analysis.smoothed_start(result)
    result = mt.replay(result, problem, mt.observers.Kalman())
    smoothed = analysis.smoothed_start(result)
    np.testing.assert_allclose(smoothed.mean[0], conditioned(result, 0, 0.05, 0.0, 0.01)[0])
