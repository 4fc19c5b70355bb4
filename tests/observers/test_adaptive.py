import itertools
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.experiments.synth2 import setting
from mtcontrol.observers import Adaptive, RangeWarning
from mtcontrol.observers import bank as extended
from mtcontrol.teachers import adaptive
from tests.support import problems
from tests.support.learners import LINEAR, SometimesProbing, response_to_start
from tests.support.posterior import batch_posterior

RATES = (0.005, 0.14)


def decaying(rate=0.05, decay=0.2):
    return mt.GradientLearner(mt.losses.Quadratic(), mt.optimisers.SGD(rate, weight_decay=decay))


@pytest.mark.parametrize("decay", [0, 0.7])
def test_the_prediction_has_the_moments_of_the_step_under_a_gaussian(decay):
    z, P, h, y = np.array([0.3, -0.7, 0.4]), problems.covariance(3), np.array([1.5, -0.8, 0]), -1
    nodes, weights = np.polynomial.hermite_e.hermegauss(4)
    points = z + np.array([*itertools.product(nodes, repeat=3)]) @ np.linalg.cholesky(P).T
    weights = np.prod([*itertools.product(weights, repeat=3)], axis=1)
    after = points - points[:, 2:] * (np.outer(points @ h - y, h) + decay * points * [1, 1, 0])
    extended.predict(z, P, h, y, decay, 0.01, tuple(np.empty((4, 3))))
    assert_allclose(z, np.average(after, axis=0, weights=weights))
    assert_allclose(P, np.cov(after.T, aweights=weights, bias=True) + np.diag([0.01, 0.01, 0]))


def log_likelihood(problem, rate, variance, x, y, scores):
    offset, loading = response_to_start(mt.QuadraticLearner(rate), x, y)
    H, used = np.einsum("ki,kij->kj", x, loading[1:]), ~np.isnan(scores)
    miss = (scores - np.vecdot(x, offset[1:]) - H @ problem.prior.mean)[used]
    S = H[used] @ problem.prior.covariance @ H[used].T + variance * np.eye(len(miss))
    return -(np.linalg.slogdet(S)[1] + miss @ np.linalg.solve(S, miss)) / 2


def exact_moments(values, logs):
    weights = np.exp(logs - np.max(logs))
    mean = np.average(values, weights=weights)
    return mean, np.sqrt(np.average((values - mean) ** 2, weights=weights))


def test_the_rate_and_the_weights_are_near_the_exact_posterior():
    problem = problems.problem(loss_probability=0.2)
    result = mt.simulate(problem, mt.Teacher(Adaptive(rate=RATES), SometimesProbing()), 25, rng=0)
    run, rates = (
        (result.examples[0], result.labels[0], result.feedback[0]),
        np.geomspace(0.03, 0.08, 60),
    )
    mean, deviation = exact_moments(rates, [log_likelihood(problem, t, 1e-2, *run) for t in rates])
    assert result.estimates["rate"][0, -1] == pytest.approx(mean, abs=0.3 * deviation)
    assert result.estimates["rate_std"][0, -1] == pytest.approx(deviation, rel=0.15)
    weights, C = batch_posterior(problem, *run, mt.QuadraticLearner(mean))
    assert np.linalg.norm(result.means[0, -1] - weights) < 0.3 * np.trace(C) ** 0.5


def test_the_noise_variance_is_near_the_exact_posterior():
    problem = problems.problem()
    result = mt.simulate(problem, adaptive(noise_variance=(1e-4, 1)), 20, rng=0)
    run, levels = (
        (result.examples[0], result.labels[0], result.feedback[0]),
        np.geomspace(1e-3, 0.1, 40),
    )
    mean, deviation = exact_moments(
        levels, [log_likelihood(problem, 0.05, v, *run) for v in levels]
    )
    assert result.estimates["noise_variance"][0, -1] == pytest.approx(mean, abs=0.3 * deviation)
    assert deviation < result.estimates["noise_variance_std"][0, -1] < 1.5 * deviation


def test_a_narrow_range_gives_the_kalman_filter():
    problem = problems.problem(process_noise=1e-3)
    result = mt.simulate(problem, mt.teachers.smtl_f(1e-3), 15, runs=2, rng=0)
    again = mt.replay(result, problem, Adaptive(rate=(0.05, 0.05 + 1e-9), process_noise=1e-3))
    for name in ("means", "covariances", "innovations", "innovation_variances"):
        assert_allclose(getattr(again, name), getattr(result, name), atol=1e-7)


@pytest.mark.parametrize("ranges", [{"rate": (0.05, 0.05 + 1e-9)}, {"process_noise": (0, 1e-12)}])
def test_with_weight_decay_a_narrow_range_gives_the_kalman_filter(ranges):
    problem = problems.problem(learner=decaying(), loss_probability=0.2)
    teacher = mt.Teacher(mt.observers.Kalman(), SometimesProbing())
    result = mt.simulate(problem, teacher, 15, runs=2, rng=0)
    again = mt.replay(result, problem, Adaptive(**ranges))
    for name in ("means", "covariances", "innovations", "innovation_variances"):
        assert_allclose(getattr(again, name), getattr(result, name), atol=1e-7)


def test_with_weight_decay_it_finds_the_rate_and_is_honest():
    problem = problems.problem(problems.pool(), learner=decaying(0.03, 0.5), noise_variance=1e-3)
    result = mt.simulate(problem, adaptive(rate=RATES), 60, runs=20, rng=0)
    rate, deviation = (result.estimates[name][:, -1] for name in ("rate", "rate_std"))
    assert (abs(rate - 0.03) < 4 * deviation).all() and np.median(deviation) < 0.003
    assert mt.analysis.nees(result).coverage > 0.88


def test_with_weight_decay_a_coordinate_that_no_example_touches_changes_no_other():
    small = problems.problem(problems.pool(), learner=decaying())
    covariance = np.pad(small.prior.covariance, (0, 1)) + np.diag([0, 0, 0, 1e6])
    large = replace(
        small,
        target=np.append(small.target, 0),
        examples=mt.Pool(np.pad(small.examples.X, ((0, 0), (0, 1)))),
        prior=mt.Gaussian(np.append(small.prior.mean, 1), covariance),
    )
    lessons = [adaptive(rate=RATES).start(problem) for problem in (small, large)]
    for lesson, score in itertools.product(lessons, (0.3, -0.2, 0.6)):
        lesson.ask()
        lesson.tell(score)
    assert_allclose(lessons[1].belief.mean[:3], lessons[0].belief.mean, atol=1e-9)
    assert lessons[1].belief.mean[3] < 0.999


def test_with_weight_decay_no_block_can_read_the_rate():
    lessons = [adaptive(RATES).start(problems.problem(learner=decaying(t))) for t in (0.01, 0.07)]
    assert_array_equal(*(lesson.ask().x for lesson in lessons))
    for lesson in lessons:
        assert lesson.context.learner == lesson.context.model.learner == decaying(np.mean(RATES))


def test_no_block_can_read_what_is_to_be_estimated():
    teacher, seen = adaptive(rate=RATES, noise_variance=(1e-3, 1), process_noise=(0, 1e-2)), []
    for problem in (problems.problem(), problems.problem(None, 0.01, 0.5, process_noise=1e-3)):
        lesson = teacher.start(problem)
        for score in (0.3, -0.2, 0.6):
            lesson.ask()
            lesson.tell(score)
        seen.append([*lesson.ask().x, lesson.context.learner.rate, lesson.context.noise_variance])
    assert_array_equal(*seen)


@pytest.mark.parametrize("rate", [0.003, 0.009, 0.03])
def test_on_synth2_it_is_nearly_as_good_as_knowing_the_rate_and_is_honest(rate):
    problem, _, _, initial = setting(runs=60, seed=0)
    teachers = {"ours": adaptive(rate=(0.001, 0.07)), "knows": mt.teachers.smtl_f()}
    problem = replace(problem, learner=mt.QuadraticLearner(rate))
    ours, knows = mt.compare(problem, teachers, 250, initial=initial, rng=0).values()
    assert ours.error[:, -1].mean() < 1.5 * knows.error[:, -1].mean()
    assert np.median(ours.estimates["rate"][:, -1]) == pytest.approx(rate, rel=0.05)
    assert mt.analysis.nees(ours).coverage > 0.88
    assert not ours.estimates["contradicted"].any()


@pytest.mark.parametrize(("variance", "q"), [(1e-3, 1e-4), (0.1, 0)])
@pytest.mark.thorough
def test_on_synth2_it_is_nearly_as_good_as_knowing_the_noise(variance, q):
    problem, _, _, initial = setting(runs=40, seed=0)
    ours = adaptive(noise_variance=(1e-4, 1), process_noise=(0, 1e-2))
    problem = replace(problem, channel=mt.Channel(variance, process_noise=q))
    teachers = {"ours": ours, "knows": mt.teachers.smtl_f(q)}
    ours, knows = mt.compare(problem, teachers, 250, initial=initial, rng=0).values()
    assert ours.error[:, 150:].mean() < 1.25 * knows.error[:, 150:].mean()


def test_planning_on_its_belief_beats_greedy():
    problem, _, _, initial = setting(runs=6, seed=0)
    greedy = adaptive(rate=(0.001, 0.07))
    teachers = {"greedy": greedy, "planned": replace(greedy, controller=mt.controllers.Planner(50))}
    problem = replace(problem, learner=mt.QuadraticLearner(0.011))
    greedy, planned = mt.compare(problem, teachers, 50, initial=initial, rng=0).values()
    assert planned.error[:, -1].mean() < 0.7 * greedy.error[:, -1].mean()


@pytest.mark.parametrize("space", [None, problems.pool(), problems.pool(kind=mt.RescalablePool)])
def test_it_is_greedy_for_the_rate_that_it_has_estimated(space):
    problem, teacher = problems.problem(space), adaptive(rate=RATES)
    result = mt.simulate(problem, teacher, 5, runs=3, rng=0)
    learner = mt.QuadraticLearner(result.estimates["rate"][2, 4])
    prior = mt.Gaussian(result.means[2, 4], result.covariances[2, 4])
    lesson = mt.teachers.smtl_f().start(replace(problem, learner=learner, prior=prior))
    assert_allclose(result.examples[2, 4], lesson.ask().x, atol=1e-5)
    assert result.terms.total[2, 4] == pytest.approx(lesson.terms().total)
    x = result.examples[2, 4]
    assert_allclose(mt.analysis.transitions(result, run=2, assumed=True)[4], learner.transition(x))
    assert_allclose(mt.analysis.transitions(result, run=2)[4], problem.learner.transition(x))


@pytest.mark.parametrize("space", [None, problems.pool(kind=mt.RescalablePool)])
def test_with_weight_decay_it_chooses_by_the_estimated_rate_and_records_that(space):
    problem = problems.problem(space, learner=decaying(decay=0.6))
    result = mt.simulate(problem, adaptive(rate=RATES), 5, runs=3, rng=0)
    rate, x = result.estimates["rate"][2, 4], result.examples[2, 4]
    prior = mt.Gaussian(result.means[2, 4], result.covariances[2, 4])
    lesson = mt.teachers.smtl_f().start(replace(problem, learner=decaying(rate, 0.6), prior=prior))
    assert_allclose(x, lesson.ask().x, atol=1e-5)
    H = np.outer(x, x) + 0.6 * np.eye(3)
    assert_allclose(mt.analysis.transitions(result, run=2, assumed=True)[4], np.eye(3) - rate * H)
    assert_allclose(mt.analysis.transitions(result, run=2)[4], np.eye(3) - 0.05 * H)
    with pytest.raises(ValueError, match="only the LMS learner"):
        mt.analysis.poles(result, assumed=True)


@pytest.mark.parametrize("decay", [0, 0.6])
def test_for_a_goal_with_a_metric_it_chooses_by_the_estimated_rate_too(decay):
    problem = problems.problem(problems.pool(), learner=decaying(decay=decay))
    problem = replace(problem, goal=mt.goals.Distance(problems.covariance(3, seed=1)))
    ours = adaptive(rate=RATES).start(problem)
    learner = decaying(float(ours.belief.rate), decay)
    knows = mt.teachers.smtl_f(learner=learner).start(problem)
    greedy = mt.controllers.Greedy()
    scores = [greedy.candidates(each.belief, each.context).scores for each in (ours, knows)]
    assert_allclose(*scores)


@pytest.mark.parametrize(
    ("ranges", "words"),
    [
        ({"rate": (0.001, 0.02)}, "of rate: it seems to be above"),
        ({"rate": (0.1, 0.14)}, "of rate: it seems to be below"),
        ({"noise_variance": (0, 1e-3)}, "of noise_variance: it seems to be above"),
        ({"noise_variance": (0.1, 1)}, "of noise_variance: it seems to be below"),
        ({"process_noise": (0.05, 1)}, "of process_noise: it seems to be below"),
    ],
)
def test_it_says_once_that_the_scores_contradict_a_range(ranges, words):
    with pytest.warns(RangeWarning, match=words) as caught:
        result = mt.simulate(problems.problem(), adaptive(**ranges), 80, rng=0)
    ((name, (low, high)),) = ranges.items()
    assert len(caught) == 1 and result.estimates["contradicted"][0, [0, -1]].tolist() == [0, 1]
    assert low <= result.estimates[name].min() and result.estimates[name].max() <= high


def test_a_truth_at_the_end_of_a_range_is_no_contradiction():
    teacher = adaptive(rate=(0.05, 0.14), noise_variance=(1e-4, 1e-2))
    result = mt.simulate(problems.problem(), teacher, 100, runs=20, rng=0)
    assert not result.estimates["contradicted"].any()


@pytest.mark.parametrize("known_start", [False, True])
def test_exact_scores_give_the_rate_and_leave_the_belief_sound(known_start):
    problem = problems.problem(noise_variance=0)
    if known_start:
        problem = replace(problem, prior=mt.Gaussian([1, 0, -1], np.zeros((3, 3))))
    result = mt.simulate(problem, adaptive(rate=RATES), 300, runs=10, rng=0)
    assert_allclose(result.estimates["rate"][:, -1], 0.05, rtol=1e-3)
    assert result.error[:, -1].max() < 1e-4


def test_the_figure_has_the_estimate_and_its_band():
    result = mt.simulate(problems.problem(), adaptive(rate=RATES), 10, runs=2, rng=0)
    ax = mt.plots.estimates(result, run=1, truth=0.05)
    assert_array_equal(ax.lines[0].get_ydata(), result.estimates["rate"][1])
    top = result.estimates["rate"][1] + 2 * result.estimates["rate_std"][1]
    assert ax.collections[0].get_paths()[0].vertices[:, 1].max() == pytest.approx(top.max())
    with pytest.raises(ValueError, match="name must be one of"):
        mt.plots.estimates(result, "speed")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: adaptive(), "must be a range"),
        (lambda: adaptive(rate=0.1), "must be a range"),
        (lambda: adaptive(rate=()), "rate must be a number or a range"),
        (lambda: adaptive(rate=(0.1, 0.1)), "rate must be a range.*low < high"),
        (lambda: adaptive(rate=(0.1, 0.01)), "rate must be a range.*low < high"),
        (lambda: adaptive(rate=(0, 0.1)), "rate must be greater than 0"),
        (lambda: adaptive(rate=(0.1, np.inf)), "rate must be finite"),
        (lambda: adaptive(rate="fast"), "rate"),
        (lambda: adaptive(noise_variance=(1, 0.1)), "noise_variance"),
        (lambda: adaptive(process_noise=(-1, 0.1)), "process_noise"),
        (lambda: adaptive(rate=(0.01, 0.2)).start(problems.problem()), "rate.*stable, up to 0.148"),
        (
            lambda: adaptive(RATES).start(problems.problem(learner=decaying(decay=2.5))),
            r"stable, up to 0.125.*weight_decay",
        ),
        (
            lambda: adaptive(RATES).start(problems.problem(learner=LINEAR["heavy"])),
            "QuadraticLearner.*rules out momentum",
        ),
        (
            lambda: adaptive(RATES).start(problems.problem(learner=decaying(lambda step: 0.05))),
            "rules out momentum, a schedule",
        ),
        (
            lambda: adaptive(RATES, noise_variance=(0, 1), process_noise=(0, 1)).start(
                problems.problem(mt.Ball(1, dim=300))
            ),
            "GB",
        ),
    ],
)
def test_bad_input_is_refused_by_name(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()


@pytest.mark.parametrize("name", ["noise_variance", "process_noise"])
@pytest.mark.parametrize("high", [1e6, 1e9])
def test_the_uncertainty_covers_the_gap_of_a_range_from_zero(name, high):
    problem = problems.problem(**{name: 1e-3})
    estimates = mt.simulate(problem, adaptive(**{name: (0, high)}), 60, runs=3, rng=0).estimates
    assert (abs(estimates[name][:, -1] - 1e-3) < 2 * estimates[f"{name}_std"][:, -1]).all()
