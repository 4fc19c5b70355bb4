import numpy as np
from sklearn.linear_model import Ridge

from mtcontrol.datasets.targets import ridge_target


def test_the_target_is_scikit_learns_ridge_with_the_penalty_per_row():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 4)) @ rng.normal(size=(4, 4)), rng.choice([-1.0, 1.0], 30)
    expected = Ridge(alpha=30 * 0.1, fit_intercept=False).fit(X, y).coef_
    np.testing.assert_allclose(ridge_target(X, y, 0.1), expected)


def test_no_penalty_gives_the_shortest_least_squares_solution():
    X, y = np.random.default_rng(0).normal(size=(3, 5)), np.array([1.0, -1, 1])
    np.testing.assert_allclose(ridge_target(X, y, 0), np.linalg.pinv(X) @ y)
