import contextlib

import control
import numpy as np
import pytest
from numpy.testing import assert_allclose

import mtcontrol as mt
from tests.support import problems
from tests.support.learners import LOSSES, OPTIMISERS, problem_on


def logistic(learner):
    return problems.problem(problems.pool(labelled=True), learner=learner)


NOISY = {
    "loss_probability": 0.3,
    "process_noise": 1e-4 * problems.covariance(3, seed=1),
    "map": problems.orthonormal(3),
    "rotation": mt.NoisyRotation(0.05),
}
LOOPS = {
    "smtl_f": (problems.problem(), mt.teachers.smtl_f()),
    "smtl_f, every noise": (problems.problem(**NOISY), mt.teachers.smtl_f(1e-4)),
    "smtl, no input at all": (problems.problem(noise_variance=0), mt.teachers.smtl()),
    "omniscient": (problems.problem(**NOISY), mt.teachers.omniscient()),
    "lfo": (problems.problem(), mt.teachers.lfo(0.01)),
    "random": (problems.problem(), mt.teachers.random()),
    "rank-one, no repeats": (
        problems.problem(problems.pool(dim=10, repeats=False)),
        mt.teachers.smtl_f(1e-4),
    ),
    "used up": (problems.problem(problems.pool(12, repeats=False)), mt.teachers.smtl_f()),
    "planner": (problems.problem(), mt.Teacher(mt.observers.Kalman(), mt.controllers.Planner(8))),
    "imt": (logistic(mt.LogisticLearner(0.3)), mt.teachers.surrogate()),
    "jedi": (logistic(mt.MomentumLearner(0.1, 0.8)), mt.teachers.black_box_jedi()),
    "amt": (logistic(mt.AttentiveLearner(0.1, 0.8, 0.7)), mt.teachers.omniscient()),
    "paired": (problems.paired_problem(), mt.teachers.smtl_f()),
}


@pytest.mark.parametrize("name", LOOPS)
def test_the_interconnection_equals_simulate(name):
    problem, teacher = LOOPS[name]
    response = mt.interop.closed_loop(problem, teacher, rng=4).response(12)
    result = mt.simulate(problem, teacher, 12, rng=4)
    weights, x = ([f"{name}[{j}]" for j in range(problem.dim)] for name in ("weights", "x"))
    assert_allclose(response.outputs[weights].T, result.states[0], atol=1e-12)
    assert_allclose(response.outputs[x].T[:-1], result.examples[0], atol=1e-12)
    assert_allclose(response.outputs["y"][:-1], np.nan_to_num(result.labels[0]))


def test_blocks_wired_by_hand_start_at_the_prior_from_a_zero_state():
    problem, start = problems.problem(noise_variance=0), [0.3, -0.5, 0.8]
    learner = mt.interop.learner_system(problem)
    teacher = mt.interop.teacher_system(problem, mt.teachers.smtl_f())
    loop = control.interconnect(
        [learner, teacher], inputs="lost", outlist="learner.weights", check_unused=False
    )
    state = np.append(start, np.zeros(teacher.nstates))
    response = control.input_output_response(loop, np.arange(9), 0, state)
    result = mt.simulate(problem, mt.teachers.smtl_f(), 8, initial=start)
    assert learner.dt == teacher.dt == 1
    assert_allclose(response.outputs.T, result.states[0], atol=1e-12)


def test_the_controller_is_asked_once_a_step():
    class Counting:
        calls = 0

        def choose(self, belief, context):
            self.calls += 1
            return mt.Example([1, np.cos(context.step), 1], 1)

    controller = Counting()
    teacher = mt.Teacher(mt.observers.Kalman(), controller)
    mt.interop.closed_loop(problems.problem(), teacher, rng=0).response(10)
    assert controller.calls == 11


def test_the_frozen_system_follows_the_learner_and_sees_one_direction():
    learner, x = mt.QuadraticLearner(0.1), np.array([1.0, -2.0, 0.5])
    system = mt.interop.frozen_system(learner, x)
    labels, state, scores = [1, -1, -1, 1, 1], learner.init([0.2, 0.4, -1]), []
    response = control.forced_response(system, np.arange(5), labels, state.weights)
    for y in labels:
        state = learner.step(state, x, y)
        scores.append(state.weights @ x)
    assert_allclose(response.outputs, scores)
    assert_allclose(np.sort(system.poles().real), [1 - 0.1 * x @ x, 1, 1])
    assert np.linalg.matrix_rank(control.obsv(system.A, system.C), tol=1e-9) == 1
    assert np.linalg.matrix_rank(control.ctrb(system.A, system.B), tol=1e-9) == 1


def test_gram_refuses_the_frozen_system_for_its_poles_on_the_unit_circle():
    frozen = mt.interop.frozen_system(mt.QuadraticLearner(0.1), [1.0, 0.0])
    with pytest.raises(ValueError, match="unstable"):
        control.gram(frozen, "o")
    # With its poles moved inside, it is no more observable than before, yet passes that test.
    damped = control.ss(0.5 * frozen.A, frozen.B, frozen.C, frozen.D, dt=True)
    with contextlib.suppress(control.ControlSlycot):
        control.gram(damped, "o")


def test_a_score_is_not_taken_for_an_answer():
    teacher = mt.interop.teacher_system(*LOOPS["jedi"])
    with pytest.raises(ValueError, match="must be the label"):
        teacher.dynamics(0, np.zeros(teacher.nstates), [0.3, 0])


def test_nan_feedback_is_refused_in_favour_of_the_flag():
    teacher = mt.interop.teacher_system(problems.problem(), mt.teachers.smtl_f())
    with pytest.raises(ValueError, match="feedback must be finite"):
        teacher.dynamics(0, np.zeros(teacher.nstates), [np.nan, 0])


@pytest.mark.parametrize("y", [1, -1])
def test_the_linearised_learner_is_the_frozen_system(y):
    problem, x = problems.problem(noise_variance=0), [1.0, -2.0, 0.5]
    linear = control.linearize(mt.interop.learner_system(problem), [0.2, 0.4, -1], [*x, y])
    frozen = mt.interop.frozen_system(problem.learner, x)
    assert_allclose(linear.A, frozen.A, atol=1e-8)
    assert_allclose(linear.B[:, 3:], frozen.B, atol=1e-8)
    assert_allclose(linear.C[3:], frozen.C, atol=1e-8)


@pytest.mark.parametrize("loss", LOSSES)
def test_every_learner_can_be_linearised_also_at_a_probe(loss):
    loss, labels = LOSSES[loss]
    learner = mt.GradientLearner(loss, OPTIMISERS["scheduled"])
    system = mt.interop.learner_system(problem_on(mt.Ball(2, 2, labels=labels), learner))
    state, flags = np.append(np.linspace(-1, 1, system.nstates - 1), 4), system.ninputs - 3
    teaching = control.linearize(system, state, [0.5, -1, 1, *[0] * flags])
    probed = control.linearize(system, state, [0.5, -1, 0, *[1] * flags])
    assert np.abs(teaching.A).max() < 2 and np.abs(teaching.B).max() < 5
    assert_allclose(probed.A[:-1, :-1], np.eye(len(state) - 1), atol=1e-8)
    assert not probed.B.any()
