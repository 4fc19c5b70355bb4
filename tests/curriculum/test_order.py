import dataclasses

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.preprocessing import StandardScaler

from mtcontrol.curriculum import learner, teach
from mtcontrol.curriculum.opening import opening, opening_turns, typical
from mtcontrol.curriculum.sampling import in_turn
from mtcontrol.curriculum.scores import end_of_gain


@pytest.mark.parametrize(("classes", "columns"), [(2, 5), (3, 5), (2, 90), (3, 90)])
def test_every_score_is_that_of_plain_code(classes, columns):
    X, y = make_classification(
        80,
        columns,
        n_informative=3,
        n_classes=classes,
        weights=[0.3] * (classes - 1),
        random_state=1,
    )
    c = teach(X, y, random_orders=1)
    test, unused = c.held_out, np.setdiff1d(np.arange(80), c.held_out)
    Z = np.c_[np.ones(80), StandardScaler().fit(X[unused]).transform(X)]
    ridge = RidgeClassifier(0.1 * len(unused), fit_intercept=False, class_weight="balanced")
    target = np.atleast_2d(ridge.fit(Z[unused], y[unused]).coef_)
    assert c.target_accuracy == ridge.score(Z[test], y[test])

    signs = np.where(y[:, None] == np.arange(classes), 1, -1)[:, -len(target) :]
    rate, weights = 1 / (Z[unused] ** 2).sum(axis=1).max(), 0 * target
    assert sorted(c.order) == unused.tolist()
    assert len(set(y[c.order[:classes]])) == classes
    for step, row in enumerate(c.order):
        weights = weights - rate * np.outer(weights @ Z[row] - signs[row], Z[row])
        outputs = Z[test] @ weights.T
        given = outputs.argmax(axis=1) if classes > 2 else (outputs[:, 0] >= 0).astype(int)
        assert c.accuracy[step + 1] == pytest.approx(accuracy_score(y[test], given))
        assert c.balanced_accuracy[step + 1] == pytest.approx(
            balanced_accuracy_score(y[test], given)
        )

    for size, score in zip(c.refitted_after, c.refitted, strict=True):
        model = LogisticRegression(class_weight="balanced").fit(
            Z[c.order[:size], 1:], y[c.order[:size]]
        )
        assert score == pytest.approx(balanced_accuracy_score(y[test], model.predict(Z[test, 1:])))
    lead = c.balanced_accuracy[1:21].mean() - c.in_turn_balanced_accuracy[:, 1:21].mean()
    assert c.gain[0] == pytest.approx(lead)


@pytest.mark.parametrize("block", [2**20, 300])
def test_each_row_of_the_opening_is_the_best_for_a_logistic_regression(block, monkeypatch):
    monkeypatch.setattr("mtcontrol.curriculum.opening.BLOCK_ENTRIES", block)
    monkeypatch.setattr("mtcontrol.curriculum.opening._ITERATIONS", 200)
    rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], [15, 10, 5])
    X = rng.normal(size=(30, 4)) + np.eye(4)[y]
    chosen = [*opening(X, y, np.arange(30), rng)]

    def merit(W, rows):
        """That of one Newton step from W, under Böhning's bound."""
        slope = X[rows].T @ (softmax(X[rows] @ W, axis=1) - np.eye(3)[y[rows]]) + W
        W = W - np.linalg.solve(X[rows].T @ X[rows] / 2 + np.eye(4), slope)
        own = softmax(3 * X @ W, axis=1)[np.arange(30), y]
        return sum(own[y == label].mean() for label in range(3))

    for step in range(3, 9):
        earlier = chosen[:step]
        W = LogisticRegression(fit_intercept=False, tol=1e-9).fit(X[earlier], y[earlier]).coef_.T
        rivals = {*np.flatnonzero(typical(X, y) & (y == step % 3))} - {*earlier}
        assert chosen[step] == max(rivals, key=lambda rival: merit(W, [*earlier, rival]))


def test_the_fifth_of_each_class_that_is_farthest_from_its_median_is_not_typical():
    X = np.array([[0, 1, 2, 3, 50, 48, 49, 50, 51, 0]]).T
    assert np.flatnonzero(~typical(X, np.repeat([0, 1], 5))).tolist() == [4, 9]


def test_the_first_rows_of_a_long_tailed_table_are_no_worse_than_random_ones():
    leads = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        tipped, bill = rng.random(400) < 0.7, rng.lognormal(size=400)
        X = np.c_[bill, tipped * bill * rng.uniform(0.1, 0.3, 400), bill + rng.random(400)]
        c = teach(X, tipped, steps=50, random_orders=4, rng=seed)
        leads.append(c.refitted - c.in_turn_refitted.mean(axis=0))
    assert np.mean(leads, axis=0)[-2:].min() > -0.02


def test_correlated_columns_with_noisy_labels_end_as_well_as_in_a_random_order():
    leads = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        ability = rng.normal(size=(300, 1))
        X, y = ability + 0.2 * rng.normal(size=(300, 6)), ability[:, 0] + rng.normal(size=300) > 0
        c = teach(X, y, rng=seed, random_orders=10)
        lead = c.accuracy - c.random_accuracy.mean(axis=0)
        assert lead[-20:].min() > -0.15
        leads.append([lead[-1], lead[-30:].mean(), lead[20:].mean()])
    assert np.mean(leads, axis=0).min() > -0.03


def test_fewer_steps_give_the_beginning_of_the_same_order():
    frame = load_breast_cancer(as_frame=True).frame
    whole = teach(frame, "target", random_orders=5)
    for steps in (1, 60, 250):
        part = teach(frame, "target", steps=steps, random_orders=1)
        np.testing.assert_array_equal(part.order, whole.order[:steps])
    assert "the curriculum beats class-balanced random rows" in str(whole)
    assert f"The gain is over after {whole.gain_ends} rows." in str(whole)


def test_a_rare_class_has_its_turns_but_keeps_half_its_rows():
    y = np.repeat([1, 0], [94, 6])
    assert opening_turns(y).tolist() == [1, 0] * 3 + [1] * 21
    assert np.bincount(opening_turns(np.repeat([0, 1], [400, 30]))).tolist() == [40, 10]
    rounds = y[in_turn(y, np.random.default_rng(0))[:12]].reshape(6, 2)
    assert (rounds.sum(axis=1) == 1).all()


def test_more_classes_than_first_rows():
    y = np.arange(160) % 40
    c = teach(np.random.default_rng(0).normal(size=(160, 8)), y, random_orders=1)
    assert len(set(y[c.order[:40]])) == len(c.classes) == 40
    assert (c.positive, c.negative) == (None, ())


def test_the_error_of_a_lead_is_that_of_the_mean_over_each_class():
    # We are right on three of the four rows of class 0, and they on all. Class 1 is a draw.
    test = learner.Test(np.array([[1.0, 0], [1, 0], [1, 0], [-1, 0], [0, 1]]), np.r_[0, 0, 0, 0, 1])
    ours, theirs = np.array([[[1, -1], [-1, 1]]]), np.array([[[0, -1], [0, 1]]])
    # Class 0 has the sample variance 1/4. One row shows none, so class 1 has the floor of 1/2.
    assert test.lead(ours, theirs) == pytest.approx((-1 / 8, np.sqrt(1 / 4 / 4 + 1 / 2) / 2))


def test_copies_do_not_narrow_the_error_of_a_lead():
    rng, y = np.random.default_rng(0), np.arange(12) % 2
    X, weights = rng.normal(size=(12, 3)), rng.normal(size=(2, 5, 2, 3))
    copied = np.arange(48) % 12
    once = learner.Test(X, y).lead(*weights)
    assert learner.Test(X[copied], y[copied], groups=copied).lead(*weights) == pytest.approx(once)


@pytest.mark.parametrize("seed", [4, 13])
def test_noise_with_a_rare_class_beats_nothing(seed):
    X = np.random.default_rng(seed).normal(size=(300, 5))
    assert "curriculum beats" not in str(teach(X, np.arange(300) < 5, steps=20, random_orders=5))


@pytest.fixture(scope="module")
def level():
    c = teach(np.eye(8), [0, 1] * 4, random_orders=1)
    leads = {"gain": (0, 0.01), "refitted_gain": (0, 0.01), "_refitted_leads": {}}
    return dataclasses.replace(c, balanced_accuracy=0 * c.balanced_accuracy, **leads)


@pytest.mark.parametrize("lead", ["gain", "refitted_gain"])
def test_the_last_line_does_not_deny_a_lead(level, lead):
    assert "There is no gain" in str(level)
    assert "no gain" not in str(dataclasses.replace(level, **{lead: (0.2, 0.01)}))


@pytest.mark.parametrize(
    ("lead", "warned"),
    [((-0.05, 0.02), True), ((-0.22, 0.2), True), ((-0.05, 0.04), False), ((-0.005, 0), False)],
)
def test_a_loss_is_the_first_line(level, lead, warned):
    for change in ({"gain": lead}, {"refitted_gain": lead}, {"_refitted_leads": {50: lead}}):
        summary = str(dataclasses.replace(level, **change))
        assert summary.startswith("Do not use these rows") == warned
    assert ("loses to" in str(dataclasses.replace(level, refitted_gain=lead))) == warned


def test_held_out_rows_that_contradict_the_taught_ones_show_a_loss():
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 6)) + 0.6 * y[:, None]
    held_out = teach(X, y, steps=1, random_orders=1).held_out
    X[held_out] = 0.6 - X[held_out]
    assert str(teach(X, y, steps=20, random_orders=4)).startswith("Do not use these rows")


@pytest.mark.parametrize(("rows", "end"), [(0, 0), (30, 30), (100, 100)])
def test_the_gain_ends_with_the_lead_over_the_better_baseline(rows, end):
    ours = np.where(np.arange(101) <= rows, 0.9, 0.7)
    assert end_of_gain(ours, np.full(101, 0.7), np.full(21, 0.75)) == end
