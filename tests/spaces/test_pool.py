import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import mtcontrol as mt
from tests.support import problems


@pytest.mark.parametrize("storage", [np.asarray, np.asfortranarray, sparse.csc_matrix])
@pytest.mark.parametrize("leading", [(), (1, 2), (3,), (2, 4)])
def test_outputs_are_the_plain_products_however_they_are_blocked(leading, storage):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(12_001, 90)), rng.normal(size=(*leading, 90))
    assert_allclose(mt.Pool(storage(X)).outputs(weights), weights @ X.T, atol=1e-12)


def test_quadratic_forms_span_several_blocks():
    X, C = np.random.default_rng(0).normal(size=(60_000, 40)), problems.covariance(40)
    assert_allclose(mt.Pool(X).quadratic_forms(C), ((X @ C) * X).sum(axis=1))


def test_a_rescalable_pool_admits_only_scales_within_its_limits():
    pool = mt.RescalablePool([[1, 2], [3, 1]], scales=(0.5, 2))
    assert pool.admit(mt.Example([2, 4], 1, index=0)).index == 0
    with pytest.raises(ValueError, match="is not row 0"):
        pool.admit(mt.Example([3, 6], 1, index=0))
