import csv

import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import metrics

import mtcontrol as mt
from tests.support import problems

DATA = problems.pool(labelled=True)


@pytest.fixture(scope="module")
def comparison():
    teachers = {"=SUM(1)": mt.teachers.lfo(0.02), "<b>σ</b>": mt.teachers.random()}
    return mt.compare(problems.problem(DATA, rate=0.2), teachers, 20, runs=3, rng=0, tolerance=0.6)


@pytest.mark.parametrize("steps", [0, 1])
def test_no_axis_is_squeezed(steps):
    result = mt.simulate(problems.problem(mt.Ball(1, 1)), mt.teachers.smtl_f(), steps)
    assert result.states.shape == result.means.shape == (1, steps + 1, 1)
    assert result.examples.shape == (1, steps, 1)
    assert result.error.shape == result.covariance_norm.shape == (1, steps + 1)
    for each in (result.labels, result.feedback, result.indices, result.probes, result.innovations):
        assert each.shape == (1, steps)


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix])
def test_accuracy_is_scikit_learns(storage, comparison):
    result = comparison["<b>σ</b>"]
    predicted = np.sign(DATA.X @ result.states[2, 5])
    plain, balanced = (result.accuracy(storage(DATA.X), DATA.y, balanced=b) for b in (False, True))
    assert plain.shape == (3, 21)
    assert plain[2, 5] == pytest.approx(metrics.accuracy_score(DATA.y, predicted))
    assert balanced[2, 5] == pytest.approx(metrics.balanced_accuracy_score(DATA.y, predicted))


def test_accuracy_asks_for_the_space_where_each_run_has_its_own():
    problem = problems.problem(DATA, rotation=mt.NoisyRotation(0))
    turned = mt.simulate(problem, mt.teachers.smtl(), 5, runs=2, rng=0)
    plain = mt.simulate(problems.problem(DATA), mt.teachers.smtl(), 5, runs=2, rng=0)
    assert_allclose(
        turned.accuracy(DATA.X, DATA.y, space="teacher"), plain.accuracy(DATA.X, DATA.y)
    )
    with pytest.raises(ValueError, match='space="teacher"'):
        mt.simulate(problem, mt.teachers.smtl(), 1).accuracy(DATA.X, DATA.y)


def test_a_tolerance_that_is_never_reached_takes_for_ever(comparison):
    assert np.isinf(comparison["=SUM(1)"].examples_to(1e-9)).all()
    assert_array_equal(comparison["=SUM(1)"].examples_to(100), 0)


def test_it_reads_as_text_and_as_html(comparison):
    start = comparison["=SUM(1)"].error[:, 0]
    assert f"{start.mean():.3g} ± {start.std(ddof=1) / 3**0.5:.2g}" in str(comparison)
    assert "&lt;b&gt;σ" in comparison._repr_html_() and "<b>" not in comparison._repr_html_()
    with pytest.raises(KeyError, match="there are"):
        comparison["missing"]


def test_the_tidy_frame_has_a_row_for_each_step_taken(comparison):
    frame, result = comparison.to_frame(vectors=True), comparison["=SUM(1)"]
    assert len(frame) == sum((each.lengths + 1).sum() for each in comparison.values())
    run = result.lengths.argmax()
    row = frame.set_index(["teacher", "run", "step"]).loc["=SUM(1)", run, 2]
    assert (row.error, row.feedback) == (result.error[run, 2], result.feedback[run, 1])
    assert row.probe == result.probes[run, 1]
    assert row["x_2"] == DATA.X[row["index"], 2]


def test_the_csv_holds_the_frame_and_keeps_names_as_text(comparison, tmp_path):
    comparison.to_csv(tmp_path / "tidy.csv")
    read = pandas.read_csv(tmp_path / "tidy.csv")
    pandas.testing.assert_frame_equal(
        read.iloc[:, 1:], comparison.to_frame().iloc[:, 1:], rtol=1e-12
    )
    with (tmp_path / "tidy.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["teacher"] for row in csv.DictReader(file)} == {"'=SUM(1)", "<b>σ</b>"}


@pytest.mark.parametrize(
    "space", [None, problems.pool(dim=10), problems.pool(kind=mt.RescalablePool)]
)
@pytest.mark.parametrize("teacher", [mt.teachers.smtl(), mt.teachers.omniscient()])
def test_lemma_3_1s_terms_add_up_to_the_fall_in_the_expected_error(teacher, space):
    result = mt.simulate(problems.problem(space), teacher, 6, runs=2, keep_covariances=False)
    np.testing.assert_allclose(0.05 * result.terms.total, -np.diff(result.expected_squared_error))


def test_the_terms_are_the_lessons_own_and_a_probe_has_none():
    problem, teacher = problems.problem(), mt.teachers.lfo(0.01)
    result, lesson = mt.simulate(problem, teacher, 6, rng=0), teacher.start(problem)
    np.testing.assert_array_equal(np.isnan(result.terms.exploration), result.probes)
    for score in result.feedback[0, :5]:
        lesson.ask()
        lesson.tell(score)
    np.testing.assert_allclose(np.array(result.terms)[:, 0, 5], lesson.terms())
