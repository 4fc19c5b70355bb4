"""A message's remedy works when it is followed, and none is offered where it would be refused."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import mtcontrol as mt
from mtcontrol import analysis
from mtcontrol.datasets.cross_lingual_files import _language_files

X = np.random.default_rng(0).normal(size=(12, 2))
TARGET = np.array([1.0, -0.5])
Y = np.sign(X @ TARGET)
LMS = mt.Problem(mt.QuadraticLearner(0.05), TARGET, mt.Pool(X, Y), channel=mt.Channel(0.01))
LOGISTIC = replace(LMS, learner=mt.LogisticLearner(0.1))
NUMBERS = np.random.default_rng(0).normal(size=40).round(2)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def simulated(problem, teacher, **options):
    return mt.simulate(problem, teacher, 4, rng=0, **options)


def refusal(function, *arguments, **options):
    with pytest.raises(ValueError) as caught:
        function(*arguments, **options)
    return str(caught.value)


def taught(columns, **options):
    frame = pd.DataFrame({"class": np.arange(40) % 2, **columns})
    return mt.curriculum.teach(frame, "class", random_orders=2, **options)


def own_filter(**options):
    from filterpy.kalman import KalmanFilter

    kalman = KalmanFilter(2, 1)
    kalman.x = np.zeros(2)
    steps = {
        "predict": lambda kf, example: kf.predict(),
        "update": lambda kf, score, example: kf.update(score, H=example.x[None]),
    }
    return mt.Teacher(mt.observers.FilterPy(kalman, **steps, **options), mt.controllers.Random())


@pytest.mark.parametrize("teacher", [own_filter, mt.teachers.bayesian, mt.teachers.random])
def test_the_smoother_advises_no_kalman_filter_for_a_logistic_learner(teacher):
    said = refusal(analysis.smoothed_start, simulated(LOGISTIC, teacher()))
    assert "no linear dynamics" in said and "Kalman" not in said and "replay" not in said


def test_a_logistic_learner_is_smoothed_in_a_replay_with_the_assumed_learner():
    result = simulated(LOGISTIC, mt.teachers.robust(learner=LMS.learner))
    assert "learner that the teacher assumed" in refusal(analysis.smoothed_start, result)
    replayed = mt.replay(result, replace(LOGISTIC, learner=LMS.learner), mt.observers.Kalman())
    variances = analysis.smoothed_start(replayed).variances[0].sum(axis=-1)
    assert variances[-1] < variances[0]


def test_the_assumed_model_is_advised_only_where_it_is_linear():
    noisy = replace(LOGISTIC, channel=mt.Channel(example_noise=0.01))
    assert "assumed=" not in refusal(analysis.transitions, simulated(noisy, mt.teachers.random()))
    result = simulated(noisy, mt.teachers.smtl(learner=LMS.learner))
    assert "assumed=True" in refusal(analysis.transitions, result)
    assert analysis.transitions(result, assumed=True).shape == (4, 2, 2)


@pytest.mark.parametrize(
    "function",
    [analysis.nees, analysis.monotonicity, mt.plots.belief_ellipses, mt.plots.covariance_norm],
)
@pytest.mark.parametrize(
    ("problem", "observer"), [(LMS, "OpenLoop"), (LMS, "Kalman"), (LOGISTIC, "Probit")]
)
def test_an_observer_that_is_named_for_a_learner_has_a_covariance(function, problem, observer):
    assert observer in refusal(function, simulated(problem, mt.teachers.omniscient()))
    teacher = mt.Teacher(getattr(mt.observers, observer)(), mt.controllers.Random())
    assert function(simulated(problem, teacher)) is not None


@pytest.mark.parametrize("function", [analysis.nees, mt.plots.belief_ellipses])
def test_keeping_covariances_is_advised_only_where_it_helps(function):
    paired = replace(LMS, examples=mt.PairedPool(X, X[:, ::-1], Y), learner_target=TARGET[::-1])
    teacher = mt.teachers.smtl_f()
    assert "paired pool" in refusal(function, simulated(paired, teacher, keep_covariances=False))
    said = refusal(function, simulated(LMS, teacher, keep_covariances=False))
    assert "keep_covariances=True" in said
    assert function(simulated(LMS, teacher, keep_covariances=True)) is not None


def test_a_logistic_learner_has_estimates_from_a_filter_of_ones_own():
    assert "FilterPy" in refusal(mt.plots.estimates, simulated(LOGISTIC, mt.teachers.random()))
    ax = mt.plots.estimates(simulated(LOGISTIC, own_filter(estimates={"weight": 0})))
    assert len(ax.lines[0].get_ydata()) == 5


def test_a_sequence_of_matrices_that_overflows_is_cut_short_by_stop():
    A = np.full((400, 1, 1), 10.0)
    assert "stop=" in refusal(analysis.state_transition, A)
    assert analysis.state_transition(A, stop=2) == 100


def test_one_teachers_heat_maps_are_drawn_without_ax():
    grid = {name: [1, 2] for name in "abc"}
    summary = mt.sweep(lambda a, b, c: LMS, {"only": mt.teachers.random()}, 1, grid=grid).summary()
    assert "leave ax out" in refusal(summary.plot, "a", "b", ax=pyplot.gca())
    assert sum(len(ax.images) for ax in summary.plot("a", "b").figure.axes) == 2


def test_a_table_with_both_decimal_marks_is_to_be_written_with_one():
    points = [*map(str, NUMBERS)]
    commas = [text.replace(".", ",") for text in points]
    doubtful = ["1,250", "2,500", "3,125", "7,000"] * 10
    said = refusal(taught, {"a": doubtful, "b": points, "c": commas})
    assert "write all its numbers with one" in said and "--decimal" not in said
    assert taught({"a": doubtful, "b": commas, "c": commas}).features == ("a", "b", "c")


def test_ignoring_a_giveaway_is_advised_only_beside_other_features():
    columns = {"leak": np.arange(40) % 2 + NUMBERS / 100}
    alone = str(taught(columns))
    assert "gives the class away" in alone and "--ignore" not in alone
    assert "--ignore" in str(taught(columns | {"a": NUMBERS}))
    assert taught(columns | {"a": NUMBERS}, ignore="leak").features == ("a",)


def test_the_path_that_is_shown_chooses_between_two_files_of_vectors(tmp_path):
    for name in ("cc.es.300.vec", "es.emb.txt"):
        (tmp_path / name).touch()
    said = refusal(_language_files, tmp_path, "es", "words", None)
    shown = said.partition("such as ")[2].partition(", with")[0]
    assert _language_files(tmp_path, "es", "words", shown).vectors.is_file()
