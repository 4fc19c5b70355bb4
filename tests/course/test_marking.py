import sys

import numpy as np
import pytest

from mtcontrol.course import marking


@marking.check
def doubles(answer):
    print("a progress bar", file=sys.stderr)
    secret = 2 * np.array([1.0, 3.0])
    given = marking.array("the result", marking.function("answer", answer)(secret / 2), (2,))
    marking.require(marking.close(given, secret), "that is not twice as much")


def message(answer):
    with pytest.raises(marking.WrongAnswer) as caught:
        doubles(answer)
    assert caught.value.__context__ is None
    return "".join(caught.value._render_traceback_())


@pytest.mark.parametrize("answer", [lambda x: 2 * x, lambda x: [[2], [6]], lambda x: x.__imul__(2)])
def test_a_right_answer_prints_one_word_and_nothing_that_costs_marks(answer, capsys):
    assert doubles(answer) is None
    assert capsys.readouterr() == ("Right.\n", "")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda x: 3 * x, "Not right yet: that is not twice as much"),
        (lambda x: 2.0, "the result must"),
        (lambda x: x * np.nan, "the result must"),
        (lambda x: None, "the result must"),
        (4, "answer must be a function, got int"),
    ],
)
def test_a_wrong_answer_gets_the_reason_and_none_of_the_source(answer, words):
    assert words in message(answer)
    assert "secret" not in message(answer)


def test_an_error_in_the_students_code_is_named_with_its_line():
    notebook = {"__name__": "__main__"}
    exec(
        "def broken(x):\n    return x[5]\ndef blank(x):\n    raise NotImplementedError()", notebook
    )
    assert "IndexError in broken, line 2: index 5" in message(notebook["broken"])
    assert "still raises NotImplementedError" in message(notebook["blank"])
