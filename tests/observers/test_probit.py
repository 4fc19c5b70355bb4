from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import norm

import mtcontrol as mt
from mtcontrol.experiments.gaussians import trials
from mtcontrol.teachers import bayesian
from tests.support import problems
from tests.support.learners import (
    LINEAR,
    LOSSES,
    OPTIMISERS,
    REAL,
    SometimesProbing,
    problem_on,
)

POOL = mt.Pool([[0.5, 1.5, -1], [-1, 0.2, 1.3]], [1, -1])


def samples(problem, count=300_000):
    rng = np.random.default_rng(0)
    return rng.multivariate_normal(problem.prior.mean, problem.prior.covariance, count)


@pytest.mark.parametrize(("answer", "flip", "softness"), [(1, 0, 0), (-1, 0.2, 0), (1, 0.1, 0.5)])
def test_a_first_answer_gives_the_moments_of_the_posterior(answer, flip, softness):
    problem = problems.problem(POOL, learner=mt.LogisticLearner(1e-9), flip_probability=flip)
    lesson, w = bayesian(softness=softness).start(problem), samples(problem)
    agrees = norm.cdf(answer * w @ lesson.ask().x / (softness**0.5 or 1e-12))
    lesson.tell(answer)
    weights = flip + (1 - 2 * flip) * agrees
    assert_allclose(lesson.belief.mean, np.average(w, axis=0, weights=weights), atol=0.004)
    assert_allclose(lesson.belief.covariance, np.cov(w.T, aweights=weights), atol=0.004)


LEARNERS = {
    "logistic": mt.LogisticLearner(0.8),
    "momentum and decay": mt.GradientLearner(
        mt.losses.Logistic(), mt.optimisers.SGD(0.5, momentum=0.7, weight_decay=0.3)
    ),
    "adam": mt.GradientLearner(mt.losses.Logistic(), mt.optimisers.Adam(0.2)),
}


@pytest.mark.parametrize("name", LEARNERS)
def test_without_answers_it_follows_a_crowd_of_learners(name):
    problem = problems.problem(POOL, learner=(learner := LEARNERS[name]))
    lesson, crowd = bayesian().start(problem), learner.init(samples(problem))
    for _ in range(3):
        crowd = learner.step(crowd, lesson.ask().x, lesson.ask().y)
        lesson.tell(None)
    near = 0.03 if name == "adam" else 0.006
    assert_allclose(lesson.belief.mean, crowd.weights.mean(axis=0), atol=near)
    assert_allclose(lesson.belief.covariance, np.cov(crowd.weights.T), atol=near)


@pytest.mark.parametrize("name", ["heavy", "scheduled"])
def test_without_answers_a_linear_learner_is_predicted_exactly(name):
    problem = problems.problem(learner=LINEAR[name], loss_probability=1)
    teacher = mt.Teacher(mt.observers.Probit(process_noise=1e-3), SometimesProbing())
    result = mt.simulate(problem, teacher, 8, runs=3, rng=0)
    exact = mt.replay(result, problem, mt.observers.OpenLoop(1e-3))
    assert_allclose(result.means, exact.means, atol=1e-12)
    assert_allclose(result.covariances, exact.covariances, atol=1e-12)


@pytest.mark.parametrize("kind", [mt.Pool, mt.RescalablePool])
@pytest.mark.parametrize(
    "learner",
    [
        mt.LogisticLearner(0.8),
        mt.MomentumLearner(0.8, 0.7),
        mt.learners.TrialLearner(0.8, forgetting=0.3),
    ],
)
def test_the_scores_are_the_mean_fall_over_the_belief(learner, kind):
    problem = problems.problem(kind(POOL.X, POOL.y), learner=learner)
    found, w = bayesian().start(problem).candidates(), samples(problem)
    for x, y, score in zip(found.scales[:, None] * POOL.X, POOL.y, found.scores, strict=True):
        after = learner.step(learner.init(w), x, y).weights
        falls = np.sum((w - problem.target) ** 2 - (after - problem.target) ** 2, axis=1)
        assert 0.8 * score == pytest.approx(
            falls.mean(), abs=4 * falls.std() / len(w) ** 0.5 + 1e-12
        )


@pytest.mark.parametrize("optimiser", ["sgd", "scheduled", "adam", "attention"])
@pytest.mark.parametrize("loss", ["quadratic", "logistic", "hinge"])
def test_it_teaches_any_gradient_learner_better_than_no_answers_do(loss, optimiser):
    problem = problem_on(
        problems.pool(), mt.GradientLearner(LOSSES[loss][0], OPTIMISERS[optimiser])
    )
    deaf = replace(problem, channel=mt.Channel(loss_probability=1))
    teachers = {"ours": bayesian(), "deaf": (deaf, bayesian())}
    ours, deaf = mt.compare(problem, teachers, 25, runs=20, rng=0).values()
    assert ours.error[:, -1].mean() < deaf.error[:, -1].mean() < ours.error[:, 0].mean()


def test_in_a_region_no_sampled_example_beats_its_choice():
    problem, rng = problems.problem(learner=LEARNERS["logistic"]), np.random.default_rng(0)
    rows = [bayesian().start(problem).ask().x, *(problem.examples.sample(rng) for _ in range(2000))]
    assert bayesian().start(replace(problem, examples=mt.Pool(rows))).ask().index == 0


def test_a_sparse_pool_gives_the_same_lesson():
    X = sparse.random(60, 40, density=0.06, rng=0, format="csr")
    dense, thin = (
        mt.simulate(
            problems.problem(mt.Pool(each), learner=LEARNERS["logistic"]), bayesian(), 8, rng=0
        )
        for each in (X.toarray(), X)
    )
    assert_array_equal(thin.indices, dense.indices)
    assert_allclose(mt.Pool(X).quadratic_forms(C := dense.covariances[0, -1]), np.diag(X @ C @ X.T))


@pytest.mark.parametrize("flip", [0, 0.1])
@pytest.mark.thorough
def test_on_the_gaussians_it_is_well_above_black_box_amt_and_is_honest(flip):
    trial = replace(trials(10, 1, 0)[0], channel=mt.Channel(flip_probability=flip))
    teachers = {"ours": bayesian(), "theirs": mt.teachers.black_box_amt()}
    results = mt.compare(trial.problem(mt.LogisticLearner(0.04)), teachers, 50, runs=20, rng=0)
    ours, theirs = (result.accuracy(trial.X, trial.y)[:, -1].mean() for result in results.values())
    assert ours > theirs + 0.05
    assert mt.analysis.nees(results["ours"]).coverage > 0.85


def test_answers_that_contradict_each_other_leave_the_belief_sound():
    lesson = bayesian().start(problems.problem(POOL, learner=mt.LogisticLearner(1e-3)))
    for step in range(300):
        lesson.ask()
        lesson.tell((-1) ** step)
    assert np.abs(lesson.belief.mean).max() < 5
    assert np.linalg.eigvalsh(lesson.belief.covariance)[0] > -1e-12


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: bayesian(flip_probability=2), "flip_probability"),
        (lambda: bayesian(softness=-1), "softness"),
        (lambda: bayesian(process_noise=np.eye(2)).start(problems.problem()), "process_noise"),
        (lambda: bayesian().start(problems.problem(problems.pool(labels=REAL))), "yes-or-no"),
        (lambda: bayesian(temperature=-1), "temperature"),
        (lambda: bayesian(rate=(0, 1)), "rate"),
        (
            lambda: bayesian(rate=(0.1, 1)).start(problems.problem(learner=LINEAR["scheduled"])),
            "rate",
        ),
    ],
)
def test_bad_input_is_refused_by_name(make, words):
    with pytest.raises(ValueError, match=words):
        make()
