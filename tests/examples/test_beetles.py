"""The keyboard path of lab 15, with scripted replies in place of a person's."""

import io
import re

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from mtcontrol.course import beetles


@pytest.fixture
def take(tmp_path, monkeypatch):
    def take(typed, name="trials.csv"):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return beetles.take_trials(tmp_path / name)

    return take


def test_the_log_holds_what_was_shown_answered_and_told(take, capsys):
    log = take("y\n No \n" * 25)
    printed = capsys.readouterr().out
    shown = np.array(re.findall(r"horn  (\d) =+\n  spots (\d)", printed), dtype=int)
    told = re.findall(r"(Right|Wrong)\. It (stings|is harmless)", printed)
    assert log.answers.tolist() == [1, -1] * 25
    assert np.array_equal(2 * log.x + 5, shown)
    assert [verdict == "Right" for verdict, _ in told] == list(log.answers == log.y)
    assert [truth == "stings" for _, truth in told] == list(log.y > 0)


def test_a_mistyped_answer_is_asked_again(take, capsys):
    assert take("u\n\nyn\nn\nq\n").answers.tolist() == [-1]
    assert capsys.readouterr().out.count("Please type") == 3


def test_the_trials_go_on_where_they_stopped_and_are_not_asked_twice(take, capsys):
    first, second, whole = take("y\ny\nq\n"), take("n\n"), take("y\n" * 47)
    assert (len(first), len(second), len(whole)) == (2, 3, 50)
    assert np.array_equal(whole.x[:3], second.x)
    capsys.readouterr()
    assert take("").answers.tolist() == [1, 1, -1] + [1] * 47
    assert not capsys.readouterr().out


def test_an_answer_is_saved_before_the_next_question(take, tmp_path, monkeypatch):
    replies = iter("ny")
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr("builtins.input", lambda _: next(replies))
        beetles.take_trials(tmp_path / "trials.csv")
    assert take("").answers.tolist() == [-1, 1]


def test_stopping_at_once_leaves_no_log_and_no_file(take, tmp_path):
    with pytest.raises(ValueError, match="no log yet"):
        take("q\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has 0 lines; expected 51"),
        ("horn;spots;label;answer", "line 1: expected the header horn,spots,label,answer"),
        ("horn,spots,label,answer\n\n" + "1,2,1,7\n" * 50, "line 3: expected a trial"),
    ],
)
def test_another_file_is_refused_and_left_as_it_is(take, tmp_path, text, cause):
    (tmp_path / "trials.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        take("y\n")
    assert (tmp_path / "trials.csv").read_text() == text


def test_each_file_has_its_own_rule_which_the_model_can_learn(take):
    rules = set()
    for k in range(6):
        log = take("y\n" * 50, f"{k}.csv")
        model = LogisticRegression(C=100, fit_intercept=False).fit(log.x, log.y)
        assert model.score(log.x, log.y) == 1
        rules.add(tuple(np.sign(model.coef_[0])))
    assert len(rules) > 1


def test_simulated_subjects_learn_lapse_and_say_that_they_are_simulated():
    for lapse, expected in [(0, 1.0), (0.4, 0.8)]:
        log = beetles.simulate(3, subjects=40, lapse=lapse, rng=0)
        late = (log.answers == log.y).reshape(40, beetles.TRIALS)[:, 25:]
        assert late.mean() == pytest.approx(expected, abs=0.05)
        assert "Simulated" in log.notes[0]
