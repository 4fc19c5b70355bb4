"""The core holds a user's LMS learner, a learner with its own output, and another goal."""

from dataclasses import replace

import numpy as np
import pytest
from filterpy.kalman import ExtendedKalmanFilter
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.learners import LearnerState
from tests.support import problems
from tests.support.learners import LINEAR, response_to_start, weights_after


class OwnLMS:
    def rates(self, x):
        return np.full((len(x), 1), 0.05)

    def init(self, weights):
        return LearnerState(weights)

    def step(self, state, x, y):
        residual = (state.weights * x).sum(axis=-1) - y
        return LearnerState(state.weights - self.rates(x) * residual[:, None] * x)

    def dynamics(self, state, x):
        B = self.rates(x) * x
        return np.eye(x.shape[1]) - B[:, :, None] * x[:, None], B


PLANNER = mt.Teacher(mt.observers.Kalman(), mt.controllers.Planner(5))


@pytest.mark.parametrize("teacher", [PLANNER, mt.teachers.adaptive(rate=(0.01, 0.1))])
def test_a_users_lms_learner_is_served_as_ours_is(teacher):
    own, ours = (
        mt.simulate(problems.problem(problems.pool(), learner=each), teacher, 6, runs=2, rng=0)
        for each in (OwnLMS(), mt.QuadraticLearner(0.05))
    )
    assert_array_equal(own.indices, ours.indices)
    assert_allclose(own.means, ours.means, atol=1e-12)


def test_one_that_differs_on_the_spaces_own_examples_is_filtered_by_its_matrices():
    class Pinned(OwnLMS):
        def rates(self, x):
            return np.where((x[:, :1] == 1) & (x[:, 1:2] < -1.9), 0.08, 0.05)

    problem = problems.problem(learner=Pinned())
    with pytest.raises(ValueError, match="is linear, but"):
        PLANNER.start(problem)
    result = mt.simulate(problem, mt.teachers.smtl(), 5, initial=problem.prior.mean, rng=0)
    assert (result.examples[..., 1] < -1.9).any()
    assert_allclose(result.means, result.states)


class TanhUnit:
    """o = a·tanh(wᵀx), with one weight more than there are features."""

    def count_weights(self, dim):
        return dim + 1

    def compute_output(self, weights, x):
        return weights[:, -1] * np.tanh((weights[:, :-1] * x).sum(axis=-1))

    def init(self, weights):
        return LearnerState(weights)

    def step(self, state, x, y):
        a, hidden = state.weights[:, -1:], np.tanh((state.weights[:, :-1] * x).sum(-1))[:, None]
        slope = np.hstack([a * (1 - hidden**2) * x, hidden])
        return LearnerState(state.weights - 0.1 * (a * hidden - y[:, None]) * slope)


POOL = problems.pool(12)
UNIT = mt.Problem(TanhUnit(), [0.5, -1, 0.3, 1.5], POOL, channel=mt.Channel(1e-2))
METRIC = problems.covariance(3)


def best_pair(problem, start, x, y, cost):
    """The row and the label that a brute-force search would show after these examples."""
    pairs = [(row, label) for row in range(len(POOL)) for label in (1, -1)]
    return min(pairs, key=lambda pair: cost(np.vstack([x, POOL.X[pair[0]]]), np.r_[y, pair[1]]))


@pytest.mark.parametrize(
    "problem",
    [UNIT]
    + [
        replace(problems.problem(POOL, learner=learner), goal=mt.goals.Distance(METRIC))
        for learner in (None, mt.MomentumLearner(0.3, 0.5), LINEAR["own"])
    ],
)
def test_the_omniscient_teacher_lowers_the_goal_most(problem, tmp_path):
    mt.simulate(problem, mt.teachers.omniscient(), 4, rng=1).save(tmp_path / "result")
    result, metric = mt.load(tmp_path / "result"), problem.goal.metric
    metric = np.eye(4) if metric is None else metric
    start, x, y = result.states[0, 0], result.examples[0], result.labels[0]

    def cost(x, y):
        e = weights_after(problem.learner, start, x, y)[-1] - problem.target
        return e @ metric @ e

    for step in range(4):
        shown = result.indices[0, step], y[step]
        assert shown == best_pair(problem, start, x[:step], y[:step], cost)
        assert result.error[0, step + 1] ** 2 == pytest.approx(cost(x[: step + 1], y[: step + 1]))


def test_smtl_lowers_the_expected_error_in_a_metric_most():
    problem = replace(problems.problem(POOL), goal=mt.goals.Distance(METRIC))
    result, prior = mt.simulate(problem, mt.teachers.smtl(), 4, rng=0), problem.prior
    x, y = result.examples[0], result.labels[0]

    def cost(x, y):
        offset, loading = (each[-1] for each in response_to_start(problem.learner, x, y))
        e = offset + loading @ prior.mean - problem.target
        return e @ METRIC @ e + np.trace(METRIC @ loading @ prior.covariance @ loading.T)

    for step in range(4):
        assert (result.indices[0, step], y[step]) == best_pair(problem, 0, x[:step], y[:step], cost)
    assert result.expected_squared_error[0, -1] == pytest.approx(cost(x, y))


def test_a_metric_is_in_the_teachers_space_also_for_a_classroom():
    room = mt.Classroom([mt.QuadraticLearner(0.05), mt.QuadraticLearner(0.1)])
    plain, mapped = (
        mt.simulate(
            replace(problems.problem(POOL, learner=room, map=G), goal=mt.goals.Distance(METRIC)),
            mt.teachers.smtl_f(),
            3,
            rng=0,
        )
        for G in (None, problems.orthonormal(3))
    )
    assert_allclose(mapped.error, plain.error)
    assert_allclose(np.sqrt(np.mean(mapped.member_errors**2, axis=-1)), plain.error)


def test_what_cannot_serve_a_metric_says_so():
    problem = replace(problems.problem(), goal=mt.goals.Distance(METRIC))
    noisy = replace(problem, channel=mt.Channel(0.1, example_noise=0.1))
    logistic = replace(problem, learner=mt.LogisticLearner(0.1), examples=POOL)
    for call in (
        lambda: PLANNER.start(problem),
        lambda: mt.teachers.robust().start(noisy),
        lambda: mt.simulate(logistic, mt.teachers.surrogate(), 0),
        lambda: mt.minimum_time(problem, [0, 0, 0], 0.1),
        lambda: mt.simulate(problem, mt.teachers.smtl(), 1).terms,
        lambda: mt.analysis.certify(problem).upper_bound(3),
    ):
        with pytest.raises(ValueError, match="has a metric"):
            call()


def test_scores_and_labels_come_from_the_learners_own_output():
    kf = ExtendedKalmanFilter(4, 1)
    kf.x, kf.P, kf.Q, kf.R = (
        np.array([0.3, -0.2, 0.4, 1.0]),
        1e-3 * np.eye(4),
        1e-8 * np.eye(4),
        1e-2,
    )
    problem = replace(UNIT, target=[0.5, -1, 0.3, -1.5], prior=mt.Gaussian(kf.x, kf.P))
    teacher = mt.Teacher(mt.observers.FilterPy(kf), mt.controllers.Random())
    result = mt.simulate(problem, teacher, 20, runs=10, rng=0)
    x, after = result.examples.reshape(-1, 3), result.states[:, 1:].reshape(-1, 4)
    noise = result.feedback.ravel() - TanhUnit().compute_output(after, x)
    assert noise.std() == pytest.approx(0.1, rel=0.15)
    assert_array_equal(result.labels.ravel(), -np.sign(x @ problem.target[:3]))
    assert mt.analysis.nis(result, confidence=0.999).consistent


def test_accuracy_takes_a_users_output_until_the_result_is_saved(tmp_path):
    result = mt.simulate(replace(UNIT, target=[0.5, -1, 0.3, -1.5]), mt.teachers.random(), 3, rng=0)
    X, y = POOL.X, np.sign(POOL.X[:, 0])
    outputs = TanhUnit().compute_output(np.tile(result.states[0, -1], (len(X), 1)), X)
    assert result.accuracy(X, y)[0, -1] == np.mean(np.sign(outputs) == y)
    result.save(tmp_path / "result")
    with pytest.raises(ValueError, match="a file holds no code"):
        mt.load(tmp_path / "result").accuracy(X, y)


def test_what_needs_a_linear_output_says_so():
    for teacher in (mt.teachers.bayesian(), mt.teachers.imitation(), mt.teachers.surrogate()):
        with pytest.raises(ValueError, match="computes its own"):
            mt.simulate(UNIT, teacher, 1)
    with pytest.raises(ValueError, match="computes its own"):
        replace(UNIT, channel=mt.Channel(map=np.eye(3)))
    mt.testing.check_learner(TanhUnit(), cases=5)


def test_the_plots_draw_a_metrics_own_terms():
    problem = replace(problems.problem(POOL), goal=mt.goals.Distance(METRIC))
    result = mt.simulate(problem, mt.teachers.smtl(), 2, rng=0)
    assert "goal" in mt.plots.error(result).get_ylabel()
    lines = {line.get_label(): line.get_ydata() for line in mt.plots.error_sources(result).lines}
    assert lines["uncertainty"][0] == pytest.approx(np.trace(METRIC @ problem.prior.covariance))
    pyplot.close("all")
