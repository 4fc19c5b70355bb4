import numpy as np
import pytest

import mtcontrol as mt
from mtcontrol import experiments
from mtcontrol.controllers import Planner
from mtcontrol.observers import Kalman, OpenLoop


def test_the_report_has_the_gain_the_limit_and_the_price():
    report = experiments.run("planning", steps=10, runs=2)
    assert set(report.figures) == {"paths", "errors", "price"}
    legend = report.figures["errors"].axes[0].get_legend()
    assert any(text.get_text().startswith("R3") for text in legend.get_texts())
    errors = {row[:3]: row[3] for row in report.tables["price"][1]}
    # So early in a lesson a faster learner is simply farther along.
    assert errors["feedback", "planned", 1.1] < errors["feedback", "planned", 0.9]
    assert errors["omniscient", "planned", 1.0] <= errors["omniscient", "greedy", 1.0]
    assert f"{errors['no feedback', 'planned', 1.1]:.3g}" in report.summary
    greedy, planned = (len(line.get_xdata()) for line in report.figures["paths"].axes[0].lines)
    assert planned < greedy / 2


@pytest.fixture(scope="module")
def reference(data_folder):
    data = np.load(data_folder / "synth2-reference.npz")
    prior = mt.Gaussian(np.zeros(3), data["prior_covariance"])
    space = mt.Box(-2.5, 2.5, dim=3, bias=True)
    problem = mt.Problem(mt.QuadraticLearner(0.01), data["target"], space, prior, mt.Channel(1e-3))
    return problem, data["initial"]


@pytest.mark.parametrize(
    ("observer", "horizon", "required"),
    [(OpenLoop(), 150, 0.075), (OpenLoop(), 250, 0.002), (Kalman(), 60, 0.030)],
    ids=["no feedback, 150", "no feedback, 250", "feedback, 60"],
)
def test_the_error_on_the_authors_learners(reference, observer, horizon, required):
    problem, initial = reference
    teacher = mt.Teacher(observer, Planner(horizon))
    result = mt.simulate(problem, teacher, horizon, initial=initial, rng=0)
    assert result.error[:, -1].mean() <= required
