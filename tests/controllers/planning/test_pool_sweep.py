"""The pool's sweep against trying every row at every position, with the plain recursion."""

import itertools

import numpy as np
import pytest
from scipy.sparse import csr_array

import mtcontrol as mt
from mtcontrol.search.planning.adjoint import FinalError
from mtcontrol.search.planning.plans import PlanningProblem, Sequence
from mtcontrol.search.planning.pool import Forecast, sweep
from tests.support.problems import covariance, pool

POOLS = {
    "unlabelled": pool(12),
    "labelled": pool(12, labelled=True),
    "no repeats": pool(12, repeats=False),
    "sparse": mt.Pool(csr_array(pool(12).X * (np.abs(pool(12).X) > 0.2))),
    "rescalable": pool(8, kind=mt.RescalablePool, scales=(0.2, 1.5)),
}


def brute_force_sweep(cost, space, start):
    x, y, index = start.x.copy(), start.y.copy(), start.index.copy()
    scales = np.linspace(*space.scales, 17) if isinstance(space, mt.RescalablePool) else [1]
    for position in reversed(range(len(y))):
        options = [(cost(x, y), x[position].copy(), y[position], index[position])]
        taken = [] if space.repeats else np.delete(index, position)
        for row, scale in itertools.product(np.setdiff1d(range(len(space)), taken), scales):
            for label in (-1, 1) if space.y is None else [space.y[row]]:
                x[position], y[position] = scale * space.rows(row), label
                options.append((cost(x, y), x[position].copy(), label, row))
        _, x[position], y[position], index[position] = min(options, key=lambda option: option[0])
    return x, y, index


@pytest.mark.parametrize("kind", POOLS)
@pytest.mark.parametrize("doubt", ["none", "prior", "prior and process noise"])
def test_a_sweep_takes_the_exactly_best_row_at_each_position(kind, doubt):
    space, (target, mean) = POOLS[kind], np.random.default_rng(1).normal(size=(2, 3))
    C = None if doubt == "none" else 3 * covariance(3)
    noise = covariance(3, seed=4) if "noise" in doubt else None
    available = None if space.repeats else np.ones(len(space), dtype=bool)
    factor = np.empty((3, 0)) if C is None else np.linalg.cholesky(C)
    cost, rows = FinalError(0.4, target, mean, factor, noise), np.arange(6)
    start = Sequence(space.rows(rows), np.ones(6) if space.y is None else space.y[rows], rows)

    forecast = Forecast(PlanningProblem(0.4, space, target, mean, C, noise, available), start)
    swept = sweep(forecast)

    x, y, index = brute_force_sweep(cost, space, start)
    assert forecast.plan.cost == pytest.approx(cost(start.x, start.y))
    assert cost(swept.x, swept.y) < forecast.plan.cost
    np.testing.assert_array_equal(swept.index, index)
    np.testing.assert_array_equal(swept.y, y)
    np.testing.assert_allclose(swept.x, x)
