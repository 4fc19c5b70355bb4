import numpy as np
import pytest
import sympy

from mtcontrol.symbolic import ShapeError, evaluate, expectation, matrix, squared_norm, vector

z, a, mean = vector("z"), vector("a"), vector("μ")
A, H = matrix("A"), matrix("H", rows="m", columns="d")
C = matrix("C", symmetric=True)
s = sympy.Symbol("s")


@pytest.mark.parametrize(
    "expression",
    [
        A @ z + a,
        z @ z.T,
        H @ z @ z.T @ A,
        z.T @ z,
        z.T @ A @ z * A,
        (a.T @ A @ z) * (z.T @ A @ a),
        (a.T @ z - 1) ** 2 / (1 + a.T @ a),
        (a.T @ A @ z) * H @ z,
        (z.T @ A @ a) * a @ z.T @ A.T,
        squared_norm(H @ (z - a)),
    ],
    ids=str,
)
def test_it_equals_the_average_over_a_skewed_sample(expression):
    rng = np.random.default_rng(0)
    sample = rng.exponential(size=(5, 3))
    values = {a: rng.normal(size=3), A: rng.normal(size=(3, 3)), H: rng.normal(size=(2, 3))}
    moments = {mean: sample.mean(axis=0), C: np.cov(sample.T, bias=True)}
    np.testing.assert_allclose(
        evaluate(expectation(expression, z, mean=mean, covariance=C), values | moments),
        np.mean([evaluate(expression, values | {z: point}) for point in sample], axis=0),
    )


def test_a_scalar_variable():
    assert expectation((s**2 + s + 1) * a, s, mean=2, covariance=3) == 10 * a


@pytest.mark.parametrize(
    "expression", [(z.T @ z) * z, (a.T @ z) ** 3, 1 / (z.T @ z), sympy.exp(a.T @ z), abs(a.T @ z)]
)
def test_what_two_moments_do_not_determine_is_refused(expression):
    with pytest.raises(ValueError, match="degree at most 2 in z"):
        expectation(expression, z, mean=mean, covariance=C)


@pytest.mark.parametrize("expression", [s**3, sympy.sqrt(s), 1 / s])
def test_so_it_is_for_a_scalar(expression):
    with pytest.raises(ValueError, match="degree at most 2 in s"):
        expectation(expression, s, mean=1, covariance=1)


def test_the_moments_are_checked():
    with pytest.raises(ValueError, match="covariance must be symmetric"):
        expectation(z, z, mean=0, covariance=A)
    with pytest.raises(ShapeError, match="covariance must be a d × d"):
        expectation(z, z, mean=0, covariance=1)
    with pytest.raises(ShapeError, match="mean must be"):
        expectation(z, z, mean=1, covariance=C)
    with pytest.raises(ShapeError, match="variable must be a vector"):
        expectation(A, A, mean=0, covariance=C)
