import math
from dataclasses import replace

import numpy as np
import pytest

import mtcontrol as mt
from tests.support.problems import orthonormal, paired_problem, pool, problem

START = np.array([0.9, -0.6, 0.4])


@pytest.mark.parametrize(
    "space",
    [mt.Box(-2, 2.5, dim=3, bias=True), mt.Ball(2.5, dim=3), pool(), pool(80, repeats=False)],
    ids=["box", "ball", "pool", "no repeats"],
)
def test_the_sequence_arrives_and_is_no_longer_than_greedys(space):
    setting = problem(space, rate=0.12)
    result = mt.minimum_time(setting, START, 0.3)
    greedy = mt.simulate(setting, mt.teachers.omniscient(), 80, initial=START, tolerance=0.3)

    weights = START
    for x, y, index in zip(result.examples[0], result.labels[0], result.indices[0], strict=True):
        space.admit(mt.Example(x, y, index=None if index < 0 else index))
        weights = weights - 0.12 * (weights @ x - y) * x
    assert np.linalg.norm(weights - setting.target) <= 0.3
    assert result.lengths.tolist() == [result.steps]
    assert result.steps <= greedy.lengths[0]
    assert getattr(space, "repeats", True) or len(set(result.indices[0])) == result.steps


def test_one_dimension_has_a_closed_form():
    """With |x| ≤ 1 and θ̂ < 1/2, the longest step towards θ = 0.45 is x = y = 1."""
    setting = mt.Problem(mt.QuadraticLearner(0.02), [0.45], mt.Box(-1, 1, dim=1))
    fewest = math.ceil(math.log((1 - 0.449) / (1 + 2)) / math.log(0.98))
    assert mt.minimum_time(setting, [-2], 0.001).steps == fewest > 64


def test_it_arrives_where_greedy_stalls():
    """A pinned example always moves the learner here, so greedy never settles."""
    setting = mt.Problem(mt.QuadraticLearner(0.2), [0.1, 0.2], mt.Box(-1, 1, dim=2, bias=True))
    greedy = mt.simulate(setting, mt.teachers.omniscient(), 64, initial=[1, -1])
    assert greedy.error.min() > 1e-4 >= mt.minimum_time(setting, [1, -1], 1e-4).error[0, -1]


def test_a_learner_that_is_there_needs_no_example():
    result = mt.minimum_time(problem(), problem().target, 1e-9)
    assert (result.steps, result.examples.shape) == (0, (1, 0, 3))


def test_the_start_is_in_the_learners_space_and_the_result_repeats(tmp_path):
    setting = problem(rate=0.14, map=orthonormal(3))
    result = mt.minimum_time(setting, START, 0.3)
    np.testing.assert_array_equal(result.states[0, 0], START)
    assert np.linalg.norm(result.states[0, -1] - orthonormal(3) @ setting.target) <= 0.3
    mt.minimum_time(setting, START, 0.3).save(tmp_path / "again.npz")
    np.testing.assert_array_equal(mt.load(tmp_path / "again.npz").examples, result.examples)


def test_an_unreachable_tolerance_gets_the_closest_error():
    flat = mt.Problem(mt.QuadraticLearner(0.5), [1, 0.25], mt.Pool([[1, 0], [0.5, 0]]))
    with pytest.raises(ValueError, match=r"up to 100 examples.*error of 0\.25\b.*max_steps"):
        mt.minimum_time(flat, [0, 0], 0.1, max_steps=100)
    with pytest.raises(ValueError, match="up to 3 examples"):
        mt.minimum_time(problem(), START, 1e-3, max_steps=3)


@pytest.mark.parametrize(
    ("setting", "initial", "tolerance", "reason"),
    [
        (problem(), START, 0, "tolerance"),
        (problem(), START, np.nan, "tolerance"),
        (problem(), [START, START], 0.1, "initial"),
        (problem(process_noise=1e-3), START, 0.1, "process noise"),
        (replace(problem(), learner_target=START), START, 0.1, "learner_target"),
        (problem(pool(), learner=mt.learners.LogisticLearner(0.1)), START, 0.1, "QuadraticLearner"),
        (paired_problem(), START, 0.1, "paired pool"),
    ],
)
def test_what_does_not_fit_is_refused(setting, initial, tolerance, reason):
    with pytest.raises(ValueError, match=reason):
        mt.minimum_time(setting, initial, tolerance)
