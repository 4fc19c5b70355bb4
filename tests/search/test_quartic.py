"""The searches on objectives that no built-in teacher has, and on peaks that nearly tie."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mtcontrol as mt
from mtcontrol.controllers.least_squares import quartic_forms
from mtcontrol.search.objective import Objective
from mtcontrol.search.quartic import Quartic
from tests.support import dense_search, near_ties, problems

LABELS = np.array([1.0, -1.0])
PLANES = [("box", True), ("box", False), ("ball", True), ("ball", False)]


def classroom(space, seed):
    """The summed fall in squared error of four known learners: as a Quartic, and by stepping."""
    rng = np.random.default_rng(seed)
    target, errors = 0.6 * rng.normal(size=space.dim), 0.3 * rng.normal(size=(4, space.dim))
    rates = rng.uniform(0.1, 1.9, 4) / space.max_squared_norm
    forms = quartic_forms(rates, errors, errors, np.zeros((4, space.dim, space.dim)))
    U, V = (np.tensordot(rates, each, 1)[None] for each in forms)

    def fall(x, y):
        steps = rates * (x @ (target + errors).T - y)
        return np.square(errors).sum() - np.square(errors - steps[..., None] * x[:, None]).sum(
            (1, 2)
        )

    return Quartic(U, V, target, LABELS), fall


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "space",
    [mt.Box(-2, 3, 3, True), mt.Box(-2, 3, 2), mt.Ball(3, 2), mt.Ball(3, 4, True), mt.Ball(3, 5)],
)
def test_a_sum_of_objectives_is_maximised_globally(space, seed):
    T, fall = classroom(space, seed)
    found = space.maximise(Objective(T, np.zeros((2, 1, space.dim)), T))
    assert space.contains(found).all()
    assert_allclose(T(found[:, None])[:, 0], fall(found, LABELS[:, None]))
    rng = np.random.default_rng(0)
    for x, y in zip(found, LABELS, strict=True):
        best = np.zeros(space.dim)
        for spread in 3 * 0.5 ** np.arange(20):
            points = space.project(best + spread * rng.normal(size=(4000, space.dim)))
            best = points[fall(points, y).argmax()]
        assert fall(x[None], y) >= fall(best[None], y) - 1e-12


def test_the_ideal_label_is_the_vertex_in_y():
    T, fall = classroom(mt.Ball(3, 3), seed=0)
    x = problems.pool(5).X
    y = T.ideal_labels(x[None]).T
    assert_allclose(fall(x, y + 0.5), fall(x, y - 0.5))


@pytest.mark.parametrize(("kind", "bias"), PLANES)
@pytest.mark.thorough
def test_where_the_choice_jumps_the_two_peaks_are_equally_high(kind, bias):
    """The maximum is continuous in the belief, so a peak that is missed shows as a step in it."""
    jumps = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        pair = near_ties.distant_peaks(rng, kind, bias, 10.0 ** -(seed % 4), rng.uniform(0.1, 1.9))
        one, other = map(near_ties.choice, pair)
        heights = [float(dense_search.improvement(pair[0], e.x, e.y)) for e in (one, other)]
        assert heights[0] == pytest.approx(heights[1], rel=1e-8, abs=0)
        jumps += np.linalg.norm(one.x - other.x) > 0.01
    assert jumps >= 3


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("kind", "bias"), PLANES)
@pytest.mark.thorough
def test_of_twin_peaks_that_have_just_split_the_higher_is_found(kind, bias, seed):
    problem = near_ties.twin_peaks(np.random.default_rng(seed), kind, bias)
    best = dense_search.dense_maximum(problem)
    assert dense_search.greedy_value(problem) >= best - 1e-11 * abs(best)
