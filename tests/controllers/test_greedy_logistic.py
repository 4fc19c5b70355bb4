from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.sparse import csr_array

import mtcontrol as mt
from mtcontrol.controllers import Greedy
from mtcontrol.learners import LearnerState, LogisticLearner
from mtcontrol.signals import Belief
from tests.support.logistic import (
    ATTENTIVE,
    LEARNERS,
    MOMENTUM,
    NORMALISATIONS,
    PLAIN,
    every_example,
    pool_problem,
)


@dataclass(frozen=True)
class Perceptron(LogisticLearner):
    """It inherits from a built-in learner, whose formulas must not be used for it."""

    def step(self, state, x, y):
        wrong = y * (state.weights * x).sum(axis=-1) <= 0
        return LearnerState(state.weights + self.rate * (wrong * y)[..., None] * x)


def brute_force(learner, state, problem):
    """The fall in the squared error for each label and row, from stepping copies of the learner."""
    x, y = every_example(problem.examples)
    copies = state.map(lambda values: np.broadcast_to(values, x.shape))
    after = learner.step(copies, x, y).weights
    return np.sum((state.weights - problem.target) ** 2 - (after - problem.target) ** 2, axis=-1)


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("learner", [*LEARNERS, Perceptron(0.3)], ids=repr)
def test_each_choice_is_the_best_by_brute_force(learner, sparse, labelled):
    for seed, repeats in enumerate([True, False]):
        problem = pool_problem(learner, seed, sparse=sparse, labelled=labelled, repeats=repeats)
        result = mt.simulate(problem, mt.teachers.omniscient(), 8, runs=2, rng=seed)
        for run in range(2):
            state, used = learner.init(result.states[run, 0]), []
            for x, y, index in zip(
                result.examples[run], result.labels[run], result.indices[run], strict=True
            ):
                falls = brute_force(learner, state, problem)
                falls[:, used] = -np.inf
                chosen = falls[0 if labelled or y > 0 else 1, index]
                assert chosen == pytest.approx(falls.max(), abs=1e-12)
                used += [] if repeats else [index]
                state = learner.step(state, x, y)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("learner", [*LEARNERS, Perceptron(0.3)], ids=repr)
def test_every_score_is_the_fall_in_the_squared_error_over_the_rate(learner, sparse):
    problem = pool_problem(learner, sparse=sparse, labelled=False)
    state = learner.init(np.linspace(-1, 1, 6))
    lesson = mt.teachers.omniscient().start(problem, initial=state.weights)
    for _ in range(4):
        expected = brute_force(learner, state, problem).max(axis=0) / learner.rate
        np.testing.assert_allclose(lesson.candidates().scores, expected, atol=1e-10)
        state = learner.step(state, lesson.ask().x, lesson.ask().y)
        lesson.tell(state.weights)


@pytest.mark.parametrize("Z", NORMALISATIONS[:-1])
def test_a_long_unseen_feature_does_not_spoil_the_sparse_sums(Z):
    learner = replace(ATTENTIVE, normalisation=Z)
    problem = pool_problem(learner, sparse=True)
    information = np.array([1e-60, 1, 0, 2, 1, 3])
    state = LearnerState(np.linspace(-1, 1, 6), np.array([1e-9, 1, 0, -1, 2, 1]), information)
    context = mt.teachers.omniscient().start(problem, initial=state.weights).context
    scores = Greedy().candidates(Belief.exactly(state), context).scores
    np.testing.assert_allclose(scores, brute_force(learner, state, problem)[0] / 0.3, atol=1e-9)


def test_a_pool_of_many_blocks_scores_alike_dense_and_sparse():
    dense = pool_problem(ATTENTIVE, rows=700, dim=100)
    sparse = replace(dense, examples=mt.Pool(csr_array(dense.examples.X), dense.examples.y))
    a, b = (mt.simulate(p, mt.teachers.omniscient(), 6, rng=0) for p in (dense, sparse))
    np.testing.assert_array_equal(a.indices, b.indices)


@pytest.mark.parametrize("model", [PLAIN, MOMENTUM], ids=repr)
def test_a_teacher_chooses_for_its_own_model_of_an_attentive_learner(model):
    problem = pool_problem(ATTENTIVE)
    result = mt.simulate(problem, mt.teachers.omniscient(learner=model), 10, rng=0)
    assumed, true = model.init(result.states[0, 0]), ATTENTIVE.init(result.states[0, 0])
    for x, y, index in zip(result.examples[0], result.labels[0], result.indices[0], strict=True):
        assert index == brute_force(model, assumed, problem).argmax()
        true = ATTENTIVE.step(true, x, y)
        assumed = replace(model.step(assumed, x, y), weights=true.weights)
    np.testing.assert_allclose(result.states[0, -1], true.weights)
