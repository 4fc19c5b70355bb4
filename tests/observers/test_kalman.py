from dataclasses import replace

import numpy as np
import pytest
from filterpy.kalman import KalmanFilter
from numpy.testing import assert_allclose
from scipy import stats

import mtcontrol as mt
from tests.support import problems

METHODS = ["filterpy", "rank-one"]
MATRIX = 1e-3 * problems.covariance(3, seed=2)


def filtering(controller=None, process_noise=0.0, method="auto", **assumptions):
    observer = mt.observers.Kalman(process_noise, method=method)
    return mt.Teacher(observer, controller or mt.controllers.Random(), **assumptions)


def batch_posterior(problem, process_noise, result):
    """Condition the joint Gaussian of the start and all disturbances on all scores at once."""
    dim, steps, rate = problem.dim, result.steps, problem.learner.rate
    noise = process_noise if np.ndim(process_noise) else process_noise * np.eye(dim)
    joint = np.kron(np.eye(steps + 1), noise)
    joint[:dim, :dim] = problem.prior.covariance
    mean, loading, rows, surprises = problem.prior.mean, np.eye(dim, len(joint)), [], []
    for i, (x, y, score) in enumerate(
        zip(result.examples[0], result.labels[0], result.feedback[0], strict=True)
    ):
        if not np.isnan(y):
            mean = mean - rate * (mean @ x - y) * x
            loading = (
                loading - rate * np.outer(x, x @ loading) + np.eye(dim, len(joint), dim * (i + 1))
            )
        if not np.isnan(score):
            rows.append(x @ loading)
            surprises.append(score - x @ mean)
    H = np.array(rows)
    cross, variance = (
        loading @ joint @ H.T,
        H @ joint @ H.T + problem.channel.noise_variance * np.eye(len(H)),
    )
    return (
        mean + cross @ np.linalg.solve(variance, surprises),
        loading @ joint @ loading.T - cross @ np.linalg.solve(variance, cross.T),
    )


class SometimesProbing:
    def choose(self, belief, context):
        x = context.space.sample(context.rng)
        return mt.Example(x, probe=True) if context.step % 4 == 1 else mt.Example(x, -1)


@pytest.mark.parametrize("controller", [mt.controllers.Greedy(), SometimesProbing()])
@pytest.mark.parametrize("process_noise", [0.0, 1e-3, MATRIX])
@pytest.mark.parametrize("method", METHODS)
def test_the_filter_equals_the_batch_posterior(method, process_noise, controller):
    problem = problems.problem(loss_probability=0.25, process_noise=process_noise)
    result = mt.simulate(problem, filtering(controller, process_noise, method), 20, rng=1)
    mean, covariance = batch_posterior(problem, process_noise, result)
    assert np.isnan(result.feedback).any()
    assert (np.isnan(result.feedback) == np.isnan(result.innovations)).all()
    assert_allclose(result.means[0, -1], mean, atol=1e-10)
    assert_allclose(result.covariances[0, -1], covariance, atol=1e-12)


def chi_square_probability(result):
    squares = (result.innovations**2 / result.innovation_variances)[~np.isnan(result.innovations)]
    return stats.chi2(squares.size).cdf(squares.sum())


@pytest.mark.parametrize("process_noise", [0.0, MATRIX])
@pytest.mark.parametrize("method", METHODS)
def test_normalised_innovations_are_chi_square(method, process_noise):
    problem = problems.problem(problems.pool(), rate=0.2, process_noise=process_noise)
    teacher = filtering(mt.controllers.Greedy(), process_noise, method)
    result = mt.simulate(problem, teacher, 100, runs=30, rng=0)
    normalised = (result.innovations / np.sqrt(result.innovation_variances)).ravel()
    assert 0.001 < chi_square_probability(result) < 0.999
    assert stats.kstest(normalised, "norm").pvalue > 0.001


@pytest.mark.parametrize(
    "wrong",
    [{"noise_variance": 1.0}, {"process_noise": 1.0}, {"learner": mt.QuadraticLearner(0.1)}],
)
def test_wrong_assumptions_show_in_the_innovations(wrong):
    problem = problems.problem(problems.pool(), rate=0.2)
    result = mt.simulate(problem, filtering(**wrong), 60, runs=10, rng=0)
    assert not 1e-6 < chi_square_probability(result) < 1 - 1e-6


def assert_healthy(result):
    C = result.covariances
    assert np.isfinite(result.means).all() and np.isfinite(C).all()
    size = np.abs(C).max(axis=(-1, -2))
    assert (np.abs(C - C.mT).max(axis=(-1, -2)) <= 1e-13 * size).all()
    assert (np.linalg.eigvalsh(C)[..., 0] >= -1e-12 * size).all()
    assert not ((np.abs(C) < np.finfo(float).tiny) & (C != 0)).any()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scales", [[1, 1, 1], [1e6, 1e6, 1e6], [1e-6, 1e-6, 1e-6], [1e3, 1, 1e-2]])
def test_exact_feedback_finds_the_learner_and_stays_finite(scales, method):
    problem = problems.problem(noise_variance=0)
    prior = mt.Gaussian(problem.prior.mean, np.outer(scales, scales) * problem.prior.covariance)
    result = mt.simulate(
        replace(problem, prior=prior), filtering(method=method), 30, runs=40, rng=0
    )
    assert_healthy(result)
    assert not result.covariances[:, -1].any()
    assert_allclose(result.means[:, -1], result.states[:, -1], atol=1e-6 * max(scales), rtol=0)


@pytest.mark.parametrize("method", METHODS)
def test_exact_feedback_makes_d_corrections_and_none_on_round_off(method):
    problem = problems.problem(problems.pool(10, dim=6), noise_variance=0, loss_probability=0.5)
    result = mt.simulate(problem, filtering(method=method), 60, runs=30, rng=0)
    assert ((~np.isnan(result.innovations)).sum(axis=1) == 6).all()
    assert 0.001 < chi_square_probability(result) < 0.999


@pytest.mark.parametrize("method", METHODS)
def test_a_vast_prior_does_not_deafen_the_filter(method):
    problem = problems.problem(noise_variance=1e-3)
    vast = filtering(method=method, prior=mt.Gaussian(np.zeros(3), 1e8 * problems.covariance(3)))
    result = mt.simulate(problem, vast, 100, runs=10, rng=0)
    assert not np.isnan(result.innovations).any()
    assert 0.001 < chi_square_probability(result) < 0.999


@pytest.mark.parametrize(
    ("controller", "noise_variance"),
    [
        (mt.controllers.Random(), 1e-3),
        (mt.controllers.Random(), 0),
        (mt.controllers.Greedy(), 1e-3),
    ],
)
def test_the_belief_stays_valid_until_it_has_vanished(controller, noise_variance):
    """At this rate C passes through every magnitude; benchmarks/long_run.py goes on for longer."""
    problem = problems.problem(problems.pool(), rate=0.5, noise_variance=noise_variance)
    result = mt.simulate(problem, filtering(controller), 3000, rng=0)
    assert_healthy(result)
    doubt = result.covariance_trace[0, -1]
    assert doubt == 0 or isinstance(controller, mt.controllers.Greedy)
    assert_allclose(result.means[0, -1], result.states[0, -1], atol=1e-9 + 5 * doubt**0.5)


@pytest.mark.parametrize("method", METHODS)
def test_a_step_with_a_singular_transition(method):
    pool = mt.Pool(problems.orthonormal(3))
    result = mt.simulate(
        problems.problem(pool, rate=1), filtering(method=method), 30, runs=5, rng=0
    )
    assert_healthy(result)
    assert_allclose(result.means[:, -1], result.states[:, -1], atol=1e-12)


@pytest.mark.parametrize(
    ("process_noise", "steps"), [(0.0, 3000), (1e-5, 300), (1e-4 * problems.covariance(30), 300)]
)
def test_rank_one_scores_stay_with_the_direct_ones(process_noise, steps):
    problem = problems.problem(problems.pool(200, dim=30), rate=0.01)
    fast = filtering(mt.controllers.Greedy(), process_noise, "rank-one").start(problem)

    class Following:
        def choose(self, belief, context):
            return fast.ask()

    direct, rng = (
        filtering(Following(), process_noise, "filterpy").start(problem),
        np.random.default_rng(0),
    )
    state, worst, rows = problem.learner.init(problem.prior.sample(rng)), 0, []
    for step in range(steps):
        if step % 20 == 19:
            ours, reference = fast.candidates().scores, direct.candidates().scores
            worst = max(worst, np.abs(ours - reference).max() / abs(reference.max()))
        example = direct.ask()
        rows.append(example.index)
        state = problem.learner.step(state, example.x, example.y)
        score = state.weights @ example.x + 0.1 * rng.normal()
        fast.tell(score)
        direct.tell(score)
    assert fast.belief.output_variances is not None and direct.belief.output_variances is None
    assert worst < 1e-9
    assert 0 < (np.diff(rows) == 0).mean() < 1


@pytest.mark.parametrize("process_noise", [0.0, 1e-3, MATRIX])
def test_pool_statistics_survive_repeats_probes_and_lost_scores(process_noise):
    class Dithering:
        def choose(self, belief, context):
            X = context.space.X
            assert_allclose(belief.outputs, X @ belief.mean, atol=1e-12)
            assert_allclose(
                belief.output_variances, ((X @ belief.covariance) * X).sum(axis=1), atol=1e-13
            )
            x = X[(context.step + context.run) // 3]
            return mt.Example(x, probe=True) if context.rng.random() < 0.3 else mt.Example(x, 1)

    problem = problems.problem(problems.pool(), rate=0.3, loss_probability=0.3)
    result = mt.simulate(
        problem, filtering(Dithering(), process_noise, "rank-one"), 40, runs=3, rng=0
    )
    assert result.probes.any()


class Fading(mt.observers.Kalman):
    def step(self, belief, examples, measurement, context):
        after = super().step(belief, examples, measurement, context)
        return replace(after, covariance=1.5 * after.covariance)


@pytest.mark.parametrize("dim", [3, 12])
def test_a_pool_is_scored_on_the_belief_that_a_subclass_returns(dim):
    problem = problems.problem(problems.pool(dim=dim), rate=0.3)
    fast, direct = (
        mt.simulate(problem, mt.Teacher(Fading(method=method), mt.controllers.Greedy()), 30, rng=0)
        for method in ("auto", "filterpy")
    )
    assert (fast.indices == direct.indices).all()


@pytest.mark.parametrize("method", [*METHODS, "textbook"])
@pytest.mark.parametrize("spoil", [lambda s: s[:1], lambda s: s[:, None], lambda s: np.tile(s, 2)])
def test_scores_of_the_wrong_shape_are_refused(spoil, method):
    class Careless(mt.observers.Kalman):
        def step(self, belief, examples, measurement, context):
            return super().step(belief, examples, spoil(measurement), context)

    teacher = mt.Teacher(Careless(method=method), mt.controllers.Random())
    with pytest.raises(ValueError, match="one score for each of its 3 runs"):
        mt.simulate(problems.problem(), teacher, 2, runs=3)


def test_filterpy_runs_where_it_is_asked_for(monkeypatch):
    calls, update = [], KalmanFilter.update
    monkeypatch.setattr(KalmanFilter, "update", lambda *a: calls.append(a) or update(*a))
    mt.simulate(problems.problem(), filtering(method="filterpy"), 4, runs=2)
    assert len(calls) == 8
