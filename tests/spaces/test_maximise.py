"""Every space maximises a plain function of one example."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mtcontrol as mt

POINT, ROWS = np.array([1.0, 3.0, -0.5]), np.array([[1.0, 2, 0], [2, 6, -1], [0, 3, 3]])


@pytest.mark.parametrize(
    ("space", "nearest"),
    [
        (mt.Box(-1, 2, 3, bias=True), [1, 2, -0.5]),
        (mt.Ball(2, 3), 2 * POINT / np.linalg.norm(POINT)),
        (mt.Pool(ROWS), ROWS[0]),
        (mt.RescalablePool(ROWS), POINT),
        (mt.LatentSpace(lambda z: z * POINT, mt.Box(-2, 0.5, 1)), POINT / 2),
    ],
)
def test_the_least_distance_is_that_of_the_nearest_example(space, nearest):
    assert_allclose(space.maximise(lambda x: -(x - POINT) @ (x - POINT)), nearest, atol=1e-5)


@pytest.mark.parametrize("objective", [lambda x: x, lambda x: np.nan, 3.0])
def test_a_function_that_gives_no_number_is_refused(objective):
    with pytest.raises((TypeError, ValueError), match="objective must be"):
        mt.Box(-1, 1, 2).maximise(objective)
