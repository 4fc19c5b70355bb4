"""A loss as the goal, a cost for each example, and the baselines that have no goal."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol import teachers
from mtcontrol.controllers import Cautious, Greedy
from mtcontrol.goals import Distance, Loss
from tests.support import problems
from tests.support.learners import LOSSES, OPTIMISERS, REAL, problem_on

POOL, DATA = problems.pool(labelled=True), problems.pool(25, labelled=True, seed=1)
LOGISTIC = problems.problem(POOL, learner=mt.LogisticLearner(0.5))
BY_LOSS = replace(problems.problem(POOL), target=None, goal=Loss(DATA.X, DATA.y))


@pytest.mark.parametrize("name", LOSSES)
def test_greedy_picks_the_example_after_which_the_loss_is_least(name):
    (loss, labels), y = LOSSES[name], np.maximum(DATA.y, 0) if name == "softmax" else DATA.y
    learner, labels = (
        mt.GradientLearner(loss, OPTIMISERS["sgd"]),
        labels if name == "softmax" else POOL.labels,
    )
    problem = replace(
        problem_on(problems.pool(labels=labels), learner), target=None, goal=Loss(DATA.X, y)
    )
    result = mt.simulate(problem, teachers.omniscient(), 3, rng=0)
    for w, error in zip(result.states[0], result.error[0, 1:], strict=False):
        after = [
            learner.step(learner.init(w), x, label).weights
            for x in problem.examples.X
            for label in labels.options
        ]
        assert error == pytest.approx(min(loss.value(DATA.X @ each.T, y).mean() for each in after))


def test_the_quadratic_loss_under_a_belief_is_a_distance_from_its_minimum():
    best, metric = np.linalg.lstsq(DATA.X, DATA.y)[0], DATA.X.T @ DATA.X / 50
    distance = replace(BY_LOSS, target=best, goal=Distance(metric))
    ours, theirs = (
        mt.simulate(each, teachers.smtl_f(), 10, runs=2, rng=0) for each in (BY_LOSS, distance)
    )
    assert_array_equal(ours.indices, theirs.indices)
    assert_allclose(ours.error, theirs.error**2 + np.mean((DATA.X @ best - DATA.y) ** 2) / 2)
    assert mt.analysis.nis(ours).consistent
    assert_allclose(mt.replay(ours, BY_LOSS, mt.observers.Kalman()).means, ours.means)
    assert mt.analysis.smoothed_start(ours).mean.shape == (2, 3)


def test_behind_a_map_the_data_are_in_the_teachers_space():
    mapped = replace(BY_LOSS, channel=mt.Channel(1e-2, map=problems.orthonormal(3)))
    assert_allclose(
        *(mt.simulate(each, teachers.smtl_f(), 5, rng=0).error for each in (mapped, BY_LOSS))
    )


def test_answers_alone_lower_a_loss_and_a_tolerance_stops_at_it():
    y = np.sign(POOL.X @ [2, -1, 1])
    problem = replace(LOGISTIC, examples=mt.Pool(POOL.X, y), target=None, goal=Loss(POOL.X, y))
    results = mt.compare(
        problem,
        {"ours": teachers.bayesian(), "random": teachers.random()},
        40,
        runs=3,
        rng=0,
        tolerance=0.5,
    )
    assert results["ours"].lengths.sum() < results["random"].lengths.sum()
    assert (results["ours"].error[:, -1] <= 0.5).all()


def price(x, y):
    return 0.05 * x @ x + 0.01 * (y > 0)


@pytest.mark.parametrize("examples", [POOL, problems.pool()], ids=str)
@pytest.mark.parametrize("learner", [mt.QuadraticLearner(0.3), mt.LogisticLearner(0.5)], ids=str)
@pytest.mark.parametrize(
    "goal", [Distance(), Distance(problems.covariance(3))], ids=["plain", "metric"]
)
def test_a_cost_is_taken_off_each_examples_improvement(goal, learner, examples):
    problem, w = (
        replace(problems.problem(examples, learner=learner), goal=goal),
        np.array([1, -2, 0.5]),
    )
    found = (
        mt.Teacher(mt.observers.FullState(), Greedy(cost=price))
        .start(problem, initial=w)
        .candidates()
    )
    M = np.eye(3) if goal.metric is None else goal.metric

    def net(x, y):
        before, after = (
            w - problem.target,
            learner.step(learner.init(w), x, y).weights - problem.target,
        )
        return before @ M @ before - after @ M @ after - price(x, y)

    labels = [[-1, 1]] * len(examples) if examples.y is None else examples.y[:, None]
    expected = [max(net(x, y) for y in own) for x, own in zip(examples.X, labels, strict=True)]
    assert_allclose(learner.rate * found.scores, expected)


@pytest.mark.parametrize("kind", [Greedy, Cautious])
def test_on_a_ball_a_cost_of_length_shortens_the_example(kind):
    problem = problems.problem(mt.Ball(2, dim=3))
    costs = None, lambda x, y: 0.02 * (x @ x) ** 2
    free, charged = (
        mt.Teacher(mt.observers.Kalman(), kind(cost=c)).start(problem).ask().x for c in costs
    )
    assert 0 < np.linalg.norm(charged) < 0.9 * np.linalg.norm(free)


def test_the_baselines_go_by_the_loss_or_the_margin():
    def first_rows(teacher, steps, runs=1):
        slow = replace(LOGISTIC, learner=mt.LogisticLearner(1e-9))
        return mt.simulate(slow, teacher, steps, runs=runs, initial=[3, -4, 2], rng=0).indices

    outputs = POOL.X @ [3, -4, 2]
    losses = np.log1p(np.exp(-POOL.y * outputs))
    assert first_rows(teachers.hardest_first(), 2).tolist() == [[losses.argmax()] * 2]
    assert first_rows(teachers.uncertainty(), 1) == np.abs(outputs).argmin()
    assert_array_equal(first_rows(teachers.easiest_first(), 80)[0], np.tile(losses.argsort(), 2))
    drawn = np.bincount(first_rows(teachers.drawn_by_loss(), 100, 30).ravel(), minlength=40)
    assert_allclose(drawn / 3000, losses / losses.sum(), atol=0.015)


def test_uncertainty_among_classes_is_the_gap_between_the_two_greatest_outputs():
    loss, labels = LOSSES["softmax"]
    problem = problem_on(problems.pool(labels=labels), mt.GradientLearner(loss, OPTIMISERS["sgd"]))
    result = mt.simulate(problem, teachers.uncertainty(), 1, rng=0)
    outputs = np.sort(problem.examples.X @ result.states[0, 0].T)
    assert result.indices[0, 0] == (outputs[:, -1] - outputs[:, -2]).argmin()
    assert result.labels[0, 0] == (problem.target @ result.examples[0, 0]).argmax()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: replace(LOGISTIC, target=None), "target must be the weights"),
        (lambda: Loss(DATA.X, DATA.y[1:]), "y must have shape"),
        (lambda: replace(LOGISTIC, goal=Loss(DATA.X[:, :2], DATA.y)), "the goal's X"),
        (lambda: replace(LOGISTIC, goal=Loss(DATA.X, DATA.y + 1)), "the goal's y"),
        (
            lambda: replace(LOGISTIC, goal=Loss(DATA.X, DATA.y, loss=mt.losses.Softmax())),
            "does not take",
        ),
        (lambda: replace(BY_LOSS, learner=mt.learners.TrialLearner(1, rule="mistakes")), "loss="),
        (lambda: replace(BY_LOSS, learner=mt.Classroom([BY_LOSS.learner])), "classroom"),
        (lambda: mt.analysis.certify(BY_LOSS), "goal is a loss"),
        (lambda: mt.minimum_time(BY_LOSS, [0, 0, 0], 0.1), "goal is a loss|target"),
        (
            lambda: mt.Teacher(mt.observers.Kalman(), mt.controllers.Planner(3)).start(BY_LOSS),
            "goal is a loss",
        ),
        (
            lambda: teachers.random().start(replace(BY_LOSS, examples=problems.pool())),
            "pool with labels",
        ),
        (lambda: mt.simulate(BY_LOSS, teachers.smtl_f(), 2).terms, "goal of .* is a loss"),
        (lambda: mt.plots.error_sources(mt.simulate(BY_LOSS, teachers.smtl_f(), 2)), "is a loss"),
        (lambda: mt.explore(BY_LOSS), "must have a target"),
        (lambda: Greedy(cost=0.1), "cost must be a function"),
        (
            lambda: (
                mt.Teacher(mt.observers.Kalman(), Greedy(cost=lambda x, y: x)).start(BY_LOSS).ask()
            ),
            "value of cost",
        ),
        (lambda: mt.simulate(problems.problem(), teachers.hardest_first(), 1), "needs a Pool"),
        (
            lambda: mt.simulate(
                problems.problem(problems.pool(labels=REAL)), teachers.uncertainty(), 1
            ),
            "no uncertainty",
        ),
    ],
)
def test_what_cannot_serve_says_so_at_the_start(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()
