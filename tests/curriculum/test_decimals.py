import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtcontrol.curriculum.decimals import column_values
from mtcontrol.datasets.numerals import Numerals
from mtcontrol.datasets.tables import Table


def values(*columns, separator=";", decimal=None):
    rows = np.arange(len(columns[0]))
    table = Table("t.csv", list("abc"), list(columns), lines=list(rows + 2), separator=separator)
    read = {index: Numerals.of(cells) for index, cells in enumerate(columns)}
    return column_values(table, rows, read, decimal)[0].tolist()


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("12,5", 12.5),
        (" -.5 ", -0.5),
        ("0,125", 0.125),
        ("1234.567", 1234.567),
        ("1.234,5", 1234.5),
        ("1,234.5", 1234.5),
        ("1.234.567", 1234567),
        ("1\u00a0234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("−1,5E-2", -0.015),
        ("１２.５", 12.5),
        ("TRUE", 1),
        ("-$1,200.50", -1200.5),
        ("12,5 %", 12.5),
        ("($1,200.50)", -1200.5),
        ("12,5-", -12.5),
    ],
)
def test_a_cell_that_can_mean_one_number_only(cell, value):
    assert values([cell]) == [value]


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=5), st.sampled_from([".,", ",.", ", "]))
def test_numbers_survive_any_local_format(numbers, marks):
    cells = [f"{number:,.3f}" for number in [*numbers, 0.5]]
    local = [cell.translate(str.maketrans(".,", marks)) for cell in cells]
    assert values(local) == [float(cell.replace(",", "")) for cell in cells]


@pytest.mark.parametrize(
    "cell", ["1.2.2024", "1_000", "10²", "12:30", "1,23,4", "0x1F", "5-7", "$"]
)
def test_lookalikes_are_not_numbers(cell):
    assert not Numerals.of([cell]).is_number[0]


def test_the_column_then_the_table_settles_a_doubtful_cell():
    assert values(["1.250", "980,5"], ["0.5", "2"]) == [1250, 980.5]
    assert values(["1.250", "980"], ["0,5", "2"]) == [1250, 980]
    assert values(["1.250", "980"], ["0.5", "2"]) == [1.25, 980]
    assert values(["1.250", "980"], separator=",") == [1.25, 980]
    assert values(["1.250", "980"], decimal=",") == [1250, 980]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["980", "1.250"], {}, "line 3, column 'a': '1.250' may hold decimals or thousands"),
        (["980", "1,250"], {"separator": ","}, "'1,250' may hold decimals or thousands"),
        (["0.5", "0,5", "1,250"], {}, "line 4.*may hold decimals or thousands"),
        (["1", "0,5"], {"decimal": "."}, "'0,5' is not a number with the decimal mark '.'"),
        (["1", "2", "<3"], {}, "line 4, column 'a': '<3' is not a number"),
        (["10%", "0.2", "30%"], {}, "line 3.*not in the same unit"),
    ],
)
def test_what_nothing_settles_is_refused(cells, options, message):
    with pytest.raises(ValueError, match=message):
        values(cells, **options)
