import control
import numpy as np
import pytest

import mtcontrol as mt
from mtcontrol.analysis import steady_state
from tests.analysis.runs import Shows, filtered
from tests.support import problems

X = np.array([1.0, 0.7, -1.2])


@pytest.mark.parametrize("noise", [0.003, problems.covariance(3) / 30])
@pytest.mark.parametrize("variance", [0.0, 0.05])
def test_the_whole_filter_settles_there_along_x_while_its_doubt_grows_across(noise, variance):
    result = filtered(80, shows=Shows(X), assumed_noise=noise, noise_variance=variance)
    found = steady_state(mt.QuadraticLearner(0.05), X, process_noise=noise, noise_variance=variance)
    S = result.innovation_variances[0, -1]
    assert found.predicted_variance == pytest.approx(S - variance)
    assert found.variance == pytest.approx(X @ result.covariances[0, -1] @ X, abs=1e-12)
    assert found.gain == pytest.approx(1 - variance / S)
    assert np.diff(result.covariance_trace[0, -20:]).min() > 1e-3


def test_the_gain_is_the_filters_and_not_the_predictors_which_dlqe_returns():
    found = steady_state(mt.QuadraticLearner(0.1), [2.0], process_noise=0.01, noise_variance=0.3)
    predictor_gain, _, poles = control.dlqe(0.6, 1, 1, 0.04, 0.3)
    assert found.gain == pytest.approx(predictor_gain.item() / 0.6)
    assert found.observer_pole == pytest.approx(poles.item().real)


@pytest.mark.parametrize("scale", [1e-30, 1.0, 1e30])
@pytest.mark.parametrize("gain", [1e-6, 1.0, 2.0, 2.5])
@pytest.mark.parametrize(("q", "r"), [(0.0, 1.0), (0.2, 1.0), (1.0, 0.0), (0.0, 0.0)])
def test_it_is_the_root_of_the_scalar_riccati_equation(scale, gain, q, r):
    b = q + ((1 - gain) ** 2 - 1) * r
    root = (b + np.sqrt(b * b + 4 * q * r)) / 2
    found = steady_state(
        mt.QuadraticLearner(gain), [1.0], process_noise=scale * q, noise_variance=scale * r
    )
    assert found.predicted_variance / scale == pytest.approx(root)
    assert 0 <= found.gain <= 1


def test_round_off_asymmetry_which_dlqe_rejects_is_accepted():
    noise = problems.covariance(3)
    gains = [
        steady_state(mt.QuadraticLearner(0.1), X, process_noise=q, noise_variance=0.1).gain
        for q in (noise, noise + np.triu(np.full((3, 3), 1e-14)))
    ]
    assert gains[0] == pytest.approx(gains[1])


@pytest.mark.parametrize(
    "wrong",
    [{"x": 0 * X}, {"learner": 0.1}, {"process_noise": np.eye(2)}, {"noise_variance": -1.0}],
)
def test_bad_arguments_are_named(wrong):
    good = {"learner": mt.QuadraticLearner(0.1), "x": X, "process_noise": 1, "noise_variance": 1}
    with pytest.raises((TypeError, ValueError), match=f"^{next(iter(wrong))} must"):
        steady_state(**good | wrong)
