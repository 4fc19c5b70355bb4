from dataclasses import dataclass, replace

import numpy as np
import pytest
from filterpy.kalman import KalmanFilter
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.learners import MiniBatch
from mtcontrol.teachers import bayesian, omniscient, random, smtl_f
from tests.support import problems
from tests.support.learners import CLASSES, LINEAR, LOSSES, OPTIMISERS, SometimesProbing, problem_on

POOL = problems.pool(labelled=True)


@pytest.mark.parametrize("optimiser", OPTIMISERS)
@pytest.mark.parametrize("loss", ["quadratic", "softmax"])
def test_it_gives_the_optimiser_the_mean_gradient_of_each_full_batch(loss, optimiser):
    (loss, labels), optimiser = LOSSES[loss], OPTIMISERS[optimiser]
    problem = problem_on(
        problems.pool(labels=labels), MiniBatch(mt.GradientLearner(loss, optimiser), 3)
    )
    result = mt.simulate(problem, mt.Teacher(None, SometimesProbing()), 14, runs=3, rng=0)
    for states, examples, y in zip(result.states, result.examples, result.labels, strict=True):
        w, gradients, memory = states[0], [], optimiser.init(states[0].ravel())
        for x, label, after in zip(examples, y, states[1:], strict=True):
            if not np.isnan(label):
                gradients.append(np.multiply.outer(loss.slope(w @ x, label), x).ravel())
            if len(gradients) == 3:
                change, memory = optimiser.update(np.mean(gradients, axis=0), memory, w.ravel())
                w, gradients = w + change.reshape(w.shape), []
            assert_allclose(after, w, atol=1e-12)


@pytest.mark.parametrize(
    "teacher", [smtl_f(), bayesian(), mt.Teacher(mt.observers.Kalman(), mt.controllers.Planner(4))]
)
def test_a_batch_of_one_is_the_learner_itself(teacher):
    problem = problems.problem(POOL)
    wrapped = replace(problem, learner=MiniBatch(problem.learner, 1))
    assert_array_equal(
        *(mt.simulate(each, teacher, 8, rng=0).states for each in (problem, wrapped))
    )


@pytest.mark.parametrize("examples", [POOL, None], ids=["pool", "box"])
def test_the_kalman_filter_is_filterpys_with_a_vector_measurement(examples):
    """A batch's last score comes after its update, so it stands with the next batch's others."""
    problem = problems.problem(examples, learner=MiniBatch(mt.QuadraticLearner(0.1), 4))
    result = mt.simulate(problem, smtl_f(), 15, rng=0)
    X, y, scores = result.examples[0], result.labels[0], result.feedback[0]
    kf = KalmanFilter(3, 4, 4)
    kf.x, kf.P = problem.prior.mean[:, None], np.array(problem.prior.covariance)
    H, s = np.vstack([np.zeros(3), X]), np.r_[0, scores]
    for start in range(0, 16, 4):
        kf.update(s[start : start + 4, None], 1e-2 * np.eye(4), H[start : start + 4])
        assert_allclose(result.means[0, start + 3], kf.x[:, 0], atol=1e-9)
        assert_allclose(result.covariances[0, start + 3], kf.P, atol=1e-9)
        if len(batch := X[start : start + 4]) == 4:
            kf.predict(
                y[start : start + 4, None], 0.025 * batch.T, np.eye(3) - 0.025 * batch.T @ batch, 0
            )


@pytest.mark.parametrize(
    "learner",
    [LINEAR["heavy"], mt.QuadraticLearner(0.3), mt.AttentiveLearner(0.2, 0.5, 0.8)],
    ids=str,
)
def test_greedy_picks_the_row_after_which_the_pending_update_is_best(learner):
    problem = problems.problem(POOL, learner=(batched := MiniBatch(learner, 3)))
    result = mt.simulate(problem, omniscient(), 9, rng=0)
    w, memory = result.states[0, 0], learner.optimiser.init(result.states[0, 0])
    for batch in result.indices[0].reshape(3, 3):
        gradients = batched.loss.slope(POOL.X @ w, POOL.y)[:, None] * POOL.X
        for slot, row in enumerate(batch):
            updates = [
                learner.optimiser.update((gradients[batch[:slot]].sum(0) + g) / 3, memory, w)
                for g in gradients
            ]
            errors = np.array(
                [np.linalg.norm(w + change - problem.target) for change, _ in updates]
            )
            errors[batch[:slot]] = np.inf
            assert row == errors.argmin()
        w, memory = w + updates[row][0], updates[row][1]


def test_under_an_uncertain_belief_the_closed_form_agrees_with_trying_each_row():
    problem = problems.problem(POOL, learner=MiniBatch(LINEAR["heavy"], 3))
    tried = replace(problem, goal=mt.goals.Distance(np.eye(3)))
    assert_array_equal(
        *(mt.simulate(p, smtl_f(), 12, runs=2, rng=0).indices for p in (problem, tried))
    )


@pytest.mark.parametrize(
    "teacher", [smtl_f(), random(), mt.teachers.hardest_first(), bayesian(rate=(0.05, 0.2))]
)
def test_no_row_is_twice_in_a_batch_and_rows_come_back_after_it(teacher, tmp_path):
    problem = problems.problem(
        problems.pool(5, labelled=True), learner=MiniBatch(mt.QuadraticLearner(0.1), 4)
    )
    batches = mt.simulate(problem, teacher, 20, runs=2, rng=0).indices.reshape(-1, 4)
    assert [len(set(batch)) for batch in batches.tolist()] == [4] * 10


def test_a_pool_that_is_smaller_than_the_batch_is_gone_through_again():
    problem = problems.problem(problems.pool(2), learner=MiniBatch(mt.QuadraticLearner(0.1), 4))
    assert np.bincount(mt.simulate(problem, omniscient(), 8, rng=0).indices[0]).tolist() == [4, 4]


def test_smtl_f_ends_far_below_random():
    rng = np.random.default_rng(0)
    X, target = rng.normal(size=(300, 10)), rng.normal(size=10) / 10**0.5
    learner, channel = MiniBatch(mt.QuadraticLearner(0.1), 5), mt.Channel(1e-3)
    problem = mt.Problem(learner, target, mt.Pool(X), channel=channel)
    ours, theirs = (
        mt.simulate(problem, t, 100, runs=5, rng=0).error[:, -1] for t in (smtl_f(), random())
    )
    assert ours.mean() < theirs.mean() / 10


@dataclass(frozen=True)
class Accumulating:
    def init(self, weights):
        return np.zeros_like(weights), np.zeros(weights.shape[:-1], int)

    def update(self, gradient, state, weights):
        total, full = state[0] + gradient, (state[1] % 8 == 7)[..., None]
        return -0.01 * total * full, (total * ~full, state[1] + 1)


@pytest.mark.parametrize("examples", [POOL, mt.Ball(1, dim=3)], ids=str)
def test_an_optimiser_that_collects_gradients_itself_is_warned_of(examples):
    problem = problems.problem(
        examples, learner=mt.GradientLearner(mt.losses.Logistic(), Accumulating())
    )
    with pytest.warns(UserWarning, match="no example changes the goal.*MiniBatch"):
        mt.simulate(problem, omniscient(), 1, rng=0)


class OwnStep(mt.QuadraticLearner):
    pass


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: MiniBatch(mt.QuadraticLearner(0.1), 0), "size"),
        (lambda: MiniBatch(OwnStep(0.1), 2), "learner must be"),
        (lambda: MiniBatch(MiniBatch(mt.QuadraticLearner(0.1), 2), 2), "learner must be"),
        (lambda: mt.Classroom([MiniBatch(mt.QuadraticLearner(0.1), 2)]), "mini-batches"),
        (
            lambda: problem_on(problems.pool(labels=CLASSES), MiniBatch(mt.LogisticLearner(1), 2)),
            "binary labels",
        ),
        (
            lambda: mt.teachers.adaptive((0.01, 0.1)).start(
                problems.problem(learner=MiniBatch(mt.QuadraticLearner(0.1), 2))
            ),
            "Adaptive needs",
        ),
    ],
)
def test_bad_input_is_refused_by_name(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()
