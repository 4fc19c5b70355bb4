import numpy as np
import pandas as pd
import pytest

from mtcontrol.curriculum.columns import kind_of, respelt
from mtcontrol.datasets.numerals import Numerals

RNG = np.random.default_rng(0)
DAYS = pd.date_range("2023-01-01", periods=20, freq="17D").repeat(10)


def kind(cells, name="x"):
    cells = np.array(list(cells), dtype=object)
    return kind_of(name, cells, Numerals.of(cells))


@pytest.mark.parametrize(
    "values",
    [
        range(1, 11),
        RNG.permutation(300) + 7000,
        RNG.choice(1000, 400, replace=False),
        [*range(300), 5, 9],
        range(5000, 0, -25),
        np.cumsum(RNG.integers(2, 40, 200)),
        RNG.integers(10**8, 10**9, 200),
        np.random.default_rng(1).integers(5_560_000, 5_810_000, 200),
        [*range(1, 71), *range(1, 41)],
    ],
    ids=[
        "counter",
        "shuffled",
        "with gaps",
        "two twice",
        "falling",
        "issued",
        "long codes",
        "close codes",
        "restarting",
    ],
)
def test_an_identifier_is_told_by_its_values(values):
    assert kind(values, "weight") == "an identifier"


@pytest.mark.parametrize("rows", [12, 50, 200, 2000])
@pytest.mark.parametrize("spread", [10, 300, 10_000, 300_000])
def test_measurements_in_whole_numbers_are_no_identifiers(rows, spread):
    rng = np.random.default_rng(rows)
    columns = (spread * rng.lognormal(size=(20, rows))).round()
    assert {kind(column) for column in [*columns, np.sort(columns[0])]} == {"numbers"}


def test_a_name_settles_only_what_the_values_leave_open():
    drawn = RNG.choice(90_000, 50, replace=False)
    names = ["PatientID", "", "Unnamed: 0", "paid", "lipid"]
    assert [kind(drawn, name) for name in names] == ["an identifier"] * 3 + ["numbers"] * 2
    assert kind(RNG.normal(size=50), "id") == "numbers"


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y", "%B %d, %Y", "%b-%y", "%Y-%m-%dT%H:%M:%SZ"],
)
def test_dates_are_no_categories(form):
    assert kind(DAYS.strftime(form)) == "dates"


@pytest.mark.parametrize("form", ["%y/%m/%d", "%Y-%m", "%d. %m. %Y", "%a, %d %b %Y", "%H:%M"])
def test_more_forms_of_dates(form):
    assert kind(DAYS.strftime(form)) == "dates"


@pytest.mark.parametrize("form", ["{}-67-8428", "{}-12-2019", "9{}-11", "12-45-{}", "INV/{}"])
def test_codes_with_hyphens_are_no_dates(form):
    codes = [form.format(number) for number in range(700, 740)]
    assert (kind(codes), kind(codes[:4] * 10)) == ("an identifier", "categories")


def test_a_last_full_stop_makes_no_new_category():
    assert respelt(["Sand.", "sand", "st. clay"]) == ["sand", "sand", "st. clay"]


def test_a_serial_date_needs_both_its_name_and_its_range():
    serial = RNG.integers(44_000, 44_100, 200)
    assert {kind(serial, name) for name in ("OrderDate", "date_of_birth", "created_at")} == {
        "dates"
    }
    names = ("salary", "candidate votes", "steps_per_day", "run_time", "hours_on")
    assert {kind(serial, name) for name in names} == {"numbers"}
    assert kind(serial % 31, "day") == "numbers"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["May", "June"] * 10, "categories"),
        (["x", "", ""] * 10, "categories"),
        (["0", "1", "2", "3+"] * 10, "categories"),
        (["Decile 1", "Market 2"] * 10, "categories"),
        ([*map(str, range(1, 23)), "X", "Y"] * 4, "categories"),
        ([*map(str, range(400, 450)), "V57", "E888"] * 3, "categories"),
        ([*map(str, range(18, 90, 2)), "unknown"] * 3, "numbers"),
        ([*(f"{i}.5" for i in range(40)), *["<5"] * 60], "numbers mixed with words"),
        (["same"] * 10, "constant"),
        ([f"a remark, no. {i % 15}" for i in range(20)], "text"),
        ([*map(str, range(100, 400, 7)), *(f"PC {i}" for i in range(20))], "text"),
    ],
)
def test_words_are_categories_when_they_recur(cells, expected):
    assert kind(cells) == expected


def test_prices_and_hours_are_no_identifiers():
    rng = np.random.default_rng(2)
    assert kind(rng.integers(1_000_000, 4_000_000, 100)) == "numbers"
    assert kind((1e7 + 5e6 * rng.exponential(size=100)).round()) == "numbers"
    assert kind([*range(24)] * 5) == "numbers"


def test_a_subjects_number_may_repeat():
    visits = np.repeat(range(100, 120), 3)
    assert (kind(visits, "subject_id"), kind(visits, "height")) == ("an identifier", "numbers")
