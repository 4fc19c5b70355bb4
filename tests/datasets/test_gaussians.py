import numpy as np

from mtcontrol.datasets.gaussians import mixture, two_gaussians


def test_the_mixture_has_the_papers_moments():
    X, y = map(np.concatenate, zip(*(mixture(rng=seed) for seed in range(200)), strict=True))
    assert X.shape == (200 * 300, 2) and y.sum() == 0
    within = 2 / 3 * np.array([[36, 8], [8, 36]]) + np.array([[10, 5], [5, 10]]) / 3
    between = 2 / 9 * np.outer([8, -8], [8, -8])
    for label, mean in ((1, [8 / 3, 16 / 3]), (-1, [-16 / 3, -8 / 3])):
        np.testing.assert_allclose(X[y == label].mean(axis=0), mean, atol=0.15)
        np.testing.assert_allclose(np.cov(X[y == label].T), within + between, atol=1.2)


def test_the_two_gaussians_have_the_papers_moments():
    X, y = two_gaussians(3, per_class=10_000, rng=0)
    noise = X - 0.5 * y[:, None]
    np.testing.assert_allclose(y @ X / len(y), 0.5, atol=0.03)
    np.testing.assert_allclose(noise.T @ noise / len(y), np.eye(3), atol=0.04)
    np.testing.assert_array_equal(two_gaussians(3, per_class=10_000, rng=0)[0], X)
