"""The proved expressions, evaluated in floating point, equal what the library computes."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mtcontrol as mt
from mtcontrol.symbolic import evaluate, substitute
from proofs import (
    corollary_3_4,
    kalman_update,
    lemma_3_1,
    lemma_3_5,
    lemma_3_7,
    lemma_3_8,
    process_noise,
    r1_balls,
    r1_rate,
    r2_floor,
    r3_limit,
    r4_any_prior,
    r5_certificate,
    theorem_3_3,
)
from proofs import smtl_model as model
from proofs.smtl_model import C, P_x, mu, sigma, state, tau, theta, x, y

RATE, NOISE, RADIUS = 0.15, 0.2, 2.0


def random_problem(dim, *, bias=False, **channel):
    rng = np.random.default_rng(dim)
    factor = rng.normal(size=(dim, dim))
    return mt.Problem(
        learner=mt.QuadraticLearner(RATE),
        target=2 * rng.normal(size=dim),
        examples=mt.Ball(RADIUS, dim, bias=bias),
        prior=mt.Gaussian(rng.normal(size=dim), factor @ factor.T / dim),
        channel=mt.Channel(NOISE**2, **channel),
    )


def rotation(dim):
    return np.linalg.qr(np.random.default_rng(0).normal(size=(dim, dim)))[0]


def steps_of(result):
    """The values of the symbols at each step of the first run."""
    constants = {tau: RATE, sigma: NOISE, theta: result.target, P_x: RADIUS**2}
    return [
        constants
        | {
            x: result.examples[0, i],
            y: result.labels[0, i],
            state: result.states[0, i],
            mu: result.means[0, i],
            C: result.covariances[0, i],
        }
        for i in range(result.steps)
    ]


def along(expression, steps):
    return np.array([evaluate(expression, values) for values in steps])


def close(proved, shipped):
    assert_allclose(proved, shipped, rtol=1e-9, atol=1e-10)


@pytest.mark.parametrize("dim", [1, 4])
def test_the_learner_and_its_spectrum(dim):
    problem = random_problem(dim)
    result = mt.simulate(problem, mt.teachers.smtl(), 3, rng=0)
    steps = steps_of(result)
    close(along(model.next_state, steps), result.states[0, 1:])
    transitions = problem.learner.transition(result.examples[0])
    close(along(model.F, steps), transitions)
    spectra = [[pole] + [1] * (dim - 1) for pole in along(lemma_3_8.pole, steps)]
    close(spectra, np.linalg.eigvalsh(transitions))


def test_the_greedy_objective_term_by_term():
    problem = random_problem(4)
    lesson = mt.teachers.smtl().start(problem)
    values = {tau: RATE, theta: problem.target, mu: problem.prior.mean, C: problem.prior.covariance}
    values |= {x: lesson.ask().x, y: lesson.ask().y}
    proved = (lemma_3_1.exploration, lemma_3_1.exploitation, -lemma_3_1.regularisation)
    close([evaluate(term, values) for term in proved], lesson.terms())
    close(evaluate(model.T, values), lesson.terms().total)


@pytest.mark.parametrize("method", ["filterpy", "rank-one"])
def test_the_observer_without_feedback(method):
    teacher = mt.Teacher(mt.observers.OpenLoop(method=method), mt.controllers.Greedy())
    result = mt.simulate(random_problem(4), teacher, 4, rng=0)
    steps = steps_of(result)
    close(along(model.mu_predicted, steps), result.means[0, 1:])
    close(along(model.C_predicted, steps), result.covariances[0, 1:])
    errors = ((result.means[0] - result.target) ** 2).sum(axis=1) + result.covariance_trace[0]
    close(along(model.M - tau * model.T, steps), errors[1:])


@pytest.mark.parametrize("method", ["filterpy", "rank-one"])
def test_the_kalman_filter_in_each_proved_form(method):
    teacher = mt.Teacher(mt.observers.Kalman(method=method), mt.controllers.Greedy())
    result = mt.simulate(random_problem(4), teacher, 3, rng=0)
    steps = steps_of(result)
    certificate = r5_certificate.carried + r5_certificate.taught + r5_certificate.measured
    for form in (
        model.C_updated,
        substitute(kalman_update.joseph, {kalman_update.gain: model.K}),
        lemma_3_7.riccati(model.F),
        substitute(r5_certificate.c * model.Id - certificate, {r5_certificate.c: 3}),
    ):
        close(along(form, steps), result.covariances[0, 1:])
    close(along(model.S, steps), result.innovation_variances[0])
    innovations = result.feedback[0] - along(x.T @ model.mu_predicted, steps)
    corrections = along(model.K, steps) * innovations[:, None]
    close(along(model.mu_predicted, steps) + corrections, result.means[0, 1:])


@pytest.mark.parametrize("method", ["filterpy", "rank-one"])
def test_the_kalman_filter_with_process_noise(method):
    spread = rotation(3) @ np.diag([0.3, 0.1, 0.0]) @ rotation(3).T
    teacher = mt.Teacher(mt.observers.Kalman(spread, method=method), mt.controllers.Greedy())
    result = mt.simulate(random_problem(3), teacher, 3, rng=0)
    steps = [values | {process_noise.Sigma: spread} for values in steps_of(result)]
    close(along(process_noise.C_updated, steps), result.covariances[0, 1:])


def test_the_channel_with_a_map_and_r4():
    problem, G = random_problem(3, map=rotation(3)), rotation(3)
    start = np.array([9.0, -7.0, 4.0])  # far out in the prior's tail
    result = mt.simulate(problem, mt.teachers.smtl(), 12, initial=start)
    steps = [values | {lemma_3_5.G: G} for values in steps_of(result)]
    close(along(lemma_3_5.next_mapped, steps), result.states[0, 1:])
    offset = G.T @ start - problem.prior.mean
    prior = {r4_any_prior.Delta: offset, r4_any_prior.C_0: problem.prior.covariance}
    believed, true = along(model.M, steps), result.error[0, :-1] ** 2
    assert (believed < true).all()
    assert (true <= evaluate(r4_any_prior.inflation, prior) * believed).all()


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
    target = np.array(target)
    lam, examples = excitation_on_a_ball(target, bias)
    close(np.abs(examples @ target), 1)
    assert ((examples**2).sum(axis=1) <= RADIUS**2 + 1e-12).all()
    assert np.linalg.eigvalsh(examples.T @ examples / len(examples))[0] >= lam - 1e-12

    template = random_problem(len(target), bias=bias)
    problem = mt.Problem(
        learner=template.learner, target=target, examples=template.examples, prior=template.prior
    )
    errors = along(model.M, steps_of(mt.simulate(problem, mt.teachers.smtl(), 12, rng=0)))
    values = {tau: RATE, P_x: RADIUS**2, r1_rate.lam: lam, model.d: len(target)}
    assert (errors[1:] <= evaluate(r1_rate.contraction, values) * errors[:-1]).all()
    values[r3_limit.volume] = np.linalg.det(problem.prior.covariance)
    limits = [evaluate(r3_limit.limit, values | {r3_limit.i: i}) for i in range(len(errors))]
    assert (errors >= limits).all()


@pytest.mark.parametrize("bias", [False, True])
def test_the_certificate_reports_the_proved_bounds(bias):
    problem = random_problem(4, bias=bias)
    certificate, prior = mt.analysis.certify(problem), problem.prior
    assert certificate.excitation >= excitation_on_a_ball(problem.target, bias)[0] - 1e-12
    start = np.array([3.0, -1.0, 0.5, 2.0])
    values = {
        tau: RATE,
        P_x: RADIUS**2,
        theta: problem.target,
        mu: prior.mean,
        C: prior.covariance,
        r1_rate.lam: certificate.excitation,
        r3_limit.volume: np.linalg.det(prior.covariance),
        r4_any_prior.C_0: prior.covariance,
        r4_any_prior.Delta: start - prior.mean,
    }
    steps = [values | {r3_limit.i: i} for i in range(3)]
    upper = r1_rate.contraction**r3_limit.i * model.M
    close(along(upper, steps), certificate.upper_bound(2))
    close(along(r3_limit.limit, steps), certificate.lower_bound(2))
    close(along(r4_any_prior.inflation * upper, steps), certificate.path_bound(start, 2))


def test_the_projector_of_r1_spans_the_offsets():
    target = np.array([1.0, -2.0, 0.5])
    axes = np.linalg.svd(target[None])[2][1:]
    close(evaluate(r1_balls.projector(theta), {theta: target}), axes.T @ axes)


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
        channel=mt.Channel(NOISE**2),
    )
    error = mt.simulate(problem, teacher, 40, runs=3, rng=0).error
    lowest = np.maximum(error[:, 1:], error[:, :-1]).min()
    floor = evaluate(r2_floor.floor, {tau: RATE, P_x: radius**2, r2_floor.delta: delta})
    assert floor <= lowest <= 5 * floor


@pytest.mark.parametrize(
    ("case", "space", "errors"),
    [
        (theorem_3_3.PINNED, mt.Ball(1, 1, bias=True), [0, 1 / 16, 9 / 64]),
        (theorem_3_3.UNPINNED, mt.Ball(1, 1), [1 / 16] * 3),
        (corollary_3_4.STALLED, mt.Ball(5 / 4, 2, bias=True), [1 / 4] * 3),
        (corollary_3_4.FLIPPING, mt.Ball(1, 1, bias=True), [1] * 3),
    ],
)
def test_the_shipped_teacher_does_what_the_counterexamples_say(case, space, errors):
    target, mean, covariance = (np.array(case[symbol], dtype=float) for symbol in (theta, mu, C))
    problem = mt.Problem(
        learner=mt.QuadraticLearner(float(case[tau])),
        target=target,
        examples=space,
        prior=mt.Gaussian(mean, covariance),
    )
    result = mt.simulate(problem, mt.teachers.smtl(), 2, rng=0)
    close(((result.means[0] - target) ** 2).sum(axis=1) + result.covariance_trace[0], errors)
