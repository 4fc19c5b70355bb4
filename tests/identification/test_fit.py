import pickle
from dataclasses import replace

import numpy as np
import pytest
from filterpy.kalman import KalmanFilter
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from scipy.special import expit
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression

import mtcontrol as mt
from mtcontrol.rules import RULES
from tests.support.logs import simulated

SCORES = {
    "rate": 0.1,
    "forgetting": 0.05,
    "drift": np.array([0.1, 0, 0.03]),
    "session_drift": np.array([0.3, 0.2, 0]),
    "prior_std": 1.5,
    "noise_variance": 0.2,
}


def with_gaps(log):
    """Some responses are missed, and some trials are probes."""
    rows, kind = np.arange(len(log)), "answers" if log.scores is None else "scores"
    responses = np.where(rows % 7 == 3, np.nan, log.responses)
    return replace(log, y=np.where(rows % 11 == 5, np.nan, log.y), **{kind: responses})


def transition(x, y):
    """F, B and Q of a trial with scores."""
    if np.isnan(y):
        return np.eye(3), 0 * x, np.zeros((3, 3))
    return 0.95 * np.eye(3) - 0.1 * np.outer(x, x), 0.1 * x, np.diag(SCORES["drift"] ** 2)


def test_for_scores_the_likelihood_is_filterpys():
    log, total = with_gaps(simulated(0, 3, 60, **SCORES)[0]), 0
    for rows in log.subjects.values():
        kf = KalmanFilter(3, 1, 1)
        kf.P, kf.R = 1.5**2 * np.eye(3), np.array([[0.2]])
        for row in rows:
            F, B, Q = transition(log.x[row], log.y[row])
            kf.P = kf.P + log.after_break[row] * np.diag(SCORES["session_drift"] ** 2)
            kf.predict(np.nan_to_num([[log.y[row]]]), B[:, None], F, Q)
            if not np.isnan(log.scores[row]):
                kf.update(log.scores[row], H=log.x[[row]])
                total += kf.log_likelihood
    fit = mt.fit(log, [], **SCORES)
    assert fit.log_likelihood == pytest.approx(total, rel=1e-12)
    assert fit.log_loss(log) == pytest.approx(-total / np.isfinite(log.scores).sum())


def test_for_scores_the_smoothed_weights_are_the_joint_posterior(monkeypatch):
    monkeypatch.setattr("mtcontrol._plumbing.arrays._BLOCK_ENTRIES", 70)
    both = with_gaps(simulated(0, 2, 30, **SCORES)[0])
    log, fit = both[1::2], mt.fit(both, [], **SCORES)
    # Each trial's weights are mean + A·(independent standard normal numbers).
    mean, A, means, rows = np.zeros(3), 1.5 * np.eye(3, 3 + 6 * 30), [], []
    for t, (x, y) in enumerate(zip(log.x, log.y, strict=True)):
        F, B, Q = transition(x, y)
        A = A + log.after_break[t] * SCORES["session_drift"][:, None] * np.eye(3, 183, 3 + 6 * t)
        mean, A = F @ mean + B * np.nan_to_num(y), F @ A + np.sqrt(Q) @ np.eye(3, 183, 6 + 6 * t)
        means, rows = [*means, mean], [*rows, A]
    seen = np.isfinite(log.scores)
    A, H = np.array(rows), np.einsum("td,tdn->tn", log.x, rows)[seen]
    K = H.T @ np.linalg.inv(H @ H.T + 0.2 * np.eye(len(H)))
    assert_allclose(fit.weights[1::2], means + A @ K @ (log.scores - np.vecdot(log.x, means))[seen])
    assert_allclose(fit.weights_std[1::2] ** 2, np.vecdot(A @ (np.eye(183) - K @ H), A))


@pytest.mark.parametrize("rule", RULES)
def test_for_answers_the_likelihood_and_the_weights_are_those_of_a_fine_grid(rule):
    truth = {"rate": 0.2, "forgetting": 0.02, "drift": 0.15, "lapse": 0.1}
    log = simulated(1, 1, 60, rule=rule, **truth)[0]
    log, w = with_gaps(replace(log, x=log.x[:, 1:2], features=None)), np.linspace(-7, 7, 281)
    p, filtered, moves, total = norm.pdf(w) / norm.pdf(w).sum(), [], [], 0
    for x, y, a in zip(log.x[:, 0], log.y, log.answers, strict=True):
        p = p if np.isnan(a) else p * (0.05 + 0.9 * expit(a * w * x))
        total, p, g = total + np.log(p.sum()), p / p.sum(), y * expit(-y * w * x)
        g = {"gradient": g, "reinforce": g * (a == y), "mistakes": y * (a == -y)}[rule]
        move = np.eye(len(w)) if np.isnan(y) else norm.pdf(w[:, None], 0.98 * w + 0.2 * g * x, 0.15)
        filtered, moves = [*filtered, p], [*moves, move / move.sum(axis=0)]
        p = moves[-1] @ p
    smoothed = [filtered[-1]]
    for p, move in zip(filtered[-2::-1], moves[-2::-1], strict=True):
        smoothed.insert(0, p * (smoothed[0] / (move @ p + 1e-300) @ move))
    fit, mean = mt.fit(log, [], rule=rule, **truth), smoothed @ w
    assert fit.log_likelihood == pytest.approx(total, abs=0.15)
    assert_allclose(fit.weights[:, 0], mean, atol=fit.weights_std.mean() / 4)
    assert_allclose(fit.weights_std[:, 0], np.sqrt(smoothed @ w**2 - mean**2), rtol=0.2)


@pytest.mark.parametrize("classes", [None, 3])
def test_under_the_true_parameters_the_bands_hold_the_true_weights(classes):
    truth = {"rate": 0.3, "forgetting": 0.02, "drift": 0.05, "session_drift": 0.3}
    log, weights = simulated(0, 60, 80, classes=classes, **truth)
    fit = mt.fit(log, [], **truth)
    assert np.mean(((fit.weights - weights) / fit.weights_std) ** 2) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("classes", [None, 3])
@pytest.mark.parametrize("rule", RULES)
def test_the_filter_that_fits_is_the_observer_that_teaches(rule, classes):
    truth = {"rate": 0.2, "forgetting": 0.02, "drift": [0.1, 0, 0.05], "lapse": 0.1, "prior_std": 2}
    log = with_gaps(simulated(0, 3, 20, classes=classes, rule=rule)[0])
    fit = mt.fit(log, [], rule=rule, **truth)
    problem = fit.problem(np.ones((*log.labels.shape, 3)), mt.Ball(2, dim=3, labels=log.labels))
    replayed = mt.replay(log, problem, mt.teachers.bayesian().observer)
    given = replayed.feedback[..., None] == sorted(log.labels.options)
    assert np.log(replayed.answer_probabilities[given]).sum() == pytest.approx(
        fit.log_likelihood, rel=1e-12
    )
    assert mt.analysis.calibration(replayed).statistic == pytest.approx(fit.calibration().statistic)


def test_the_problem_of_scores_has_the_fitted_kalman_filter():
    log = simulated(0, 2, 20, **SCORES)[0]
    fit = mt.fit(log, [], **SCORES)
    problem = fit.problem([1, 0, 1], mt.Ball(1, dim=3))
    replayed = mt.replay(log, problem, mt.observers.Kalman(problem.channel.process_noise))
    assert_allclose(mt.analysis.nis(replayed).values, fit.calibration().values)


def test_the_estimate_is_the_maximum_and_an_interval_ends_where_the_profile_has_fallen():
    log = simulated(0, 10, 100, lapse=0.2)[0]
    fit = mt.fit(log, ["rate", "lapse"])

    def profile(rate):
        def loss(lapse):
            return -mt.fit(log, [], rate=rate, lapse=lapse).log_likelihood

        return -minimize_scalar(loss, bounds=(0, 1), options={"xatol": 1e-4}).fun

    assert profile(fit.parameters["rate"]) == pytest.approx(fit.log_likelihood, abs=2e-3)
    for end in fit.intervals["rate"]:
        assert fit.log_likelihood - profile(end) == pytest.approx(1.92, abs=0.08)
    assert pickle.loads(pickle.dumps(fit)).intervals == fit.intervals


@pytest.mark.thorough
def test_the_intervals_cover_the_truth():
    truth, covered = {"rate": 0.15, "forgetting": 0.01, "lapse": 0.1}, []
    for seed in range(40):
        intervals = mt.fit(simulated(seed, 6, 80, **truth)[0], list(truth)).intervals
        covered += [low <= truth[name] <= high for name, (low, high) in intervals.items()]
    assert np.mean(covered) >= 0.88


def test_the_order_of_the_subjects_rows_and_the_units_of_a_feature_do_not_matter():
    log = simulated(0, 4, 60, rate=0, drift=0.2)[0]
    order, fit = np.argsort(log.subject, kind="stable"), mt.fit(log, rate=0)
    sorted_fit = mt.fit(log[order], rate=0)
    assert_allclose(sorted_fit.weights, fit.weights[order], atol=1e-6)
    scaled = mt.fit(replace(log, x=1000 * log.x), rate=0, prior_std=1e-3)
    assert_allclose(1000 * scaled.parameters["drift"], fit.parameters["drift"], atol=1e-3)


def test_the_summary_says_what_is_at_its_bound_and_what_the_log_cannot_tell():
    log = replace(simulated(2, 10, 100)[0], session=None, features=["$a$", "b", "c"])
    fit = mt.fit(log, ["rate", "forgetting", "session_drift"])
    lines = {line.split("  ")[0]: line for line in str(fit).splitlines()}
    assert lines["session_drift of $a$"].endswith("the log cannot tell it")
    assert (fit.intervals["session_drift"][1] == np.inf).all()
    assert "at its bound, 0" in lines["forgetting"]
    assert "log" not in lines["rate"]
    assert [text.get_text() for text in fit.plot(3).get_legend().texts] == [r"\$a\$", "b", "c"]


@pytest.mark.parametrize(("rule", "rate"), [("mistakes", 0.2), ("reinforce", 0.3), (None, 0)])
def test_the_comparison_finds_the_true_rule_or_says_that_there_is_none(rule, rate):
    log = simulated(0, 30, 60, rule=rule or "gradient", rate=rate, drift=0.05)[0]
    comparison = mt.fit(log, ["rate"]).compare()
    assert comparison.best == rule
    assert ("No learning rule beats drift alone" in str(comparison)) == (rule is None)
    held, rest = log[log.subject % 2 == 1], log[log.subject % 2 == 0]
    assert comparison.log_loss["drift alone"] == pytest.approx(mt.fit(rest, rate=0).log_loss(held))
    chances = (
        LogisticRegression(fit_intercept=False).fit(rest.x, rest.answers).decision_function(held.x)
    )
    expected = np.logaddexp(0, -held.answers * chances).mean()
    assert comparison.log_loss["fixed regression"] == pytest.approx(expected, abs=1e-3)


def test_what_the_subjects_knew_beforehand_is_not_taken_for_a_rule():
    rng, who = np.random.default_rng(0), np.repeat(range(100), 40)
    x, w = rng.normal(size=(4000, 3)), rng.normal([1, -1, 0], size=(100, 3))
    answers = rng.random(4000) < expit(np.vecdot(x, w[who]))
    comparison = mt.fit(mt.Log(x, x[:, 0] > x[:, 1], answers, subject=who), ["rate"]).compare()
    assert comparison.best is None
    assert min(comparison.log_loss, key=comparison.log_loss.get) == "drift from a shared start"


def test_a_fit_that_is_worse_than_guessing_says_so():
    log = simulated(0, 10, 20)[0]
    assert "worse than that" in str(mt.fit(replace(log, x=1000 * log.x), ["rate"]))


@pytest.fixture(scope="module")
def rat(data_folder):
    roles = {"session": "day", "standardise": False}
    return mt.read_log(data_folder / "rat/trials.csv", "correct_side", "choice", **roles)


def test_the_rat_has_psytracks_drifts_and_weights(rat, data_folder):
    fit, theirs = (
        mt.fit(rat[:10_000], ["drift"], prior_std=16),
        np.load(data_folder / "rat/psytrack.npz"),
    )
    assert_allclose(fit.parameters["drift"], theirs["drift"], rtol=0.1)
    assert np.sqrt(np.mean((fit.weights - theirs["weights"]) ** 2)) < 0.02
    assert_allclose(fit.weights_std, theirs["weights_std"], rtol=0.15)


@pytest.mark.thorough
def test_on_the_rat_no_rule_beats_drift_alone(rat):
    comparison = mt.fit(rat, []).compare()
    assert "No learning rule beats drift alone" in str(comparison)
    assert comparison.advantage("fixed regression")[0] < -0.02


def test_a_learner_that_does_not_learn_is_taught_with_a_warning():
    fit = mt.fit(simulated(0, 1, 20)[0], [])
    with pytest.warns(UserWarning, match="the fitted rate is 0"):
        problem = fit.problem([1, 0, 1], mt.Ball(1, dim=3))
    assert not np.ptp(mt.simulate(problem, mt.teachers.random(), 3).error)


ANSWERS, SCORED = simulated(0, 1, 12)[0], simulated(0, 1, 12, noise_variance=0.1)[0]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: mt.fit(ANSWERS.x), "log must be a Log"),
        (lambda: mt.fit(ANSWERS, ["speed"]), "'speed' is no parameter for answers"),
        (lambda: mt.fit(SCORED, lapse=0.1), "'lapse' is no parameter for scores"),
        (lambda: mt.fit(ANSWERS, ["rate"], rate=0.1), "both estimated and given"),
        (lambda: mt.fit(ANSWERS, drift=[1, 2]), r"drift must have shape \(3,\)"),
        (lambda: mt.fit(ANSWERS, drift=-1), "drift must be at least 0"),
        (lambda: mt.fit(ANSWERS, lapse=1.5), "lapse must be at most 1"),
        (lambda: mt.fit(SCORED, rule="mistakes"), "rule for scores"),
        (lambda: mt.fit(SCORED, ["rate"]), "estimate noise_variance"),
        (lambda: mt.fit(SCORED, rate=1e200), "diverges"),
        (lambda: mt.fit(replace(ANSWERS, answers=[None] * 12)), "all 12 trials were missed"),
        (lambda: mt.fit(ANSWERS).log_loss(SCORED), "log must have answers and 3 features"),
        (lambda: mt.fit(ANSWERS).log_loss(simulated(0, 1, 9, classes=3)[0]), "labels -1 and"),
        (
            lambda: mt.fit(replace(ANSWERS, features=[*"abc"])).log_loss(
                replace(ANSWERS, features=[*"acb"])
            ),
            "the fitted features",
        ),
        (lambda: mt.fit(ANSWERS).compare(), "needs 10 responses"),
        (lambda: mt.fit(ANSWERS).problem([1, 0], mt.Ball(1, dim=2)), "the log's 3 features"),
        (lambda: mt.fit(ANSWERS).plot("Ann"), "subject must be one of"),
    ],
)
def test_bad_input_is_refused_by_name(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()
