from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.teachers import bayesian, random, smtl_f
from tests.support import problems

X, POOL = np.arange(8.0).reshape(4, 2), problems.pool(labelled=True, repeats=False)
ANSWERING = problems.problem(POOL, learner=mt.LogisticLearner(0.3), temperature=1)


def test_a_log_groups_interleaved_subjects_and_their_sessions():
    log = mt.Log(
        X, [True, False, True, True], [1, None, -1, 1], subject=[*"abab"], session=[1, 7, 2, 7]
    )
    assert_array_equal(log.y, [1, -1, 1, 1])
    assert {name: rows.tolist() for name, rows in log.subjects.items()} == {
        "a": [0, 2],
        "b": [1, 3],
    }
    assert log.after_break.tolist() == [False, False, True, False]
    assert (
        repr(log[1:]) == "<Log of 3 trials (1 missed) with 2 features, by 2 subjects in 2 sessions>"
    )
    assert mt.Log(X, [0, 2, 1, 0], [0, 0, 0, 3])[:2].labels == mt.labels.Classes(4)
    with pytest.warns(UserWarning, match="0 never occurs"):
        assert "3 classes" in repr(mt.Log(X, [1, 2, 1, 2], [1, 2, 2, 2]))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"answers": None}, "either answers or scores"),
        ({"scores": [1, 2, 3, 4]}, "not both"),
        ({"y": [1]}, r"y must have shape \(4,\)"),
        (
            {"answers": [1, 0, 1, 0]},
            "answers must hold the labels -1 and \\+1 only, got 0 at row 1",
        ),
        ({"y": [0, 1, 2, 0.5], "answers": [0] * 4}, "got 0.5 at row 3"),
        ({"answers": [*"abab"]}, "answers must be .* numbers"),
        ({"answers": [1, np.inf, 1, 1]}, "infinity at row 1"),
        ({"x": X * np.nan}, "x must be finite"),
        ({"x": X[:0]}, "x is empty"),
        ({"subject": [1, np.nan, 1, 1]}, "subject .* missing at row 1"),
        ({"session": ["a", None, "a", "a"]}, "session .* missing at row 1"),
        ({"features": ["one"]}, "features must hold 2 names"),
    ],
)
def test_bad_input_is_refused_by_name(changes, words):
    with pytest.raises((TypeError, ValueError), match=words):
        mt.Log(**{"x": X, "y": [1, -1, 1, 1], "answers": [1, 1, 1, 1]} | changes)


def test_a_simulation_has_the_same_answers_whether_or_not_its_teacher_listens(tmp_path):
    listening = mt.Teacher(mt.observers.Probit(), mt.controllers.Random())
    deaf, heard = (mt.simulate(ANSWERING, each, 9, runs=3, rng=0) for each in (random(), listening))
    deaf.save(tmp_path / "result")
    log = mt.load(tmp_path / "result").log()
    assert_array_equal(log.by_subject(log.answers), heard.feedback)
    assert_array_equal(log.by_subject(log.x), heard.examples)
    assert_array_equal(heard.log().answers, log.answers)
    assert_allclose(mt.replay(deaf, ANSWERING, mt.observers.Probit()).means, heard.means)


def test_each_member_of_a_classroom_is_a_subject_and_a_stopped_run_ends_there():
    room = mt.Classroom([mt.QuadraticLearner(0.05), mt.QuadraticLearner(0.1)])
    result = mt.simulate(problems.problem(learner=room), smtl_f(), 30, runs=2, rng=0, tolerance=0.2)
    log = result.log()
    assert [len(rows) for rows in log.subjects.values()] == result.lengths.repeat(2).tolist()
    assert_array_equal(log[log.subject == 3].scores, result.feedback[1, : result.lengths[1], 1])


def test_without_answers_or_scores_there_is_no_log():
    with pytest.raises(ValueError, match="Give the channel a temperature"):
        mt.simulate(problems.problem(), random(), 3).log()
    with pytest.raises(ValueError, match="no log yet"):
        smtl_f().start(problems.problem()).log()


@pytest.mark.parametrize(
    ("problem", "teacher"),
    [(ANSWERING, bayesian()), (ANSWERING, random()), (problems.problem(delay=2), smtl_f())],
)
def test_a_lesson_that_is_saved_at_each_step_has_the_log_of_the_simulation(
    problem, teacher, tmp_path
):
    expected, delay = mt.simulate(problem, teacher, 6, rng=4).log(), problem.channel.delay
    lesson = teacher.start(problem, rng=4)
    for step in range(6):
        lesson.ask()
        response = expected.responses[step - delay] if step >= delay else None
        lesson.tell(response if expected.answers is None else bool(response > 0))
        lesson.save(tmp_path / "lesson")
        lesson = teacher.resume(problem, tmp_path / "lesson")
    assert_allclose(lesson.log().x, expected.x, atol=1e-6)
    assert_array_equal(lesson.log().y, expected.y)
    assert_array_equal(lesson.log().responses, expected.responses)


def test_a_lesson_follows_the_example_that_was_shown():
    lesson = bayesian().start(ANSWERING)
    row = (lesson.ask().index + 1) % len(POOL)
    with pytest.raises(ValueError, match="not row"):
        lesson.tell(True, shown=mt.Example(2 * POOL.X[row], POOL.y[row], index=row))
    lesson.tell(False, shown=mt.Example(POOL.X[row], POOL.y[row]))
    assert np.flatnonzero(~lesson.context.available).tolist() == [row]
    only = bayesian().start(replace(ANSWERING, examples=mt.Pool(POOL.X[[row]], POOL.y[[row]])))
    only.ask()
    only.tell(-1)
    assert_allclose(lesson.belief.mean, only.belief.mean)
    assert_array_equal(lesson.log().x, POOL.X[[row]])


def test_true_is_no_score():
    lesson = smtl_f().start(problems.problem())
    lesson.ask()
    with pytest.raises(TypeError, match="must be a number"):
        lesson.tell(True)


@pytest.mark.parametrize(
    ("problem", "teacher"), [(ANSWERING, bayesian()), (problems.problem(), smtl_f())]
)
def test_the_replay_of_a_log_has_the_beliefs_and_refuses_what_needs_the_truth(
    problem, teacher, tmp_path
):
    result = mt.simulate(problem, teacher, 12, runs=3, rng=0)
    mt.replay(result.log()[:-4], problem, teacher.observer).save(tmp_path / "replay")
    replayed = mt.load(tmp_path / "replay")
    assert replayed.lengths.tolist() == [12, 12, 8]
    assert_allclose(replayed.means[:, :9], result.means[:, :9], atol=1e-12)
    assert "32" in str(replayed)
    test = mt.analysis.calibration if teacher.observer.measures == "answer" else mt.analysis.nis
    assert test(replayed).consistent
    for needs_truth in (
        lambda: replayed.accuracy(POOL.X, POOL.y),
        lambda: replayed.examples_to(0.1),
        replayed.plot,
        lambda: mt.analysis.nees(replayed),
        lambda: mt.plots.paths(replayed),
        lambda: mt.replay(result.log(), problem, mt.observers.FullState()),
    ):
        with pytest.raises(ValueError, match="no true weights"):
            needs_truth()
