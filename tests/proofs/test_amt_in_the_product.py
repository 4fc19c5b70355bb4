"""The expressions proved for the AMT paper equal what its learners and teachers compute."""

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose

import mtcontrol as mt
from mtcontrol.learners import AttentiveLearner, LogisticLearner, MomentumLearner
from mtcontrol.observers.graphs.neighbours import neighbour_graph
from mtcontrol.symbolic import evaluate, squared_norm
from proofs import (
    amt_attention,
    amt_convexity,
    amt_graph,
    amt_information,
    amt_objective,
    amt_reductions,
    amt_score,
)
from proofs import amt_model as model
from proofs.amt_model import A, beta, eta, g, gamma, score, target, v, w, y

RATE, MOMENTUM, MEMORY = 0.3, 0.6, 0.8
rng = np.random.default_rng(0)
ROWS, LABELS = rng.normal(size=(6, 3)), np.array([1.0, -1.0] * 3)
START, TARGET = rng.normal(size=(2, 3))
CONSTANTS = {eta: RATE, gamma: MOMENTUM, beta: MEMORY, target: TARGET}


def gradient(weights, x, label):
    return evaluate(amt_convexity.slope, {score: weights @ x, y: label}) * x


def before_step(state, x, label, normalisation=None):
    """The symbols' values for one step. Without a normalisation there is no attention."""
    values = CONSTANTS | {w: state.weights, g: gradient(state.weights, x, label)}
    values[v] = np.zeros(3) if state.velocity is None else state.velocity
    if normalisation is None:
        return values
    information = model.next_information(state.information, values[g], MEMORY)
    novelty = np.diag(np.array(model.attention(sympy.Matrix(information)), dtype=float).ravel())
    if normalisation == "length":
        stepped = {A: novelty, v: evaluate(model.next_v, values)}
        normalisation = evaluate(amt_attention.length_preserving_Z, stepped)
    return values | {A: normalisation * novelty}


def lesson_after_two_examples(learner, teacher, measure):
    """A lesson, and the state of its learner, once momentum and information have built up."""
    problem = mt.Problem(
        learner=learner,
        target=TARGET,
        examples=mt.Pool(ROWS, LABELS),
        prior=mt.Gaussian(np.zeros(3), np.eye(3)),
    )
    lesson, state = teacher.start(problem, initial=measure(START)), learner.init(START)
    for _ in range(2):
        state = learner.step(state, lesson.ask().x, lesson.ask().y)
        lesson.tell(measure(state.weights))
    return lesson, state


@pytest.mark.parametrize(
    ("learner", "step"),
    [
        (LogisticLearner(RATE), amt_reductions.imt_step),
        (MomentumLearner(RATE, MOMENTUM), amt_reductions.jedi_step),
        (AttentiveLearner(RATE, MOMENTUM, MEMORY), model.next_w),
        (AttentiveLearner(RATE, MOMENTUM, MEMORY, normalisation=0.7), model.next_w),
    ],
)
def test_each_learner_takes_the_proved_step(learner, step):
    state = learner.init(START)
    for x, label in zip(ROWS[:3], LABELS[:3], strict=True):
        values = before_step(state, x, label, getattr(learner, "normalisation", None))
        state = learner.step(state, x, label)
        assert_allclose(evaluate(step, values), state.weights)


def test_information_and_momentum_are_the_decayed_sums():
    learner = AttentiveLearner(RATE, MOMENTUM, MEMORY)
    state, gradients = learner.init(START), []
    for x, label in zip(ROWS, LABELS, strict=True):
        gradients.append(gradient(state.weights, x, label))
        state = learner.step(state, x, label)
    term, history = amt_information.g[amt_information.p], amt_information.g
    for power, decay, shipped in ((2, MEMORY, state.information), (1, MOMENTUM, state.velocity)):
        proved = amt_information.decayed_sum(term**power, decay, len(ROWS)).doit()
        for coordinate, value in zip(np.transpose(gradients), shipped, strict=True):
            entries = {history[p]: entry for p, entry in enumerate(coordinate, start=1)}
            assert float(proved.subs(entries | {amt_information.start: 0})) == pytest.approx(value)


@pytest.mark.parametrize(
    ("learner", "objective"),
    [
        (LogisticLearner(RATE), amt_reductions.imt_objective),
        (MomentumLearner(RATE, MOMENTUM), amt_reductions.jedi_objective + amt_reductions.coasting),
        (
            AttentiveLearner(RATE, MOMENTUM, MEMORY),
            eta**2 * amt_objective.hardness - 2 * eta * amt_objective.diversity,
        ),
    ],
    ids=["IMT", "JEDI", "AMT"],
)
def test_each_omniscient_teacher_scores_the_pool_by_the_proved_objective(learner, objective):
    lesson, state = lesson_after_two_examples(learner, mt.teachers.omniscient(), np.array)
    normalisation = getattr(learner, "normalisation", None)
    proved = [
        evaluate(objective, before_step(state, x, label, normalisation))
        for x, label in zip(ROWS, LABELS, strict=True)
    ]
    assert_allclose(proved, -RATE * lesson.candidates().scores)
    assert lesson.ask().index == np.argmin(proved)


def test_the_surrogate_of_a_plain_learner_is_the_proved_bound():
    lesson, state = lesson_after_two_examples(
        LogisticLearner(RATE), mt.teachers.surrogate(), ROWS.dot
    )
    for x, label, shipped in zip(ROWS, LABELS, lesson.candidates().scores, strict=True):
        values = before_step(state, x, label)
        own, ideal = (evaluate(model.loss, {score: u @ x, y: label}) for u in (values[w], TARGET))
        bound = evaluate(eta**2 * squared_norm(g), values) - 2 * RATE * (own - ideal)
        assert -RATE * shipped == pytest.approx(bound)
        assert evaluate(amt_reductions.imt_objective, values) <= bound


def test_the_shipped_learner_does_what_the_counterexamples_say():
    learner = AttentiveLearner(1.0, 0.5, 1.0, normalisation=1.0)
    at_zero = learner.init(np.zeros(2))
    step = -learner.step(at_zero, [2.0, 1.0], 1).weights
    assert (0 - np.array([1, -2])) @ step == pytest.approx(-1)  # section 5.1
    assert_allclose(learner.step(at_zero, [1.0, 0.0], 1).weights, [1, 0])  # equation (5)


def test_the_corrected_score_inverts_the_chance_of_a_wrong_answer():
    learner = LogisticLearner(1.0)
    for x, label in zip(ROWS, LABELS, strict=True):
        move = learner.step(learner.init(START), x, label).weights - START
        wrong = label * (move @ x) / (x @ x)  # the step is −g = ypx
        estimate = evaluate(amt_score.estimate, {amt_score.p: wrong, y: label})
        assert estimate == pytest.approx(START @ x)


def test_the_graph_has_the_corrected_matrix():
    graph = neighbour_graph(mt.Pool(ROWS), neighbours=2, bandwidth=None)
    adjacency = graph.similarities.toarray()
    values = {amt_graph.adjacency: adjacency, amt_graph.root: np.diag(adjacency.sum(axis=1) ** 0.5)}
    assert_allclose(evaluate(amt_graph.normalised, values), graph.smoother.toarray())
