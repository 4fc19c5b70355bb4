"""The filter on answers that are drawn at a temperature, of two labels or several classes."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad
from scipy.special import expit, softmax
from scipy.stats import norm

import mtcontrol as mt
from mtcontrol.learners import TrialLearner
from mtcontrol.observers.answer_probabilities import mean_sigmoid
from mtcontrol.rules import RULES
from mtcontrol.teachers import bayesian
from tests.support import problems
from tests.support.learners import CLASSES, OPTIMISERS, problem_on

BINARY, X = mt.labels.Binary(), np.array([0.5, 1.5, -1])
NOISY = mt.Channel(temperature=1, flip_probability=0.1)


def problem_of(learner, labels=BINARY, examples=None, channel=NOISY):
    examples = examples or problems.pool(labels=labels)
    return replace(problem_on(examples, learner), channel=channel)


def crowd(problem, count=200_000):
    shape, prior = (count, *problem.examples.labels.shape), problem.prior
    return np.random.default_rng(0).multivariate_normal(prior.mean, prior.covariance, shape)


def chances(w, x, temperature=1.0):
    """Of each answer from the lowest label up, where one in ten is flipped."""
    o = w @ x / temperature
    p = softmax(o, axis=1) if o.ndim == 2 else np.c_[expit(-o), expit(o)]
    return 0.9 * p + 0.1 * (1 - p) / (p.shape[1] - 1)


def stepped(w, x, y, a, rule, rate, forgetting):
    o = w @ x
    if o.ndim == 1:
        g = y * (a != y) + 0 * o if rule == "mistakes" else y * expit(-y * o)
    else:
        e = np.eye(o.shape[1])
        g = e[int(y)] - (e[int(a)] + 0 * o if rule == "mistakes" else softmax(o, axis=1))
    return (1 - forgetting) * w + rate * (rule != "reinforce" or a == y) * g[..., None] * x


@pytest.mark.parametrize(("m", "s"), [(0.3, 0.01), (-4, 1), (2, 3), (-9, 40)])
def test_the_mean_of_a_sigmoid_and_its_derivatives_are_the_integrals(m, s):
    def integral(power):
        def integrand(z):
            return expit(m + s * z) * norm.pdf(z) * (1, z, z * z - 1)[power]

        return quad(integrand, -9, 9, points=[np.clip(-m / s, -8, 8)], limit=200)[0] / s**power

    assert_allclose(mean_sigmoid(m, s * s, 1.0), list(map(integral, range(3))), atol=1e-4)


@pytest.mark.parametrize("temperature", [0.5, 2])
@pytest.mark.parametrize("labels", [BINARY, CLASSES], ids=str)
def test_the_channel_draws_answers_from_the_softmax(labels, temperature):
    channel, pool = replace(NOISY, temperature=temperature), mt.Pool([X], labels=labels)
    problem = problem_of(TrialLearner(0, labels=labels), labels, pool, channel)
    w = crowd(problem, 1)[0]
    answers = mt.simulate(problem, mt.teachers.random(), 100, runs=100, initial=w, rng=0).answers
    shares = [np.mean(answers == label) for label in sorted(labels.options)]
    assert_allclose(shares, chances(w[None], X, temperature)[0], atol=0.015)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("labels", [BINARY, CLASSES], ids=str)
def test_a_simulated_learner_follows_its_rule_and_its_own_answers(labels, rule):
    learner = TrialLearner(0.4, forgetting=0.1, rule=rule, labels=labels)
    problem = problem_of(learner, labels, channel=replace(NOISY, loss_probability=0.2))
    result = mt.simulate(problem, mt.teachers.random(), 30, rng=0)
    steps = zip(
        result.states[0], result.examples[0], result.labels[0], result.answers[0], strict=False
    )
    expected = [
        0.9 * w
        if np.isnan(a) and rule != "gradient"
        else stepped(w[None], x, y, a, rule, 0.4, 0.1)[0]
        for w, x, y, a in steps
    ]
    assert np.isnan(result.answers).any()
    assert_allclose(result.states[0, 1:], expected, atol=1e-12)


@pytest.mark.parametrize("right", [True, False])
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("labels", "near"), [(BINARY, 0.005), (CLASSES, 0.025)], ids=str)
def test_one_trial_gives_the_moments_of_a_weighted_crowd(labels, near, rule, right):
    learner, drift = (
        TrialLearner(0.3, forgetting=0.1, rule=rule, labels=labels),
        problems.covariance(3, 1) / 9,
    )
    problem = problem_of(
        learner, labels, mt.Pool([X], [1], labels=labels), replace(NOISY, process_noise=drift)
    )
    lesson, w, a = bayesian().start(problem), crowd(problem), 1 if right else min(labels.options)
    lesson.ask()
    lesson.tell(a)
    p, after = chances(w, X), stepped(w, X, 1, a, rule, 0.3, 0.1).reshape(len(w), -1)
    weights, belief = p[:, sorted(labels.options).index(a)], lesson.belief
    P = belief.covariance if belief.state_covariance is None else belief.state_covariance
    assert_allclose(belief.answer_probabilities, p.mean(axis=0), atol=near)
    assert_allclose(belief.mean.ravel(), np.average(after, axis=0, weights=weights), atol=near)
    assert_allclose(
        P - np.kron(np.eye(len(P) // 3), drift), np.cov(after.T, aweights=weights), atol=near
    )


@pytest.mark.parametrize(("labels", "near"), [(BINARY, 1e-4), (CLASSES, 0.02)], ids=str)
def test_a_rule_is_predicted_as_copies_of_the_same_gradient_learner_are(labels, near):
    problem = problem_of(TrialLearner(0.3, forgetting=0.03, labels=labels), labels)
    loss = mt.losses.Softmax() if labels.shape else mt.losses.Logistic()
    same = replace(
        problem, learner=mt.GradientLearner(loss, mt.optimisers.SGD(0.3, weight_decay=0.1))
    )
    result = mt.simulate(problem, bayesian(), 15, runs=2, rng=0)
    copies = mt.replay(result, same, mt.observers.Probit())
    assert_allclose(copies.means, result.means, atol=near)
    assert_allclose(copies.covariances, result.covariances, atol=near)


@pytest.mark.parametrize("rule", ["reinforce", "mistakes"])
def test_the_controller_averages_over_the_answer_that_the_learner_will_give(rule):
    pool = mt.Pool([X, [-1, 0.2, 1.3]], [1, -1])
    problem = problem_of(TrialLearner(0.5, forgetting=0.2, rule=rule), examples=pool)
    scores, w = bayesian().start(problem).candidates().scores, crowd(problem)
    for x, y, score in zip(pool.X, pool.y, scores, strict=True):
        after = [stepped(w, x, y, a, rule, 0.5, 0.2) for a in (-1, 1)]
        falls = np.sum((w - problem.target) ** 2 - (np.array(after) - problem.target) ** 2, axis=2)
        assert 0.5 * score == pytest.approx(np.vecdot(chances(w, x), falls.T).mean(), abs=0.005)


@pytest.mark.parametrize("temperature", [0, 1])
@pytest.mark.parametrize("optimiser", ["sgd", "heavy", "adam"])
def test_with_classes_answers_help_any_optimiser(optimiser, temperature):
    learner = mt.GradientLearner(mt.losses.Softmax(), OPTIMISERS[optimiser])
    problem = problem_of(learner, CLASSES, channel=mt.Channel(temperature=temperature))
    result = mt.simulate(problem, bayesian(), 25, runs=10, rng=0)
    deaf = mt.replay(
        replace(result, feedback=np.nan * result.feedback), problem, mt.observers.Probit()
    )
    ours, theirs = (np.square(each.means - result.states)[:, -1].mean() for each in (result, deaf))
    assert ours < theirs
    assert np.linalg.eigvalsh(result.covariances).min() > 0


def test_classes_whose_outputs_move_together_keep_a_positive_covariance():
    problem = problem_of(TrialLearner(2.0, labels=CLASSES), CLASSES, channel=mt.Channel())
    vague = replace(problem, prior=mt.Gaussian(np.zeros(3), 1e4 * problems.covariance(3)))
    lesson, rng = bayesian().start(vague), np.random.default_rng(0)
    for _ in range(150):
        lesson.ask()
        lesson.tell(rng.integers(CLASSES.count))
        assert np.linalg.eigvalsh(lesson.belief.state_covariance)[0] > -1e-8


def test_the_bank_weighs_each_rate_by_its_likelihood_and_hides_the_true_one():
    problem = problem_of(
        mt.LogisticLearner(0.3),
        BINARY,
        problems.pool(labelled=True),
        replace(NOISY, loss_probability=0.2),
    )
    result = mt.simulate(problem, bayesian(rate=(0.25, 1)), 20, runs=2, rng=0)
    rates, teachers = np.array([0.25, 0.5, 1]), [bayesian(rate=rate) for rate in (0.25, 0.5, 1.0)]
    each = [mt.replay(result, problem, teacher.observer) for teacher in teachers]
    given = result.feedback[..., None] == [-1, 1]
    p = np.prod([np.where(given, r.answer_probabilities, 1) for r in each], axis=(2, 3))
    p /= p.sum(axis=0)
    assert_allclose(result.estimates["rate"][:, -1], rates @ p)
    assert_allclose(result.means[:, -1], np.einsum("jr,jrd->rd", p, [r.means[:, -1] for r in each]))
    lessons = [
        bayesian(rate=(0.25, 1)).start(replace(problem, learner=mt.LogisticLearner(r)))
        for r in (0.3, 9)
    ]
    assert_array_equal(*(lesson.candidates().scores for lesson in lessons))
    alone = [teacher.start(problem).candidates().scores for teacher in teachers]
    assert_allclose(lessons[0].candidates().scores, np.average(alone, axis=0, weights=rates**-2))


def test_a_wrong_rate_fails_calibration_and_loses_what_a_range_keeps():
    problem = problem_of(TrialLearner(0.1), examples=problems.pool(dim=5))
    teachers = {"random": mt.teachers.random(), "knows": bayesian(), "wrong": bayesian(rate=1.0)}
    results = mt.compare(
        problem, teachers | {"range": bayesian(rate=(0.03, 3))}, 40, runs=30, rng=0
    )
    gain = {
        name: np.mean(results["random"].error - each.error, 0)[-1] for name, each in results.items()
    }
    assert gain["wrong"] < 0.7 * gain["knows"] < gain["range"]
    right = mt.analysis.calibration(results["knows"])
    wrong = mt.analysis.calibration(
        mt.replay(results["knows"], problem, teachers["wrong"].observer)
    )
    assert right.consistent
    assert wrong.p_value < 1e-6
    assert "do not fit" in str(wrong)
    assert len(wrong.plot().lines) == 2
    with pytest.raises(ValueError, match="predicted no answers"):
        mt.analysis.calibration(results["random"])


def test_python_control_runs_the_same_noisy_answers():
    problem = problem_of(TrialLearner(0.3, rule="mistakes"))
    response = mt.interop.closed_loop(problem, bayesian(), rng=1).response(6)
    assert_allclose(response.outputs[:3].T, mt.simulate(problem, bayesian(), 6, rng=1).states[0])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: mt.Channel(temperature=-1), "temperature"),
        (
            lambda: problems.problem(problems.pool(labels=mt.labels.Real(0, 1)), temperature=1),
            "temperature",
        ),
        (lambda: problems.problem(learner=TrialLearner(1, rule="mistakes"), delay=1), "no delay"),
        (lambda: mt.Classroom([TrialLearner(1, rule="reinforce")]), "rule 'gradient'"),
        (lambda: TrialLearner(1, rule="hebb"), "rule"),
        (lambda: TrialLearner(1, forgetting=2), "forgetting"),
    ],
)
def test_bad_input_is_refused_by_name(make, words):
    with pytest.raises(ValueError, match=words):
        make()
