from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit, softmax

import mtcontrol as mt
from mtcontrol.controllers import Greedy, Random, Surrogate
from mtcontrol.datasets.gaussians import two_gaussians
from mtcontrol.observers import Graph, Harmonic
from mtcontrol.observers.graphs.graph import WEIGHT_DECAY, Network, first_weights
from mtcontrol.observers.graphs.neighbours import neighbour_graph
from tests.support.logistic import ATTENTIVE, MOMENTUM, pool_problem

X, Y = two_gaussians(4, per_class=20, rng=0)
FORMS = pytest.mark.parametrize("form", [np.asarray, csr_array])
TEACHERS = pytest.mark.parametrize(
    ("learner", "teacher"),
    [(MOMENTUM, mt.teachers.black_box_jedi()), (ATTENTIVE, mt.teachers.black_box_amt())],
    ids=["jedi", "amt"],
)


def similarities(neighbours, bandwidth):
    squares = ((X[:, None] - X) ** 2).sum(axis=-1)
    near = squares.argsort(axis=1).argsort(axis=1) <= neighbours
    return (near | near.T) * np.exp(-squares / bandwidth**2)


@FORMS
def test_the_graph_is_the_symmetric_rbf_neighbour_graph_and_is_built_once(form):
    pool = mt.Pool(form(X), Y)
    graph = neighbour_graph(pool, 5, 1.5)
    np.testing.assert_allclose(graph.similarities.toarray(), similarities(5, 1.5))
    assert neighbour_graph(pool, 5, 1.5) is graph


@FORMS
def test_the_network_is_the_papers_and_its_gradient_is_right(form):
    rng, rows = np.random.default_rng(0), np.array([3, 17, 30])
    graph = neighbour_graph(mt.Pool(form(X), Y), 5, 1.5)
    weights, answers = first_weights(4, 3, rng), np.array([1.0, -1.0, -1.0])
    A, shift = similarities(5, 1.5), rng.normal(size=3)
    S, scaled = A / np.sqrt(np.outer(A.sum(0), A.sum(0))), X / np.sqrt((X**2).sum(1).mean())

    def probabilities(w):
        W1 = np.column_stack([shift + w[-1], shift])
        return softmax(S @ np.maximum(S @ scaled @ w[:-1], 0) @ W1, axis=1)

    def loss(w):
        chosen = probabilities(w)[rows, (answers < 0).astype(int)]
        return -np.log(chosen).mean() + WEIGHT_DECAY / 2 * (w**2).sum()

    everywhere = expit(Network.on(graph).log_odds(weights))
    np.testing.assert_allclose(everywhere, probabilities(weights)[:, 0])
    nudges = 1e-6 * np.eye(weights.size).reshape(-1, *weights.shape)
    numerical = [(loss(weights + h) - loss(weights - h)) / 2e-6 for h in nudges]
    network = Network.on(graph, rows)
    np.testing.assert_allclose(network.gradient(weights, answers).ravel(), numerical, atol=1e-8)
    assert loss(network.train(weights, answers, 30, 0.05)) < loss(weights) / 2


def questioned(observer, answer, steps):
    """A lesson of random questions, and the latest answer on each row."""
    problem = mt.Problem(MOMENTUM, np.ones(4), mt.Pool(X, Y))
    lesson, latest = mt.Teacher(observer, Random()).start(problem, rng=0), {}
    for step in range(steps):
        latest[lesson.ask().index] = answer(lesson.ask().x, step)
        lesson.tell(latest[lesson.ask().index])
    return lesson, latest


def test_the_harmonic_estimate_is_the_textbook_one_on_the_graph_with_twins():
    observer = Harmonic(neighbours=5, bandwidth=1.5)
    lesson, latest = questioned(observer, lambda x, step: (-1) ** (step // 2), 25)
    assert len(latest) < 25
    A = similarities(5, 1.5)
    to_twins, said_yes = A[:, list(latest)], np.array(list(latest.values())) > 0
    laplacian = np.diag(A.sum(axis=1) + to_twins.sum(axis=1)) - A
    expected = np.linalg.solve(laplacian, to_twins @ said_yes)
    np.testing.assert_allclose(expit(lesson.belief.outputs), expected, atol=1e-4)


@pytest.mark.parametrize("observer", [Harmonic(neighbours=4), Graph(neighbours=4)], ids=repr)
def test_the_estimate_follows_the_learners_answers_and_not_the_labels(observer):
    lesson, _ = questioned(observer, lambda x, step: -np.sign(x.sum()), 25)
    assert np.mean(np.sign(lesson.belief.outputs) == -np.sign(X.sum(axis=1))) > 0.85


def test_the_momentum_is_the_decayed_sum_of_the_estimated_gradients():
    lesson, _ = questioned(Harmonic(), lambda x, step: (-1) ** step, 6)
    before, example = lesson.belief, lesson.ask()
    lesson.tell(1)
    wrong = expit(-example.y * before.outputs[example.index])
    expected = 0.7 * before.velocity - example.y * wrong * example.x
    np.testing.assert_allclose(lesson.belief.velocity, expected)


@TEACHERS
@pytest.mark.parametrize("sparse", [False, True])
def test_replaying_the_answers_without_a_learner_gives_the_same_examples(learner, teacher, sparse):
    problem = pool_problem(learner, sparse=sparse, labelled=not sparse, repeats=sparse)
    result = mt.simulate(problem, teacher, 16, runs=2, rng=3)
    before = (result.states[:, :-1] * result.examples).sum(axis=-1)
    np.testing.assert_array_equal(result.feedback, np.where(before >= 0, 1, -1))

    def replay(answers):
        lesson = teacher.start(problem, rng=3)
        assert lesson.expects == "answer"
        for answer in answers:
            yield lesson.ask().index, lesson.ask().y
            lesson.tell(answer)

    shown = list(zip(result.indices[0], result.labels[0], strict=True))
    assert list(replay(result.feedback[0])) == shown
    assert list(replay(-result.feedback[0])) != shown


@TEACHERS
def test_a_lost_answer_leaves_the_estimate_as_it_was(learner, teacher):
    lesson = teacher.start(pool_problem(learner), rng=0)
    estimates = []
    for answer in (1, None):
        lesson.ask()
        lesson.tell(answer)
        estimates.append(lesson.belief.outputs)
    assert estimates[0].any()
    np.testing.assert_array_equal(*estimates)


@TEACHERS
@pytest.mark.parametrize(
    "rows",
    [[[1.0, 2.0]], [[0.0, 0.0]] * 3, [[1.0, 2.0]] * 3, [[0, 0], [1, 0], [1, 0.1], [1e6, 0]]],
    ids=["one row", "zeros", "copies", "outlier"],
)
def test_degenerate_pools_give_finite_estimates(learner, teacher, rows):
    lesson = teacher.start(mt.Problem(learner, np.ones(2), mt.Pool(rows)), rng=0)
    for answer in (1, -1, 1):
        lesson.ask()
        lesson.tell(answer)
    assert np.isfinite(lesson.belief.outputs).all()
    assert not lesson.belief.outputs[~np.any(rows, axis=1)].any()


@TEACHERS
def test_runs_that_arrive_early_leave_the_others_undisturbed(learner, teacher):
    problem = pool_problem(learner)
    starts = np.array([problem.target, problem.target + 9])
    whole = mt.simulate(problem, teacher, 5, rng=0, initial=starts)
    stopped = mt.simulate(problem, teacher, 5, rng=0, initial=starts, tolerance=0.1)
    assert stopped.lengths.tolist() == [0, 5]
    np.testing.assert_array_equal(stopped.indices[1], whole.indices[1])


@pytest.mark.parametrize("observer", [Harmonic(), Graph()], ids=repr)
def test_blocks_that_do_not_fit_are_refused(observer):
    problem = pool_problem(MOMENTUM)
    with pytest.raises(ValueError, match="estimates the learner's weights"):
        mt.simulate(problem, mt.Teacher(observer, Greedy()), 1)
    with pytest.raises(ValueError, match="needs a Pool"):
        mt.simulate(replace(problem, examples=mt.Ball(1, 6)), mt.Teacher(observer, Surrogate()), 1)


@pytest.mark.parametrize("name", ["neighbours", "bandwidth", "hidden", "epochs", "rate"])
def test_bad_options_are_named(name):
    with pytest.raises(ValueError, match=name):
        Graph(**{name: 0})
