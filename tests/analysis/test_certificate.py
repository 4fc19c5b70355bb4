from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog

import mtcontrol as mt
from mtcontrol.analysis import certify
from tests.support import problems

TARGET = np.array([0.2, 0.9, -0.7])
BASE = replace(problems.problem(), target=TARGET)
G = problems.orthonormal(3)


def on(space, target, rate=0.01, prior=None):
    return mt.Problem(mt.QuadraticLearner(rate), target, space, prior)


def greatest_least_eigenvalue(x):
    """An upper bound on λ over all weights, by cutting planes."""
    directions = list(np.eye(x.shape[1]))
    for _ in range(40):
        cuts = np.c_[-np.square(np.array(directions) @ x.T), np.ones(len(directions))]
        best = linprog([0] * len(x) + [-1], cuts, 0 * cuts[:, 0], [[1] * len(x) + [0]], [1]).x
        directions.append(np.linalg.eigh((x.T * best[:-1]) @ x)[1][:, 0])
    return best[-1]


@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.parametrize("kind", ["ball", "box"])
def test_the_distribution_is_a_witness_and_nearly_the_best_on_its_points(kind, bias):
    space = mt.Ball(3, 4, bias) if kind == "ball" else mt.Box(-2, 3, 4, bias)
    target = np.array([0.3, 0.8, -0.5, 0.1])
    certificate = certify(on(space, target))
    x, p = certificate.examples, certificate.probabilities
    assert space.contains(x).all()
    np.testing.assert_allclose(x @ target, certificate.labels)
    assert p.min() >= 0
    assert p.sum() == pytest.approx(1)
    least = np.linalg.eigvalsh(np.einsum("k,ki,kj->ij", p, x, x))[0]
    assert certificate.excitation == pytest.approx(least)
    assert least >= 0.98 * greatest_least_eigenvalue(x)
    gain = 0.01 * space.max_squared_norm
    assert certificate.contraction == pytest.approx(1 - 0.01 * (2 - gain) * least)


@pytest.mark.parametrize("dim", [3, 5, 40])
def test_on_a_ball_it_is_no_worse_than_the_ledgers_closed_forms(dim):
    target = np.random.default_rng(dim).normal(size=dim)
    size, (b, w) = target @ target, (target[0], target[1:])
    free = min(1 / size, (25 - 1 / size) / (dim - 1))
    assert certify(on(mt.Ball(5, dim), target)).excitation == pytest.approx(free)
    pinned = min(1 / (1 + size), (24 - (1 + abs(b)) ** 2 / (w @ w)) / (dim - 2))
    assert certify(on(mt.Ball(5, dim, bias=True), target)).excitation >= pinned > 0


def test_both_bounds_are_attained_where_only_one_example_makes_sense():
    problem = on(mt.Ball(2, 1), [0.5], rate=0.1, prior=mt.Gaussian([0.5], [[0.3]]))
    certificate = certify(problem)
    M = mt.simulate(problem, mt.teachers.smtl(), 5).expected_squared_error[0]
    np.testing.assert_allclose(M, 0.3 * 0.36 ** np.arange(6))
    np.testing.assert_allclose(certificate.upper_bound(5), M)
    np.testing.assert_allclose(certificate.lower_bound(5), M)


@pytest.mark.parametrize("dim", [1, 3])
def test_a_target_that_is_all_bias_has_every_pinned_example_on_its_margin(dim):
    for space in (mt.Ball(2, dim, bias=True), mt.Box(-2, 2, dim, bias=True)):
        certificate = certify(on(space, -np.eye(dim)[0]))
        assert set(certificate.labels) == {-1}
        assert 0.99 <= certificate.excitation <= 1 + 1e-12


def test_a_deadbeat_problem_needs_one_example():
    certificate = certify(on(mt.Ball(2, 1), [0.5], rate=0.25), tolerance=1e-9)
    assert certificate.examples_to(1e-9) == 1
    assert certificate.upper_bound(2).tolist() == [1.25, 0, 0]


@pytest.mark.parametrize("tolerance", [5.0, 0.3, 1e-4])
def test_the_counts_are_where_the_bounds_first_reach_the_tolerance(tolerance):
    certificate = certify(BASE, tolerance=tolerance)
    enough, needed = certificate.examples_to(tolerance), certificate.fewest_examples_to(tolerance)
    assert enough == np.argmax(certificate.upper_bound(10_000) <= tolerance**2)
    assert needed == np.argmax(certificate.lower_bound(100) <= tolerance**2)
    assert f"{enough:,} examples suffice" in str(certificate)
    assert f"at least {needed} examples" in str(certificate)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"channel": mt.Channel(process_noise=1e-6)}, "process noise"),
        ({"channel": mt.Channel(process_noise=problems.covariance(3))}, "process noise"),
        ({"channel": mt.Channel(rotation=mt.NoisyRotation(0.01))}, "rotation is noisy"),
        ({"channel": mt.Channel(map=G), "learner_target": TARGET}, "learner_target"),
        (
            {"channel": mt.Channel(rotation=mt.NoisyRotation(0)), "learner_target": TARGET},
            "learner_target",
        ),
        ({"learner": mt.learners.LogisticLearner(0.1)}, "no QuadraticLearner"),
        ({"examples": problems.pool()}, "not in a Pool"),
        ({"learner": mt.QuadraticLearner(0.5), "examples": mt.Ball(2, 3)}, "not below 2"),
        ({"target": TARGET / 10}, "no admissible example has θᵀx = ±1"),
        ({"target": np.zeros(3), "examples": mt.Ball(2, 3)}, "no admissible example"),
        ({"target": [0.9, 0.1, 0.1]}, "no admissible example has θᵀx = -1"),
        ({"target": [0, 0.5, 0], "examples": mt.Ball(2, 3)}, "do not span"),
    ],
)
def test_it_says_what_voids_the_guarantee(changes, reason):
    certificate = certify(replace(BASE, **changes), tolerance=0.1)
    assert not certificate.guaranteed
    assert certificate.contraction is None
    assert len(certificate.why_no_guarantee) == 1
    assert reason in " ".join(str(certificate).split())
    for claim in (certificate.upper_bound, certificate.examples_to):
        with pytest.raises(ValueError, match=reason):
            claim(10)


@pytest.mark.parametrize(
    "changes",
    [
        {"channel": mt.Channel(0.0, loss_probability=1.0)},
        {"channel": mt.Channel(rotation=mt.NoisyRotation(0))},
        {"channel": mt.Channel(map=G), "learner_target": G @ TARGET},
        {"prior": mt.Gaussian(np.ones(3), np.zeros((3, 3)))},
    ],
)
def test_what_leaves_the_guarantee_alone(changes):
    assert certify(replace(BASE, **changes)).contraction == certify(BASE).contraction < 1


@pytest.mark.parametrize(
    ("teacher", "reason"),
    [
        (mt.teachers.smtl(learner=mt.QuadraticLearner(0.04)), "assumes QuadraticLearner"),
        (mt.teachers.smtl(prior=mt.Gaussian(np.zeros(3), np.eye(3))), "prior is not the law"),
        (mt.teachers.smtl_f(noise_variance=0.0), "assumes σ² = 0"),
        (mt.teachers.smtl_f(1e-4), "assumes process noise"),
        (mt.teachers.lfo(0.01), "not ProbeFirst"),
        (mt.teachers.random(), "not Random"),
        (mt.teachers.smtl(noise_variance=5.0, learner=BASE.learner, prior=BASE.prior), None),
        (mt.teachers.omniscient(prior=mt.Gaussian(np.zeros(3), np.eye(3))), None),
        (mt.teachers.smtl_f(), None),
    ],
)
def test_a_teachers_assumptions_are_checked_where_they_matter(teacher, reason):
    reasons = certify(BASE, teacher=teacher).why_no_guarantee
    assert reason in reasons[0] if reason else not reasons


@pytest.mark.parametrize(
    "problem",
    [
        on(mt.Ball(1, 1), [0.5], 0.5, mt.Gaussian([0.5], [[1 / 16]])),
        on(mt.Ball(1.25, 2, bias=True), [1, 2], 0.5, mt.Gaussian([1, 2], np.diag([0, 0.25]))),
    ],
)
def test_problems_on_which_smtl_stalls_get_no_guarantee(problem):
    M = mt.simulate(problem, mt.teachers.smtl(), 5, rng=0).expected_squared_error[0]
    np.testing.assert_allclose(M, M[0])
    assert certify(problem).stable
    assert not certify(problem).guaranteed


def test_starts_that_ignore_the_map_escape_r1_but_not_the_path_bound():
    prior = mt.Gaussian(TARGET, problems.covariance(3) / 100)
    problem = replace(BASE, prior=prior, channel=mt.Channel(map=G))
    certificate = certify(problem)
    result = mt.simulate(problem, mt.teachers.smtl(), 10, initial=TARGET)
    assert (result.error**2 > certificate.upper_bound(10)).all()
    assert (result.error**2 <= certificate.path_bound(result.teacher_states[:, 0], 10)).all()
    assert "ignore the map" in " ".join(str(certificate).split())
    np.testing.assert_allclose(certificate.path_bound(TARGET, 3), certificate.upper_bound(3))


@pytest.mark.parametrize(
    ("problem", "reason"),
    [
        (replace(BASE, learner=mt.QuadraticLearner(0.1)), "not below 1"),
        (replace(BASE, prior=mt.Gaussian(np.zeros(3), np.ones((3, 3)))), "singular"),
        (replace(BASE, examples=mt.LatentSpace(np.tanh, mt.Ball(1, 3), samples=9)), "estimated"),
        (problems.paired_problem(), "paired pool"),
    ],
)
def test_it_says_why_there_is_no_limit(problem, reason):
    certificate = certify(problem, tolerance=0.1)
    assert not certificate.limited
    assert reason in " ".join(str(certificate).split())
    with pytest.raises(ValueError, match=reason):
        certificate.lower_bound(3)


def test_the_limit_holds_on_a_pool():
    problem = replace(BASE, examples=problems.pool())
    M = mt.simulate(problem, mt.teachers.smtl(), 30, rng=0).expected_squared_error[0]
    assert (certify(problem).lower_bound(30) <= M).all()


def test_stability_is_yes_no_or_not_known():
    with pytest.warns(mt.StabilityWarning):
        too_fast = replace(BASE, learner=mt.QuadraticLearner(0.2))
    latent = replace(BASE, examples=mt.LatentSpace(np.tanh, mt.Ball(1, 3), samples=9))
    logistic = replace(BASE, learner=mt.learners.LogisticLearner(0.1))
    verdicts = [certify(problem).stable for problem in (BASE, too_fast, latent, logistic)]
    assert verdicts == [True, False, None, None]
    assert "Lyapunov stable: no\n" in str(certify(too_fast))


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: certify("problem"), "problem"),
        (lambda: certify(BASE, teacher=mt.teachers.smtl), "teacher"),
        (lambda: certify(BASE, tolerance=0), "tolerance"),
        (lambda: certify(BASE).examples_to(-1), "tolerance"),
        (lambda: certify(BASE).upper_bound(2.5), "steps"),
        (lambda: certify(BASE).path_bound([1.0], 3), "start"),
        (
            lambda: certify(replace(BASE, prior=mt.Gaussian(TARGET, 0 * G))).path_bound(TARGET, 3),
            "singular",
        ),
    ],
)
def test_bad_arguments_are_named(call, name):
    with pytest.raises((TypeError, ValueError), match=name):
        call()
