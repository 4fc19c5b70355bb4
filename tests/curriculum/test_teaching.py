import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.sparse import csr_array
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import StandardScaler

from mtcontrol.curriculum import teach


@pytest.fixture
def small():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(40, 3)) @ rng.normal(size=(3, 3)) + 5
    return X, np.where(X[:, 0] + rng.normal(size=40) > 5, 1, -1)


def test_the_order_and_its_accuracy_are_those_of_trying_every_row(small):
    X, y = small
    curriculum = teach(X, y, random_orders=1)
    test = curriculum.held_out
    unused = np.setdiff1d(np.arange(40), test).tolist()
    Z = np.c_[np.ones(40), StandardScaler().fit(X[unused]).transform(X)]
    A, n = Z[unused], len(unused)
    target = np.linalg.solve(A.T @ A / n + 0.1 * np.eye(4), A.T @ y[unused] / n)
    rate, weights = 1 / (A**2).sum(axis=1).max(), np.zeros(4)
    assert len(curriculum.order) == n == 30
    for row, accuracy in zip(curriculum.order, curriculum.accuracy[1:], strict=True):
        after = weights - rate * (Z[unused] @ weights - y[unused])[:, None] * Z[unused]
        best = np.linalg.norm(after - target, axis=1).argmin()
        weights = after[best]
        assert row == unused.pop(best)
        assert accuracy == pytest.approx(np.mean(np.sign(Z[test] @ weights) == y[test]))
    assert curriculum.target_accuracy == np.mean(np.sign(Z[test] @ target) == y[test])


def test_the_gain_on_breast_cancer_is_early_and_gone_at_the_end():
    curriculum = teach(load_breast_cancer(as_frame=True).frame, "target")
    gain = curriculum.accuracy - curriculum.random_accuracy.mean(axis=0)
    assert curriculum.random_accuracy.shape == (20, 428)
    assert gain[1:51].mean() >= 0.01
    assert gain[-1] < 0.01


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
    X[[0, 7], 1] = np.nan, np.inf
    curriculum = teach(np.c_[X, np.ones(40)], y, held_out=0, ignore="x2", random_orders=1)
    assert sorted(curriculum.order) == [row for row in range(40) if row not in (0, 7)]
    assert curriculum.rows_left_out == {0: "'x1' is empty", 7: "'x1' is inf"}
    assert curriculum.columns_left_out == {"x2": "ignored on request", "x3": "constant"}
    assert "Rows left out ('x1' is inf): position 7." in str(curriculum)
    assert "on the taught rows" in str(curriculum)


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
    [{"held_out": 1}, {"steps": 0}, {"ridge": -1}, {"decimal": ";"}, {"ignore": "label"}],
    ids=str,
)
def test_a_bad_option_is_named(small, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        teach(*small, **option)


def test_a_class_of_one_row_cannot_be_split():
    with pytest.raises(ValueError, match="position 2 is alone in its class"):
        teach(np.eye(3), ["a", "a", "b"])
