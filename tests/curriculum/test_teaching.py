from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.sparse import csr_array

from mtcontrol.curriculum import teach


@pytest.fixture
def small():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(40, 3)) @ rng.normal(size=(3, 3)) + 5
    return X, np.where(X[:, 0] + rng.normal(size=40) > 5, 1, -1)


def test_neither_the_container_nor_the_class_names_nor_the_units_matter(small):
    X, y = small
    order = teach(X, y, random_orders=1).order
    for data, label in [
        (X.tolist(), ["a" if sign > 0 else "b" for sign in y]),
        (csr_array(X), y > 0),
        (X * [1e200, 1e-200, -1], y),
    ]:
        np.testing.assert_array_equal(teach(data, label, random_orders=1).order, order)


def test_rows_keep_their_positions_when_others_are_left_out(small):
    X, y = small
    y = np.where(np.isin(np.arange(40), [0, 7]), np.nan, y)
    curriculum = teach(np.c_[X, np.ones(40)], y, held_out=0, ignore="x2", random_orders=1)
    assert sorted(curriculum.order) == [row for row in range(40) if row not in (0, 7)]
    assert curriculum.columns_left_out == {"x2": "ignored on request", "x3": "constant"}
    assert "Rows left out (it has no class): position 0, position 7." in str(curriculum)
    assert "on the taught rows" in str(curriculum)


def test_a_missing_number_is_the_median_of_the_taught_rows(small):
    X, y = small
    taught = np.setdiff1d(np.arange(40), teach(X, y, random_orders=1).held_out)
    X[::5, 0], X[1, 0] = np.nan, np.inf
    gaps = teach(X, y, random_orders=1)
    known = np.isfinite(X[:, 0])
    X[~known, 0] = np.median(X[taught, 0][known[taught]])
    filled = teach(X, y, random_orders=1)
    np.testing.assert_array_equal(gaps.order, filled.order)
    np.testing.assert_array_equal(gaps.accuracy, filled.accuracy)
    assert "9 in 'x0'" in str(gaps)


def test_categories_can_decide_the_class():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"size": rng.choice([*"SML"], 120), "noise": rng.normal(size=120)})
    curriculum = teach(frame, frame["size"].to_numpy() == "M", random_orders=1)
    assert curriculum.target_accuracy == 1 and curriculum.giveaways == ("size",)


def test_an_identifier_is_no_feature_unless_it_is_kept():
    frame = pd.DataFrame({"ticket": range(80), "noise": np.random.default_rng(0).normal(size=80)})
    plain, kept = (teach(frame, [0] * 40 + [1] * 40, keep=keep) for keep in ((), "ticket"))
    assert plain.columns_left_out == {"ticket": "an identifier"} and not plain.giveaways
    assert "does not beat class-balanced random rows" in str(plain)
    assert kept.features == ("ticket", "noise")
    assert "alone gives the class away: 'ticket'" in str(kept)


def test_ties_in_a_table_sorted_by_class_give_nothing_away():
    X = np.c_[np.arange(200) == 199, np.arange(200) % 2]
    assert not teach(X, [0] * 100 + [1] * 100, held_out=0, steps=5, random_orders=1).giveaways


CELL = st.sampled_from(["1", "2.5", "-3", "", "NA"])
ROW = st.one_of(
    st.tuples(CELL, st.sampled_from(["p", "q", ""]), st.sampled_from(["a", "b", "c", "", "?"])),
    st.tuples(st.just("7")),
)


@settings(max_examples=25)
@given(st.lists(ROW, max_size=20), st.sampled_from([0, 0.25, 0.9]), st.integers(1, 30))
def test_every_row_is_taught_or_held_out_or_left_out_with_a_reason(rows, held_out, steps):
    rows = [(f"{i}.5", "pq"[i % 2], "ab"[i % 2]) for i in range(24)] + [r for r in rows if any(r)]
    with TemporaryDirectory() as folder:
        Path(folder, "t.csv").write_text("\n".join(map(",".join, [("x", "k", "y"), *rows])))
        c = teach(Path(folder, "t.csv"), "y", held_out=held_out, steps=steps, random_orders=1)
    left_out = [(row - 1, reason) for _, row, _, reason in c._left_out() if row]
    assert all(reason for _, reason in left_out)
    assert sorted([*c.order, *c.held_out, *(row for row, _ in left_out)]) == [*range(len(rows))]
    assert f"Rows: {len(rows)}, of which {len(c.order)} in" in str(c)
    assert f"{len(c.held_out)} held out and {len(left_out)} left out" in str(c)


def test_held_out_rows_have_no_say_in_the_order(small):
    X, y = small
    before = teach(X, y, random_orders=1)
    changed = np.c_[X, np.zeros(40)]
    changed[before.held_out] += 100
    after = teach(changed, y, random_orders=1)
    np.testing.assert_array_equal(after.order, before.order)
    assert after.columns_left_out == {"x3": "constant in the rows to teach"}


def test_the_plot_shows_the_curves(small):
    curriculum = teach(*small, steps=5, random_orders=3)
    ours, random, _ = curriculum.plot(ax=Figure().subplots()).lines
    np.testing.assert_allclose(ours.get_ydata(), 100 * curriculum.accuracy)
    np.testing.assert_allclose(random.get_ydata(), 100 * curriculum.random_accuracy.mean(axis=0))
    assert "ends before the other 25" in str(curriculum)


@pytest.mark.parametrize(
    "option",
    [
        *({"held_out": 1}, {"steps": 0}, {"ridge": -1}, {"decimal": ";"}, {"ignore": "label"}),
        *({"keep": "x0", "ignore": 0}, {"sheet": "Data"}, {"header": "no"}),
        *({"separator": ";"}, {"separator": "tabs"}, {"separator": 1}),
    ],
    ids=str,
)
def test_a_bad_option_is_named(small, option):
    with pytest.raises((ValueError, TypeError), match=next(iter(option))):
        teach(*small, **option)


def test_a_class_of_one_row_cannot_be_split():
    with pytest.raises(ValueError, match="position 2 is alone in its class"):
        teach(np.eye(3), ["a", "a", "b"])
