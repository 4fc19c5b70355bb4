from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.experiments.rotation import noisily_rotated
from mtcontrol.experiments.synth2 import setting
from mtcontrol.teachers import robust
from tests.support import problems
from tests.support.learners import LINEAR

SIGMA = problems.covariance(3, seed=2) / 4
CHANNELS = {
    "rotation": {"rotation": mt.NoisyRotation(0.8, angle=0)},
    "wide rotation": {"rotation": mt.NoisyRotation(6, angle=0)},
    "noise": {"example_noise": SIGMA},
    "both": {"rotation": mt.NoisyRotation(0.3, angle=0), "example_noise": 0.05},
}


def sampled_step(problem, x, y, count=400_000):
    """Learners from the prior, what each sees of x, and their weights afterwards."""
    rng, channel = np.random.default_rng(0), problem.channel
    w = rng.multivariate_normal(problem.prior.mean, problem.prior.covariance, count)
    noise = channel.example_noise * (1 if np.ndim(channel.example_noise) else np.eye(3))
    seen = x + rng.multivariate_normal(np.zeros(3), noise, count)
    plane = (seen[:, 1] + 1j * seen[:, 2]) * np.exp(
        1j * rng.normal(0, channel.angle_variance**0.5, count)
    )
    seen[:, 1], seen[:, 2] = plane.real, plane.imag
    return w, seen, w - problem.learner.rate * (np.vecdot(w, seen) - y)[:, None] * seen


def stepped(name, score):
    """The belief after one example, and samples of the learner's weights with its exact score."""
    problem = problems.problem(mt.Pool([[0.5, 1.5, -1]], [1]), 0.2, 0.05, **CHANNELS[name])
    lesson = robust().start(problem)
    _, seen, after = sampled_step(problem, lesson.ask().x, 1)
    lesson.tell(score)
    return lesson.belief, after, np.vecdot(after, seen)


@pytest.mark.parametrize(
    ("name", "score"),
    [*((name, None) for name in CHANNELS), ("rotation", 0.4), ("wide rotation", 0.4)],
)
def test_a_step_has_the_moments_of_weighted_samples(name, score):
    belief, after, scores = stepped(name, score)
    weights = None if score is None else np.exp(-((score - scores) ** 2) / 0.1)
    assert_allclose(belief.mean, np.average(after, axis=0, weights=weights), atol=0.005)
    assert_allclose(belief.covariance, np.cov(after.T, aweights=weights), atol=0.005)


def test_with_additive_noise_the_correction_is_the_best_linear_one():
    belief, after, scores = stepped("noise", 0.4)
    joint = np.cov(after.T, scores)
    K = joint[:3, 3] / (joint[3, 3] + 0.05)
    assert_allclose(belief.mean, after.mean(axis=0) + K * (0.4 - scores.mean()), atol=0.005)
    assert_allclose(belief.covariance, joint[:3, :3] - np.outer(K, joint[3, :3]), atol=0.005)


@pytest.mark.parametrize("name", CHANNELS)
def test_the_scores_are_the_mean_fall_over_the_disturbance(name):
    pool = mt.Pool([[0.5, 1.5, -1], [-1, 0.2, 1.3]], [1, -1])
    problem = problems.problem(pool, 0.2, **CHANNELS[name])
    scores = robust().start(problem).candidates().scores
    for x, y, score in zip(pool.X, pool.y, scores, strict=True):
        before, _, after = sampled_step(problem, x, y)
        falls = np.sum((before - problem.target) ** 2 - (after - problem.target) ** 2, axis=1)
        assert 0.2 * score == pytest.approx(falls.mean(), abs=4 * falls.std() / len(falls) ** 0.5)


@pytest.mark.parametrize("space", [mt.Box(-2, 2.5, dim=3, bias=True), mt.Ball(2, dim=3)])
@pytest.mark.parametrize("name", ["rotation", "noise"])
def test_no_sampled_example_beats_its_choice(space, name):
    problem, rng = problems.problem(space, **CHANNELS[name]), np.random.default_rng(0)
    rows = [robust().start(problem).ask().x, *(space.sample(rng) for _ in range(5000))]
    assert robust().start(replace(problem, examples=mt.Pool(rows))).ask().index == 0


@pytest.mark.parametrize("learner", [None, LINEAR["heavy"]])
@pytest.mark.parametrize("space", [None, problems.pool()])
def test_without_a_disturbance_it_is_smtl_f(space, learner):
    problem = problems.problem(space, learner=learner, map=problems.orthonormal(3))
    teachers = {"ours": robust(process_noise=1e-4), "theirs": mt.teachers.smtl_f(1e-4)}
    ours, theirs = mt.compare(problem, teachers, 10, runs=2, rng=0).values()
    assert_array_equal(ours.states, theirs.states)
    assert_array_equal(ours.covariances, theirs.covariances)


def test_its_own_levels_replace_the_channels():
    told = robust(angle_variance=0.3, example_noise=0.05).start(problems.problem())
    assert_array_equal(told.ask().x, robust().start(problems.problem(**CHANNELS["both"])).ask().x)
    deaf = robust(angle_variance=0, example_noise=0).start(problems.problem(**CHANNELS["both"]))
    assert_array_equal(deaf.ask().x, mt.teachers.smtl_f().start(problems.problem()).ask().x)


@pytest.mark.parametrize("level", [20, 90])
def test_behind_a_noisy_rotation_it_ends_far_closer_than_smtl_f_and_is_honest(level):
    problem, X, y, initial = setting(runs=30, seed=0)
    teachers = {"ours": robust(), "theirs": mt.teachers.smtl_f()}
    problem = noisily_rotated(problem, level)
    ours, theirs = mt.compare(problem, teachers, 400, initial=initial, rng=0).values()
    assert ours.error[:, -1].mean() < 0.4 * theirs.error[:, -1].mean()
    assert ours.accuracy(X, y, space="teacher")[:, 150].mean() > 0.9
    assert mt.analysis.nees(ours).coverage > 0.8


def test_a_paired_pool_has_no_repeats_unless_they_are_asked_for():
    def rows(problem, **options):
        return len(set(mt.simulate(problem, robust(**options), 30, rng=0).indices[0]))

    paired, plain = problems.paired_problem(), problems.problem(problems.pool())
    assert rows(paired) == rows(plain, repeats=False) == 30
    assert max(rows(paired, repeats=True), rows(plain)) < 30


@pytest.mark.parametrize(
    ("options", "problem", "words"),
    [
        ({"angle_variance": -1}, {}, "angle_variance"),
        ({"example_noise": np.eye(2)}, {}, "example_noise"),
        ({"process_noise": np.eye(2)}, CHANNELS["noise"], "process_noise"),
        ({"repeats": 0}, {}, "repeats"),
        ({"repeats": False}, {}, "repeats=False needs a pool"),
        ({"angle_variance": 1}, {"examples": mt.Ball(1, dim=2, bias=True)}, "two free"),
        (
            {},
            CHANNELS["rotation"] | {"map": problems.orthonormal(3)},
            "angle_variance must be given",
        ),
        ({}, CHANNELS["noise"] | {"learner": LINEAR["heavy"]}, "QuadraticLearner"),
    ],
)
def test_bad_input_is_refused_by_name(options, problem, words):
    with pytest.raises((TypeError, ValueError), match=words):
        robust(**options).start(problems.problem(**problem))


def test_its_refusal_of_a_nonlinear_learner_has_its_own_name():
    with pytest.raises(ValueError, match="observer Robust needs a learner with linear"):
        mt.teachers.robust().start(problems.problem(learner=mt.LogisticLearner(0.1)))
