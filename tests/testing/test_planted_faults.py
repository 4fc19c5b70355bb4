"""Each call finds a planted fault of each kind that it names, and passes the sound block."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtcontrol as mt
from mtcontrol import testing
from mtcontrol.learners import LearnerState
from mtcontrol.testing import ContractError


def noise():
    return np.random.default_rng().normal()


def changed(array):
    array *= 2
    return array


class Loss:
    def slope(self, o, y):
        return np.tanh(o - y)

    def value(self, o, y):
        return np.log(np.cosh(o - y))


class Optimiser:
    def init(self, weights):
        return None

    def update(self, g, state, w):
        return -0.1 * g, state

    def recursion(self, state):
        return mt.optimisers.Recursion([[1.0]], [-0.1])


class Learner:
    def init(self, weights):
        return LearnerState(weights)

    def step(self, state, x, y):
        return LearnerState(state.weights - self.move(state.weights, x, y))

    def move(self, w, x, y):
        return 0.1 * (np.vecdot(w, x) - y)[:, None] * x


class Controller:
    batched = True

    def step(self, belief, memory, context):
        x = context.space.project(self.direction(context.target - belief.mean, belief))
        return mt.Examples(x, np.ones(len(x))), memory

    def direction(self, error, belief):
        return error


class Observer(mt.observers.Kalman):
    def step(self, belief, examples, score, context):
        return self.amend(super().step(belief, examples, score, context), score)

    def amend(self, belief, score):
        return belief


class Sensor:
    def measure(self, before, after, x, noise):
        return np.vecdot(after, x) + noise


class Space(mt.spaces.Region):
    dim, max_squared_norm = 2, 2.0

    def project(self, x):
        return np.clip(x, -1, 1)


def counting(self, *arguments):
    self.calls = getattr(self, "calls", 0) + 1
    return arguments[0]


REGIONS = testing.problems(kinds=("ball", "box"))
CHECKS = {
    Loss: testing.check_loss,
    Optimiser: testing.check_optimiser,
    Learner: testing.check_learner,
    Controller: lambda block: testing.check_controller(block, problem=REGIONS),
    Observer: testing.check_observer,
    Sensor: testing.check_sensor,
    Space: testing.check_space,
}
FAULTS = [
    (Loss, "shapes", "slope", lambda _, o, y: (o - y)[:, None]),
    (Loss, "mutation", "slope", lambda _, o, y: changed(o) - y),
    (Loss, "independence", "slope", lambda _, o, y: np.tanh(o - y) * len(y)),
    (Loss, "repeatability", "slope", lambda _, o, y: o - y + noise()),
    (Loss, "dynamics", "quadratic", True),
    (Loss, "values", "slope", lambda _, o, y: np.tanh(y - o)),
    (Loss, "error", "slope", lambda _, o, y: 1 / 0),
    (Optimiser, "shapes", "update", lambda _, g, s, w: (g[0], s)),
    (Optimiser, "mutation", "update", lambda _, g, s, w: (changed(w), s)),
    (Optimiser, "independence", "update", lambda _, g, s, w: (-0.1 * g / len(g), s)),
    (Optimiser, "dynamics", "update", lambda _, g, s, w: (-0.2 * g, s)),
    (Learner, "shapes", "step", lambda _, state, x, y: LearnerState(state.weights[0])),
    (Learner, "mutation", "move", counting),
    (Learner, "independence", "move", lambda _, w, x, y: x * w.sum()),
    (Learner, "repeatability", "move", lambda _, w, x, y: x * noise()),
    (Learner, "dynamics", "dynamics", lambda _, s, x: (np.eye(x.shape[1]), 0.1 * x)),
    (Learner, "values", "move", lambda _, w, x, y: x / np.vecdot(x, x)[:, None]),
    (Controller, "shapes", "direction", lambda _, error, belief: error[:1]),
    (Controller, "mutation", "direction", lambda _, error, belief: changed(belief.mean)),
    (Controller, "mutation", "direction", counting),
    (Controller, "independence", "direction", lambda _, e, b: e / (1 + np.linalg.norm(e))),
    (Controller, "independence", "direction", lambda _, e, b: 0 * e + e[0]),
    (Controller, "repeatability", "direction", lambda _, error, belief: error * noise()),
    (Observer, "shapes", "amend", lambda _, b, s: replace(b, mean=b.mean[0])),
    (Observer, "mutation", "amend", lambda _, b, s: (changed(s), b)[1]),
    (Observer, "independence", "amend", lambda _, b, s: replace(b, mean=b.mean - b.mean.mean())),
    (Observer, "repeatability", "amend", lambda _, b, s: replace(b, mean=b.mean + noise())),
    (Observer, "values", "amend", lambda _, b, s: replace(b, covariance=-b.covariance)),
    (Observer, "consistency", "amend", lambda _, b, s: replace(b, covariance=0.7 * b.covariance)),
    (Observer, "consistency", "amend", lambda _, b, s: replace(b, covariance=2 * b.covariance)),
    (Observer, "consistency", "amend", lambda _, b, s: replace(b, innovation=2 * b.innovation)),
    (Sensor, "shapes", "measure", lambda _, before, after, x, w: after.sum()),
    (Sensor, "mutation", "measure", lambda _, before, after, x, w: changed(w)),
    (Sensor, "independence", "measure", lambda _, before, after, x, w: w + after.sum()),
    (Sensor, "repeatability", "measure", lambda _, before, after, x, w: w + noise()),
    (Space, "mutation", "project", lambda _, x: np.clip(x, -1, 1, out=x)),
    (Space, "independence", "project", lambda _, x: x / max(1, np.abs(x).max())),
    (Space, "repeatability", "sample", lambda _, rng: np.clip([noise(), noise()], -1, 1) / 2),
    (Space, "values", "max_squared_norm", 1.0),
    (Space, "values", "sample", lambda _, rng: rng.uniform(-1.4, 1.4, 2) * [1, 0]),
]


@pytest.mark.parametrize("kind", CHECKS, ids=lambda kind: kind.__name__)
def test_the_sound_block_passes(kind):
    assert CHECKS[kind](kind()) is None


@pytest.mark.parametrize(("kind", "fault", "name", "value"), FAULTS)
@pytest.mark.thorough
def test_a_planted_fault_is_named(kind, fault, name, value):
    with pytest.raises(ContractError) as caught:
        CHECKS[kind](type("Planted", (kind,), {name: value})())
    assert caught.value.fault == fault, caught.value


def test_the_case_is_small_and_fails_again():
    faulty = type("Planted", (Controller,), {"direction": lambda _, e, b: 0 * e + e[0]})()
    with pytest.raises(ContractError, match=r"A small case:\n    problem = Problem\(") as caught:
        testing.check_controller(faulty, problem=REGIONS)
    assert caught.value.case["problem"].dim == 1
    with pytest.raises(ContractError, match="independence"):
        testing.check_controller(faulty, problem=caught.value.case["problem"])


def test_a_block_that_refuses_every_problem_does_not_pass():
    class Choosy(Controller):
        def init(self, belief, context):
            raise ValueError("Choosy needs five weights")

    with pytest.raises(ValueError, match=r"nothing was tested.*needs five weights"):
        testing.check_controller(Choosy())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: testing.check_loss(Loss), "call it"),
        (lambda: testing.check_learner(Loss()), "learner must be"),
        (lambda: testing.check_observer(Loss()), "observer must be"),
        (lambda: testing.check_controller(Controller(), problem=3), "problem must be"),
        (lambda: testing.check_learner(Learner(), dim=0), "dim must be"),
        (lambda: testing.check_space(Space(), cases=0), "cases must be"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.mark.parametrize("consistent", [True, False])
def test_a_filter_that_trains_on_probes_is_found(consistent):
    class Training(mt.observers.Kalman):
        def step(self, belief, examples, measurement, context):
            taught = mt.Examples(examples.x, np.nan_to_num(examples.y), examples.index)
            return super().step(belief, taught, measurement, context)

    with pytest.raises(ContractError, match="probe") as failure:
        mt.testing.check_observer(Training(), consistent=consistent)
    assert failure.value.fault == "consistency"


@settings(max_examples=2)
@given(st.sampled_from([0.1, 0.2]))
def test_a_check_works_inside_a_users_own_property(rate):
    class Mixing(mt.optimisers.Adam):
        def update(self, gradient, state, weights):
            return -gradient / (1 + np.linalg.norm(gradient)), state

    mt.testing.check_optimiser(mt.optimisers.SGD(rate), cases=3)
    with pytest.raises(ContractError, match="independence"):
        mt.testing.check_optimiser(Mixing(rate), cases=3)
