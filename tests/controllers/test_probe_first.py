from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import mtcontrol as mt
from tests.support import problems


def posterior(problem, x):
    C = problem.prior.covariance
    Cx = x @ C
    variance = (Cx * x).sum(axis=-1) + problem.channel.noise_variance
    return C - Cx[..., :, None] * Cx[..., None, :] / variance[..., None, None]


def norm_after(problem, x):
    return np.linalg.eigvalsh(posterior(problem, x))[..., -1]


@pytest.mark.parametrize("space", [mt.Box(-2, 2.5, 3, True), mt.Ball(2, 3, True), mt.Ball(1, 2)])
@pytest.mark.parametrize("noise_variance", [1e-3, 3.0])
def test_the_probe_reduces_the_norm_as_much_as_any_point_of_a_grid(space, noise_variance):
    problem = problems.problem(space, noise_variance=noise_variance)
    grid = np.stack(np.meshgrid(*[np.linspace(-2.5, 2.5, 151)] * 2), axis=-1)
    probe = mt.teachers.lfo(1e-3).start(problem).ask()
    assert probe.probe and probe.y is None and space.contains(probe.x)
    best = norm_after(problem, space.project(space.embed(grid))).min()
    assert norm_after(problem, probe.x) <= best * (1 + 1e-4)


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_the_probe_from_a_pool_is_its_best_row(storage):
    X = problems.pool(dim=5).X
    problem = problems.problem(mt.Pool(storage(X)), noise_variance=0.1)
    assert mt.teachers.lfo(1e-3).start(problem).ask().index == norm_after(problem, X).argmin()


def test_the_probe_through_a_decoder_is_as_good_as_a_grid_of_its_codes():
    mixing = np.random.default_rng(0).normal(size=(2, 4))
    space = mt.LatentSpace(lambda codes: np.tanh(codes @ mixing), mt.Box(-1, 1, 2), samples=50)
    problem = problems.problem(space, noise_variance=1)
    grid = space.decode(np.stack(np.meshgrid(*[np.linspace(-1, 1, 101)] * 2), axis=-1))
    probe = mt.teachers.lfo(1e-3).start(problem).ask()
    assert norm_after(problem, probe.x) <= norm_after(problem, grid).min() * (1 + 1e-4)


def test_an_isotropic_prior_is_probed_where_the_trace_falls_most():
    problem = replace(problems.problem(noise_variance=1), prior=mt.Gaussian(np.zeros(3), np.eye(3)))
    assert_array_equal(mt.teachers.lfo(0.1).start(problem).ask().x, [1, 2.5, 2.5])


def test_probes_leave_the_learner_alone_and_teaching_takes_no_feedback():
    problem = problems.problem(loss_probability=0.3, process_noise=1e-4)
    result = mt.simulate(problem, mt.teachers.lfo(5e-3), 25, runs=4, rng=0)
    probes = result.probes.sum(axis=1)
    assert len(set(probes)) > 1
    for run, count in enumerate(probes):
        assert result.probes[run, :count].all()
        assert result.covariance_norm[run, count - 1] > 5e-3 >= result.covariance_norm[run, count]
        assert (result.states[run, : count + 1] == result.states[run, 0]).all()
        assert np.isnan(result.feedback[run, count:]).all()
        known = mt.teachers.omniscient().start(problem, initial=result.means[run, count]).ask()
        assert_array_equal(result.examples[run, count], known.x)
