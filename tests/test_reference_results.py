"""Against the results that the authors of the SMTL paper saved from their MATLAB code."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mtcontrol as mt
from mtcontrol.experiments.rotation import noisily_rotated
from tests.support.dense_search import improvement


@pytest.fixture(scope="module")
def theirs(data_folder):
    return dict(np.load(data_folder / "synth2-reference.npz"))


@pytest.fixture(scope="module")
def problem(theirs):
    return mt.Problem(
        mt.QuadraticLearner(0.01),
        theirs["target"],
        mt.Box(-2.5, 2.5, dim=3, bias=True),
        mt.Gaussian(np.zeros(3), theirs["prior_covariance"]),
        mt.Channel(1e-3),
    )


def mean_error(problem, teacher, theirs):
    return mt.simulate(problem, teacher, 250, initial=theirs["initial"], rng=0).error.mean(axis=0)


@pytest.mark.parametrize("name", ["omniscient", "smtl", "smtl_f"])
def test_the_learning_curves_are_the_authors(name, problem, theirs):
    ours, reference = (
        mean_error(problem, getattr(mt.teachers, name)(), theirs),
        theirs[f"error_{name}"],
    )
    assert_allclose(ours[[10, 30, 50]], reference[[10, 30, 50]], rtol=0.03)
    lowest, highest = {
        "omniscient": (0, 1e-10),
        "smtl": (0.97 * reference[250], 1.03 * reference[250]),
        "smtl_f": (reference[250] / 1.5, 1.5 * reference[250]),
    }[name]
    assert lowest <= ours[250] < highest


@pytest.mark.parametrize("prior", [None, mt.Gaussian(np.zeros(3), np.eye(3) / 3)])
def test_lfo_stalls_where_the_authors_did(prior, problem, theirs):
    assert 5e-3 < mean_error(problem, mt.teachers.lfo(1e-3, prior=prior), theirs)[250] < 2e-2


@pytest.mark.parametrize("method", ["filterpy", "rank-one"])
def test_replaying_their_examples_gives_their_run_and_we_never_choose_worse(
    method, problem, theirs
):
    shortfalls = []

    class Replay:
        def choose(self, belief, context):
            step, now = (
                context.step,
                replace(problem, prior=mt.Gaussian(belief.mean, belief.covariance)),
            )
            logged = mt.Example(theirs["smtl_examples"][step], theirs["smtl_labels"][step])
            ours = mt.controllers.Greedy().choose(belief, context)
            T_logged, T_ours = (improvement(now, each.x, each.y) for each in (logged, ours))
            shortfalls.append((T_logged - T_ours) / abs(T_logged))
            return logged

    teacher = mt.Teacher(mt.observers.OpenLoop(method=method), Replay())
    result = mt.simulate(problem, teacher, 250, initial=theirs["initial"][0])
    assert_allclose(result.states[0], theirs["smtl_states"], rtol=0, atol=1e-12)
    assert_allclose(result.covariance_norm[0], theirs["smtl_covariance_norm"], rtol=0, atol=1e-12)
    assert max(shortfalls) <= 1e-12


@pytest.mark.parametrize("level", [40, 90])
def test_accuracy_under_noisy_rotation_is_the_authors(level, problem, theirs):
    rotated = noisily_rotated(problem, level)
    result = mt.simulate(rotated, mt.teachers.smtl_f(), 300, initial=theirs["initial"], rng=0)
    accuracy = result.accuracy(theirs["X"], theirs["y"], space="teacher").mean(axis=0)
    marks = [100, 150, 300]
    assert_allclose(accuracy[marks], theirs[f"accuracy_rotation_{level}"][marks], atol=0.05, rtol=0)


def test_our_synth2_has_the_authors_classifier(theirs):
    X, y = mt.datasets.synth2(rng=0)
    assert_allclose(np.linalg.lstsq(X, y)[0], theirs["target"], atol=0.02)
    assert_allclose(
        X[y > 0].T @ X[y > 0],
        theirs["X"][theirs["y"] > 0].T @ theirs["X"][theirs["y"] > 0],
        atol=150,
    )
