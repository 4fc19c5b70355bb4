import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog

import mtcontrol as mt
from mtcontrol.search.large_box import farthest_on_plane, margin_points

BOX = mt.Box([-1, -2, 0.5, -3], [2, 1, 1.5, 3], 5, bias=True)


@pytest.mark.parametrize("normal", [[0.2, 1, -0.5, 0.3, 0.7], [0.2, 0, -0.5, 0, 0.7]])
def test_the_farthest_point_on_a_plane_is_the_linear_programmes(normal):
    directions = np.random.default_rng(0).normal(size=(10, 5))
    for direction in directions:
        x = farthest_on_plane(*BOX.limits, direction, np.array(normal), 1.0)
        best = linprog(-direction, A_eq=[normal], b_eq=[1], bounds=np.transpose(BOX.limits))
        assert_allclose(x, best.x, atol=1e-9)


def test_margin_points_lie_on_their_plane_and_span_it():
    target = np.array([0.2, 1, -0.5, 0, 0.7])
    points = margin_points(BOX, target, -1)
    assert BOX.contains(points).all()
    assert_allclose(points @ target, -1)
    assert np.linalg.matrix_rank(points - points[0], tol=1e-9) == 3
    assert margin_points(BOX, target / 100, 1).shape == (0, 5)
