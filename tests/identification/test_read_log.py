"""A table of trials becomes the log that pandas would make of it, or is refused with the cause."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
SIDES = {"left": -1, "right": 1}
NAN = np.nan


def experiment(trials=300, errors=0.25, sides=("left", "right")):
    """The tone decides the side, and the subject errs at random."""
    rng = np.random.default_rng(0)
    tone = rng.normal(50, 10, trials).round(3)
    side = (tone.argsort().argsort() * len(sides)) // trials
    slip = (rng.permutation(trials) < errors * trials) * rng.integers(1, len(sides), trials)
    names = np.array(sides)
    return pd.DataFrame(
        {"tone": tone, "side": names[side], "choice": names[(side + slip) % len(sides)]}
    )


@pytest.fixture
def read(tmp_path):
    def read(table, *columns, **options):
        path = tmp_path / "trials.csv"
        text = table if isinstance(table, str) else table.to_csv(index=False)
        path.write_text(text, encoding="utf-8")
        return mt.read_log(path, *(columns or ("side", "choice")), **options)

    return read


def notes(log):
    return "\n".join(log.notes)


def standardised(frame):
    return (frame - frame.mean()) / frame.std(ddof=0)


def test_the_rat_is_read_as_pandas_reads_it(data_folder):
    path = data_folder / "rat" / "trials.csv"
    log, frame = mt.read_log(path, "correct_side", "choice", session="day"), pd.read_csv(path)
    assert (log.features, log.classes) == (("bias", "tone_a", "tone_b"), ("left", "right"))
    assert_allclose(log.x[:, 1:], standardised(frame[["tone_a", "tone_b"]]), atol=1e-12)
    assert_array_equal(log.y, frame.correct_side.map(SIDES))
    assert_array_equal(log.answers, frame.choice.map(SIDES))
    assert log.after_break.sum() == 79


def test_a_file_a_workbook_and_a_frame_give_one_log(read, tmp_path):
    frame = experiment(40)
    frame.to_excel(tmp_path / "trials.xlsx", index=False)
    for log in [
        read(frame),
        read("Rat 7\n\n" + frame.to_csv(index=False, sep=";", decimal=",")),
        read(frame.to_csv(index=False, header=False), "2", 2, header=False),
        mt.read_log(tmp_path / "trials.xlsx", "side", "choice"),
        mt.read_log(frame, "side", "choice"),
    ]:
        assert_allclose(log.x, np.c_[np.ones(40), standardised(frame.tone)])
        assert_array_equal(log.y, frame.side.map(SIDES))
        assert_array_equal(log.answers, frame.choice.map(SIDES))
        assert "'left' is -1, 'right' is +1" in notes(log)


def test_the_notes_give_the_scale_and_it_can_be_turned_off(read):
    frame = experiment()
    assert f"mean, {frame.tone.mean():.8g}, " in notes(read(frame))
    assert f"deviation, {frame.tone.std(ddof=0):.8g}." in notes(read(frame))
    assert_array_equal(read(frame, standardise=False).x[:, 1], frame.tone)


def test_categories_leave_out_the_commonest_and_a_gap_is_one_of_them(read):
    colour = np.random.default_rng(1).choice(["red", "green", "green", "blue", ""], 300)
    log = read(experiment().assign(colour=colour))
    assert log.features[2:] == ("colour=(empty)", "colour=blue", "colour=red")
    assert_array_equal(log.x[:, 2:], pd.get_dummies(colour).drop(columns="green"))
    assert np.linalg.matrix_rank(log.x) == 5


def test_every_feature_has_a_name_of_its_own(read):
    log = read(experiment().rename(columns={"tone": "bias"}))
    assert log.features == ("bias", "bias (column 1)")


@pytest.mark.parametrize(
    ("sides", "labels"),
    [(("2", "10"), [-1, 1]), (("-2", "-1", "0.5", "10"), [0, 1, 2, 3]), ("aBc", [0, 1, 2])],
)
def test_classes_are_sorted_as_numbers_or_as_text(read, sides, labels):
    frame = experiment(sides=tuple(sides))
    log, label_of = read(frame), dict(zip(sides, labels, strict=True))
    assert log.classes == tuple(sides)
    assert_array_equal(log.y, frame.side.map(label_of))
    assert_array_equal(log.answers, frame.choice.map(label_of))


def test_an_answer_may_be_spelt_otherwise_and_anything_else_is_missed(read):
    given = [" LEFT", "Right ", "left", "q", "", "NA", "timeout", "timeout", "right", "left"]
    log = read(experiment(10).assign(choice=given))
    assert_array_equal(log.answers, [-1, 1, -1, NAN, NAN, NAN, NAN, NAN, 1, -1])
    assert "5, where the response is 'timeout' (2), 'q' (1), empty (1), 'NA' (1)" in notes(log)
    frame = pd.DataFrame({"side": [0, 1, 1], "choice": [1.0, None, 0.0]})
    assert_array_equal(mt.read_log(frame, "side", "choice").answers, [1, NAN, -1])


@pytest.mark.parametrize("gap", ["", "NA", "n/a"])
def test_a_trial_without_a_label_is_a_probe(read, gap):
    frame = experiment()
    frame.loc[::3, "side"] = gap
    log = read(frame)
    assert_array_equal(log.y, frame.side.map(SIDES))
    assert "told nothing. The log has 100" in notes(log)


def test_scores_have_numbers_as_labels(read):
    text = "tone;told;rating\n1;0,5;0,25\n4;-2;timeout\n2;;1,5\n3;7;2\n"
    log = read(text, "told", score="rating")
    assert_array_equal(log.y, [0.5, -2, NAN, 7])
    assert_array_equal(log.scores, [0.25, NAN, 1.5, 2])
    assert log.answers is None and log.features == ("bias", "tone")


def test_interleaved_subjects_keep_their_names_as_text(read):
    frame = experiment(6).assign(rat=["007", "7", "007 ", "7", "007", "7"], day=[1, 1, 1, 2, 2, 2])
    log = read(frame, subject="rat", session="day")
    assert {name: [*rows] for name, rows in log.subjects.items()} == {
        "007": [0, 2, 4],
        "7": [1, 3, 5],
    }
    assert np.flatnonzero(log.after_break).tolist() == [3, 4]


def test_columns_that_are_no_features_are_named_and_the_bias_alone_is_a_log(read):
    clock = pd.date_range("2024-01-01", periods=300, freq="min")
    frame = experiment().assign(trial=range(300), clock=clock, lab="north")
    log = read(frame, ignore="tone")
    assert log.features == ("bias",)
    assert "'trial' (an identifier), 'clock' (dates), 'lab' (constant)" in notes(log)
    assert "on request: 'tone'" in notes(log)
    assert read(frame, keep=["trial", "lab"]).features == ("bias", "tone", "trial")


def test_the_header_between_two_joined_files_is_no_trial(read):
    log = read(2 * experiment(20).to_csv(index=False))
    assert len(log) == 40 and "line 22 (it repeats the header)" in notes(log)


def right(frame):
    return frame.side == frame.choice


GIVEAWAYS = {
    "correct": right,
    "outcome": lambda frame: right(frame).map({True: "hit", False: "error"}),
    "reward": lambda frame: right(frame) * np.random.default_rng(1).uniform(1, 2, len(frame)),
    "key": lambda frame: frame.choice.str.upper(),
}


@pytest.mark.parametrize("name", GIVEAWAYS)
@pytest.mark.parametrize(("errors", "sides"), [(0.25, "lr"), (0.02, "lr"), (0.3, "abcde")])
def test_a_column_that_gives_the_answer_away_is_warned_of(read, name, errors, sides):
    frame = experiment(errors=errors, sides=tuple(sides)).assign(**{name: GIVEAWAYS[name]})
    with pytest.warns(UserWarning, match=f"'{name}' gives the response away.*--ignore") as caught:
        log = read(frame)
    assert [f"Warning: {each.message}" for each in caught] == [log.notes[-1]]
    assert caught[0].filename == __file__
    read(frame, ignore=name)


def test_a_column_that_gives_the_score_away_is_warned_of(read):
    frame = experiment().assign(side=lambda frame: frame.side.map(SIDES)).drop(columns="choice")
    frame["rating"] = frame.tone / 10 + np.random.default_rng(1).normal(0, 0.1, 300)
    read(frame, "side", score="rating")
    with pytest.warns(UserWarning, match="'error' gives the response away"):
        read(frame.assign(error=frame.rating - frame.side), "side", score="rating")


@pytest.mark.parametrize("errors", [0, 0.01, 0.3])
def test_a_stimulus_that_decides_the_label_is_not_warned_of(read, errors):
    frame = experiment(errors=errors).assign(cue=lambda frame: frame.side.str.upper())
    frame["level"] = frame.tone.rank() // 30.01
    read(frame)
    read(frame.sort_values("side", kind="stable"))
    read(frame.assign(choice=np.where(frame.level > 6, "right", "left")))


@pytest.mark.parametrize(
    "column",
    [np.arange(300) // 50, np.arange(300) % 20, np.arange(300) * 2.37, np.repeat([*"abc"], 100)],
    ids=["session", "counter", "seconds", "subject"],
)
def test_a_feature_that_follows_the_order_of_the_trials_is_warned_of(read, column):
    frame = experiment().assign(when=column)
    with pytest.warns(UserWarning, match="'when' is a feature, but it follows the order"):
        read(frame)
    read(frame, keep="when")


def test_a_slip_in_the_labels_and_answers_in_another_code_are_warned_of(read):
    frame = experiment()
    frame.loc[8, "side"] = "lfet"
    with pytest.warns(UserWarning, match=r"one trial only: 'lfet' \(line 10\)"):
        read(frame)
    frame = experiment(sides=(1, 2))
    with pytest.warns(UserWarning, match="No answer is '2'.*not whether the choice was correct"):
        read(frame.assign(choice=right(frame).astype(int)))


TABLE = "rat,tone,side,choice\na,0.5,left,left\na,1.5,right,left\nb,0.1,left,right\n"


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("rat,tone,side,choice\n", {}, "a header but no rows"),
        (TABLE.replace("right", "left"), {}, r"'side' holds only 'left' \(3\); expected two"),
        (TABLE + "b,,left,left\n", {}, "line 5, column 'tone': the cell is empty.*--ignore"),
        (TABLE + "b,loud,left,left\n", {}, "line 5, column 'tone': 'loud' is not a number"),
        (TABLE + "b,0.3,left\n", {}, "line 5: it has 3 of the table's 4 cells"),
        (TABLE + "b,0,3,left,left\n", {}, "line 5 has 5 cells"),
        (TABLE + " ,0.3,left,left\n", {"subject": "rat"}, "line 5, column 'rat'.*its subject"),
        (TABLE + "NA,0.3,left,left\n", {"session": "rat"}, "line 5, column 'rat'.*its session"),
        (TABLE, {"subject": "rat", "session": "Rat"}, "subject and session both name"),
        (TABLE, {"ignore": "choice"}, "answer and ignore both name the column 'choice'"),
        (TABLE, {"subject": "rats"}, "no column named 'rats'; did you mean 'rat'"),
        (TABLE.replace("0.5", "é"), {"encoding": "ascii"}, "line 2 is not valid ascii"),
        (experiment().assign(choice=["L", "R"] * 150), {}, r"'L' \(150\).*\('left', 'right'\)"),
        (experiment().assign(choice=[0, 1] * 150), {}, "not whether the choice was correct"),
        (experiment().assign(choice=""), {}, r"too few valid responses, as it holds empty \(300\)"),
        (experiment().assign(side=np.arange(300) / 7), {}, "300 different values"),
    ],
    ids=lambda value: "",
)
def test_a_table_that_cannot_be_read_is_refused_with_the_cause(read, table, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        read(table, **options)
    assert "teach" not in str(caught.value)


def test_bad_arguments_are_named():
    frame = experiment(10)
    for responses in ({}, {"answer": "choice", "score": "tone"}):
        with pytest.raises(TypeError, match="either the answers or the scores"):
            mt.read_log(frame, "side", **responses)
    with pytest.raises(TypeError, match="path must be a file or a DataFrame"):
        mt.read_log(frame.to_numpy(), 1, 2)
    with pytest.raises(TypeError, match="answer must be a column's name"):
        mt.read_log(frame, "side", frame.choice)
    with pytest.raises(ValueError, match=r"position 0, column 'side'.*must be a number"):
        mt.read_log(frame, "side", score="tone")
