import numpy as np
import pandas as pd
import pytest

from mtcontrol.curriculum import selection as selecting
from mtcontrol.curriculum.selection import select
from mtcontrol.curriculum.sources import labelled_table


def selected(data, label="y", **options):
    return select(*labelled_table(data, label), **options)


def classes_of(names, positive=None):
    return selected(np.sqrt(np.arange(len(names)))[:, None], names, positive=positive).classes


def test_every_row_and_column_left_out_has_its_reason(tmp_path):
    (tmp_path / "t.csv").write_text(
        "patient id,name,a,b,site,note,y\n"
        ",,mm,kg,,,no\n"
        "1,Ann,1.5,10,7,,no\n"
        "2,Bo,,20,7,,yes\n"
        "3,Cy,3.5,#DIV/0!,7,4,no\n"
        "4,Di,4.5,40,7,,\n"
        "5,Ed,5.5,50,7,,yes\n"
        "6,Flo,6.5\n"
        "7,Gus,7.5,70,7,,no\n"
        ",,29,190,49,,Total\n"
    )
    selection = selected(tmp_path / "t.csv")
    np.testing.assert_array_equal(selection.numbers[2], [1.5, np.nan, 3.5, 5.5, 7.5])
    np.testing.assert_array_equal(selection.numbers[3], [10, 20, np.nan, 50, 70])
    assert selection.classes.labels.tolist() == [1, 0, 1, 0, 1]
    assert selection.columns_left_out == {
        0: "an identifier",
        1: "text",
        4: "constant",
        5: "mostly empty",
    }
    assert selection.rows_left_out == {
        0: "it holds no numbers",
        4: "it has no class",
        6: "it has 3 of the table's 7 cells",
        8: "it is a summary row ('Total')",
    }


def test_a_frame_may_hold_any_kind_of_column():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 3, 4], dtype="Int64"),
            "flag": [True, False, False, True],
            "typed": ["1,5", "2", "3,5", "4"],
            "day": pd.date_range("2024-01-01", periods=4),
            "y": pd.Categorical(["a", "b", "b", None]),
        }
    )
    selection = selected(frame)
    expected = [[1, np.nan, 3], [1, 0, 0], [1.5, 2, 3.5]]
    np.testing.assert_array_equal(list(selection.numbers.values()), expected)
    assert selection.columns_left_out == {3: "dates"}


def test_the_class_is_never_a_feature():
    frame = pd.DataFrame({"a": [1.0, 2, 3], "y": [0, 1, 1]})
    assert list(selected(frame, frame["y"]).numbers) == [0]


@pytest.mark.parametrize(
    "pair", [("+", "-"), ("EU", "NA"), ("A", "a"), (0, 1), (False, True), ("none", "some")]
)
def test_any_two_names_are_classes(pair):
    assert classes_of([*pair, *pair]).labels.tolist() == [1, 0, 1, 0]


def test_spellings_of_one_class_are_joined_and_reported():
    classes = classes_of(["yes", "no", "yes", " Yes", "NA"])
    assert classes.labels.tolist() == [0, 1, 0, 0]
    assert classes.notes == ["The class 'Yes' was read as 'yes'."]
    assert classes_of(["1", "0", "1.0"]).labels.tolist() == [0, 1, 0]


def test_every_class_is_taught_unless_one_is_positive():
    names = ["cat", "dog", "eel"] * 2
    assert classes_of(names).labels.tolist() == [0, 1, 2] * 2
    classes = classes_of(names, "DOG")
    assert classes.names == (("dog",), ("cat", "eel"))
    assert classes.labels.tolist() == [1, 0, 1] * 2
    with pytest.raises(ValueError, match="has no class 'fox'"):
        classes_of(names, "fox")


def test_a_class_of_one_row_among_others_is_left_out():
    selection = selected(np.eye(5), ["yes", "no", "yse", "yes", "no"])
    assert selection.rows_left_out == {2: "it is alone in its class"}


@pytest.mark.parametrize(
    ("counts", "positive", "classes"),
    [
        ({"EU": 9, "AS": 9, "NA": 7}, None, (("AS",), ("EU",), ("NA",))),
        ({"EU": 9, "AS": 9, "NA": 2}, None, (("EU",), ("AS",))),
        ({"EU": 9, "AS": 9, "NA": 2}, "NA", (("NA",), ("AS", "EU"))),
        ({"yes": 9, "no": 9, "NA": 9}, None, (("yes",), ("no",))),
        ({"EU": 9, "AS": 9, "NaN": 9}, None, (("EU",), ("AS",))),
    ],
)
def test_na_is_a_class_when_the_counts_or_the_user_say_so(counts, positive, classes):
    assert classes_of(np.repeat([*counts], [*counts.values()]), positive).names == classes


def test_a_category_has_one_code_however_it_is_typed():
    plans = ["Pro", "basic", " pro", None, "NA", "BASIC", "", "basic", "pro"]
    assert selected(pd.DataFrame({"plan": plans}), [0, 1, 1] * 3).categories[0].tolist() == [
        *(0, 1, 0, 2, 2, 1, 2, 1, 0)
    ]


def test_the_header_of_a_second_file_is_no_row(tmp_path):
    (tmp_path / "t.csv").write_text("colour,y\nred,a\nblue,b\n" * 3)
    selection = selected(tmp_path / "t.csv")
    assert selection.rows_left_out == dict.fromkeys([2, 5], "it repeats the header")


@pytest.mark.parametrize(
    "values",
    [
        np.arange(15) / 10,
        np.arange(18, 70),
        [f"${n},500" for n in range(20)],
        [*range(0, 99, 2), "x"],
    ],
)
def test_measurements_are_no_classes_unless_they_are_kept(values):
    frame = pd.DataFrame({"y": [*values] * 3, "x": np.sqrt(np.arange(3 * len(values)))})
    with pytest.raises(ValueError, match=r"'y' has \d+ different .* measurements.*--keep"):
        selected(frame)
    assert len(selected(frame, keep={0}).classes.names) == len(values)
    assert len(selected(frame, positive=frame.y[1]).classes.names) == 2


def test_keep_is_not_advised_for_measurements_that_never_recur():
    with pytest.raises(ValueError, match=r"alone.*measurements.*ranges first.$"):
        classes_of(np.arange(40) / 7)


@pytest.mark.parametrize(
    "codes",
    [range(100), range(1, 41), range(101, 126), [0.5, 1, 1.5], [f"c{n}" for n in range(50)]],
)
def test_numbered_classes_are_no_measurements(codes):
    assert len(classes_of([*codes] * 2).names) == len(codes)


def test_identifiers_that_are_no_numbers_cannot_stand_in_for_features():
    with pytest.raises(ValueError, match=r"no numbers or categories.*an identifier"):
        selected(pd.DataFrame({"code": [f"A-{n}" for n in range(8)], "y": [0, 1] * 4}))


def test_identifiers_alone_are_used_with_a_warning():
    selection = selected(np.arange(30)[:, None], [0, 1] * 15)
    assert list(selection.numbers) == [0] and "looks like an identifier" in selection.notes[0]


def test_too_many_categories_are_refused(monkeypatch):
    monkeypatch.setattr(selecting, "MOST_CATEGORIES", 5)
    with pytest.raises(ValueError, match=r"more than 5 categories.*'b'"):
        selected(pd.DataFrame({"a": [*"pqr"] * 2, "b": [*"stu"] * 2}), [0, 1] * 3)


@pytest.mark.parametrize(
    ("data", "label", "message"),
    [
        (np.eye(3), [0, 1], r"label must hold a class for each row, shape \(3,\)"),
        (np.eye(3), "y", "label must hold a class for each row"),
        (np.ones(3), [0, 1, 1], r"data must have shape \(rows, features\)"),
        (np.eye(3), [1, 1, 1], "only the class '1'"),
        (np.eye(2), [None, None], "no usable row"),
        (pd.DataFrame({"a": [*"pqr"]}), [0, 1, 1], r"no numbers or categories .*'a': text"),
        (np.eye(4), [0.1, 0.2, 0.3, 0.4], "4 different values, so most rows are alone"),
        (
            np.ones((2002, 1)),
            np.arange(2002) // 2,
            "1,001 different values; expected at most 1,000",
        ),
        (np.eye(3), [1, None, 1], r"only the class '1.0' once 1 of its rows .*position 1"),
        (pd.DataFrame({"a": [1, 2]}), pd.Series([0, 1], index=[1, 0]), "the index of data"),
    ],
)
def test_unusable_data_is_refused(data, label, message):
    with pytest.raises(ValueError, match=message):
        selected(data, label)


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["yes", "no", "-"], {"yes", "no"}),
        (["0", "1", "."], {"0", "1"}),
        (["+", "-", "?"], {"+", "-"}),
        (["+", "++", "-"], {"+", "++", "-"}),
        (["AA", "Aa", "aa"], {"AA", "Aa", "aa"}),
        (["A", "a", "B", "b"], {"A", "a", "B", "b"}),
        (["yes", "Yes", "no"], {"yes", "no"}),
    ],
)
def test_the_other_classes_show_whether_a_dash_or_letter_case_counts(names, classes):
    assert {name for group in classes_of(names * 6).names for name in group} == classes


def test_a_frames_types_are_respected():
    frame = pd.DataFrame(
        {
            "zip": pd.Categorical([80331, 10115, 20095] * 4),
            "wait": pd.to_timedelta([1, 3, 2] * 4, "min"),
            "tags": [["a"], ["a", "b"], {"k": 1}] * 4,
            "genotype": ["AA", "Aa", "aa"] * 4,
            "flag": [1, None, 1] * 4,
        }
    )
    selection = selected(frame, [0, 1] * 6)
    codes = {index: each[:3].tolist() for index, each in selection.categories.items()}
    assert codes == {0: [0, 1, 2], 3: [0, 1, 2], 4: [0, 1, 0]}
    assert selection.numbers[1][:3].tolist() == [60, 180, 120]
    assert selection.columns_left_out == {2: "text"}
    assert selected(frame, [0, 1] * 6, keep=[2]).categories[2].max() == 2


def test_numbers_with_a_word_among_them_are_categories_on_request():
    frame = pd.DataFrame({"children": ["0", "1", "2", "1", "0", "3+"]})
    with pytest.raises(ValueError, match=r"'3\+' is not a number.*--keep"):
        selected(frame, [0, 1] * 3)
    assert selected(frame, [0, 1] * 3, keep=[0]).categories[0].tolist() == [0, 1, 2, 1, 0, 3]
