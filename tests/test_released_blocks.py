"""Blocks as the manual of version 0.1.0 taught them. Never modernise these."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mtcontrol as mt
from mtcontrol.learners import LearnerState


@dataclass(frozen=True)
class Curious:
    """Greedy, but now and then it probes the direction of greatest doubt."""

    chance: float

    def choose(self, belief, context):
        if context.rng.random() >= self.chance:
            return mt.controllers.Greedy().choose(belief, context)
        axis = np.linalg.eigh(belief.covariance).eigenvectors[:, -1]
        return mt.Example(context.space.project(10 * axis), probe=True)


@dataclass(frozen=True)
class Perceptron:
    rate: float

    def init(self, weights):
        return LearnerState(weights)

    def step(self, state, x, y):
        wrong = y * (state.weights * x).sum(axis=-1) <= 0
        return LearnerState(state.weights + self.rate * (wrong * y)[..., None] * x)


class FixedGain:
    """A Luenberger observer: it corrects along x by half of the innovation."""

    measures = "score"

    def init(self, measurement, context):
        return self.belief(np.tile(context.prior.mean, (len(context.run), 1)))

    def step(self, belief, examples, measurement, context):
        x = examples.x
        mean = context.learner.step(belief.learner_state, x, examples.y).weights
        innovation = np.nan_to_num(measurement - (mean * x).sum(axis=-1))
        return self.belief(mean + 0.5 * (innovation / (x * x).sum(axis=-1))[:, None] * x)

    def belief(self, mean):
        return mt.Belief.exactly(LearnerState(mean))


BOX, PLAIN = mt.Box(-2, 2.5, dim=3, bias=True), mt.QuadraticLearner(0.05)
PRIOR = mt.Gaussian([0.1, -0.2, 0.3], [[0.5, 0.1, 0], [0.1, 0.3, -0.1], [0, -0.1, 0.4]])
CASES = {
    "controller": (PLAIN, mt.Teacher(mt.observers.Kalman(), Curious(0.3))),
    "learner": (Perceptron(0.05), mt.teachers.smtl_f(1e-3, learner=PLAIN)),
    "observer": (PLAIN, mt.Teacher(FixedGain(), mt.controllers.Greedy())),
}
# What that version gave.
ERRORS = {
    "controller": [0.542104422, 0.462640789],
    "learner": [0.753240402, 0.974746988],
    "observer": [0.644860562, 0.355631548],
}


def errors(name):
    learner, teacher = CASES[name]
    problem = mt.Problem(learner, [0.1, 0.43, -0.47], BOX, PRIOR, mt.Channel(1e-3))
    return mt.simulate(problem, teacher, steps=10, runs=2, rng=0).error[:, -1]


@pytest.mark.parametrize("name", CASES)
def test_a_seeded_result_is_what_it_was(name):
    assert_allclose(errors(name), ERRORS[name], rtol=1e-6)


def test_names_of_a_blocks_own_do_not_clash_with_the_protocols():
    class Reporting(mt.QuadraticLearner):
        def loss(self, weights, x, y):
            return (weights @ x - y) ** 2 / 2

    class Resettable(Curious):
        def init(self):
            pytest.fail("this init is not for the loop")

    problem = mt.Problem(Reporting(0.05), [0.1, 0.43, -0.47], BOX, PRIOR, mt.Channel(1e-3))
    teacher = mt.Teacher(mt.observers.Kalman(), Resettable(0.3))
    result = mt.simulate(problem, teacher, steps=10, runs=2, rng=0)
    assert_allclose(result.error[:, -1], ERRORS["controller"], rtol=1e-6)


def test_a_velocity_that_a_belief_leaves_out_counts_as_zero():
    class Reading:
        measures = "weights"

        def init(self, weights, context):
            return mt.Belief.exactly(LearnerState(weights))

        def step(self, belief, examples, weights, context):
            return self.init(weights, context)

    pool = mt.Pool(np.random.default_rng(0).normal(size=(30, 3)))
    problem = mt.Problem(mt.MomentumLearner(0.3, 0.9), [1, -1, 2], pool)
    own = mt.Teacher(Reading(), mt.controllers.Greedy())
    both = mt.compare(
        problem,
        {"own": own, "IMT": mt.teachers.omniscient(learner=mt.LogisticLearner(0.3))},
        15,
        rng=0,
    )
    assert_allclose(both["own"].states, both["IMT"].states)


def test_a_subclass_with_a_step_and_matrices_of_its_own_is_filtered_by_them():
    class Leaky(mt.QuadraticLearner):
        def transition(self, x):
            return super().transition(x) - 0.1 * np.eye(3)

        def step(self, state, x, y):
            return LearnerState(super().step(state, x, y).weights - 0.1 * state.weights)

    problem = mt.Problem(Leaky(0.05), [0.1, 0.43, -0.47], BOX, PRIOR)
    teacher = mt.Teacher(mt.observers.OpenLoop(), mt.controllers.Random())
    result = mt.simulate(problem, teacher, steps=10, rng=0, initial=PRIOR.mean)
    assert_allclose(result.means, result.states)
