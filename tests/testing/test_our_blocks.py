"""The package's own blocks pass the calls that it offers for others'."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mtcontrol as mt
from mtcontrol import channel, controllers, losses, observers, optimisers, testing
from mtcontrol.adapters.learner import adapt_learner
from mtcontrol.testing import problems

ROWS = np.random.default_rng(0).normal(size=(6, 3))
REAL = mt.labels.Real(-50, 50)
LOGISTIC = problems(learner=mt.LogisticLearner(0.3), kinds="pool")


def named(block):
    return type(block).__name__ if not isinstance(block, dict) else ""


@pytest.mark.parametrize("name", sorted(set(losses.__all__) - {"Loss"}))
def test_losses(name):
    testing.check_loss(getattr(losses, name)())


@pytest.mark.parametrize(
    "optimiser",
    [
        optimisers.SGD(0.1),
        optimisers.SGD(lambda k: 0.1 / (1 + k), momentum=0.5, weight_decay=0.1),
        optimisers.Adam(0.1),
        optimisers.Attention(0.1, momentum=0.5, memory=0.9),
    ],
    ids=named,
)
def test_optimisers(optimiser):
    testing.check_optimiser(optimiser, cases=10)


@pytest.mark.parametrize(
    "learner",
    [
        mt.QuadraticLearner(0.1),
        mt.LogisticLearner(0.1),
        mt.MomentumLearner(0.1, 0.5),
        mt.AttentiveLearner(0.1, 0.5, 0.9),
        mt.GradientLearner(losses.Softmax(), optimisers.Adam(0.1)),
        mt.Classroom([mt.QuadraticLearner(0.1), mt.QuadraticLearner(0.2)]),
    ],
    ids=named,
)
def test_learners(learner):
    testing.check_learner(learner, cases=10)


@pytest.mark.parametrize(
    ("controller", "options"),
    [
        (controllers.Greedy(), {}),
        (controllers.Random(), {}),
        (controllers.Cautious(), {}),
        (controllers.ProbeFirst(1e-3), {}),
        (controllers.Planner(2), {"problem": problems(dim=2, kinds="ball")}),
        (controllers.LQR(ROWS / 3), {"problem": problems(dim=3, labels=REAL, kinds="ball")}),
        (controllers.Surrogate(), {"problem": LOGISTIC, "observer": observers.Outputs()}),
    ],
    ids=named,
)
@pytest.mark.thorough
def test_controllers(controller, options):
    testing.check_controller(controller, cases=8, **options)


APPROXIMATE = {"consistent": False}


@pytest.mark.parametrize(
    ("observer", "options"),
    [
        (observers.Kalman(), {}),
        (observers.Kalman(method="textbook"), {}),
        (observers.OpenLoop(), {}),
        (observers.FullState(), {}),
        (observers.Robust(), {}),
        (observers.Outputs(), {}),
        (observers.Imitation(), {}),
        (observers.Adaptive(rate=(0.01, 0.4)), APPROXIMATE),
        (observers.Probit(), APPROXIMATE | {"problem": LOGISTIC}),
        (observers.Graph(), {"problem": LOGISTIC}),
        (observers.Harmonic(), {"problem": LOGISTIC}),
    ],
    ids=named,
)
@pytest.mark.thorough
def test_observers(observer, options):
    testing.check_observer(observer, cases=5, **options)


def test_the_score_is_a_sensor():
    model = adapt_learner(mt.QuadraticLearner(0.1), mt.Ball(1, 3))
    testing.check_sensor(SimpleNamespace(measure=partial(channel.score, model)), cases=10)


@pytest.mark.parametrize(
    "space",
    [mt.Ball(2, 3, bias=True), mt.Box([-1, 0], [2, 3], 2), mt.Pool(ROWS), mt.RescalablePool(ROWS)],
    ids=named,
)
def test_spaces(space):
    testing.check_space(space, cases=10)


@given(st.data())
def test_the_strategies_give_what_they_promise(data):
    problem = data.draw(problems())
    assert problem.learner.rate * problem.examples.max_squared_norm <= 1.5
    example = data.draw(testing.examples(problem.examples))
    np.testing.assert_array_equal(problem.examples.admit(example).x, example.x)
    belief = data.draw(testing.beliefs(dim=problem.dim))
    assert belief.mean.shape == (problem.dim,)
    assert np.linalg.eigvalsh(belief.covariance).min() > 0
