from dataclasses import replace

import numpy as np
import pytest

import mtcontrol as mt
from mtcontrol.controllers import Greedy, Surrogate
from mtcontrol.observers import FullState, Outputs
from mtcontrol.spaces import RescalablePool
from tests.support.logistic import LEARNERS, MOMENTUM, PLAIN, every_example, pool_problem


@pytest.mark.parametrize(("sparse", "labelled"), [(False, True), (True, False)])
@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_scores_from_outputs_alone_match_the_true_learners_steps(learner, sparse, labelled):
    problem = pool_problem(learner, sparse=sparse, labelled=labelled)
    x, y = every_example(problem.examples)
    state = learner.init(np.linspace(-1, 1, 6))
    lesson = mt.teachers.surrogate().start(problem, initial=x[0] @ state.weights)
    for step in range(5):
        after = learner.step(state.map(lambda values: np.broadcast_to(values, x.shape)), x, y)
        own, best = (np.log1p(np.exp(-y * (x @ w))) for w in (state.weights, problem.target))
        scores = 2 * (own - best) - np.sum((after.weights - state.weights) ** 2, axis=-1) / 0.3
        np.testing.assert_allclose(lesson.candidates().scores, scores.max(axis=0), atol=1e-10)
        example = lesson.ask()
        assert scores[int(not labelled and example.y < 0), example.index] > scores.max() - 1e-10
        state = learner.step(state, example.x, example.y)
        # Outputs that were lost are predicted, which with the right model is exact.
        lesson.tell(None if step == 2 else x[0] @ state.weights)


def test_for_the_plain_learner_it_is_a_lower_bound():
    lesson = mt.teachers.omniscient().start(pool_problem(PLAIN), initial=np.linspace(-2, 2, 6))
    bound, true = (c.candidates(lesson.belief, lesson.context) for c in (Surrogate(), Greedy()))
    assert (bound.scores <= true.scores + 1e-12).all()
    assert (bound.scores < true.scores - 0.1).any()


def test_it_chooses_alike_from_the_outputs_and_from_the_weights():
    problem = pool_problem(MOMENTUM, repeats=False)
    a, b = (
        mt.simulate(problem, mt.Teacher(observer, Surrogate()), 24, runs=2, rng=0).indices
        for observer in (Outputs(), FullState())
    )
    np.testing.assert_array_equal(a, b)
    np.testing.assert_array_equal(np.sort(a), [range(24)] * 2)


def test_exploration_decays_and_then_ends():
    problem, runs = pool_problem(PLAIN, rows=300), 300
    # A learner that hardly moves has the same best row throughout.
    problem = replace(problem, learner=replace(PLAIN, rate=1e-9))
    teacher = mt.Teacher(Outputs(), Surrogate(exploration=0.7, explore_until=3))
    rows = mt.simulate(problem, teacher, 5, runs=runs, rng=0, initial=np.ones(6)).indices
    best = mt.simulate(problem, mt.teachers.surrogate(), 1, initial=np.ones(6)).indices.item()
    share = (rows != best).mean(axis=0)
    np.testing.assert_allclose(share[:4], 0.7 ** np.arange(4), atol=3 * np.sqrt(0.25 / runs))
    assert share[4] == 0


@pytest.mark.parametrize(
    ("change", "observer", "message"),
    [
        ({}, None, "needs an observer"),
        ({"learner": mt.QuadraticLearner(0.01)}, Outputs(), "needs a LogisticLearner"),
        ({"examples": mt.Box(-1, 1, dim=6)}, FullState(), "needs a Pool"),
        ({"examples": RescalablePool(np.eye(6))}, FullState(), "Surrogate needs a Pool"),
        ({"examples": RescalablePool(np.eye(6))}, Outputs(), "Outputs needs a Pool"),
    ],
)
def test_blocks_that_do_not_fit_are_refused(change, observer, message):
    with pytest.raises(ValueError, match=message):
        mt.simulate(replace(pool_problem(PLAIN), **change), mt.Teacher(observer, Surrogate()), 1)


@pytest.mark.parametrize("options", [{"exploration": 1.5}, {"explore_until": -1}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Surrogate(**options)
