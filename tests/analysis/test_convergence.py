from dataclasses import replace

import numpy as np
import pytest

import mtcontrol as mt
from mtcontrol import analysis
from tests.analysis.runs import Shows, filtered, stopping_early


def halving(steps):
    """A run whose error halves with each example."""
    problem = mt.Problem(mt.QuadraticLearner(0.125), [0.5], mt.Pool([[2.0]], [1]))
    return mt.simulate(problem, mt.teachers.random(), steps, initial=[3.0], rng=0)


@pytest.mark.parametrize("steps", [10, 200])
def test_the_fit_finds_an_exact_rate_and_stops_before_round_off(steps):
    fit = analysis.fitted_rate(halving(steps), start=2)
    assert fit.contraction == pytest.approx(0.25, rel=1e-4)
    assert fit.r_squared == pytest.approx(1)
    assert fit.fitted[0] == pytest.approx(2.5**2 / 16, rel=1e-2)
    assert fit.steps[-1] == min(steps, 48)


def test_the_fit_ends_where_the_first_run_stopped():
    result = filtered(10, runs=2)
    assert analysis.fitted_rate(replace(result, lengths=np.array([10, 6]))).steps[-1] == 6
    with pytest.raises(ValueError, match="two errors above round-off"):
        analysis.fitted_rate(stopping_early())


def test_a_stalled_run_has_the_rate_one():
    fit = analysis.fitted_rate(filtered(5, shows=Shows((0.0, 0.0)), examples=mt.Ball(1, 2)))
    assert (fit.contraction, fit.r_squared) == pytest.approx((1, 1))


def test_process_noise_may_raise_the_doubt_but_not_at_a_probe():
    result = filtered(shows=Shows(probes=True), assumed_noise=0.01)
    check = analysis.monotonicity(result)
    assert not check.monotone
    np.testing.assert_array_equal(check.guaranteed, result.probes)
    assert not (check.rises & check.guaranteed).any()
    assert np.diff(check.norms).max() <= 0.01 + 1e-12


def test_lost_rank_and_early_stops_raise_no_alarm():
    for result in (filtered(40, 5, noise_variance=0.0, loss_probability=0.3), stopping_early()):
        assert analysis.monotonicity(result).monotone


def test_it_says_how_to_get_covariances():
    problem = mt.Problem(mt.QuadraticLearner(0.1), [0.5], mt.Pool([[2.0]]))
    with pytest.raises(ValueError, match="keep_covariances=True"):
        analysis.monotonicity(mt.simulate(problem, mt.teachers.smtl(), 2, keep_covariances=False))
    with pytest.raises(ValueError, match="OpenLoop or Kalman"):
        analysis.monotonicity(halving(2))
