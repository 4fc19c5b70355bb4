"""The planner's cost against the plain recursion, and its gradient against differences."""

import numpy as np
import pytest

from mtcontrol.search.planning.adjoint import FinalError


def stepwise(cost, x, y):
    mean, C = cost.mean, cost.factor @ cost.factor.T
    for row, label in zip(x, y, strict=True):
        F = np.eye(len(row)) - cost.rate * np.outer(row, row)
        mean, C = F @ mean + cost.rate * label * row, F @ C @ F
        if cost.process_noise is not None:
            C = C + cost.process_noise
    return np.sum((mean - cost.target) ** 2) + np.trace(C)


@pytest.mark.parametrize("steps", [1, 5, 64, 65, 150])
@pytest.mark.parametrize(("dim", "rank"), [(1, 1), (3, 0), (3, 3), (5, 2)])
@pytest.mark.parametrize("noisy", [False, True])
def test_cost_and_gradient(steps, dim, rank, noisy):
    rng = np.random.default_rng([steps, dim, rank])
    root = 0.1 * rng.normal(size=(dim, dim))
    noise = root @ root.T if noisy else None
    cost = FinalError(0.02, *rng.normal(size=(2, dim)), rng.normal(size=(dim, rank)), noise)
    x, y = rng.normal(size=(steps, dim)), rng.uniform(-1, 1, steps)

    value, gradient_x, gradient_y = cost.with_gradient(x, y)

    assert value == cost(x, y) == pytest.approx(stepwise(cost, x, y), rel=1e-11)
    for _ in range(3):
        dx, dy = 1e-5 * rng.normal(size=x.shape), 1e-5 * rng.normal(size=y.shape)
        difference = (stepwise(cost, x + dx, y + dy) - stepwise(cost, x - dx, y - dy)) / 2
        predicted = np.vdot(gradient_x, dx) + gradient_y @ dy
        assert predicted == pytest.approx(difference, rel=1e-6, abs=1e-13)
