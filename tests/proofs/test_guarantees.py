"""Runs of the library obey the guarantees, and do what the counterexamples say."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mtcontrol as mt
from mtcontrol.learners import AttentiveLearner

RATE, RADIUS = 0.15, 2.0


def random_problem(target, *, bias=False, **channel):
    dim = len(target)
    rng = np.random.default_rng(dim)
    factor = rng.normal(size=(dim, dim))
    return mt.Problem(
        learner=mt.QuadraticLearner(RATE),
        target=target,
        examples=mt.Ball(RADIUS, dim, bias=bias),
        prior=mt.Gaussian(rng.normal(size=dim), factor @ factor.T / dim),
        channel=mt.Channel(0.04, **channel),
    )


def believed(result):
    """M at each step of the first run."""
    return ((result.means[0] - result.target) ** 2).sum(axis=1) + result.covariance_trace[0]


def test_r4_bounds_a_learner_far_out_in_the_priors_tail():
    G = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3))).Q
    problem, start = random_problem([1.0, -2.0, 0.5], map=G), np.array([9.0, -7.0, 4.0])
    result = mt.simulate(problem, mt.teachers.smtl(), 12, initial=start)
    offset = G.T @ start - problem.prior.mean
    inflation = 1 + offset @ np.linalg.solve(problem.prior.covariance, offset)
    assert (believed(result) < result.error[0] ** 2).all()
    assert (result.error[0] ** 2 <= inflation * believed(result)).all()


def excitation_on_a_ball(target, bias):
    """The stated λ, and the examples of the distribution that the proof builds."""
    b, w = (target[0], target[1:]) if bias else (0.0, target)
    kappa = RADIUS**2 - bias - (1 + abs(b)) ** 2 / (w @ w)
    assert kappa > 0
    axes = np.linalg.svd(w[None])[2][1:]
    offsets = np.sqrt(kappa) * np.vstack([axes, -axes]) if len(axes) else [0 * w]
    free = [(label - b) * w / (w @ w) + u for label, u in itertools.product((1, -1), offsets)]
    examples = np.c_[np.ones((len(free), int(bias))), free]
    return min(1 / (bias + target @ target), kappa / len(axes) if len(axes) else np.inf), examples


@pytest.mark.parametrize(
    ("target", "bias"),
    [
        ([0.8], False),
        ([0.4, -0.3, 0.2], False),
        ([1.0, -2.0, 0.5, 1.5], False),
        ([-0.7, 1.5], True),
        ([0.6, 0.9, -0.3], True),
        ([-0.4, 1.0, 2.0, -1.0, 0.3], True),
    ],
)
def test_a_run_on_a_ball_lies_between_r1_and_r3(target, bias):
    target, d = np.array(target), len(target)
    lam, examples = excitation_on_a_ball(target, bias)
    assert_allclose(np.abs(examples @ target), 1)
    assert ((examples**2).sum(axis=1) <= RADIUS**2 + 1e-12).all()
    assert np.linalg.eigvalsh(examples.T @ examples / len(examples))[0] >= lam - 1e-12

    problem = random_problem(target, bias=bias)
    assert mt.analysis.certify(problem).excitation >= lam - 1e-12
    errors = believed(mt.simulate(problem, mt.teachers.smtl(), 12, rng=0))
    assert (errors[1:] <= (1 - RATE * (2 - RATE * RADIUS**2) * lam) * errors[:-1]).all()
    volumes = np.linalg.det(problem.prior.covariance) * (1 - RATE * RADIUS**2) ** (
        2 * np.arange(13)
    )
    assert (errors >= d * volumes ** (1 / d)).all()


@pytest.mark.parametrize("teacher", [mt.teachers.smtl(), mt.teachers.smtl_f()])
@pytest.mark.parametrize("target", [[0.0], [0.1, 0.2, -0.1]])
def test_r2_is_a_floor_and_not_far_below_the_run(teacher, target):
    dim, target = len(target), np.array(target)
    radius = RADIUS if dim > 1 else 1.0
    delta = 1 - abs(target[0]) - np.linalg.norm(target[1:]) * np.sqrt(radius**2 - 1)
    problem = mt.Problem(
        learner=mt.QuadraticLearner(RATE),
        target=target,
        examples=mt.Ball(radius, dim, bias=True),
        prior=mt.Gaussian(target, 1e-4 * np.eye(dim)),
        channel=mt.Channel(0.04),
    )
    error = mt.simulate(problem, teacher, 40, runs=3, rng=0).error
    lowest = np.maximum(error[:, 1:], error[:, :-1]).min()
    floor = RATE * delta / (2 + RATE * radius)
    assert floor <= lowest <= 5 * floor


@pytest.mark.parametrize(
    ("rate", "target", "variances", "space", "errors"),
    [
        (0.5, [0.5], [0], mt.Ball(1, 1, bias=True), [0, 1 / 16, 9 / 64]),
        (0.5, [0.5], [1 / 16], mt.Ball(1, 1), [1 / 16] * 3),
        (0.5, [1, 2], [0, 1 / 4], mt.Ball(5 / 4, 2, bias=True), [1 / 4] * 3),
        (2.0, [1], [1], mt.Ball(1, 1, bias=True), [1] * 3),
    ],
    ids=["Theorem 3.3", "not pinned", "Corollary 3.4", "its range of rates"],
)
def test_the_teacher_does_what_the_counterexamples_say(rate, target, variances, space, errors):
    prior = mt.Gaussian(target, np.diag(variances))
    problem = mt.Problem(mt.QuadraticLearner(rate), target, space, prior)
    assert_allclose(believed(mt.simulate(problem, mt.teachers.smtl(), 2)), errors, atol=1e-10)


def test_the_attentive_learner_does_what_the_counterexamples_say():
    learner = AttentiveLearner(1.0, 0.5, 1.0, normalisation=1.0)
    at_zero = learner.init(np.zeros(2))
    step = -learner.step(at_zero, [2.0, 1.0], 1).weights
    assert (0 - np.array([1, -2])) @ step == pytest.approx(-1)  # section 5.1
    assert_allclose(learner.step(at_zero, [1.0, 0.0], 1).weights, [1, 0])  # equation (5)
