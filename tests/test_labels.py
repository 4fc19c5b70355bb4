"""Real labels and classes, through spaces, results, plots, files, lessons and python-control."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import accuracy_score, balanced_accuracy_score

import mtcontrol as mt
from tests.support import problems
from tests.support.learners import CLASSES, OPTIMISERS, REAL, SometimesProbing, problem_on

SOFTMAX = mt.GradientLearner(mt.losses.Softmax(), OPTIMISERS["heavy"])
LEARNERS = {CLASSES: SOFTMAX, REAL: mt.QuadraticLearner(0.05)}
OMNISCIENT = mt.teachers.omniscient()


def setting(labels, **channel):
    return problem_on(problems.pool(dim=4, labels=labels), LEARNERS[labels], **channel)


@pytest.mark.parametrize("labels", LEARNERS, ids=repr)
@pytest.mark.parametrize(
    "make",
    [
        lambda labels: mt.Box(-1, 2, 2, labels=labels),
        lambda labels: mt.Ball(2, 2, labels=labels),
        lambda labels: mt.LatentSpace(np.tanh, mt.Box(-1, 1, 2), samples=30, labels=labels),
        lambda labels: problems.pool(dim=2, kind=mt.RescalablePool, labels=labels),
    ],
)
def test_every_space_takes_them_and_random_examples_get_the_targets_label(make, labels):
    problem = problem_on(make(labels), LEARNERS[labels])
    both = mt.compare(
        problem, {"random": mt.teachers.random(), "best": OMNISCIENT}, 3, runs=2, rng=0
    )
    outputs = both["random"].examples @ problem.target.T
    expected = outputs.argmax(axis=-1) if labels == CLASSES else outputs.clip(-2, 3)
    assert_allclose(both["random"].labels, expected)
    assert (both["best"].error[:, 1] < both["random"].error[:, 1]).all()


def test_a_data_set_and_a_paired_pool_take_classes():
    X, y = problems.pool(dim=4).X, np.arange(40) % 3
    result = mt.simulate(setting(CLASSES), mt.teachers.random((X, y)), 9, rng=0)
    assert_array_equal(result.labels, y[result.indices])
    pool = mt.PairedPool(X, X[:, :2], y, labels=CLASSES)
    paired = mt.Problem(SOFTMAX, np.ones((3, 4)), pool, learner_target=np.eye(3, 2))
    assert mt.simulate(paired, mt.teachers.random(), 2, initial=np.ones((3, 2))).states.shape == (
        1,
        3,
        3,
        2,
    )


def test_the_result_of_classes_has_a_row_of_weights_for_each():
    problem = setting(CLASSES, map=problems.orthonormal(4), process_noise=1e-4)
    result = mt.simulate(problem, OMNISCIENT, 5, runs=2, rng=0)
    assert result.states.shape == result.means.shape == (2, 6, 3, 4)
    assert_allclose(result.teacher_states, result.means, atol=1e-12)
    assert_allclose(result.error, np.linalg.norm(result.means - problem.target, axis=(2, 3)))
    assert_allclose(result.expected_squared_error, result.error**2)
    assert (
        result.to_frame(vectors=True)["state_2_1"].tolist()
        == result.states[..., 2, 1].ravel().tolist()
    )
    for initial, runs in ((np.zeros((3, 4)), 1), (np.zeros((5, 3, 4)), 5)):
        assert mt.simulate(problem, OMNISCIENT, 1, initial=initial).runs == runs
        assert mt.sweep(problem, {"a": OMNISCIENT}, 1, initial=initial).cells[0].result.runs == runs


def test_accuracy_on_classes_is_scikit_learns():
    result = mt.simulate(setting(CLASSES), OMNISCIENT, 5, runs=2, rng=0)
    X, y = problems.pool(dim=4, seed=1).X, np.arange(40) % 5 % 3
    predicted = (X @ result.states[1, 4].T).argmax(axis=1)
    assert result.accuracy(X, y)[1, 4] == pytest.approx(accuracy_score(y, predicted))
    assert result.accuracy(X, y, balanced=True)[1, 4] == pytest.approx(
        balanced_accuracy_score(y, predicted)
    )
    with pytest.raises(ValueError, match="labels 0 to 2 only"):
        result.accuracy(X, y - 1)
    with pytest.raises(ValueError, match="every class"):
        result.accuracy(X, y % 2, balanced=True)


@pytest.mark.parametrize("labels", LEARNERS, ids=repr)
def test_a_file_a_lesson_and_python_control_agree_with_the_simulation(labels, tmp_path):
    problem = setting(labels, process_noise=1e-4)
    for teacher in (OMNISCIENT, mt.Teacher(mt.observers.FullState(), SometimesProbing())):
        mt.simulate(problem, teacher, 8, rng=0).save(tmp_path / "result")
        result = mt.load(tmp_path / "result")
        response = mt.interop.closed_loop(problem, teacher, rng=0).response(8)
        assert_allclose(
            response.outputs["weights[3]"], result.states[0].reshape(9, -1)[:, 3], atol=1e-12
        )
        lesson = teacher.start(problem, initial=result.states[0, 0], rng=0)
        for step in range(8):
            assert lesson.ask().y == (None if result.probes[0, step] else result.labels[0, step])
            lesson.tell(result.states[0, step + 1])


def test_an_answer_is_a_class():
    class Asking:
        measures = "answer"

        def init(self, *arguments):
            return mt.Belief()

        step = init

    problem, teacher = setting(CLASSES), mt.Teacher(Asking(), mt.controllers.Random())
    result = mt.simulate(problem, teacher, 9, runs=2, rng=0)
    outputs = np.einsum("rtkd,rtd->rtk", result.states[:, :-1], result.examples)
    assert_array_equal(result.feedback, outputs.argmax(axis=-1))
    lesson = teacher.start(problem)
    lesson.ask()
    with pytest.raises(ValueError, match="a class from 0 to 2"):
        lesson.tell(-1)
    lesson.tell(0)


@pytest.mark.parametrize("labels", LEARNERS, ids=repr)
def test_the_plots_show_every_example_and_the_right_weights(labels):
    problem = problem_on(mt.Box(-2, 2, 3, True, labels=labels), LEARNERS[labels])
    result = mt.simulate(problem, mt.Teacher(controller=SometimesProbing()), 12, rng=0)
    drawn = mt.plots.examples(result, ax=Figure().subplots()).collections
    assert sum(len(each.get_offsets()) for each in drawn if each.get_zorder() == 3) == 12
    line = mt.plots.paths(result, ax=Figure().subplots()).lines[0]
    assert_allclose(line.get_xydata(), result.states[0].reshape(13, -1)[:, -2:])
    assert (
        "<img"
        in mt.plots.animate(
            replace(result, lengths=np.array([2])), figure=Figure((3, 1))
        ).to_jshtml()
    )


MISTAKES = [
    ("low must be less", lambda: mt.labels.Real(1, 1)),
    ("high must be finite", lambda: mt.labels.Real(0, np.inf)),
    ("count must be at least 2", lambda: mt.labels.Classes(1)),
    ("labels must be.*call it", lambda: mt.Box(0, 1, 2, labels=mt.labels.Binary)),
    ("labels must be", lambda: mt.Pool(np.eye(2), labels=3)),
    ("labels 0 to 2 only, got 3 at row 1", lambda: mt.Pool(np.eye(2), [0, 3], labels=CLASSES)),
    ("labels from -2 to 3 only", lambda: mt.Pool(np.eye(2), [0, 4], labels=REAL)),
    ("a class from 0 to 2", lambda: problems.pool(labels=CLASSES).example(0, 0.5)),
    (r"target must have shape \(3, 4\)", lambda: replace(setting(CLASSES), target=np.ones(4))),
    (
        "initial must have shape",
        lambda: mt.simulate(setting(CLASSES), OMNISCIENT, 1, initial=np.ones(4)),
    ),
    ("takes classes", lambda: mt.teachers.omniscient(learner=SOFTMAX).start(setting(REAL))),
    (
        "labels -1 and \\+1 only",
        lambda: mt.teachers.random((np.eye(3), [0, 1, 1])).start(problems.problem()),
    ),
    ("plans with the labels", lambda: mt.minimum_time(setting(REAL), np.ones(4), 0.1)),
    (
        "R1 is proved for",
        lambda: mt.analysis.certify(problems.problem(mt.Ball(3, 3, labels=REAL))).upper_bound(1),
    ),
]


@pytest.mark.parametrize(("message", "mistake"), MISTAKES, ids=[m for m, _ in MISTAKES])
def test_bad_input_is_named(message, mistake):
    with pytest.raises((TypeError, ValueError), match=message):
        mistake()
