"""Choosing batches for a model that is trained elsewhere."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from scipy.special import softmax
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

import mtcontrol as mt
from mtcontrol.external.kernel_learner import KernelLearner, kernels_of
from mtcontrol.external.regulator import KernelGreedy, SelfTuning

RNG = np.random.default_rng(0)
X = RNG.normal(size=(90, 4)) @ RNG.normal(size=(4, 4))
Y = (X @ RNG.normal(size=(4, 3))).argmax(axis=1)


class Linear:
    """A softmax model with momentum, which takes any form of X."""

    def __init__(self, rate=0.05, momentum=0.0):
        self.rate, self.momentum, self.calls = rate, momentum, []
        self.W, self.velocity = np.zeros((2, 4, 3))

    def predict(self, X):
        self.calls.append(X)
        X = X.toarray() if sparse.issparse(X) else np.asarray(X).reshape(len(X), -1)
        return softmax(X[:, :4].astype(float) @ self.W, axis=1)

    def learn(self, X, y):
        gradient = X.T @ (softmax(X @ self.W, axis=1) - np.eye(3)[y])
        self.velocity = self.momentum * self.velocity + gradient
        self.W = self.W - self.rate * self.velocity


def chosen(given=X, y=Y, count=5, size=4):
    model, found = Linear(), []
    for rows in mt.batches(given, y, model.predict, size=size, count=count, rng=0):
        assert len(model.calls) == len(found)
        model.learn(X[rows], Y[rows])
        found.append(rows)
    return np.array(found), model


def test_it_predicts_after_each_batch_but_the_last_and_shows_no_row_twice_in_one():
    rows, model = chosen(size=40)
    assert [len(set(batch)) for batch in rows.tolist()] == [40] * 5
    assert len(model.calls) == 4
    assert_array_equal(np.sort(chosen(size=90, count=3)[0]), [np.arange(90)] * 3)
    assert not len(chosen(count=0)[0])
    assert len(mt.batches(X, Y, model.predict, size=2, count=7)) == 7


@pytest.mark.parametrize(
    "given",
    [
        X.tolist(),
        sparse.coo_matrix(X),
        sparse.csr_array(X),
        pd.DataFrame(X, index=range(90, 0, -1)),
        X.reshape(90, 2, 2),
    ],
    ids=lambda each: type(each).__name__,
)
def test_every_form_of_the_data_and_any_names_give_the_same_batches(given):
    rows, model = chosen(given, pd.Series(np.array(["ant", "bee", "fly"])[Y]))
    assert_array_equal(rows, chosen()[0])
    assert isinstance(model.calls[0], pd.DataFrame) == isinstance(given, pd.DataFrame)


def test_a_frames_text_counts_as_indicators():
    frame = pd.DataFrame(X).assign(colour=np.where(X[:, 0] > 0, "red", "blue"))
    frame["day"], frame["wait"] = pd.date_range("2020", periods=90), pd.Timedelta(1)
    assert_array_equal(chosen(frame)[0], chosen(np.c_[X, X[:, 0] <= 0, X[:, 0] > 0])[0])


def test_the_kernels_are_their_formulas():
    squares, centred = pdist(X / np.ptp(X, axis=0), "sqeuclidean"), X - X.mean(axis=0)
    gaussian, linear = kernels_of(X + 1e6)
    assert_allclose(gaussian, np.exp(-2 * squareform(squares) / np.median(squares)), atol=1e-8)
    assert_allclose(linear, centred @ centred.T / np.sum(centred**2, axis=1).mean(), atol=1e-8)


def problem_of(learner, y=Y):
    places = np.arange(len(y))[:, None]
    pool, goal = (
        mt.Pool(places, y, labels=mt.labels.Classes(3)),
        mt.goals.Loss(places, y, loss=mt.losses.Softmax()),
    )
    return mt.Problem(learner, None, pool, goal=goal)


def test_the_observer_finds_a_linear_models_rate_and_momentum_and_then_predicts_it():
    centred, model = X - X.mean(axis=0), Linear(0.01, 0.6)
    problem = problem_of(KernelLearner(kernels_of(X), np.array([0.1, 0]), 3, 2))
    lesson = mt.Teacher(SelfTuning(), KernelGreedy()).start(problem, initial=np.zeros(270), rng=0)
    for _ in range(4):
        rows = [lesson.ask().index]
        lesson.tell(None)
        rows.append(lesson.ask().index)
        model.learn(centred[rows], Y[rows])
        lesson.tell((centred @ model.W).ravel())
    assert_allclose(
        lesson.belief.gains, [0, 0.01 * np.sum(centred**2, axis=1).mean(), 0.6], atol=1e-7
    )
    row = lesson.ask().index
    lesson.tell(None)
    model.learn(centred[[row]], Y[[row]])
    assert_allclose(lesson.belief.mean, (centred @ model.W).ravel(), atol=1e-7)


def test_the_controller_picks_the_row_that_lowers_the_others_loss_most():
    learner, y = KernelLearner(kernels_of(X[:30]), np.array([0.05, 0.02]), 3, 1), Y[:30]
    result = mt.simulate(
        problem_of(learner, y), mt.Teacher(SelfTuning(), KernelGreedy()), 4, runs=2, rng=0
    )
    for before, row in zip(
        result.states[:, :-1].reshape(8, -1), result.indices.ravel(), strict=True
    ):
        after = learner.step(learner.init(np.tile(before, (30, 1))), np.arange(30)[:, None], y)
        losses = [mt.losses.Softmax().value(learner.logits(Z), y) for Z in (before, after.weights)]
        assert row == ((losses[0] - losses[1]) * (1 - np.eye(30))).sum(axis=1).argmax()


def test_of_many_rows_it_looks_at_samples_which_it_renews(monkeypatch):
    monkeypatch.setattr("mtcontrol.external.batching._SAMPLE", 100)
    many, y, model = np.tile(X, (300, 1)), np.tile(Y, 300), Linear()
    tracemalloc.start()
    for rows in mt.batches(many, y, model.predict, size=10, count=12, rng=0):
        model.learn(many[rows], y[rows])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    assert {len(each) for each in model.calls} == {100}
    assert len({each.tobytes() for each in model.calls}) == 3
    assert np.mean(model.predict(X).argmax(axis=1) == Y) > 0.9


def digits():
    pixels, y = load_digits(return_X_y=True)
    return pixels[:600] / 16, y[:600]


def test_a_scikit_learn_network_learns_digits_sooner_than_from_random_batches():
    (X, y), scores = digits(), []
    for teaches in (True, False):
        model = MLPClassifier((32,), learning_rate_init=0.01, random_state=0)
        random = np.random.default_rng(0).integers(600, size=(35, 8))
        for rows in (
            mt.batches(X, y, model.predict_proba, size=8, count=35, rng=0) if teaches else random
        ):
            model.partial_fit(X[rows], y[rows], classes=range(10))
        scores.append(model.score(X, y))
    assert scores[0] > scores[1] + 0.05


def test_it_is_a_batch_sampler_for_pytorch():
    torch = pytest.importorskip("torch")
    X, y = (torch.tensor(each) for each in digits())
    torch.manual_seed(0)
    net = torch.nn.Sequential(
        torch.nn.Linear(64, 32), torch.nn.Tanh(), torch.nn.Linear(32, 10)
    ).double()
    optimiser, predict = (
        torch.optim.SGD(net.parameters(), 0.3),
        torch.no_grad()(lambda X: net(X).softmax(1)),
    )
    sampler = mt.batches(X, y, predict, size=8, count=50, rng=0)
    for inputs, labels in torch.utils.data.DataLoader(
        torch.utils.data.TensorDataset(X, y), batch_sampler=sampler
    ):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(net(inputs), labels).backward()
        optimiser.step()
    assert (net(X).argmax(1) == y).double().mean() > 0.9


UNIFORM = np.full((90, 3), 1 / 3)


def test_a_model_that_does_not_move_still_gets_batches():
    assert len(list(mt.batches(np.ones((90, 2)), Y, lambda X: UNIFORM, size=3, count=4))) == 4


@pytest.mark.parametrize(
    ("predictions", "words"),
    [
        (Y, r"must return shape \(90, 3\)"),
        (UNIFORM[:, :2], r"got \(90, 2\)"),
        (None, "value of predict"),
        ((UNIFORM, Y), "value of predict"),
        (np.nan * UNIFORM, "NaN"),
        (2 * UNIFORM, "sum to 1"),
        (UNIFORM + np.array([1, -1, 0]), "at least 0"),
    ],
)
def test_predictions_that_are_no_probabilities_are_refused(predictions, words):
    with pytest.raises((TypeError, ValueError), match=words):
        list(mt.batches(X, Y, lambda X: predictions, size=2, count=2))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"X": X[:, 0]}, "X must have a row of features"),
        ({"X": np.where(X > 3, np.nan, X)}, "X must be finite"),
        ({"y": Y[1:]}, r"y must have shape \(90,\)"),
        ({"y": 0 * Y}, "two or more classes"),
        ({"y": X[:, 0]}, "classes that recur"),
        ({"y": [None, *Y[1:]]}, "none at row 0"),
        ({"predict": Linear()}, "predict must be a function"),
        ({"size": 91}, "size must be at most the 90 rows"),
        ({"count": 2.5}, "count"),
    ],
)
def test_bad_input_is_refused_before_the_first_batch(changes, words):
    with pytest.raises((TypeError, ValueError), match=words):
        mt.batches(**{"X": X, "y": Y, "predict": Linear().predict, "size": 2, "count": 2} | changes)
