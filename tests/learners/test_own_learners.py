"""A user's learner gets the right answer or a refusal."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.learners import LearnerState
from tests.support import problems
from tests.support.learners import Clipped, Preconditioned, SometimesProbing, weights_after

PROBING = mt.Teacher(mt.observers.FullState(), SometimesProbing())


@dataclass(frozen=True)
class Counted:
    weights: np.ndarray
    count: Any


class Decaying:
    def init(self, weights):
        return Counted(weights, np.zeros(len(weights)))

    def step(self, state, x, y):
        move = ((state.weights * x).sum(axis=-1) - y) * 0.1 / (1 + state.count)
        return Counted(state.weights - move[:, None] * x, state.count + 1)


class SharedCount(Decaying):
    def init(self, weights):
        return Counted(weights, 0)


class InPlace(Decaying):
    def step(self, state, x, y):
        x *= (((state.weights * x).sum(axis=-1) - y) * 0.1 / (1 + state.count))[:, None]
        state.weights[:] -= x
        state.count[:] += 1
        return state


class LateMomentum:
    """As in PyTorch, the velocity does not exist before the first step."""

    def init(self, weights):
        return LearnerState(weights)

    def step(self, state, x, y):
        g = ((state.weights * x).sum(axis=-1) - y)[:, None] * x
        v = g if state.velocity is None else 0.9 * state.velocity + g
        return LearnerState(state.weights - 0.8 * v, v)


class LateBuffer:
    def init(self, weights):
        return None

    def update(self, gradient, buffer, weights):
        buffer = gradient if buffer is None else 0.9 * buffer + gradient
        return -0.8 * buffer, buffer


LATE = [LateMomentum(), mt.GradientLearner(mt.losses.Quadratic(), LateBuffer())]


class OneRun:
    batched = False

    def init(self, weights):
        return Counted(weights, 0)

    def step(self, state, x, y):
        move = (state.weights @ x - y) * 0.1 / (1 + state.count)
        return Counted(state.weights - move * x, state.count + 1)


@dataclass(frozen=True)
class Tiring(mt.QuadraticLearner):
    """It is the plain learner for its first fifty examples."""

    def init(self, weights):
        return Counted(weights, np.zeros(len(weights), dtype=int))

    def step(self, state, x, y):
        plain = super().step(LearnerState(state.weights), x, y).weights
        return Counted(np.where(state.count[:, None] < 50, plain, state.weights), state.count + 1)


@dataclass(frozen=True)
class Leaky(mt.QuadraticLearner):
    def step(self, state, x, y):
        return LearnerState(0.9999 * super().step(state, x, y).weights)


@dataclass(frozen=True)
class Wrapped(mt.QuadraticLearner):
    def step(self, state, x, y):
        return super().step(state, x, y)


class Misdeclared(Preconditioned):
    def dynamics(self, state, x):
        return super().dynamics(state, x)[:2]


class Linearised(Clipped):
    """Its declaration is right at each state, as an extended filter's is, but depends on it."""

    def dynamics(self, state, x):
        offset = self.step(state, x, 1).weights - state.weights
        return np.eye(3), np.zeros(3), offset

    def step(self, state, x, y):
        return super().step(state, x, 1)


class Forgetting(mt.QuadraticLearner):
    def step(self, state, x, y):
        return LearnerState(
            np.where(x == 0, 0.9 * state.weights, super().step(state, x, y).weights)
        )


class Doubled(mt.optimisers.SGD):
    def update(self, gradient, state, weights):
        return super().update(2 * gradient, state, weights)


IMPOSTORS = [
    Clipped(0.05),
    Tiring(0.05),
    Leaky(0.05),
    Misdeclared(),
    Linearised(0.05),
    Forgetting(0.05),
]
IMPOSTORS.append(mt.GradientLearner(mt.losses.Quadratic(), Doubled(0.05)))


def name(learner):
    return type(learner).__name__


@pytest.mark.parametrize("learner", IMPOSTORS, ids=name)
def test_a_declaration_that_the_step_does_not_obey_is_not_trusted(learner):
    problem = problems.problem(mt.Ball(3, 3), learner=learner)
    planner = mt.Teacher(mt.observers.FullState(), mt.controllers.Planner(3))
    result = mt.simulate(problem, mt.teachers.omniscient(), 2)
    for call in (
        lambda: mt.simulate(problem, mt.teachers.smtl_f(), 1),
        lambda: mt.simulate(problem, mt.teachers.smtl(), 1),
        lambda: mt.simulate(problem, planner, 1),
        lambda: mt.minimum_time(problem, [0, 0, 0], 0.1),
        lambda: mt.interop.frozen_system(learner, [1, 2, 2]),
        lambda: mt.analysis.steady_state(learner, [1, 2, 2], process_noise=1, noise_variance=1),
        lambda: mt.analysis.certify(problem).upper_bound(3),
        lambda: mt.analysis.certify(problem).lower_bound(3),
    ):
        with pytest.raises((TypeError, ValueError), match="is not the one that it declares"):
            call()
    with pytest.raises(ValueError, match="no linear dynamics"):
        mt.analysis.controllability(result)
    with pytest.raises(ValueError, match=r"Lemma 3\.1"):
        _ = result.terms


def test_a_subclass_that_does_obey_is_served_as_its_base():
    plain, wrapped = (
        problems.problem(mt.Ball(3, 3), learner=k(0.05)) for k in (mt.QuadraticLearner, Wrapped)
    )
    a, b = (mt.simulate(each, mt.teachers.smtl_f(), 5, rng=0) for each in (plain, wrapped))
    assert_array_equal(a.means, b.means)
    assert_array_equal(mt.analysis.transitions(a), mt.analysis.transitions(b))
    assert mt.analysis.certify(wrapped).contraction == mt.analysis.certify(plain).contraction < 1


def test_a_subclass_of_another_block_gets_no_certificate():
    class Lazy(mt.observers.Kalman):
        def step(self, belief, examples, measurement, context):
            return belief

    class Hollow(mt.Ball):
        def project(self, x):
            return x / np.maximum(np.linalg.norm(x, axis=-1, keepdims=True), 1e-9)

    problem, lazy = problems.problem(mt.Ball(3, 3)), mt.Teacher(Lazy(), mt.controllers.Greedy())
    assert mt.analysis.certify(problem, teacher=mt.teachers.smtl_f()).guaranteed
    assert not mt.analysis.certify(problem, teacher=lazy).guaranteed
    assert not mt.analysis.certify(replace(problem, examples=Hollow(3, 3))).guaranteed


@pytest.mark.parametrize(
    "learner", [Decaying(), SharedCount(), Preconditioned(), *LATE, *IMPOSTORS], ids=name
)
def test_the_omniscient_choice_is_the_best_by_its_own_step(learner):
    problem = problems.problem(problems.pool(12, labelled=True), learner=learner)
    result = mt.simulate(problem, mt.teachers.omniscient(), 4, runs=3, rng=0, initial=5 * np.eye(3))
    X, y = problem.examples.X, problem.examples.y
    for start, rows in zip(result.states[:, 0], result.indices, strict=True):
        for step in range(4):
            tried = [[*rows[:step], row] for row in range(12)]
            ends = np.array([weights_after(learner, start, X[each], y[each])[-1] for each in tried])
            assert rows[step] == np.linalg.norm(ends - problem.target, axis=1).argmin()


@pytest.mark.parametrize("teacher", [PROBING, mt.teachers.omniscient()])
@pytest.mark.parametrize("learner", [InPlace(), OneRun()], ids=name)
def test_the_way_a_learner_is_written_changes_nothing(learner, teacher):
    a, b = (
        mt.simulate(
            problems.problem(problems.pool(), learner=each),
            teacher,
            9,
            runs=3,
            rng=0,
            tolerance=0.8,
        )
        for each in (Decaying(), learner)
    )
    assert_allclose(a.states, b.states, atol=1e-14)
    assert_array_equal(a.examples, b.examples)


def test_a_probe_teaches_nothing_and_moves_no_counter():
    problem = problems.problem(learner=InPlace())
    result = mt.simulate(problem, PROBING, 9, runs=3, rng=0)
    assert result.probes.any() and not np.diff(result.states, axis=1)[result.probes].any()
    for states, x, y in zip(result.states, result.examples, result.labels, strict=True):
        assert_allclose(states, weights_after(Decaying(), states[0], x, y))


def test_a_shared_counter_is_refused_only_where_the_runs_part():
    problem = problems.problem(learner=SharedCount())
    assert mt.simulate(problem, PROBING, 5).probes.any()
    with pytest.raises(ValueError, match=r"count.*leading axis of runs"):
        mt.simulate(problem, PROBING, 5, runs=2)


@pytest.mark.parametrize(
    ("count", "message"),
    [(np.eye(4), r"leading axis of \d runs"), (object(), "must be real arrays")],
)
def test_a_state_that_cannot_be_carried_is_refused(count, message):
    class Odd(Decaying):
        def init(self, weights):
            return Counted(weights, count)

    with pytest.raises((TypeError, ValueError), match=f"Odd's state.*count.*{message}"):
        mt.simulate(problems.problem(learner=Odd()), mt.teachers.random(), 1, runs=3)


@pytest.mark.parametrize(
    "learner", [Decaying(), SharedCount(), OneRun(), Preconditioned()], ids=name
)
def test_the_whole_state_goes_to_python_control(learner):
    problem, teacher = problems.problem(problems.pool(), learner=learner), mt.teachers.omniscient()
    response = mt.interop.closed_loop(problem, teacher, rng=0).response(6)
    weights = response.outputs[[f"weights[{j}]" for j in range(3)]]
    assert_allclose(weights.T, mt.simulate(problem, teacher, 6, rng=0).states[0], atol=1e-12)
    assert "count" in mt.interop.learner_system(problem).state_labels


def test_a_counter_of_mistakes_is_no_clock():
    class Discouraged(Preconditioned):
        def step(self, state, x, y):
            wrong = y * (state.weights * x).sum(axis=-1) < 0
            return super().step(state, x, y)._replace(count=state.count + wrong)

    with pytest.raises(ValueError, match="depends on its weights"):
        mt.teachers.smtl_f().start(problems.problem(learner=Discouraged()))


class Clipping:
    axis = None

    def init(self, weights):
        return None

    def update(self, gradient, state, weights):
        length = np.linalg.norm(gradient, axis=self.axis, keepdims=True)
        return -0.3 * gradient / np.maximum(length, 5) * 5, None


def test_an_optimiser_for_one_vector_says_so_or_is_refused():
    def taught(teacher, runs, **attributes):
        learner = mt.GradientLearner(mt.losses.Logistic(), type("Own", (Clipping,), attributes)())
        problem = problems.problem(problems.pool(), learner=learner)
        return mt.simulate(problem, teacher, 5, runs=runs, rng=0).states

    for teacher, runs in ((mt.teachers.omniscient(), 1), (mt.teachers.random(), 2)):
        assert_allclose(taught(teacher, runs, batched=False), taught(teacher, runs, axis=-1))
        with pytest.raises(ValueError, match="mixes the rows of a batch"):
            taught(teacher, runs)


def test_the_trials_leave_a_learners_own_generator_alone():
    class Noisy:
        def __init__(self):
            self.rng = np.random.default_rng(0)

        def init(self, weights):
            return LearnerState(weights)

        def step(self, state, x, y):
            return LearnerState(state.weights + self.rng.normal(size=x.shape))

    result = mt.simulate(problems.problem(learner=Noisy()), mt.teachers.random(), 1, runs=2)
    assert_allclose(np.diff(result.states, axis=1)[:, 0], Noisy().rng.normal(size=(2, 3)))


def test_a_schedule_need_only_last_as_long_as_the_lesson():
    optimiser = mt.optimisers.SGD([0.05, 0.04].__getitem__, momentum=0.5)
    problem = problems.problem(learner=mt.GradientLearner(mt.losses.Quadratic(), optimiser))
    result = mt.simulate(problem, mt.teachers.smtl_f(), 2, rng=0)
    assert_allclose(mt.analysis.transitions(result)[:, 0, 3], [-0.025, -0.02])
