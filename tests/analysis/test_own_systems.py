"""The Gramians, NIS and whiteness of a user's own matrices and innovations."""

import control
import numpy as np
import pytest
from scipy import linalg, stats

import mtcontrol as mt
from mtcontrol import analysis
from tests.analysis.runs import filtered

rng = np.random.default_rng(0)
A, B, C = rng.normal(size=(3, 3)) / 3, rng.normal(size=(3, 2)), rng.normal(size=(2, 3))
S = np.array([[2.0, 0.7], [0.7, 0.5]])


def test_long_gramians_solve_the_lyapunov_equations():
    observed, reached = analysis.observability(A, C, 200), analysis.controllability(A, B, 200)
    np.testing.assert_allclose(observed.matrix, linalg.solve_discrete_lyapunov(A.T, C.T @ C))
    np.testing.assert_allclose(reached.matrix, linalg.solve_discrete_lyapunov(A, B @ B.T))


def test_a_state_space_system_gives_the_gramians_of_kalmans_matrices():
    system, rows, columns = control.ss(A, B, C, 0, dt=1), control.obsv(A, C), control.ctrb(A, B)
    np.testing.assert_allclose(analysis.observability(system, steps=3).matrix, rows.T @ rows)
    reached = analysis.controllability(system, steps=3).matrix
    np.testing.assert_allclose(reached, columns @ columns.T)


def test_changing_matrices_are_taken_in_the_order_of_time():
    As, Bs, Cs = (np.random.default_rng(1).normal(size=(2, *M.shape)) for M in (A, B, C))
    rows, columns = np.vstack([Cs[0], Cs[1] @ As[0]]), np.hstack([As[1] @ Bs[0], Bs[1]])
    np.testing.assert_allclose(analysis.observability(As, Cs).matrix, rows.T @ rows)
    np.testing.assert_allclose(analysis.controllability(As, Bs).matrix, columns @ columns.T)
    np.testing.assert_allclose(analysis.state_transition(As), As[1] @ As[0])


def test_a_growing_mode_does_not_hide_the_others():
    assert analysis.observability([[2, 1], [0, 0.5]], [1, 0], steps=60).rank == 2
    assert analysis.controllability([[2, 1], [0, 0.5]], [0, 1], steps=60).rank == 2
    assert analysis.observability([[2, 1], [0, 0.5]], [0, 1], steps=60).rank == 1


def test_nis_of_vectors_is_the_quadratic_form_of_what_was_not_lost():
    nu = np.array([[1.0, -2.0], [np.nan, 3.0], [0.5, 0.1]])
    expected = [nu[0] @ np.linalg.inv(S) @ nu[0], 9 / 0.5, nu[2] @ np.linalg.inv(S) @ nu[2]]
    for test in (analysis.nis(nu, S), analysis.nis(nu[..., None], [S] * 3)):
        np.testing.assert_allclose(test.values[0], expected)
        assert test.degrees[0].tolist() == [2, 1, 2]


def test_a_results_own_innovations_give_its_tests():
    result = filtered(steps=30, runs=4, loss_probability=0.2)
    own = result.innovations, result.innovation_variances
    assert analysis.nis(*own).mean == pytest.approx(analysis.nis(result).mean)
    assert analysis.whiteness(*own).p_value == pytest.approx(analysis.whiteness(result).p_value)


def test_whiteness_is_ljung_and_boxs_statistic():
    e, n = np.random.default_rng(2).normal(size=50), 50
    r = np.correlate(e, e, "full")[n : n + 4] / (e @ e)
    Q = n * (n + 2) * (r**2 / (n - np.arange(1, 5))).sum()
    test = analysis.whiteness(e, 3.0, lags=4)
    assert (test.statistic, test.p_value) == pytest.approx((Q, stats.chi2.sf(Q, 4)))


@pytest.mark.parametrize("covariance", [S[:1, :1], S], ids=["scalars", "vectors"])
@pytest.mark.parametrize("lost", [0, 0.3])
def test_white_noise_fails_one_time_in_twenty(covariance, lost):
    rng = np.random.default_rng(3)
    series = rng.multivariate_normal(0 * covariance[0], covariance, size=(600, 120))
    series[rng.random((600, 120)) < lost] = np.nan
    failures = sum(not analysis.whiteness(nu, covariance).white for nu in series)
    assert stats.binomtest(failures, 600, 0.05).pvalue > 1e-3


def test_whiteness_sees_a_wrong_model_that_a_larger_variance_hides_from_nis():
    noise = np.random.default_rng(4).normal(size=301)
    coloured = noise[1:] + 0.6 * noise[:-1]
    assert analysis.nis(coloured, 1.36).consistent
    assert not analysis.whiteness(coloured, 1.36).white
    assert analysis.whiteness(coloured, 1.36).plot().get_xlabel() == "lag, in steps"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: analysis.observability(A, C), "pass steps="),
        (lambda: analysis.observability(A, B, 3), "C must have shape"),
        (lambda: analysis.observability(B, C, 3), "A must have shape"),
        (lambda: analysis.observability([A] * 2, [C] * 3), "must agree"),
        (lambda: analysis.observability([A] * 3, A), "could be a vector for each"),
        (lambda: analysis.observability(A, C, 3, run=1), "run does not go with"),
        (lambda: analysis.observability(control.ss(A, B, C, 0), steps=3), "discrete time"),
        (lambda: analysis.controllability(9 * np.eye(3), B, 900), "fewer steps"),
        (lambda: analysis.nis([1, 2]), "variances must be given"),
        (lambda: analysis.nis([1, 2], [1, -1]), "must be positive"),
        (lambda: analysis.nis([1, 2, 3], [1, 1]), "same shape"),
        (lambda: analysis.nis(S, S), "could be 2 runs"),
        (lambda: analysis.nis(B, [[1, 0.5], [0, 1]]), "symmetric"),
        (lambda: analysis.whiteness([1, 2, 3], 1, lags=3), "lags must be below"),
        (lambda: analysis.whiteness([0, 0, 0], 1), "all 0"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()


def test_the_report_warns_of_the_edge_at_which_labels_drive_the_weights_without_bound():
    x, learner = np.array([1.0, 2.0]), mt.QuadraticLearner(2 / 5)
    state = learner.init(np.zeros(2))
    for step in range(100):
        state = learner.step(state, x, (-1) ** (step + 1))
    np.testing.assert_allclose(state.weights, 100 * learner.rate * x)

    edge, inside = (analysis.certify(mt.Problem(learner, x, mt.Pool([k * x]))) for k in (1, 0.9))
    assert edge.stable and "without bound" in str(edge)
    assert inside.stable and "without bound" not in str(inside)
