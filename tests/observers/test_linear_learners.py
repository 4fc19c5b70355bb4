"""The filter and its analysis on linear learners other than the plain one."""

import control
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import mtcontrol as mt
from tests.support import problems
from tests.support.learners import LINEAR, SometimesProbing, response_to_start, weights_after

METHODS = ["textbook", "filterpy", "rank-one"]


def filtered(learner, method="auto", steps=15, runs=2, **channel):
    problem = problems.problem(learner=learner, **{"loss_probability": 0.2} | channel)
    observer = mt.observers.Kalman(problem.channel.process_noise, method=method)
    teacher = mt.Teacher(observer, SometimesProbing())
    return problem, mt.simulate(problem, teacher, steps, runs=runs, rng=1)


def posterior_of_start(problem, result, run):
    """Least squares on all the scores at once."""
    x, scores = result.examples[run], result.feedback[run]
    offset, loading = response_to_start(problem.learner, x, result.labels[run])
    arrived = ~np.isnan(scores)
    H = np.einsum("ti,tij->tj", x, loading[1:])[arrived]
    surprise = (scores - (x * offset[1:]).sum(axis=1))[arrived] - H @ problem.prior.mean
    C = np.linalg.inv(np.linalg.inv(problem.prior.covariance) + H.T @ H / 1e-2)
    return problem.prior.mean + C @ H.T @ surprise / 1e-2, C, offset[-1], loading[-1]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", [*LINEAR, "plain"])
def test_the_filter_equals_the_batch_posterior(name, method):
    problem, result = filtered(LINEAR.get(name), method)
    for run in range(2):
        mean, C, offset, loading = posterior_of_start(problem, result, run)
        assert_allclose(result.means[run, -1], offset + loading @ mean, atol=1e-10)
        assert_allclose(result.covariances[run, -1], loading @ C @ loading.T, atol=1e-12)


@pytest.mark.parametrize("name", LINEAR)
def test_the_smoother_equals_it_too_from_a_file(name, tmp_path):
    problem, result = filtered(LINEAR[name])
    result.save(tmp_path / "result")
    smoothed = mt.analysis.smoothed_start(mt.load(tmp_path / "result"))
    for run in range(2):
        mean, C, *_ = posterior_of_start(problem, result, run)
        assert_allclose(smoothed.mean[run], mean, atol=1e-10)
        assert_allclose(smoothed.covariance[run], C, atol=1e-12)


@pytest.mark.parametrize("process_noise", [0.0, 1e-3 * problems.covariance(3, seed=2)])
@pytest.mark.parametrize("name", ["heavy", "own"])
def test_normalised_innovations_are_chi_square(name, process_noise):
    _, result = filtered(LINEAR[name], "textbook", 50, 30, process_noise=process_noise)
    normalised = (result.innovations / np.sqrt(result.innovation_variances)).ravel()
    assert stats.kstest(normalised[~np.isnan(normalised)], "norm").pvalue > 0.001
    assert mt.analysis.nis(result, confidence=0.999).consistent
    assert mt.analysis.nees(result, confidence=0.999).consistent


def test_a_filter_that_ignores_the_momentum_is_not():
    teacher = mt.teachers.smtl_f(learner=mt.QuadraticLearner(0.05))
    problem = problems.problem(problems.pool(), learner=LINEAR["heavy"])
    assert mt.analysis.nis(mt.simulate(problem, teacher, 50, runs=30, rng=0)).mean > 2


@pytest.mark.parametrize("method", METHODS[:2])
def test_exact_scores_find_a_learner_with_momentum(method):
    _, result = filtered(LINEAR["heavy"], method, 40, 10, noise_variance=0)
    assert not result.covariances[:, -1].any()
    assert_allclose(result.means[:, -1], result.states[:, -1], atol=1e-7)


@pytest.mark.parametrize("name", LINEAR)
def test_the_gramians_are_the_responses_to_the_start_and_to_the_labels(name):
    problem, result = filtered(LINEAR[name])
    x, y, arrived = result.examples[1], result.labels[1], ~np.isnan(result.feedback[1])
    loading = response_to_start(problem.learner, x, y)[1]
    start = np.vstack([np.eye(3), (name == "own") * np.eye(3) / 2])[: 3 if name == "decay" else 6]
    assert_allclose(
        (mt.analysis.state_transition(result, run=1) @ start)[:3], loading[-1], atol=1e-12
    )
    H = np.einsum("ti,tij->tj", x, loading[1:])[arrived]
    assert_allclose(start.T @ mt.analysis.observability(result, run=1).matrix @ start, H.T @ H)
    ends = [weights_after(problem.learner, np.zeros(3), x, y + e)[-1] for e in np.eye(16, 15)]
    reach = np.subtract(ends[:-1], ends[-1])
    assert_allclose(mt.analysis.controllability(result, run=1).matrix[:3, :3], reach.T @ reach)


@pytest.mark.parametrize("name", ["heavy", "decay"])
def test_the_frozen_system_follows_the_learner(name):
    x, labels = np.array([1.0, -2.0, 0.5]), np.array([1, -1, -1, 1, 1.0])
    system = mt.interop.frozen_system(LINEAR[name], x)
    start = np.pad([0.2, 0.4, -1], (0, system.nstates - 3))
    expected = weights_after(LINEAR[name], start[:3], np.tile(x, (5, 1)), labels)[1:] @ x
    assert_allclose(control.forced_response(system, np.arange(5), labels, start).outputs, expected)


def test_a_schedule_is_frozen_at_a_step_and_an_offset_is_an_input():
    assert mt.interop.frozen_system(LINEAR["scheduled"], [2], step=10).B[0, 0] == pytest.approx(
        0.04
    )
    assert mt.interop.frozen_system(LINEAR["own"], [1, 2, 3]).input_labels == ["y", "one"]


@pytest.mark.parametrize("name", LINEAR)
def test_the_planner_and_the_certificate_refuse_with_the_reason(name):
    problem = problems.problem(learner=LINEAR[name])
    with pytest.raises(ValueError, match="is linear, but"):
        mt.Teacher(mt.observers.OpenLoop(), mt.controllers.Planner(3)).start(problem)
    certificate = mt.analysis.certify(problem)
    assert not (certificate.guaranteed or certificate.limited)
    assert "is linear, but" in certificate.why_no_guarantee[0]


@pytest.mark.parametrize("name", LINEAR)
def test_lfo_and_python_control_carry_the_memory(name):
    problem, teacher = problems.problem(problems.pool(), learner=LINEAR[name]), mt.teachers.lfo(0.1)
    result = mt.simulate(problem, teacher, 10, rng=0)
    response = mt.interop.closed_loop(problem, teacher, rng=0).response(10)
    assert 0 < result.probes.sum() < 10
    assert_allclose(response.outputs["mean[1]"], result.means[0, :, 1], atol=1e-12)
