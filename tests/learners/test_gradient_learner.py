import numpy as np
import pytest
from numpy.testing import assert_allclose

import mtcontrol as mt
from mtcontrol.optimisers import SGD, Adam, Attention
from tests.support import problems
from tests.support.learners import (
    CLASSES,
    LOSSES,
    OPTIMISERS,
    REAL,
    SometimesProbing,
    by_hand,
    problem_on,
)


@pytest.mark.parametrize("optimiser", OPTIMISERS)
@pytest.mark.parametrize("loss", LOSSES)
def test_each_pair_follows_a_plain_numpy_loop(loss, optimiser):
    learner = mt.GradientLearner(LOSSES[loss][0], OPTIMISERS[optimiser])
    problem = problem_on(mt.Box(-2, 2.5, 4, labels=LOSSES[loss][1]), learner)
    result = mt.simulate(problem, mt.Teacher(controller=SometimesProbing()), 30, runs=4, rng=0)
    for states, x, y in zip(result.states, result.examples, result.labels, strict=True):
        taught = zip(x[~np.isnan(y)], y[~np.isnan(y)], strict=True)
        assert_allclose(states[-1], by_hand(loss, optimiser, states[0], taught), atol=1e-10, rtol=0)


@pytest.mark.parametrize("name", LOSSES)
def test_the_slope_is_the_derivative_of_the_value(name):
    loss, labels = LOSSES[name]
    rng = np.random.default_rng(0)
    outputs, nudge = rng.normal(size=(2, 20, *labels.shape)) * 2
    y = rng.choice(labels.options, 20)
    change = loss.value(outputs + 1e-7 * nudge, y) - loss.value(outputs - 1e-7 * nudge, y)
    assert_allclose(
        change / 2e-7, (loss.slope(outputs, y) * nudge).reshape(20, -1).sum(1), atol=1e-6
    )


def test_the_softmax_survives_vast_outputs():
    outputs, y = np.array([[1e4, -1e4, 0.0]]), np.array([1.0])
    assert_allclose(mt.losses.Softmax().slope(outputs, y), [[1, -1, 0]])
    assert_allclose(mt.losses.Softmax().value(outputs, y), 2e4)


@pytest.mark.parametrize(
    ("published", "loss", "optimiser"),
    [
        (mt.QuadraticLearner(0.1), mt.losses.Quadratic(), SGD(0.1)),
        (mt.LogisticLearner(0.1), mt.losses.Logistic(), SGD(0.1)),
        (mt.MomentumLearner(0.1, 0.7), mt.losses.Logistic(), SGD(0.1, momentum=0.7)),
        (
            mt.AttentiveLearner(0.1, 0.7, 0.8),
            mt.losses.Logistic(),
            Attention(0.1, momentum=0.7, memory=0.8),
        ),
    ],
)
def test_a_published_learner_is_its_pair(published, loss, optimiser):
    assert (published.loss, published.optimiser) == (loss, optimiser)
    teachers = [mt.teachers.omniscient()]
    teachers += [mt.teachers.smtl_f()] if "real" in loss.labels else [mt.teachers.black_box_jedi()]
    for teacher in teachers:
        first, second = (
            mt.simulate(problem_on(problems.pool(), learner), teacher, 10, rng=0).states
            for learner in (published, mt.GradientLearner(loss, optimiser))
        )
        assert_allclose(first, second, atol=1e-13)


def test_the_pair_of_the_plain_learner_is_planned_for_and_certified():
    pair = mt.GradientLearner(mt.losses.Quadratic(), SGD(0.05))
    ours, theirs = problems.problem(learner=pair), problems.problem()
    assert mt.analysis.certify(ours).gain == mt.analysis.certify(theirs).gain
    teacher = mt.Teacher(mt.observers.OpenLoop(), mt.controllers.Planner(3))
    assert_allclose(*(mt.simulate(each, teacher, 3, rng=0).states for each in (ours, theirs)))


def test_momentum_that_diverges_is_warned_of():
    ball = mt.Ball(2, 2)
    mt.Problem(mt.GradientLearner(mt.losses.Quadratic(), SGD(0.74, momentum=0.5)), [1, 0], ball)
    with pytest.warns(mt.StabilityWarning, match="pole of size"):  # The limit is 2(1 + γ)/‖x‖².
        mt.Problem(mt.GradientLearner(mt.losses.Quadratic(), SGD(0.76, momentum=0.5)), [1, 0], ball)


class Summed:
    def slope(self, outputs, y):
        return (outputs - y).sum()


class Forgetful:
    def init(self, weights):
        return None

    def update(self, gradient, state, weights):
        return -gradient


def taught(loss, optimiser, labels=None):
    space = mt.Ball(1, 2, labels=labels or mt.labels.Binary())
    problem = problem_on(space, mt.GradientLearner(loss, optimiser))
    return mt.simulate(problem, mt.teachers.random(), 5, runs=2)


SOFTMAX = mt.GradientLearner(mt.losses.Softmax(), SGD(0.1))
MISTAKES = [
    ("rate", lambda: SGD(0)),
    ("momentum", lambda: SGD(0.1, momentum=1)),
    ("weight_decay", lambda: SGD(0.1, weight_decay=-1)),
    ("betas", lambda: Adam(0.1, betas=(0.9, 1))),
    ("epsilon", lambda: Adam(0.1, epsilon=0)),
    ("rate must be a number", lambda: mt.QuadraticLearner(lambda step: 0.1)),
    (r"rate\(3\) must be at least 0", lambda: taught(mt.losses.Hinge(), SGD(lambda k: 2.5 - k))),
    ("loss must be.*call it", lambda: mt.GradientLearner(mt.losses.Hinge, SGD(0.1))),
    ("optimiser must be", lambda: mt.GradientLearner(mt.losses.Hinge(), 0.1)),
    ("takes classes labels", lambda: taught(mt.losses.Softmax(), SGD(0.1))),
    ("takes binary labels", lambda: taught(mt.losses.Hinge(), SGD(0.1), REAL)),
    ("takes binary or real labels", lambda: taught(mt.losses.Quadratic(), SGD(0.1), CLASSES)),
    ("Summed.slope must return", lambda: taught(Summed(), SGD(0.1))),
    ("Forgetful.update must return a pair", lambda: taught(mt.losses.Hinge(), Forgetful())),
    ("a class from 0 to 2", lambda: SOFTMAX.step(SOFTMAX.init(np.eye(3)), [1, 2, 3], 3)),
    ("a class from 0 to 2", lambda: SOFTMAX.step(SOFTMAX.init(np.eye(3)), [1, 2, 3], 0.5)),
    ("classes, d", lambda: SOFTMAX.init([1, 2, 3])),
]


@pytest.mark.parametrize(("message", "mistake"), MISTAKES, ids=[m for m, _ in MISTAKES])
def test_bad_input_is_named(message, mistake):
    with pytest.raises((TypeError, ValueError), match=message):
        mistake()
