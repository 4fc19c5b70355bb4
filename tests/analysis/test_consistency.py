from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2

import mtcontrol as mt
from mtcontrol import analysis
from tests.analysis.runs import Shows, filtered, stopping_early
from tests.support import problems

# A test of a right model at 95% would fail by chance one time in twenty.
SURE = 0.9999


def quick(steps=20, runs=60, observer=None, assumes=None, **problem):
    observer = observer or mt.observers.Kalman(method="rank-one")
    teacher = mt.Teacher(observer, mt.controllers.Random(), **assumes or {})
    return mt.simulate(problems.problem(**problem), teacher, steps, runs=runs, rng=0)


def test_a_right_model_is_consistent_through_lost_scores_process_noise_and_a_map():
    noise = problems.covariance(3, seed=4) / 50
    result = quick(
        observer=mt.observers.Kalman(noise),
        process_noise=noise,
        loss_probability=0.4,
        map=problems.orthonormal(3),
    )
    nis, nees = analysis.nis(result, confidence=SURE), analysis.nees(result, confidence=SURE)
    assert nis.consistent
    assert nees.consistent
    heard = ~np.isnan(result.feedback)
    np.testing.assert_array_equal(nis.degrees, heard)
    assert nis.band == pytest.approx(np.array(chi2.interval(SURE, heard.sum())) / heard.sum())
    count = heard[:, 5].sum()
    assert nis.step_bands[:, 5] == pytest.approx(np.array(chi2.interval(SURE, count)) / count)
    assert nis.step_means[5] == pytest.approx(np.nanmean(nis.values[:, 5]))
    error = result.teacher_states - result.means
    direct = np.einsum("rsi,rsij,rsj->rs", error, np.linalg.inv(result.covariances), error)
    np.testing.assert_allclose(nees.values, direct)


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"observer": mt.observers.Kalman(1.0)}, "too cautious"),
        ({"assumes": {"noise_variance": 1.0}}, "too cautious"),
        ({"assumes": {"learner": mt.QuadraticLearner(0.02)}}, "overconfident"),
        ({"process_noise": 0.01}, "overconfident"),
    ],
    ids=["filterpy's default Q", "filterpy's default R", "rate", "process noise"],
)
def test_a_wrong_model_is_found_out(options, verdict):
    result = quick(runs=20, **options)
    assert str(analysis.nis(result, confidence=SURE)).endswith(verdict)
    # Twenty runs give NEES too wide a band to convict every cautious filter.
    nees = analysis.nees(result, confidence=SURE)
    assert nees.mean > nees.band[1] if verdict == "overconfident" else nees.mean < 1


def test_a_lost_score_is_left_out_where_filterpy_would_count_it_as_zero():
    problem = problems.problem(loss_probability=0.5)
    teacher = mt.Teacher(mt.observers.Kalman(), Shows(probes=True))
    result, lesson = mt.simulate(problem, teacher, 12, rng=0), teacher.start(problem, rng=0)
    distances = []
    for score in result.feedback[0]:
        kf = lesson.kalman_filter()
        kf.predict(u=lesson.ask().y or 0.0)
        kf.update(None if np.isnan(score) else score)
        distances.append(kf.mahalanobis)
        lesson.tell(score)
    lost, values = np.isnan(result.feedback[0]), analysis.nis(result).values[0]
    assert 0 < lost.sum() < 12
    np.testing.assert_allclose(values, np.where(lost, np.nan, np.square(distances)))


def test_exact_scores_take_one_degree_of_freedom_each():
    result = quick(noise_variance=0.0)
    nis, nees = analysis.nis(result, confidence=SURE), analysis.nees(result, confidence=SURE)
    assert np.median(nees.degrees, axis=0)[:5].tolist() == [3, 2, 1, 0, 0]
    assert nis.degrees.sum(axis=1).max() == 3
    assert np.isnan(nees.step_means[-1])
    assert nis.consistent
    assert nees.consistent


def test_corrections_by_mere_round_off_are_left_out():
    problem = mt.Problem(
        mt.QuadraticLearner(0.01),
        [0, 0.43, -0.47],
        mt.Box(-2.5, 2.5, 3, bias=True),
        channel=mt.Channel(loss_probability=0.5),
    )
    nis = analysis.nis(
        mt.simulate(problem, mt.teachers.smtl_f(), 25, runs=60, rng=0), confidence=SURE
    )
    assert nis.degrees.sum(axis=1).max() == 3
    assert nis.consistent


def test_nees_survives_a_covariance_that_decays_into_round_off():
    result = quick(150, 20, rate=0.14, noise_variance=1e-2)
    nees = analysis.nees(result, confidence=SURE)
    assert np.linalg.cond(result.covariances[:, -1]).max() > 1e12
    assert nees.degrees[:, -1].max() < 3
    assert nees.consistent


def test_an_error_where_the_teacher_has_no_doubt_is_not_overlooked():
    flat = mt.Gaussian(np.zeros(3), np.diag([1.0, 1.0, 0.0]))
    assert analysis.nees(quick(1, 5, assumes={"prior": flat})).mean > 1e6


def test_without_feedback_a_runs_nees_is_constant_so_it_counts_once():
    nees = analysis.nees(quick(8, 30, observer=mt.observers.OpenLoop()))
    np.testing.assert_allclose(nees.values, np.tile(nees.values[:, :1], 9))
    assert nees.band == pytest.approx(np.array(chi2.interval(0.95, 90)) / 90)


def test_a_held_state_is_not_counted_again():
    result = stopping_early()
    counted = np.count_nonzero(analysis.nees(result).degrees, axis=1)
    np.testing.assert_array_equal(counted, result.lengths + 1)


def test_where_there_is_nothing_to_test_it_says_so():
    with pytest.raises(ValueError, match="no NIS"):
        analysis.nis(filtered(2, loss_probability=1.0))
    known = replace(
        problems.problem(problems.pool()), prior=mt.Gaussian(np.ones(3), np.zeros((3, 3)))
    )
    with pytest.raises(ValueError, match="no NEES"):
        analysis.nees(mt.simulate(known, mt.teachers.smtl(), 5))
    with pytest.raises(ValueError, match="no covariance"):
        analysis.nees(mt.simulate(known, mt.teachers.omniscient(), 1))
    with pytest.raises(ValueError, match="confidence"):
        analysis.nis(filtered(2), confidence=95)
