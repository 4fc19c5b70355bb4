"""A user's observer for one run, a user's sensor, and a user's filterpy filter."""

from dataclasses import replace

import numpy as np
import pytest
from filterpy import kalman
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.observers import FilterPy
from tests.support import problems
from tests.support.learners import LINEAR, SometimesProbing

PROBING, GREEDY = SometimesProbing(), mt.controllers.Greedy()


class Averaging:
    measures, batched = "score", False

    def init(self, measurement, context):
        return mt.Belief(estimates={"total": 0, "last": [0, 0, 0]})

    def step(self, belief, example, measurement, context):
        total = belief.estimates["total"] + np.nan_to_num(measurement)
        return mt.Belief(estimates={"total": total, "last": example.x})


def test_the_estimates_of_one_run_are_recorded_saved_and_exported(tmp_path):
    problem, teacher = problems.problem(loss_probability=0.3), mt.Teacher(Averaging(), PROBING)
    mt.simulate(problem, teacher, 30, runs=3, rng=0, tolerance=1.6).save(tmp_path / "result")
    result = mt.load(tmp_path / "result")
    assert len(set(result.lengths)) > 1
    assert_allclose(result.estimates["total"][:, 1:], np.nancumsum(result.feedback, axis=1))
    assert result.estimates["last"].shape == (3, 31, 3)
    frame = result.to_frame(vectors=True).query("step > 0")
    assert_array_equal(frame["estimate_last_2"], frame["x_2"])
    assert frame["estimate_total"].iloc[-1] == result.estimates["total"][-1, -1]
    response = mt.interop.closed_loop(problem, teacher, rng=0).response(5)
    assert_allclose(response.states["teacher_estimates_total"], result.estimates["total"][0, :6])


@pytest.mark.parametrize(
    ("belief", "message"),
    [
        (mt.Belief(estimates={"total": 1.0}), "must keep the names"),
        (mt.Belief(estimates={"total": 1.0, "last": 1.0}), "must keep the names and shapes"),
        (
            mt.Belief(np.full(3, np.nan), estimates={"total": 0, "last": [0, 0, 0]}),
            "is NaN after 1 examples",
        ),
        (mt.Belief(np.zeros(2)), "must have shape"),
        (np.zeros(3), "must be a Belief"),
    ],
)
def test_a_belief_that_does_not_fit_is_refused(belief, message):
    class Wrong(Averaging):
        def step(self, *arguments):
            return belief

    with pytest.raises((TypeError, ValueError), match=message):
        mt.simulate(problems.problem(), mt.Teacher(Wrong(), PROBING), 2, runs=2)


@pytest.mark.parametrize("batched", [True, False])
def test_the_learners_memory_is_kept_for_an_observer_of_the_weights_alone(batched):
    class Reading:
        measures = "weights"

        def init(self, weights, context):
            return mt.Belief(weights, np.zeros((*weights.shape, 3)))

        def step(self, belief, examples, weights, context):
            return self.init(weights, context)

    Reading.batched = batched
    problem = problems.problem(problems.pool(), learner=LINEAR["scheduled"])
    own, built_in = (
        mt.simulate(problem, mt.Teacher(observer, GREEDY), 12, runs=2, rng=0)
        for observer in (Reading(), mt.observers.FullState())
    )
    assert_array_equal(own.indices, built_in.indices)


class BeforeAndAfter:
    def measure(self, before, after, x, noise):
        return np.stack([(before * x).sum(axis=1), (after * x).sum(axis=1) + noise], axis=1)


class Listening:
    measures = BeforeAndAfter()

    def init(self, measurement, context):
        return mt.Belief(estimates={"got": np.zeros((len(context.run), 2))})

    def step(self, belief, examples, measurement, context):
        return mt.Belief(estimates={"got": measurement})


def test_a_sensor_of_ones_own_works_in_every_driver(tmp_path):
    problem = problems.problem(loss_probability=0.3, map=problems.orthonormal(3))
    teacher = mt.Teacher(Listening(), PROBING)
    mt.simulate(problem, teacher, 8, runs=2, rng=0).save(tmp_path / "result")
    result = mt.load(tmp_path / "result")
    scored = mt.simulate(problem, mt.Teacher(mt.observers.Kalman(), PROBING), 8, runs=2, rng=0)
    assert_allclose(result.feedback[..., 1], scored.feedback)
    before = (result.teacher_states[:, :-1] * result.examples).sum(axis=-1)
    assert_allclose(result.feedback[..., 0], np.where(np.isnan(scored.feedback), np.nan, before))
    assert_array_equal(result.estimates["got"][:, 1:], result.feedback)
    assert "feedback_1" in result.to_frame()
    again = mt.replay(result, problem, Listening())
    assert_array_equal(again.estimates["got"], result.estimates["got"])
    states = mt.interop.closed_loop(problem, teacher, rng=0).response(8).outputs["weights[0]"]
    assert_allclose(states, result.states[0, :, 0])

    lesson = teacher.start(problem)
    lesson.ask()
    with pytest.raises(ValueError, match=r"BeforeAndAfter\) must have shape \(2,\)"):
        lesson.tell(0.5)
    lesson.tell([0.5, 1])
    assert lesson.belief.estimates["got"].tolist() == [0.5, 1]


def test_a_sensor_that_forgets_the_runs_is_refused():
    class Total:
        def measure(self, before, after, x, noise):
            return (after * x).sum()

    class Summing(Listening):
        measures = Total()

    with pytest.raises(ValueError, match=r"Total\.measure.*leading axis of runs"):
        mt.simulate(problems.problem(), mt.Teacher(Summing(), PROBING), 1)


def own_filter(kind, problem, size=3, fx=None, hx=None):
    if kind == "unscented":
        points = kalman.MerweScaledSigmaPoints(size, alpha=1, beta=2, kappa=1)
        kf = kalman.UnscentedKalmanFilter(size, 1, 1, hx, fx, points)
    else:
        kf = (kalman.KalmanFilter if kind == "linear" else kalman.ExtendedKalmanFilter)(size, 1)
    kf.x = np.pad(problem.prior.mean, (0, size - 3)).reshape(kf.x.shape)
    kf.P, kf.R = np.pad(problem.prior.covariance, (0, size - 3)), problem.channel.noise_variance
    kf.Q = np.pad(1e-3 * np.eye(3), (0, size - 3))
    return kf


@pytest.mark.parametrize(
    ("kind", "name"),
    [("linear", "plain"), ("extended", "plain"), ("unscented", "plain"), ("linear", "scheduled")],
)
def test_on_a_linear_learner_every_kind_of_filter_is_kalmans(kind, name):
    problem = problems.problem(problems.pool(), learner=LINEAR.get(name), loss_probability=0.3)
    kf = own_filter(kind, problem, 3 if name == "plain" else 6)
    for controller in (PROBING, GREEDY):
        own, built_in = (
            mt.simulate(problem, mt.Teacher(observer, controller), 12, runs=2, rng=0)
            for observer in (FilterPy(kf), mt.observers.Kalman(1e-3))
        )
        for field in ("means", "covariances", "innovations", "innovation_variances"):
            assert_allclose(getattr(own, field), getattr(built_in, field), atol=1e-10)
    assert_array_equal(kf.x.ravel()[:3], problem.prior.mean)


@pytest.mark.parametrize("kind", ["extended", "unscented"])
def test_a_nonlinear_filter_is_consistent_on_the_logistic_learner(kind):
    problem = problems.problem(learner=mt.LogisticLearner(0.2), process_noise=1e-3)
    teacher = mt.Teacher(FilterPy(own_filter(kind, problem)), mt.controllers.Random())
    result = mt.simulate(problem, teacher, 30, runs=10, rng=0)
    assert mt.analysis.nis(result, confidence=0.999).consistent


def test_an_unscented_filter_with_its_own_model_estimates_the_rate():
    def fx(z, dt, example):
        return np.append(z[:3] - z[3] * (z[:3] @ example.x - example.y) * example.x, z[3])

    problem = problems.problem(noise_variance=1e-4)
    kf = own_filter("unscented", problem, 4, fx, lambda z, example: z[:3] @ example.x)
    kf.x[3], kf.P[3, 3], kf.Q = 0.02, 0.03**2, 1e-10 * np.eye(4)
    teacher = mt.Teacher(FilterPy(kf, estimates={"rate": 3}), mt.controllers.Random())
    rates = mt.simulate(problem, teacher, 40, runs=4, rng=0).estimates["rate"]
    assert rates.shape == (4, 41) and (rates[:, 0] == 0.02).all()
    assert_allclose(rates[:, -1], 0.05, rtol=0.05)


def test_the_hooks_replace_the_wiring_and_may_adapt_the_noise():
    def predict(kf, example):
        kf.Q = kf.Q / 2
        kf.predict()

    problem = problems.problem()
    observer = FilterPy(own_filter("linear", problem), predict=predict)
    deaf = replace(problem, channel=mt.Channel(loss_probability=1))
    result = mt.simulate(deaf, mt.Teacher(observer, mt.controllers.Random()), 3, runs=2)
    assert_allclose(result.covariances[1, -1], problem.prior.covariance + 7e-3 / 8 * np.eye(3))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"Q": 0.5}, "filter's Q must have shape"),
        ({"R": -1.0}, "filter's R must be positive"),
        ({"x": np.full(3, np.nan)}, "filter's x must be finite"),
        ({"x": np.zeros(2), "P": np.eye(2), "Q": np.eye(2)}, "dim_x of at least 3"),
        ({"P": np.diag([1.0, 1, 0])}, "positive definite P"),
        ({"fx": lambda z, dt: z}, r"fx\(z, dt, example\)"),
    ],
)
def test_what_filterpy_would_accept_and_get_wrong_is_refused(changes, message):
    kf = own_filter("unscented", problems.problem())
    vars(kf).update(changes)
    with pytest.raises((TypeError, ValueError), match=message):
        mt.Teacher(FilterPy(kf), GREEDY).start(problems.problem())


def test_a_linear_filter_needs_a_linear_learner():
    problem = problems.problem(learner=mt.LogisticLearner(0.2))
    with pytest.raises(ValueError, match="linear dynamics"):
        mt.Teacher(FilterPy(own_filter("linear", problem)), GREEDY).start(problem)


class Halving(kalman.ExtendedKalmanFilter):
    def predict_x(self, u=0):
        self.x = self.x / 2


def test_an_own_predict_x_is_refused_until_a_hook_calls_it():
    def predict(kf, example):
        kf.F = np.eye(3) / 2
        kf.predict()

    kf = Halving(3, 1)
    kf.x = np.array([8.0, 4, -16])
    with pytest.raises(TypeError, match=r"predict_x of its own.*predict="):
        FilterPy(kf)
    teacher = mt.Teacher(FilterPy(kf, predict=predict), mt.controllers.Random())
    assert_allclose(
        mt.simulate(problems.problem(loss_probability=1), teacher, 2).means[0, -1], kf.x / 4
    )


def test_an_own_predict_is_honoured():
    class Pulling(kalman.KalmanFilter):
        def predict(self, u=None):
            super().predict(u)
            self.x = self.x + 1

    problem = problems.problem(loss_probability=1)
    pulled, usual = (
        mt.simulate(problem, mt.Teacher(FilterPy(kind(3, 1)), PROBING), 1, rng=0).means[0, -1]
        for kind in (Pulling, kalman.KalmanFilter)
    )
    assert_allclose(pulled, usual + 1)


def test_cubature_and_ensemble_filters_are_refused_with_a_remedy_that_works():
    for kf in (
        kalman.CubatureKalmanFilter(3, 1, 1, None, None),
        kalman.EnsembleKalmanFilter(np.zeros(3), np.eye(3), 1, 1, 10, None, None),
    ):
        with pytest.raises(TypeError, match=r"MerweScaledSigmaPoints\(n, 1, 0, 0\)"):
            FilterPy(kf)
    points = kalman.MerweScaledSigmaPoints(3, 1, 0, 0)
    assert_allclose([points.Wm, points.Wc], [[0] + [1 / 6] * 6] * 2)
    teacher = mt.Teacher(
        FilterPy(kalman.UnscentedKalmanFilter(3, 1, 1, None, None, points)), GREEDY
    )
    assert np.isfinite(mt.simulate(problems.problem(), teacher, 2).means).all()
