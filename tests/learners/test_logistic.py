import math
from dataclasses import replace

import numpy as np
import pytest

from mtcontrol.learners import AttentiveLearner, LearnerState, LogisticLearner, MomentumLearner
from tests.support.logistic import ATTENTIVE, LEARNERS, MOMENTUM, NORMALISATIONS, PLAIN

RNG = np.random.default_rng(0)
START, X, Y = RNG.normal(size=4), RNG.normal(size=(12, 4)), RNG.choice([-1, 1], 12)


def path(learner, examples=X):
    states = [learner.init(START)]
    for x, y in zip(examples, Y, strict=True):
        states.append(learner.step(states[-1], x, y))
    return states


def numerical_gradient(w, x, y):
    def loss(w):
        return math.log1p(math.exp(-y * w @ x))

    return np.array([loss(w + h) - loss(w - h) for h in 1e-6 * np.eye(len(w))]) / 2e-6


def test_the_plain_learner_descends_the_logistic_loss():
    expected = START - 0.3 * numerical_gradient(START, X[0], Y[0])
    np.testing.assert_allclose(path(PLAIN)[1].weights, expected, atol=1e-8)


@pytest.mark.parametrize("Z", NORMALISATIONS)
def test_the_attentive_learner_follows_the_expanded_sums(Z):
    states = path(replace(ATTENTIVE, normalisation=Z))
    g = np.array([numerical_gradient(states[i].weights, X[i], Y[i]) for i in range(12)])
    age = np.arange(12)[::-1]
    v, root = 0.7**age @ g, np.sqrt(0.8**age @ g**2)
    scale = {
        "length": np.linalg.norm(v) / np.linalg.norm(v / root),
        "mean": 1 / np.mean(1 / root),
        "min": root.max(),
        "information": root.max() ** 2,
    }.get(Z, Z)
    step = states[-2].weights - states[-1].weights
    np.testing.assert_allclose(step, 0.3 * scale * v / root, rtol=1e-5)


def test_without_momentum_jedi_is_imt_and_in_one_dimension_amt_is_jedi():
    np.testing.assert_array_equal(
        path(MomentumLearner(0.3, 0))[-1].weights, path(PLAIN)[-1].weights
    )
    line = X * [1, 0, 0, 0]
    np.testing.assert_allclose(path(ATTENTIVE, line)[-1].weights, path(MOMENTUM, line)[-1].weights)


@pytest.mark.parametrize(("Z", "statistic"), [("mean", np.mean), ("min", np.min)])
def test_an_unseen_feature_stays_and_has_no_part_in_z(Z, statistic):
    learner = replace(ATTENTIVE, normalisation=Z)
    state = path(learner, X * [1, 1, 0, 1])[-1]
    attention = learner.attention(state)
    assert state.weights[2] == START[2] and attention[2] == 0
    assert statistic(attention[[0, 1, 3]]) == pytest.approx(1)


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_large_margins_are_stable(learner):
    margins = np.array([-1e6, -800, -40, 40, 230, 300, 372, 720, 800, 1e6])
    start = learner.init(np.outer(margins, [1, 0]))
    state = learner.step(start, np.tile([1.0, 0.5], (10, 1)), 1)
    assert np.isfinite(state.weights).all()
    assert (state.weights[:3] > start.weights[:3]).all()
    np.testing.assert_array_equal(state.weights[-2:], start.weights[-2:])


@pytest.mark.parametrize("Z", NORMALISATIONS)
def test_information_may_fade_to_nothing_while_the_velocity_lasts(Z):
    learner = AttentiveLearner(0.1, 0.99, 0.01, normalisation=Z)
    state = learner.step(learner.init([0.0, 0.0]), [1.0, 1.0], 1)
    for _ in range(200):
        state = learner.step(state, [1.0, 0.0], -1)
    assert state.information[1] == 0 and np.isfinite(state.weights).all()


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_a_batch_steps_as_its_members_do(learner):
    batch = learner.step(learner.init(X[::-1]), X, Y)
    alone = learner.step(learner.init(X[-4]), X[3], Y[3])
    np.testing.assert_allclose(batch.weights[3], alone.weights)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LogisticLearner(0), "rate"),
        (lambda: MomentumLearner(0.1, 1), "momentum"),
        (lambda: AttentiveLearner(0.1, 0.9, 1.1), "memory"),
        (lambda: replace(ATTENTIVE, normalisation="max"), "normalisation must be one of"),
        (lambda: replace(ATTENTIVE, normalisation=0), "normalisation"),
        (lambda: PLAIN.step(PLAIN.init(START), X[0], 0), "y must be"),
        (lambda: PLAIN.step(PLAIN.init(START), [1.0], 1), "x must have shape"),
        (lambda: MOMENTUM.step(LearnerState(START), X[0], 1), "no velocity"),
        (lambda: ATTENTIVE.step(MOMENTUM.init(START), X[0], 1), "no information"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
