"""Each teacher for an unknown learner is the same in a simulation, a lesson, a sweep and a file."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.teachers import adaptive, bayesian, robust, smtl_f
from tests.support import problems
from tests.support.learners import CLASSES, LINEAR, problem_on

ROOM = mt.Classroom([mt.QuadraticLearner(0.03), mt.QuadraticLearner(0.08)])
MIXED = mt.Classroom([mt.MomentumLearner(0.2, 0.5), mt.AttentiveLearner(0.2, 0.5, 0.8)])
POOL, ROTATION = problems.pool(labelled=True), mt.NoisyRotation(0.2)
BY_MISTAKES = mt.learners.TrialLearner(0.2, forgetting=0.1, rule="mistakes", labels=CLASSES)
CASES = {
    "adaptive": (problems.problem(loss_probability=0.3), adaptive(rate=(0.01, 0.1))),
    "adaptive, noise": (problems.problem(delay=2), adaptive(noise_variance=(0.005, 0.02))),
    "class, adaptive, decay": (
        problems.problem(POOL, learner=mt.Classroom([LINEAR["decay"], ROOM.learners[0]]), delay=1),
        adaptive(rate=(0.01, 0.1)),
    ),
    "robust": (problems.problem(rotation=ROTATION, example_noise=0.02), robust()),
    "bayesian": (
        problems.problem(POOL, learner=MIXED.learners[0], flip_probability=0.3, delay=1),
        bayesian(),
    ),
    "bayesian, a range": (
        problems.problem(POOL, learner=MIXED.learners[0], temperature=1, delay=1),
        bayesian(rate=(0.1, 0.4)),
    ),
    "bayesian, classes": (
        replace(
            problem_on(problems.pool(labels=CLASSES), BY_MISTAKES),
            channel=mt.Channel(temperature=1),
        ),
        bayesian(rate=(0.1, 0.2)),
    ),
    "class": (problems.problem(learner=ROOM, delay=1, loss_probability=0.3), smtl_f()),
    "class, robust": (problems.problem(learner=ROOM, rotation=ROTATION), robust()),
    "class, adaptive": (problems.problem(POOL, learner=ROOM), adaptive(rate=(0.01, 0.1))),
    "class, answers": (problems.problem(POOL, learner=MIXED, flip_probability=0.3), bayesian()),
}


@pytest.fixture(params=CASES)
def case(request):
    problem, teacher = CASES[request.param]
    return problem, teacher, mt.simulate(problem, teacher, 6, runs=3, rng=4)


def test_a_run_does_not_depend_on_the_others_and_is_replayed(case):
    problem, teacher, result = case
    assert_allclose(mt.simulate(problem, teacher, 6, rng=4).means[0], result.means[0], atol=1e-7)
    assert_allclose(mt.replay(result, problem, teacher.observer).means, result.means, atol=1e-12)


def test_a_lesson_that_is_saved_at_each_step_is_the_simulation(case, tmp_path):
    problem, teacher, result = case
    lesson, delay = teacher.start(problem, rng=4), problem.channel.delay
    for step in range(6):
        assert_allclose(lesson.ask().x, result.examples[0, step], atol=1e-6)
        lesson.tell(result.feedback[0, step - delay] if step >= delay else None)
        lesson.save(tmp_path / "lesson")
        lesson = teacher.resume(problem, tmp_path / "lesson")
    assert_allclose(lesson.belief.mean, result.means[0, -1], atol=1e-6)


def test_a_sweeps_folder_gives_back_the_whole_result(case, tmp_path):
    problem, teacher, result = case
    mt.sweep(problem, {result.name: teacher}, 6, seeds=[4], runs=3, folder=tmp_path)
    (loaded,) = map(mt.load, tmp_path.glob("*.npz"))
    assert loaded.to_frame(vectors=True).equals(result.to_frame(vectors=True))
    assert loaded.dynamics.keys() == result.dynamics.keys()
    assert_array_equal(loaded.covariances, result.covariances)


def test_python_control_steps_the_same_loop(case):
    problem, teacher, result = case
    response = mt.interop.closed_loop(problem, teacher, rng=4).response(6)
    weights = response.outputs[[f"weights[{j}]" for j in range(np.prod(problem.learner_shape))]]
    assert_allclose(weights.T, result.states[0].reshape(7, -1), atol=1e-6)
