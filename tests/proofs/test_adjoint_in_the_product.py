"""The planner's compiled passes equal the proved recursion."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mtcontrol.search.planning.adjoint import FinalError
from proofs import adjoint
from proofs.smtl_model import mu, tau, theta


@pytest.mark.parametrize("horizon", [1, 5, 70])
def test_the_planner_uses_the_proved_cost_and_gradient(horizon):
    rng = np.random.default_rng(horizon)
    (target, mean), factor = rng.normal(size=(2, 3)), rng.normal(size=(3, 3))
    plan = rng.normal(size=(horizon, 4))
    start = {tau: 0.03, theta: target, mu: mean, adjoint.B: factor}

    shipped = FinalError(0.03, target, mean, factor)
    cost, in_x, in_y = shipped.with_gradient(plan[:, :-1], plan[:, -1])

    assert cost == pytest.approx(adjoint.cost(start, plan))
    assert_allclose(np.column_stack([in_x, in_y]), adjoint.gradient(start, plan), atol=1e-12)
