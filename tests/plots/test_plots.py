import io
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import mtcontrol as mt
from tests.support import problems

DATA = problems.pool(labelled=True)


@pytest.fixture(scope="module")
def results():
    teachers = {"_costs $5 or $\\bad": mt.teachers.smtl_f(), "omniscient": mt.teachers.omniscient()}
    return mt.compare(problems.problem(), teachers, 12, runs=4, rng=0)


@pytest.fixture
def first(results):
    return next(iter(results.values()))


@pytest.fixture
def ax():
    return Figure().subplots()


def test_the_error_is_its_mean_within_one_standard_error_on_a_log_axis(results, first, ax):
    assert results.plot(ax=ax) is ax and ax.get_yscale() == "log"
    mean, spread = first.error.mean(axis=0), first.error.std(axis=0, ddof=1) / 2
    band = ax.collections[0].get_paths()[0].vertices
    assert_allclose(ax.lines[0].get_ydata(), mean)
    assert_allclose(np.unique(band[band[:, 0] == 3, 1]), [mean[3] - spread[3], mean[3] + spread[3]])


def test_a_users_name_stays_text(results, ax):
    results.plot(ax=ax).figure.savefig(io.BytesIO())
    assert len(ax.get_legend().get_texts()) == 2


def test_accuracy_is_drawn_in_percent_against_steps_and_against_error(first, ax):
    percent = 100 * first.accuracy(DATA.X, DATA.y).mean(axis=0)
    assert_allclose(mt.plots.accuracy(first, DATA.X, DATA.y, ax=ax).lines[0].get_ydata(), percent)
    line = mt.plots.accuracy_against_error(first, DATA.X, DATA.y, ax=ax).lines[1]
    assert_allclose(line.get_data(), [first.error.mean(axis=0), percent])


def test_only_teachers_with_doubt_have_a_covariance_curve(results, first, ax):
    (line,) = mt.plots.covariance_norm(results, ax=ax).lines
    assert_allclose(
        line.get_ydata(), np.linalg.norm(first.covariances, 2, axis=(2, 3)).mean(axis=0)
    )
    with pytest.raises(ValueError, match="with a covariance"):
        mt.plots.covariance_norm(results["omniscient"])


def test_the_sources_of_error_add_up_to_what_the_teacher_expects(first, ax):
    _, offset, doubt = (line.get_ydata() for line in mt.plots.error_sources(first, ax=ax).lines)
    assert_allclose(offset + doubt, first.expected_squared_error.mean(axis=0))


def test_the_boundaries_are_where_the_classifiers_change_sign(first, ax):
    lines = mt.plots.examples(first, run=1, ax=ax).lines
    for line, weights in ((lines[0], first.states[1, 0]), (lines[-2], first.target)):
        assert_allclose(weights[0] + line.get_xydata() @ weights[1:], 0, atol=1e-12)
    assert sum(len(points.get_offsets()) for points in ax.collections) == 12


def test_the_first_ellipse_is_the_priors_95_percent_contour(first, ax):
    offsets = mt.plots.belief_ellipses(first, ax=ax).lines[0].get_xydata() - first.means[0, 0, 1:]
    distances = (offsets * np.linalg.solve(first.prior_covariance[1:, 1:], offsets.T).T).sum(axis=1)
    assert_allclose(distances, 5.9915, rtol=1e-4)


def test_an_ellipse_of_lost_rank_is_still_drawn(ax):
    problem = replace(problems.problem(), channel=mt.Channel(0))
    mt.plots.belief_ellipses(mt.simulate(problem, mt.teachers.smtl_f(), 8, rng=0), ax=ax)
    assert all(np.isfinite(line.get_xydata()).all() for line in ax.lines)


def test_examples_beyond_the_plane_are_refused():
    result = mt.simulate(problems.problem(DATA), mt.teachers.smtl(), 2)
    with pytest.raises(ValueError, match="in the plane"):
        mt.plots.examples(result)


@pytest.mark.parametrize("steps", [0, 5])
def test_the_real_labels_of_a_data_set_are_drawn_by_their_sign(steps, first, ax):
    X, y = np.array([[1, 1, 0], [1, 0, 1], [1, -1, 1]]), [0.3, -2.5, 4]
    problem = problems.problem(mt.Pool(X, y, labels=mt.labels.Real(-5, 5)))
    mt.plots.examples(mt.simulate(problem, mt.teachers.smtl_f(), steps, rng=0), X, y, ax=ax)
    assert_allclose(ax.collections[0].get_offsets(), X[[0, 2], 1:])
    assert_allclose(ax.collections[1].get_offsets(), X[[1], 1:])
    with pytest.raises(ValueError, match="y must hold the labels"):
        mt.plots.examples(first, X, y, ax=ax)
