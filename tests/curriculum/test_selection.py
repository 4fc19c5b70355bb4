import numpy as np
import pandas as pd
import pytest

from mtcontrol.curriculum.selection import select
from mtcontrol.curriculum.sources import labelled_table


def selected(data, label="y", positive=None):
    table, column = labelled_table(data, label, None)
    return select(table, column, ignore=[], positive=positive, decimal=None)


def classes_of(names, positive=None):
    return selected(np.arange(len(names))[:, None], names, positive).classes


def test_every_row_and_column_left_out_has_its_reason(tmp_path):
    (tmp_path / "t.csv").write_text(
        "patient id,name,a,b,site,note,y\n"
        ",,mm,kg,,,kind\n"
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
    assert selection.values.tolist() == [[1.5, 10], [5.5, 50], [7.5, 70]]
    assert selection.classes.labels.tolist() == [-1, 1, -1]
    assert selection.columns_left_out == {
        0: "an identifier",
        1: "text",
        4: "constant",
        5: "mostly empty",
    }
    assert selection.rows_left_out == {
        0: "it holds no numbers",
        2: "'a' is empty",
        3: "'b' is #DIV/0!",
        4: "it has no class",
        6: "it has 3 of the header's 7 cells",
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
    assert selection.values.tolist() == [[1, 1, 1.5], [3, 0, 3.5]]
    assert selection.columns_left_out == {3: "text"}


def test_the_class_is_never_a_feature():
    frame = pd.DataFrame({"a": [1.0, 2, 3], "y": [0, 1, 1]})
    assert selected(frame, frame["y"]).columns == [0]


@pytest.mark.parametrize(
    "pair", [("+", "-"), ("EU", "NA"), ("A", "a"), (0, 1), (False, True), ("none", "some")]
)
def test_any_two_names_are_classes(pair):
    assert classes_of([*pair, *pair]).labels.tolist() == [-1, 1, -1, 1]


def test_spellings_of_one_class_are_joined_and_reported():
    classes = classes_of(["yes", "no", "yes", " Yes", "NA"])
    assert classes.labels.tolist() == [1, -1, 1, 1]
    assert classes.notes == ["The class 'Yes' was read as 'yes'."]
    assert classes_of(["1", "0", "1.0"]).labels.tolist() == [1, -1, 1]


def test_more_than_two_classes_need_the_positive_one():
    names = ["cat", "dog", "cat", "eel"]
    with pytest.raises(ValueError, match=r"3 classes, not two: 'cat' \(2 rows\).*--positive"):
        classes_of(names)
    with pytest.raises(ValueError, match="has no class 'fox'"):
        classes_of(names, "fox")
    classes = classes_of(names, "DOG")
    assert (classes.positive, classes.negative) == ("dog", ("cat", "eel"))
    assert classes.labels.tolist() == [-1, 1, -1, -1]


@pytest.mark.parametrize(
    ("data", "label", "message"),
    [
        (np.eye(3), [0, 1], r"label must hold a class for each row, shape \(3,\)"),
        (np.eye(3), "y", "label must hold a class for each row"),
        (np.ones(3), [0, 1, 1], r"data must have shape \(rows, features\)"),
        (np.eye(3), [1, 1, 1], "only the class '1'"),
        (np.eye(2), [None, None], "no usable row"),
        (pd.DataFrame({"a": ["p", "q"]}), [0, 1], r"no column of numbers .*'a': text"),
        (pd.DataFrame({"a": [1, 2]}), pd.Series([0, 1], index=[1, 0]), "the index of data"),
    ],
)
def test_unusable_data_is_refused(data, label, message):
    with pytest.raises(ValueError, match=message):
        selected(data, label)
