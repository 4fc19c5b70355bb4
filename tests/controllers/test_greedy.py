from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import mtcontrol as mt
from mtcontrol.search.large_box import margin_points
from tests.support import problems
from tests.support.dense_search import (
    dense_maximum,
    greedy_value,
    improvement,
    local_maximum,
    random_plane_problem,
)

ERRORS_AND_GAINS = [(1, 0.135), (1, 1.9), (1e-2, 1.0), (1e-4, 0.5), (1e-7, 1.9), (1e-10, 0.135)]


def assert_as_good(value, best, rtol=1e-8):
    assert value >= best - rtol * abs(best)


@pytest.mark.parametrize(("error", "gain"), ERRORS_AND_GAINS)
@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("kind", ["box", "ball"])
@pytest.mark.thorough
def test_the_choice_in_the_plane_equals_a_dense_search(kind, bias, error, gain):
    rng = np.random.default_rng([len(kind), bias, ERRORS_AND_GAINS.index((error, gain))])
    problem = random_plane_problem(rng, kind, bias, error, gain)
    assert greedy_value(problem) == pytest.approx(dense_maximum(problem), rel=1e-8, abs=0)


def test_two_peaks_at_nearly_the_same_radius_are_told_apart():
    known = mt.Gaussian([2.7037, -0.111], np.zeros((2, 2)))
    problem = mt.Problem(mt.QuadraticLearner(0.037), [2.2503, -0.3024], mt.Ball(6.3664, 2), known)
    assert greedy_value(problem) == pytest.approx(dense_maximum(problem), rel=1e-8, abs=0)


@pytest.mark.parametrize(("error", "gain"), [(1, 1.9), (1e-3, 0.3), (1e-10, 1.0)])
def test_a_plane_problem_turned_into_forty_dimensions_keeps_its_maximum(error, gain):
    """Length outside the plane only costs, so the maximum is the plane's."""
    plane = random_plane_problem(np.random.default_rng(7), "ball", True, error, gain)
    lift = np.zeros((40, 3))
    lift[0, 0], lift[1:, 1:] = 1, problems.orthonormal(39)[:, :2]
    target, offset = lift @ plane.target, lift @ (plane.prior.mean - plane.target)
    prior = mt.Gaussian(target + offset, lift @ plane.prior.covariance @ lift.T)
    lifted = mt.Problem(plane.learner, target, mt.Ball(plane.examples.radius, 40, True), prior)
    # Adding the offset to the target rounds it, and so changes the problem itself.
    assert greedy_value(lifted) == pytest.approx(dense_maximum(plane), rel=1e-8 + 1e-15 / error)


@pytest.mark.parametrize("gain", [0.2, 1.9])
@pytest.mark.parametrize(("dim", "bias"), [(3, False), (5, True), (8, False)])
def test_no_local_solver_beats_the_choice_in_a_ball(dim, bias, gain):
    problem = problems.problem(mt.Ball(2, dim, bias), rate=gain / 4)
    assert_as_good(greedy_value(problem), local_maximum(problem))


@pytest.mark.parametrize("gain", [0.2, 1.9])
@pytest.mark.parametrize(("dim", "bias"), [(3, False), (5, True)])
def test_the_heuristic_on_a_larger_box_is_near_a_multi_start_solver(dim, bias, gain):
    box = mt.Box(-1, 2, dim, bias)
    problem = problems.problem(box, rate=gain / box.max_squared_norm)
    assert_as_good(greedy_value(problem), local_maximum(problem), rtol=0.01)


def test_a_larger_box_is_searched_at_least_as_well_as_its_margin_points():
    problem = problems.problem(mt.Box(-1, 2, 6, True), rate=0.02)
    near = mt.Gaussian(problem.target + 1e-7 * problem.prior.mean, 1e-14 * problem.prior.covariance)
    problem = replace(problem, prior=near)
    for y in (1, -1):
        points = margin_points(problem.examples, problem.target, y)
        assert_as_good(greedy_value(problem), improvement(problem, points, y).max())


@pytest.mark.parametrize(
    "space",
    [
        mt.Ball(3, 4, True),
        mt.Ball(3, 4),
        mt.Box(-3, 3, 3, True),
        mt.Box(-3, 3, 2),
        mt.Box(-3, 3, 5),
    ],
)
def test_a_learner_at_the_target_is_left_there(space):
    problem = problems.problem(space, rate=0.01)
    result = mt.simulate(problem, mt.teachers.omniscient(), 3, initial=problem.target)
    assert result.error.max() < 1e-14


@pytest.mark.parametrize("bias", [True, False])
def test_the_hard_case_of_an_isotropic_doubt_about_a_zero_target(bias):
    """T = (2 − τn)·c·n − τn for μ = θ = 0 and C = cI, which peaks at n = (2c − τ)/(2cτ)."""
    rate, c = 0.1, 0.5
    prior = mt.Gaussian(np.zeros(4), c * np.eye(4))
    problem = mt.Problem(mt.QuadraticLearner(rate), np.zeros(4), mt.Ball(4, 4, bias), prior)
    assert greedy_value(problem) == pytest.approx((2 * c - rate) ** 2 / (4 * c * rate), rel=1e-9)


@pytest.mark.parametrize("kind", ["box", "ball"])
def test_a_zero_mean_without_doubt_leaves_no_quartic_term(kind):
    space = mt.Box(-2, 2.5, 3, True) if kind == "box" else mt.Ball(3, 3, True)
    problem = replace(
        problems.problem(space, rate=0.1), prior=mt.Gaussian(np.zeros(3), np.zeros((3, 3)))
    )
    assert greedy_value(problem) == pytest.approx(dense_maximum(problem), rel=1e-8)


@pytest.mark.parametrize("space", [mt.Box(-1, 2, 2, True), mt.Box(-1, 2, 1), mt.Ball(2, 2, True)])
def test_one_free_coordinate(space):
    problem = problems.problem(space, rate=0.3)
    x = space.project(space.embed(np.linspace(-2, 2, 20001)[:, None]))
    assert_as_good(greedy_value(problem), max(improvement(problem, x, y).max() for y in (1, -1)))


@pytest.mark.parametrize(
    "space", [mt.Box(-1, 2, 1, True), mt.Ball(2, 1, True), mt.Ball(1, 3, True)]
)
def test_a_space_of_one_point(space):
    example = mt.teachers.smtl().start(problems.problem(space)).ask()
    assert_allclose(example.x, np.eye(space.dim)[0])


def test_the_three_terms_add_up_to_the_fall_in_expected_squared_error():
    problem = problems.problem()
    lesson = mt.teachers.smtl().start(problem)
    x, y, terms, (mean, C) = lesson.ask().x, lesson.ask().y, lesson.terms(), astuple(lesson.belief)
    lesson.tell()
    new_mean, new_C = astuple(lesson.belief)
    before, after = (
        np.sum((m - problem.target) ** 2) + np.trace(c) for m, c in ((mean, C), (new_mean, new_C))
    )
    assert problem.learner.rate * terms.total == pytest.approx(before - after)
    assert terms.exploration == pytest.approx((2 - 0.05 * x @ x) * (x @ C @ x))
    assert terms.exploitation == pytest.approx(2 * (problem.target - mean) @ x * (y - mean @ x))


def astuple(belief):
    return belief.mean, belief.covariance


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("method", ["filterpy", "rank-one"])
def test_a_pool_reports_every_rows_score_and_the_best_is_chosen(method, storage, labelled):
    dense = problems.pool(dim=5, labelled=labelled)
    problem = problems.problem(mt.Pool(storage(dense.X), dense.y), rate=0.3)
    lesson = mt.Teacher(mt.observers.OpenLoop(method=method), mt.controllers.Greedy()).start(
        problem
    )
    labels = [dense.y] if labelled else [1, -1]
    expected = np.max([improvement(problem, dense.X, y) for y in labels], axis=0).astype(float)
    assert_allclose(lesson.candidates().scores, expected, atol=1e-13)
    assert lesson.ask().index == expected.argmax()
    assert greedy_value_in_pool(problem, lesson) == pytest.approx(expected.max())


def greedy_value_in_pool(problem, lesson):
    return improvement(problem, lesson.ask().x, lesson.ask().y)


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("scales", [(0, 1), (-1.5, 2), (0.5, 2)])
def test_each_row_of_a_rescalable_pool_gets_its_best_scale(scales, labelled):
    pool = problems.pool(labelled=labelled, kind=mt.RescalablePool, scales=scales)
    problem = problems.problem(pool, rate=1.9 / pool.max_squared_norm)
    lesson = mt.teachers.smtl().start(problem)
    found, stretched = lesson.candidates(), np.linspace(*scales, 2001)[:, None, None] * pool.X
    labels = [pool.y] if labelled else [1, -1]
    dense = np.max([improvement(problem, stretched, y) for y in labels], axis=(0, 1)).astype(float)
    attained = improvement(problem, found.scales[:, None] * pool.X, found.labels).astype(float)
    assert_allclose(found.scores, attained, atol=1e-13)
    assert (found.scores >= dense - 1e-13).all()
    assert ((scales[0] <= found.scales) & (found.scales <= scales[1])).all()
    assert greedy_value_in_pool(problem, lesson) == pytest.approx(found.scores.max())


def test_the_search_through_a_decoder_matches_a_grid_of_its_codes():
    mixing = np.random.default_rng(0).normal(size=(2, 6))
    space = mt.LatentSpace(lambda codes: np.tanh(codes @ mixing), mt.Box(-1, 1, 2), samples=100)
    problem = problems.problem(space, rate=0.25)
    grid = space.decode(np.stack(np.meshgrid(*[np.linspace(-1, 1, 301)] * 2), axis=-1))
    best = max(improvement(problem, grid, y).max() for y in (1, -1))
    assert_as_good(greedy_value_in_pool(problem, mt.teachers.smtl().start(problem)), best, 1e-6)


def test_a_batch_of_beliefs_may_be_integers_but_must_have_a_covariance_for_each_run():
    context = mt.teachers.smtl().start(problems.problem()).context.select(None)
    mean, C = np.array([[1, 0, 2]]), np.array([[[2, 1, 0], [1, 2, 0], [0, 0, 1]]])
    whole, real = (
        mt.controllers.Greedy().step(mt.Belief(mean * one, C * one), None, context)[0]
        for one in (1, 1.0)
    )
    assert_allclose(whole.x, real.x)
    with pytest.raises(ValueError, match=r"covariance must have shape \(1, 3, 3\)"):
        mt.controllers.Greedy().step(mt.Belief(mean, C[:, :2, :2]), None, context)


def test_a_context_whose_space_has_another_dimension_is_refused():
    lesson = mt.teachers.smtl().start(problems.problem())
    context = replace(lesson.context, space=mt.Box(-1, 1, 2)).select(None)
    with pytest.raises(ValueError, match="the space's dimension 2, got 3"):
        mt.controllers.Greedy().step(lesson.belief.as_batch(), None, context)
