from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import approx_fprime
from sklearn.neural_network import MLPClassifier

import mtcontrol as mt
from mtcontrol.learners import MiniBatch, Network
from mtcontrol.teachers import omniscient, random
from tests.support import problems
from tests.support.learners import CLASSES, LOSSES, OPTIMISERS

SGD = mt.optimisers.SGD
X = np.random.default_rng(0).normal(size=(60, 2))
RINGS = np.digitize(np.linalg.norm(X, axis=1), [0.9, 1.5])
SOFTMAX = Network((5, 4), mt.losses.Softmax(), SGD(0.3))


def problem_of(learner=SOFTMAX, X=X, y=RINGS, labels=CLASSES):
    return mt.Problem(learner, None, mt.Pool(X, y, labels=labels), goal=mt.goals.Loss(X, y))


@pytest.mark.parametrize("hidden", [(), (4,), (3, 5)])
@pytest.mark.parametrize("name", LOSSES)
def test_a_step_follows_the_numerical_gradient(name, hidden):
    (loss, labels), x, y = LOSSES[name], np.array([0.3, -1.2]), np.array(1.0)
    network = Network(hidden, loss, SGD(1.0))
    w = np.random.default_rng(1).normal(size=network.count_weights(2, *labels.shape)) / 2
    numerical = approx_fprime(w, lambda w: loss.value(network.compute_output(w, x), y), 1e-7)
    assert np.any(numerical)
    assert_allclose(w - network.step(network.init(w), x, y).weights, numerical, atol=1e-5)


def test_mini_batches_train_it_as_scikit_learn_does():
    theirs = MLPClassifier(
        (5, 4), "tanh", solver="sgd", alpha=0, learning_rate_init=0.3, momentum=0, random_state=0
    )
    theirs.partial_fit(X, RINGS, classes=[0, 1, 2])

    def weights():
        return np.concatenate(
            [np.r_[W.ravel(), b] for W, b in zip(theirs.coefs_, theirs.intercepts_, strict=True)]
        )

    result = mt.simulate(problem_of(MiniBatch(SOFTMAX, 4)), random(), 12, initial=weights(), rng=0)
    for rows in result.indices[0].reshape(3, 4):
        theirs.partial_fit(X[rows], RINGS[rows])
    assert_allclose(result.states[0, -1], weights())
    assert result.accuracy(X, RINGS)[0, -1] == theirs.score(X, RINGS)
    assert result.error[0, -1] == pytest.approx(
        -theirs.predict_log_proba(X)[np.arange(60), RINGS].mean()
    )


def test_the_scores_of_a_pool_are_the_first_order_of_each_rows_step():
    slow = replace(SOFTMAX, optimiser=SGD(1e-6))
    problem = problem_of(slow)
    w = mt.simulate(problem, random(), 0, rng=0).states[0, 0]
    after = slow.step(slow.init(np.tile(w, (60, 1))), X, RINGS).weights
    losses = mt.simulate(problem, random(), 0, initial=np.vstack([w, after])).error[:, 0]
    scores = omniscient().start(problem, initial=w).candidates().scores
    assert_allclose(scores, (losses[0] - losses[1:]) / 1e-6, atol=1e-5)


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_teaching_lowers_the_loss_more_than_random_batches_do(optimiser):
    problem = problem_of(MiniBatch(Network((8,), mt.losses.Softmax(), OPTIMISERS[optimiser]), 4))
    ours, theirs = (
        mt.simulate(problem, t, 120, runs=4, rng=0).error[:, -1] for t in (omniscient(), random())
    )
    assert ours.mean() < theirs.mean()


def test_a_sparse_pool_gives_the_same_lesson():
    dense, thin = (
        mt.simulate(problem_of(X=each), omniscient(), 5, rng=0) for each in (X, sparse.csr_array(X))
    )
    assert_allclose(thin.error, dense.error)


@pytest.mark.parametrize(
    "problem",
    [
        problem_of(),
        problem_of(
            Network((4,), mt.losses.Hinge(), SGD(0.1)),
            y=np.sign(X @ [1, 2]),
            labels=mt.labels.Binary(),
        ),
    ],
)
def test_a_loaded_comparison_classifies_and_draws_by_the_networks_output(problem, tmp_path):
    y = problem.examples.y
    mt.compare(problem, {"ours": omniscient(), "random": random()}, 40, rng=0).save(
        tmp_path / "file"
    )
    loaded = mt.load(tmp_path / "file")
    w = loaded["ours"].states[0, -1]
    outputs = problem.learner.compute_output(w, X)
    assert loaded["ours"].accuracy(X, y)[0, -1] == np.mean(
        problem.examples.labels.predict(outputs) == y
    )
    assert loaded.plot().get_ylabel() == "mean loss on the goal's data"
    assert loaded.to_frame().error.notna().all()
    mt.plots.paths(loaded)
    line = next(
        each
        for each in mt.plots.examples(loaded["ours"], X, y).lines[::-1]
        if len(each.get_xdata())
    )
    on_line = problem.learner.compute_output(w, line.get_xydata())
    assert (
        np.median(np.abs(on_line if on_line.ndim == 1 else np.diff(np.sort(on_line))[:, -1])) < 0.01
    )


def test_a_lesson_with_a_half_full_batch_is_resumed(tmp_path):
    problem = problem_of(MiniBatch(replace(SOFTMAX, optimiser=OPTIMISERS["adam"]), 3))
    result = mt.simulate(problem, omniscient(), 7, rng=0)
    lesson = omniscient().start(problem, initial=result.states[0, 0])
    for row in result.indices[0]:
        assert lesson.ask().index == row
        lesson.tell(None)
        lesson.save(tmp_path / "lesson")
        lesson = omniscient().resume(problem, tmp_path / "lesson")


def test_a_network_can_be_taught_towards_another_on_a_box():
    network = Network((2,), mt.losses.Quadratic(), SGD(0.2))
    problem = mt.Problem(
        network, np.linspace(-1, 1, 9), mt.Box(-1, 1, dim=2, labels=mt.labels.Real(-2, 2))
    )
    error = mt.simulate(problem, omniscient(), 3, rng=0).error[0]
    assert_array_equal(np.diff(error) < 0, True)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Network(32, mt.losses.Softmax(), SGD(1)), "hidden must be a tuple"),
        (lambda: Network((0,), mt.losses.Softmax(), SGD(1)), "a width in hidden"),
        (lambda: Network((3,), mt.losses.Softmax, SGD(1)), "loss"),
        (lambda: SOFTMAX.compute_output(np.ones(9), [1, 2]), "9 weights do not fit"),
        (lambda: mt.teachers.smtl_f().start(problem_of()), "linear dynamics"),
        (lambda: mt.teachers.bayesian().start(problem_of()), "computes its own"),
        (
            lambda: replace(problem_of(), channel=mt.Channel(map=problems.orthonormal(2))),
            "computes its own",
        ),
    ],
)
def test_bad_input_is_refused_by_name(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()
